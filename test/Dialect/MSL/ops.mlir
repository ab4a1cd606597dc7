// RUN: mcemm-opt %s | mcemm-opt | FileCheck %s
// RUN: mcemm-opt %s --mlir-print-op-generic | mcemm-opt | FileCheck %s
// RUN: mcemm-opt %s --emit-bytecode | mcemm-opt | FileCheck %s

!params = !msl.params<"P", n: index, shift: i32, scale: f32>

// CHECK: module attributes {msl.target = "apple9"}
module attributes {msl.target = "apple9"} {

// CHECK-LABEL: msl.kernel @inputs(
// CHECK-SAME:    !msl.ptr<const device f16> {mcemm.name = "x"}
// CHECK-SAME:    !msl.ptr<constant vector<4xi32>>
// CHECK-SAME:    %[[P:[a-z0-9]+]]: !msl.params<"P", n: index, shift: i32, scale: f32>
// CHECK-SAME:    attributes {threads = 64 : i64}
msl.kernel @inputs(%x: !msl.ptr<const device f16> {mcemm.name = "x"},
                   %table: !msl.ptr<constant vector<4xi32>>, %params: !params)
    attributes {threads = 64} {
  // CHECK-NEXT: msl.id threadgroup_position_in_grid z
  %0 = msl.id threadgroup_position_in_grid z
  // CHECK-NEXT: msl.id thread_index_in_simdgroup
  %1 = msl.id thread_index_in_simdgroup
  // CHECK-NEXT: msl.param %[[P]]["scale"] : !msl.params<{{.*}}> -> f32
  %2 = msl.param %params["scale"] : !params -> f32
  // CHECK-NEXT: msl.barrier simdgroup mem_none
  msl.barrier simdgroup mem_none
  // CHECK-NEXT: msl.threadgroup_array 96 align 16 : !msl.ptr<threadgroup bf16>
  %3 = msl.threadgroup_array 96 align 16 : !msl.ptr<threadgroup bf16>
  // CHECK-NEXT: msl.return
  msl.return
}

// CHECK-LABEL: @memory(
// CHECK-SAME:    %[[P:[a-z0-9]+]]: !msl.ptr<device f16>, %[[I:[a-z0-9]+]]: index, %[[L:[a-z0-9]+]]: i64
func.func @memory(%p: !msl.ptr<device f16>, %i: index, %l: i64) {
  // CHECK-NEXT: %[[Q:.+]] = msl.ptr_add %[[P]], %[[L]] : !msl.ptr<device f16>, i64
  %q = msl.ptr_add %p, %l : !msl.ptr<device f16>, i64
  // CHECK-NEXT: msl.ptr_cast %[[Q]] : !msl.ptr<device f16> to !msl.ptr<const device i8>
  %r = msl.ptr_cast %q : !msl.ptr<device f16> to !msl.ptr<const device i8>
  // CHECK-NEXT: %[[X:.+]] = msl.load %[[Q]] : !msl.ptr<device f16> -> f16
  %x = msl.load %q : !msl.ptr<device f16> -> f16
  // CHECK-NEXT: %[[V:.+]] = msl.load %[[Q]][%[[I]] : index] align 8 : {{.*}} -> vector<2xi32>
  %v = msl.load %q[%i : index] align 8 : !msl.ptr<device f16> -> vector<2xi32>
  // CHECK-NEXT: %[[H:.+]] = msl.as_type %[[V]] : vector<2xi32> to vector<4xf16>
  %h = msl.as_type %v : vector<2xi32> to vector<4xf16>
  // CHECK-NEXT: msl.store %[[H]], %[[P]][%[[L]] : i64] align 4 : vector<4xf16>, !msl.ptr<device f16>
  msl.store %h, %p[%l : i64] align 4 : vector<4xf16>, !msl.ptr<device f16>
  // CHECK-NEXT: %[[A:.+]] = msl.array : !msl.array<2x3xf16>
  %a = msl.array : !msl.array<2x3xf16>
  // CHECK-NEXT: msl.array_store %[[X]], %[[A]][%[[I]], %[[I]]] : !msl.array<2x3xf16>
  msl.array_store %x, %a[%i, %i] : !msl.array<2x3xf16>
  // CHECK-NEXT: msl.array_load %[[A]][%[[I]], %[[I]]] : !msl.array<2x3xf16>
  %y = msl.array_load %a[%i, %i] : !msl.array<2x3xf16>
  return
}

// CHECK-LABEL: @simd(
// CHECK-SAME:    %[[H:[a-z0-9]+]]: !msl.ptr<device f16>, %[[F:[a-z0-9]+]]: !msl.ptr<device f32>,
// CHECK-SAME:    %[[I:[a-z0-9]+]]: index, %[[X:[a-z0-9]+]]: f32
func.func @simd(%h: !msl.ptr<device f16>, %f: !msl.ptr<device f32>, %i: index, %x: f32) {
  // CHECK-NEXT: %[[C:.+]] = msl.matrix_fill %[[X]] : !msl.matrix<f32>
  %c = msl.matrix_fill %x : !msl.matrix<f32>
  // CHECK-NEXT: %[[A:.+]] = msl.matrix_load %[[H]], %[[I]] transposed : {{.*}} -> !msl.matrix<f16>
  %a = msl.matrix_load %h, %i transposed : !msl.ptr<device f16>, index -> !msl.matrix<f16>
  // CHECK-NEXT: %[[D:.+]] = msl.matrix_mma %[[A]], %[[A]], %[[C]] : !msl.matrix<f16>, !msl.matrix<f32>
  %d = msl.matrix_mma %a, %a, %c : !msl.matrix<f16>, !msl.matrix<f32>
  // CHECK-NEXT: %[[E:.+]] = msl.matrix_get %[[D]][%[[I]]] : !msl.matrix<f32>
  %e = msl.matrix_get %d[%i] : !msl.matrix<f32>
  // CHECK-NEXT: %[[S:.+]] = msl.simd_sum %[[E]] : f32
  %s = msl.simd_sum %e : f32
  // CHECK-NEXT: %[[T:.+]] = msl.simd_shuffle_xor %[[S]], %[[I]] : f32
  %t = msl.simd_shuffle_xor %s, %i : f32
  // CHECK-NEXT: msl.simd_shuffle %[[S]], %[[I]] : f32
  %u = msl.simd_shuffle %s, %i : f32
  // CHECK-NEXT: %[[M:.+]] = msl.matrix_set %[[T]], %[[D]][%[[I]]] : !msl.matrix<f32>
  %m = msl.matrix_set %t, %d[%i] : !msl.matrix<f32>
  // CHECK-NEXT: msl.matrix_store %[[M]], %[[F]], %[[I]] : !msl.matrix<f32>, !msl.ptr<device f32>, index
  msl.matrix_store %m, %f, %i : !msl.matrix<f32>, !msl.ptr<device f32>, index
  return
}

// CHECK-LABEL: msl.program "inputs" params !msl.params<{{.*}}> config "{}" {
// CHECK-NEXT:    msl.buffer "x" read "f16" shape ["n"] strides ["1"] offset "8" bytes "n * 2 + 16" align 16
// CHECK-NEXT:    msl.buffer "table" scratch "u32" shape [] strides [] bytes "4"
// CHECK-NEXT:    msl.require "n % 8 == 0"
// CHECK-NEXT:    msl.dispatch @inputs ["x", "table", "params"] threadgroups ["n / 8", "1", "1"]
msl.program "inputs" params !params config "{}" {
  msl.buffer "x" read "f16" shape ["n"] strides ["1"] offset "8" bytes "n * 2 + 16" align 16
  msl.buffer "table" scratch "u32" shape [] strides [] bytes "4"
  msl.require "n % 8 == 0"
  msl.dispatch @inputs ["x", "table", "params"] threadgroups ["n / 8", "1", "1"]
}

}
