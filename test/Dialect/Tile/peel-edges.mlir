// RUN: mcemm-opt %s --tile-gemm --peel-edges | FileCheck %s
// RUN: mcemm-opt %s --tile-gemm --peel-edges --peel-edges | FileCheck %s

#schedule = #gemm.schedule<unit = matrix, tile = [16, 16, 8], stages = 1, prefetch = false>
!x = tensor<?x?xf32>

// The first loop has no bounds, and the second starts where it ends.
// CHECK-LABEL: func.func @any_size
// CHECK:       %[[INTERIOR:.+]] = arith.andi
// CHECK:       %[[WHOLE:.+]] = arith.select %[[INTERIOR]], %{{.+}}, %c0
// CHECK-NEXT:  %[[FAST:.+]] = scf.for unsigned %{{.+}} = %c0 to %[[WHOLE]]
// CHECK-NOT:     {{rows|columns}}
// CHECK:       scf.for unsigned %{{.+}} = %[[WHOLE]] to {{.*}} = %[[FAST]])
// CHECK-NEXT:    tile.view %arg0[{{.*}}] rows %{{.+}} clamped columns
// CHECK:         tile.view %arg1[{{.*}}] rows %{{.+}} columns
// CHECK:         tile.mma {{.*}} live_rows %{{.+}} live_columns
// CHECK-NOT:   scf.for
// CHECK:       scf.if %[[INTERIOR]] {
// CHECK-NOT:     rows
// CHECK:       } else {
// CHECK-NEXT:    tile.store {{.*}} rows %{{.+}} columns
func.func @any_size(%a: !x, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule<unit = thread, tile = [16, 16, 8], stages = 1> : !x, !x -> !x
  return %d : !x
}

// On the matrix unit a short step goes first, and then a tile takes one loop or the other.
// CHECK-LABEL: func.func @separate
// CHECK:       %[[INTERIOR:.+]] = arith.andi
// CHECK:       %[[SHORT:.+]] = arith.cmpi ult, %[[WHOLE:[^ ]+]], %[[K:[^ ]+]] :
// CHECK-NEXT:  %[[SUMS:.+]] = scf.if %[[SHORT]]
// CHECK-NEXT:    tile.view %arg0[%{{.+}}, %[[WHOLE]]] rows %{{.+}} clamped columns %[[K]]
// CHECK:         tile.view %arg1[%[[WHOLE]], %{{.+}}] rows %[[K]] columns
// CHECK:       scf.if %[[INTERIOR]] {
// CHECK-NEXT:    scf.for unsigned %{{.+}} = %c0 to %[[WHOLE]] {{.*}} = %[[SUMS]])
// CHECK-NOT:       {{rows|columns}}
// CHECK:         tile.store
// CHECK-NOT:     rows
// CHECK:       } else {
// CHECK-NEXT:    scf.for unsigned %{{.+}} = %c0 to %[[WHOLE]] {{.*}} = %[[SUMS]])
// CHECK-NEXT:      tile.view %arg0[{{.*}}] rows %{{.+}} clamped :
// CHECK:           tile.view %arg1[{{[^ ]+, [^ ]+}}] columns
// CHECK:           tile.mma {{.*}} live_rows %{{.+}} live_columns
// CHECK:         tile.store {{.*}} rows %{{.+}} columns
func.func @separate(%a: !x, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule #schedule : !x, !x -> !x
  return %d : !x
}

// With a prefetch, the short step needs no code of its own.
// CHECK-LABEL:   func.func @prefetched
// CHECK-COUNT-2: tile.mma
// CHECK-NOT:     tile.mma
func.func @prefetched(%a: !x, %b: !x) -> !x {
  %d = gemm.matmul %a, %b schedule<tile = [16, 16, 8], stages = 1, prefetch = true> : !x, !x -> !x
  return %d : !x
}

// CHECK-LABEL: func.func @no_edge
// CHECK-NOT:   scf.if
func.func @no_edge(%a: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %d = gemm.matmul %a, %a schedule #schedule : tensor<32x32xf32>, tensor<32x32xf32> -> tensor<32x32xf32>
  return %d : tensor<32x32xf32>
}

// CHECK-LABEL: func.func @no_interior
// CHECK-NOT:   scf.if
func.func @no_interior(%a: tensor<5x5xf32>) -> tensor<5x5xf32> {
  %d = gemm.matmul %a, %a schedule #schedule : tensor<5x5xf32>, tensor<5x5xf32> -> tensor<5x5xf32>
  return %d : tensor<5x5xf32>
}
