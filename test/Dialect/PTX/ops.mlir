// RUN: mcemm-opt %s --split-input-file --verify-diagnostics | mcemm-opt --split-input-file | FileCheck %s

!sums = memref<1x4xvector<4xf32>, #gpu.address_space<private>>

// CHECK-LABEL: @warp
// CHECK:      ptx.cp_async %{{.+}}, %{{.+}}, %{{.+}}
// CHECK-NEXT: ptx.cp_async_commit
// CHECK-NEXT: ptx.cp_async_wait 2
// CHECK-NEXT: %[[A:.+]] = ptx.ldmatrix %{{.+}} transposed : vector<4xi32>
// CHECK-NEXT: %[[D:.+]] = ptx.mma bf16 %[[A]], %{{.+}}, %{{.+}} into
// CHECK-NEXT: ptx.mma_sp bf16 %[[A]], %[[A]] positions %{{.+}} selector 1 into %[[D]]
// CHECK-NEXT: %[[W:.+]] = ptx.and_or %{{.+}}, %{{.+}}, %{{.+}}
// CHECK-NEXT: ptx.fma_pair f16 %[[W]], %{{.+}}, %{{.+}}
func.func @warp(%i: index, %from: i64, %b: i32, %old: vector<4xf32>) -> vector<4xf32> {
  ptx.cp_async %i, %from, %i
  ptx.cp_async_commit
  ptx.cp_async_wait 2
  %a = ptx.ldmatrix %i transposed : vector<4xi32>
  %d = ptx.mma bf16 %a, %b, %b into %old : vector<4xi32>, vector<4xf32>
  %e = ptx.mma_sp bf16 %a, %a positions %i selector 1 into %d : vector<4xi32>, vector<4xi32>, vector<4xf32>
  %w = ptx.and_or %i, %i, %i
  %v = ptx.fma_pair f16 %w, %i, %i
  return %e : vector<4xf32>
}

// CHECK-LABEL: @warpgroup
// CHECK:      %[[MAP:.+]] = ptx.map last rows 64 swizzle 128 of %{{.+}} : tensor<?x?xf16>
// CHECK:      ptx.tma_load %{{.+}}, %{{.+}}, %[[MAP]][%{{.+}}, %{{.+}}] {blocks = 2 : i64}
// CHECK:      %[[B:.+]] = ptx.wgmma_descriptor %{{.+}} panel_bytes %{{.+}} swizzle 64
// CHECK:      ptx.wgmma f16 %[[B]], f16 %[[B]] transposed into %{{.+}} columns 32 {overwrites}
// CHECK:      ptx.wgmma_wait 1, %{{.+}}
// CHECK:      ptx.mbarrier_arrive %{{.+}} in %{{.+}}
func.func @warpgroup(%i: index, %matrix: tensor<?x?xf16>, %sums: !sums) {
  %map = ptx.map last rows 64 swizzle 128 of %matrix : tensor<?x?xf16>
  ptx.mbarrier_expect %i, %i
  ptx.tma_load %i, %i, %map[%i, %i] {blocks = 2}
  ptx.mbarrier_wait %i, %i
  %b = ptx.wgmma_descriptor %i panel_bytes %i swizzle 64
  ptx.wgmma_fence %sums : !sums
  ptx.wgmma f16 %b, f16 %b transposed into %sums[%i, %i] columns 32 {overwrites} : i64, !sums
  ptx.wgmma_commit
  ptx.wgmma_wait 1, %sums : !sums
  ptx.mbarrier_arrive %i in %i
  return
}

// -----

func.func @too_wide(%b: i64, %sums: memref<vector<4xf32>>) {
  // expected-error @below {{takes a multiple of 8 columns, up to 256}}
  ptx.wgmma f16 %b, f16 %b into %sums[] columns 264 : i64, memref<vector<4xf32>>
  return
}

// -----

func.func @transposed_bytes(%b: i64, %sums: memref<vector<4xi32>>) {
  // expected-error @below {{can transpose only factors of 16 bits}}
  ptx.wgmma i8 %b, i8 %b transposed into %sums[] columns 8 : i64, memref<vector<4xi32>>
  return
}

// -----

func.func @transposed_registers(%a: vector<4xi32>, %b: i64, %sums: memref<vector<4xf32>>) {
  // expected-error @below {{cannot transpose an A that is in registers}}
  ptx.wgmma f16 %a transposed, f16 %b into %sums[] columns 8 : vector<4xi32>, memref<vector<4xf32>>
  return
}
