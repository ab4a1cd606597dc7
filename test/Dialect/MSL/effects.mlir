// RUN: mcemm-opt %s --cse --canonicalize | FileCheck %s

!ptr = !msl.ptr<threadgroup f32>

// CHECK-LABEL: @loads_merge_until_a_barrier_or_a_store
// CHECK-NEXT:    %[[A:.+]] = msl.load
// CHECK-NEXT:    msl.barrier
// CHECK-NEXT:    %[[B:.+]] = msl.load
// CHECK-NEXT:    msl.store
// CHECK-NEXT:    %[[C:.+]] = msl.load
// CHECK-NEXT:    return %[[A]], %[[A]], %[[B]], %[[C]]
func.func @loads_merge_until_a_barrier_or_a_store(%p: !ptr, %q: !ptr) -> (f32, f32, f32, f32) {
  %a = msl.load %p : !ptr -> f32
  %again = msl.load %p : !ptr -> f32
  msl.barrier threadgroup mem_threadgroup
  %b = msl.load %p : !ptr -> f32
  msl.store %a, %q : f32, !ptr
  %c = msl.load %p : !ptr -> f32
  return %a, %again, %b, %c : f32, f32, f32, f32
}

// CHECK-LABEL: @arrays_stay_apart_and_unused_ones_go
// CHECK-COUNT-2: = msl.array :
// CHECK-NOT:     = msl.array :
func.func @arrays_stay_apart_and_unused_ones_go(%i: index, %x: f32) -> f32 {
  %a = msl.array : !msl.array<4xf32>
  %b = msl.array : !msl.array<4xf32>
  %unused = msl.array : !msl.array<4xf32>
  msl.array_store %x, %a[%i] : !msl.array<4xf32>
  %y = msl.array_load %b[%i] : !msl.array<4xf32>
  return %y : f32
}

// CHECK-LABEL: @adding_zero_folds
// CHECK-SAME:    (%[[P:.+]]: !msl.ptr
// CHECK-NEXT:    return %[[P]]
func.func @adding_zero_folds(%p: !ptr) -> !ptr {
  %zero = arith.constant 0 : i64
  %q = msl.ptr_add %p, %zero : !ptr, i64
  return %q : !ptr
}
