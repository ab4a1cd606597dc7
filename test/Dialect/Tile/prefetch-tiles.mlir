// RUN: mcemm-opt %s --tile-gemm --prefetch-tiles | FileCheck %s
// RUN: mcemm-opt %s --tile-gemm --prefetch-tiles --prefetch-tiles | FileCheck %s

!x = tensor<?x?xf32>
!fixed = tensor<64x64xf32>

// A step that the loop does not take is not loaded.
// CHECK-LABEL: func.func @bounded
// CHECK:       %[[ANY:.+]] = arith.cmpi ult, %c0, %[[K:[^ ]+]]
// CHECK-NEXT:  %[[FIRST:.+]]:2 = scf.if %[[ANY]]
// CHECK-NEXT:    tile.view %arg0[%[[ROW:.+]], %c0] rows %{{.+}} columns %[[K]] :
// CHECK-NEXT:    tile.load
// CHECK:       scf.for unsigned %[[K0:.+]] = %c0 to %[[K]] step %c8 {{.*}}, %[[A:[^ ]+]] = %[[FIRST]]#0,
// CHECK-NEXT:    tile.produce %{{.+}} with %[[A]],
// CHECK-NEXT:    %[[K1:.+]] = arith.addi %[[K0]], %c8
// CHECK-NEXT:    %[[MORE:.+]] = arith.cmpi ult, %[[K1]], %[[K]]
// CHECK-NEXT:    %[[NEXT:.+]]:2 = scf.if %[[MORE]]
// CHECK-NEXT:      tile.view %arg0[%[[ROW]], %[[K1]]] rows %{{.+}} columns %[[K]]
// CHECK-NEXT:      tile.load
// CHECK-NEXT:      tile.view %arg1[%[[K1]], %{{.+}}] rows %[[K]]
// CHECK:         tile.consume
// CHECK:         scf.yield %{{.+}}, %[[NEXT]]#0,
func.func @bounded(%a: !x, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule<unit = thread, tile = [16, 16, 8], stages = 1, prefetch = true>
      : !x, !x -> !x
  return %d : !x
}

// On the matrix unit a short step is loaded first, and no other load checks K.
// CHECK-LABEL: func.func @short_step
// CHECK:       %[[SHORT:.+]] = arith.cmpi ult, %[[WHOLE:[^ ]+]], %[[K:[^ ]+]] {mcemm.name = "ragged"}
// CHECK-NEXT:  %[[AHEAD:.+]] = arith.select %[[SHORT]], %c0, %c8
// CHECK-NEXT:  scf.if %[[SHORT]]
// CHECK-NEXT:    tile.view %arg0[%[[ROW:.+]], %[[WHOLE]]] rows %{{.+}} columns %[[K]] :
// CHECK:       } else {
// CHECK:         tile.view %arg0[%[[ROW]], %c0] rows %{{.+}} clamped :
// CHECK:       scf.for unsigned %[[K0:.+]] = %c0 to %[[K]] step %c8
// CHECK:         %[[NEXT:.+]] = arith.addi %[[K0]], %[[AHEAD]]
// CHECK:         tile.view %arg0[%[[ROW]], %[[NEXT]]] rows %{{.+}} clamped :
// CHECK:         tile.view %arg1[%[[NEXT]], %{{.+}}] columns
func.func @short_step(%a: !x, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule<tile = [16, 16, 8], stages = 1, prefetch = true> : !x, !x -> !x
  return %d : !x
}

// A first step that is sure to come needs no test.
// CHECK-LABEL: func.func @whole_steps
// CHECK-NOT:   scf.if
// CHECK:       scf.for unsigned %[[K0:.+]] = %c0 to %c64
// CHECK:         %[[K1:.+]] = arith.addi %[[K0]], %c8
// CHECK-NEXT:    %[[MORE:.+]] = arith.cmpi ult, %[[K1]], %c64
// CHECK-NEXT:    scf.if %[[MORE]]
// CHECK-NEXT:      tile.view
func.func @whole_steps(%a: !fixed) -> !fixed {
  %d = gemm.matmul %a, %a schedule<tile = [16, 16, 8], stages = 1, prefetch = true> : !fixed, !fixed -> !fixed
  return %d : !fixed
}

// CHECK-LABEL: func.func @not_asked_for
// CHECK-NOT:   tile.load
// CHECK:       scf.for
// CHECK:         tile.load
func.func @not_asked_for(%a: !x) -> !x {
  %d = gemm.matmul %a, %a schedule<tile = [16, 16, 8], stages = 1, prefetch = false> : !x, !x -> !x
  return %d : !x
}

// Only a load of blocks is told that it follows another, and never the first.
// CHECK-LABEL: func.func @blocks
// CHECK-NOT:   follows
// CHECK:       scf.for
// CHECK:         tile.load %{{[0-9]+}} {
// CHECK:         tile.load %{{[0-9]+}} follows
func.func @blocks(%a: !x, %blocks: tensor<?x?xi8>, %k: index) -> !x {
  %w = gemm.decode <q3_k> %blocks columns %k : tensor<?x?xi8> -> !x
  %d = gemm.matmul %a, %w transposed schedule<tile = [16, 16, 32], stages = 1, prefetch = true> : !x, !x -> !x
  return %d : !x
}
