// RUN: mcemm-opt %s | mcemm-opt | FileCheck %s
// RUN: mcemm-opt %s --mlir-print-op-generic | mcemm-opt | FileCheck %s

!x = tensor<?x?xf16>

// CHECK-LABEL: @slices
// CHECK:      gemm.elementwise(%[[I:.+]], %[[J:.+]]) ->
// CHECK-NEXT:   gemm.sum_slices %{{.+}}[%[[I]], %[[J]]] : tensor<4x?x?xf32>
func.func @slices(%partials: tensor<4x?x?xf32>) {
  %d = gemm.elementwise(%i, %j) -> tensor<?x?xf32> {
    %sum = gemm.sum_slices %partials[%i, %j] : tensor<4x?x?xf32>
    gemm.yield %sum : f32
  }
  return
}

// CHECK-LABEL: @thread
// CHECK-SAME: (%[[A:.+]]: tensor<?x?xf16>, %[[P:.+]]: memref<?xf16>, %[[I:.+]]: index, %[[FAR:.+]]: i64, %[[IF:.+]]: i1)
// CHECK:      %[[ROW:.+]], %[[COL:.+]] = simt.fragment_origin
// CHECK-NEXT: %[[V:.+]] = simt.read %[[A]][%[[ROW]], %[[COL]]] if %[[IF]] partial(%[[COL]], %[[I]]) align 16 : tensor<?x?xf16>, vector<8xf16>
// CHECK-NEXT: simt.reinterpret %[[V]] : vector<8xf16> to vector<4xi32>
// CHECK-NEXT: %[[Q:.+]] = simt.offset %[[P]] by %[[FAR]] : memref<?xf16>, i64
// CHECK-NEXT: simt.write %[[V]], %[[Q]][%[[I]]] align 2 : vector<8xf16>, memref<?xf16>
// CHECK-NEXT: %[[X:.+]] = simt.load_fragment %[[A]][%[[I]], %[[I]]] transposed : tensor<?x?xf16>, <8x8xf16>
// CHECK-NEXT: %[[Y:.+]] = simt.load_fragment %[[P]][%[[I]]] stride %[[I]] : memref<?xf16>, <8x8xf16>
// CHECK-NEXT: %[[ZERO:.+]] = simt.zero_fragment : <8x8xf32>
// CHECK-NEXT: %[[SUM:.+]] = simt.mma %[[X]], %[[Y]], %[[ZERO]] : <8x8xf16>, <8x8xf32>
// CHECK-NEXT: %[[E:.+]] = simt.fragment_get %[[SUM]][%[[I]]] : <8x8xf32>
// CHECK-NEXT: simt.fragment_set %[[E]], %[[ZERO]][%[[I]]] : <8x8xf32>
// CHECK-NEXT: simt.store %[[E]], %[[E]] at{{ ?}}[%[[ROW]], %[[COL]]]
func.func @thread(%a: !x, %p: memref<?xf16>, %i: index, %far: i64, %inside: i1) {
  %d = tile.compute sizes [%i, %i] -> tensor<?x?xf32> {
    tile.grid [%i, %i, %i] threads 32 body(%x: index, %y: index, %z: index) {
      %row, %column = simt.fragment_origin
      %v = simt.read %a[%row, %column] if %inside partial(%column, %i) align 16 : !x, vector<8xf16>
      %words = simt.reinterpret %v : vector<8xf16> to vector<4xi32>
      %q = simt.offset %p by %far : memref<?xf16>, i64
      simt.write %v, %q[%i] align 2 : vector<8xf16>, memref<?xf16>
      %left = simt.load_fragment %a[%i, %i] transposed : !x, <8x8xf16>
      %right = simt.load_fragment %p[%i] stride %i : memref<?xf16>, <8x8xf16>
      %zero = simt.zero_fragment : <8x8xf32>
      %sum = simt.mma %left, %right, %zero : <8x8xf16>, <8x8xf32>
      %e = simt.fragment_get %sum[%i] : <8x8xf32>
      %changed = simt.fragment_set %e, %zero[%i] : <8x8xf32>
      simt.store %e, %e at [%row, %column] : f32, f32
      tile.yield
    }
    tile.yield
  } epilogue(%sum: f32) {
    gemm.yield %sum : f32
  }
  return
}

// CHECK-LABEL: simt.program "host" {
// CHECK-NEXT:   %[[N:.+]] = simt.param "N" : index
// CHECK-NEXT:   %[[LD:.+]] = simt.param "ld" : index
// CHECK-NEXT:   simt.buffer "X" "readwrite" offset %[[N]] sizes{{ ?}}[%[[N]]] strides{{ ?}}[%[[LD]]] align 16 : memref<?xf32>
// CHECK-NEXT:   simt.require %[[LD]] at_least %[[N]]
// CHECK-NEXT:   simt.require %[[LD]] equals %[[N]]
// CHECK-NEXT: } {config = "{}"}
simt.program "host" {
  %n = simt.param "N" : index
  %ld = simt.param "ld" : index
  %x = simt.buffer "X" "readwrite" offset %n sizes [%n] strides [%ld] align 16 : memref<?xf32>
  simt.require %ld at_least %n
  simt.require %ld equals %n
} {config = "{}"}

// CHECK-LABEL: @for_processors
// CHECK-NEXT: simt.prefetch %arg0[%arg1, %arg1] : tensor<?x?xf16>
// CHECK-NEXT: simt.look_up %arg2[%arg3]
func.func @for_processors(%x: !x, %i: index, %table: vector<16xf32>, %codes: vector<16xi32>) {
  simt.prefetch %x[%i, %i] : !x
  %levels = simt.look_up %table[%codes]
  return
}
