// RUN: mcemm-opt %s --tile-gemm --split-input-file | FileCheck %s

!t = tensor<?x?x?x64xf16>

// K and V take turns in one ring, and Q and the weights stay in registers.
// CHECK-LABEL: @online_softmax
// CHECK:       %[[RING:.+]] = tile.ring slots 1 of [!tile.view<32x64xf16>]
// CHECK:       %[[ROWS:.+]] = tile.view %arg0[{{.*}} interleaving
// CHECK:       %[[Q:.+]] = tile.load %[[ROWS]]
// CHECK:       scf.for
// CHECK:         tile.produce %[[RING]]
// CHECK:           tile.mma %[[Q]], %{{.+}} transposed
// CHECK:         scf.if {{.*}} -> (!tile.value<32x32xf32
// CHECK:         tile.reduce
// CHECK:         math.exp2
// CHECK:         tile.produce %[[RING]]
// CHECK:           tile.mma
// CHECK:       tile.scatter
// CHECK-NOT:   tile.grid
func.func @online_softmax(%q: !t, %k: !t, %v: !t, %s: f32) -> !t {
  %o = gemm.attention %q, %k, %v scale %s causal schedule<tile = [32, 32, ?], warp = [8, 32, ?]> : !t, !t, !t -> !t
  return %o : !t
}

// -----

!q = tensor<1x4x1x64xf16>
!k = tensor<1x1x?x64xf16>

// Four rows have their keys cut into slices, which are merged, unless one is enough.
// CHECK-LABEL: @few_rows
// CHECK:       %[[PARTIALS:.+]] = tile.compute {{.*}} -> tensor<?x1x4x1x68xf32>
// CHECK:         tile.scatter {{.*}} columns 0 to 64
// CHECK:         tile.scatter {{.*}} columns 64 to 65
// CHECK:         tile.scatter {{.*}} columns 65 to 66
// CHECK:       tile.compute {{.*}} -> tensor<1x4x1x64xf16>
// CHECK:         tile.grid "_to_4_rows" {{.*}} schedule<unit = dot
// CHECK:           tile.mma
// CHECK:         tile.grid "_merge_to_4_rows"
// CHECK:           simt.read %[[PARTIALS]]
func.func @few_rows(%q: !q, %k: !k, %s: f32) -> !q {
  %o = gemm.attention %q, %k, %k scale %s : !q, !k, !k -> !q
  return %o : !q
}

// -----

!t = tensor<1x1x256x64xf16>

// Tensor operations read K and V where they lie.
// CHECK-LABEL: @direct
// CHECK:       tile.grid [{{.*}} schedule<unit = tensor
// CHECK:       %[[K:.+]] = tile.view %arg1
// CHECK:       %[[V:.+]] = tile.view %arg2
// CHECK:       tile.mma %{{.+}}, %[[K]] transposed
// CHECK:       tile.mma %{{.+}}, %[[V]] into
// CHECK:       tile.grid "_long_strides" {{.*}} schedule<unit = matrix
module attributes {gemm.target = #gemm.target<apple10>} {
  func.func @direct(%q: !t, %k: !t, %v: !t, %s: f32) -> !t {
    %o = gemm.attention %q, %k, %v scale %s : !t, !t, !t -> !t
    return %o : !t
  }
}

// -----

!t = tensor<1x1x512x128xf16>

// Both products of a step are started before its softmax.
// CHECK-LABEL: @staggered
// CHECK:       %[[K:.+]] = tile.ring {{.*}} names ["k"] swizzled async producer
// CHECK:       %[[V:.+]] = tile.ring {{.*}} names ["v"] swizzled async producer
// CHECK:       scf.for
// CHECK:         tile.consume %[[K]]
// CHECK:           tile.mma
// CHECK-NEXT:      tile.consume %[[V]]
// CHECK:             tile.mma
// CHECK:             tile.reduce
module attributes {gemm.target = #gemm.target<sm_90>} {
  func.func @staggered(%q: !t, %k: !t {gemm.align = 16}, %s: f32) -> !t {
    %o = gemm.attention %q, %k, %k scale %s : !t, !t, !t -> !t
    return %o : !t
  }
}
