// RUN: mcemm-opt %s --tile-gemm --partition-warps --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not='tile.{{view|value|load|store|mma|zero|ring|copy}}'

!x = tensor<64x64xf16>

// A 16x32 part is 2x4 fragments, and the loops over them stay loops.
// CHECK-LABEL: func.func @matrix_unit
// CHECK:       %[[ACC:.+]] = memref.alloca() {{.*}}: memref<2x4x!simt.fragment<8x8xf32>, #gpu.address_space<private>>
// CHECK:       simt.zero_fragment
// CHECK:       scf.for unsigned
// CHECK:         simt.read %arg0{{.*}} align 16 {{.*}}vector<8xf16>
// CHECK:         simt.read %arg1{{.*}} align 2
// CHECK:         simt.write {{.*}} #gpu.address_space<workgroup>>
// CHECK:         simt.load_fragment {{.*}} #gpu.address_space<workgroup>>, <8x8xf16>
// CHECK:         %[[OLD:.+]] = memref.load %[[ACC]][%[[I:.+]], %[[J:.+]]]
// CHECK-NEXT:    %[[NEW:.+]] = simt.mma %{{.+}}, %{{.+}}, %[[OLD]]
// CHECK-NEXT:    memref.store %[[NEW]], %[[ACC]][%[[I]], %[[J]]]
// CHECK-NEXT:    } {{.*}}mcemm.unroll
// CHECK:       simt.store %
func.func @matrix_unit(%a: !x {gemm.align = 16}, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule<unit = matrix, tile = [32, 32, 16], warp = [16, 32], stages = 1>
      : !x, !x -> !x
  return %d : !x
}

// Fragments of a B in device memory interleave, so a lane loads and stores four columns at once.
// CHECK-LABEL: func.func @interleaved
// CHECK:       Two fragments interleave their columns
// CHECK:       simt.read %arg1{{.*}}vector<4xf16>
// CHECK:       simt.store %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} at
func.func @interleaved(%a: !x, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule<unit = matrix, tile = [16, 16, 8], warp = [16, 16], stages = 0>
      : !x, !x -> !x
  return %d : !x
}

// The operands meet in the wider type.
// CHECK-LABEL: func.func @mixed_types
// CHECK:       simt.mma {{.*}} : <8x8xf32>, <8x8xf32>
func.func @mixed_types(%a: !x, %b: tensor<64x64xbf16>) -> !x {
  %d = gemm.matmul %a, %b schedule<unit = matrix, tile = [16, 16, 8], stages = 0> : !x, tensor<64x64xbf16> -> !x
  return %d : !x
}

// CHECK-LABEL: func.func @dot_unit
// CHECK-NOT:   simt.mma
// CHECK:       gpu.subgroup_reduce add
// CHECK:       simt.store %
func.func @dot_unit(%a: tensor<1x64xf16>, %b: !x) -> tensor<1x64xf16> {
  %d = gemm.matmul %a, %b transposed schedule<unit = dot, tile = [1, 4, 32], warp = [1, 4, 32]>
      : tensor<1x64xf16>, !x -> tensor<1x64xf16>
  return %d : tensor<1x64xf16>
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<matrix warps [1, 1, 1]>>

func.func @other_threads(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 64 body(%x: index, %y: index, %z: index) {
      // expected-error @below {{is not one for the 64 threads of its grid}}
      %zeros = tile.zero : !sums
      tile.store %zeros at [%x, %y] : !sums
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<matrix warps [2, 1, 1]>>

func.func @half_a_fragment(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 64 body(%x: index, %y: index, %z: index) {
      // expected-error @below {{not a multiple of 8}}
      %zeros = tile.zero : !sums
      tile.store %zeros at [%x, %y] : !sums
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<dot warps [1, 1, 1]>>

func.func @no_elements(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      // expected-error @below {{cannot be copied or computed on}}
      %zeros = tile.zero : !sums
      %same = tile.map %zeros : !sums -> !sums body(%e: f32) {
        tile.yield %e : f32
      }
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<dot warps [1, 1, 1]>>

func.func @used_after_store(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      %zeros = tile.zero : !sums
      %v = tile.view %a[%x, %y] : tensor<8x32xf32> -> <8x32xf32>
      %sums = tile.mma %v, %v transposed into %zeros : !tile.view<8x32xf32>, <8x32xf32>, !sums
      // expected-error @below {{must be its tile's last use}}
      tile.store %sums at [%x, %y] : !sums
      %more = tile.mma %v, %v transposed into %sums : !tile.view<8x32xf32>, <8x32xf32>, !sums
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<matrix warps [1, 1, 1]>>

func.func @passed_on(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      %zeros = tile.zero : !sums
      // expected-error @below {{cannot use a tile}}
      %number = builtin.unrealized_conversion_cast %zeros : !sums to f32
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<matrix warps [1, 1, 1]>>

func.func @undefined(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      %zeros = ub.poison : !sums
      // expected-error @below {{needs a tile that its own grid computes}}
      tile.store %zeros at [%x, %y] : !sums
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<dot warps [1, 1, 1]>>

func.func @forked(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      // expected-error @below {{cannot be copied}}
      %zeros = tile.zero : !sums
      %v = tile.view %a[%x, %y] : tensor<8x32xf32> -> <8x32xf32>
      %sums = tile.mma %v, %v transposed into %zeros : !tile.view<8x32xf32>, <8x32xf32>, !sums
      %more = tile.mma %v, %v transposed into %sums : !tile.view<8x32xf32>, <8x32xf32>, !sums
      tile.store %sums at [%x, %y] : !sums
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<dot warps [1, 1, 1]>>

func.func @restarted(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      %zeros = tile.zero : !sums
      %v = tile.view %a[%x, %y] : tensor<8x32xf32> -> <8x32xf32>
      %some = arith.cmpi ult, %x, %i : index
      // expected-error @below {{sums that start from one tile.zero}}
      %sums = tile.mma %v, %v transposed into %zeros : !tile.view<8x32xf32>, <8x32xf32>, !sums
      %either = arith.select %some, %sums, %zeros : !sums
      tile.store %either at [%x, %y] : !sums
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xf32, #tile.layout<matrix warps [1, 1, 1]>>

func.func @odd_column(%i: index, %a: tensor<8x32xf32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      %c2 = arith.constant 2 : index
      // expected-error @below {{must start at a multiple of its width}}
      %v = tile.view %a[%x, %c2] : tensor<8x32xf32> -> <8x32xf32>
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// -----

!sums = !tile.value<8x8xi32, #tile.layout<matrix warps [1, 1, 1]>>

func.func @wide_integers(%i: index, %a: tensor<8x32xi32>) {
  %d = tile.compute sizes [%i, %i] -> tensor<8x8xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      %zeros = tile.zero : !sums
      %v = tile.view %a[%x, %y] : tensor<8x32xi32> -> <8x32xi32>
      // expected-error @below {{no integers wider than i8}}
      %sums = tile.mma %v, %v transposed into %zeros : !tile.view<8x32xi32>, <8x32xi32>, !sums
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}
