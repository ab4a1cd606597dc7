// The interpreter of problem-level IR, against kernels that were generated from
// it, against literal values, and against kernels that no longer match it.

// RUN: rm -rf %t && mkdir %t && cd %t && mcemm %s -o out.metal
// RUN: mcemm-run out.metal | FileCheck %s
// CHECK: PASS two_layers: {{.*}} within the bound
// CHECK: PASS reshaped: {{.*}} within the bound
// CHECK: PASS in_place: {{.*}} within the bound

// --shape reaches the sizes of one product, through a reshape too.
// RUN: mcemm-run out.metal --shape 6x5x4 --verbose | FileCheck %s --check-prefix=SHAPE
// SHAPE: SKIP two_layers
// SHAPE: PASS reshaped
// SHAPE: --shape 6x5x4 --data integers: exact
// SHAPE: PASS in_place

// 2049 is stored in f16 as 2048 before the second product.
// RUN: mcemm-run out.metal --kernel two_layers --param arg0_dim0=1 --param arg0_dim1=2 \
// RUN:   --param arg1_dim1=1 --set arg0=2048,1 --set arg1=1 --set arg2=3 --expect result0=6144

// DEFINE: %{edited} = out.manifest.json > edited.json && not mcemm-run edited.json
// RUN: sed 's/arith.maximumf/arith.minimumf/' %{edited} --kernel two_layers | FileCheck %s --check-prefix=WRONG
// RUN: sed 's/cmpf ogt/cmpf olt/' %{edited} --kernel reshaped | FileCheck %s --check-prefix=WRONG
// RUN: sed 's/math.tanh/math.erf/' %{edited} --kernel in_place | FileCheck %s --check-prefix=WRONG
// WRONG: that were compared are wrong

// RUN: sed 's/math.tanh/math.tanj/' %{edited} --kernel in_place | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: in its reference, line {{[0-9]+}}: custom op 'math.tanj' is unknown
// RUN: %python -c "import sys; print(sys.stdin.read().replace('math.tanh', '[' * 200000))" \
// RUN:   < %{edited} --kernel in_place | FileCheck %s --check-prefix=DEEP
// DEEP: in its reference, the text nests more than

func.func @two_layers(%x: tensor<?x?xf16>, %w1: tensor<?x?xf16>, %w2: tensor<?x8xf16>) -> tensor<?x8xf32> {
  %hidden = gemm.matmul %x, %w1 : tensor<?x?xf16>, tensor<?x?xf16> -> tensor<?x?xf16>
  %active = gemm.elementwise(%m, %n) -> tensor<?x?xf16> {
    %h = gemm.element %hidden[%m, %n] : tensor<?x?xf16>
    %zero = arith.constant 0.0 : f16
    %y = arith.maximumf %h, %zero : f16
    gemm.yield %y : f16
  }
  %out = gemm.matmul %active, %w2 : tensor<?x?xf16>, tensor<?x8xf16> -> tensor<?x8xf32>
  return %out : tensor<?x8xf32>
}

func.func @reshaped(%x: tensor<?x2x?xf32>, %w: tensor<?x?xf32>, %slope: f32) -> tensor<?x?xf32> {
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<?x2x?xf32> into tensor<?x?xf32>
  %out = gemm.matmul %rows, %w transposed : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
      epilogue(%sum: f32, %m: index, %n: index) {
    %column = arith.index_cast %n : index to i32
    %threshold = arith.sitofp %column : i32 to f32
    %above = arith.cmpf ogt, %sum, %threshold : f32
    %leaked = arith.mulf %sum, %slope : f32
    %y = arith.select %above, %sum, %leaked : f32
    gemm.yield %y : f32
  }
  return %out : tensor<?x?xf32>
}

!view = memref<?x?xf32, strided<[?, 1], offset: ?>>
func.func @in_place(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %d: !view) {
  %old = bufferization.to_tensor %d restrict writable : !view to tensor<?x?xf32>
  %product = gemm.matmul %a transposed, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  %new = gemm.elementwise(%m, %n) -> tensor<?x?xf32> {
    %p = gemm.element %product[%m, %n] : tensor<?x?xf32>
    %o = gemm.element %old[%m, %n] : tensor<?x?xf32>
    %sum = arith.addf %p, %o : f32
    %y = math.tanh %sum : f32
    gemm.yield %y : f32
  }
  bufferization.materialize_in_destination %new in writable %d : (tensor<?x?xf32>, !view) -> ()
  return
}
