// RUN: mcemm-opt %s --fuse-epilogue | FileCheck %s

!x = tensor<8x8xf32>

// A product that is rounded to f16 stays rounded.
// CHECK-LABEL: func.func @chain
// CHECK-NEXT:  %[[D:.+]] = gemm.matmul {{.*}} epilogue(%[[SUM:.+]]: f32, %{{.+}}: index, %[[N:.+]]: index) {
// CHECK-NEXT:    %[[NARROW:.+]] = arith.truncf %[[SUM]]
// CHECK-NEXT:    %[[WIDE:.+]] = arith.extf %[[NARROW]]
// CHECK-NEXT:    %[[BIAS:.+]] = gemm.element %arg1[%[[N]]]
// CHECK-NEXT:    %[[Y:.+]] = arith.addf %[[WIDE]], %[[BIAS]]
// CHECK-NEXT:    gemm.yield %[[Y]]
// CHECK-NEXT:  }
// CHECK-NEXT:  return %[[D]]
func.func @chain(%a: !x, %bias: tensor<8xf32>) -> !x {
  %p = gemm.matmul %a, %a : !x, !x -> tensor<8x8xf16>
  %wide = gemm.elementwise(%m, %n) -> !x {
    %v = gemm.element %p[%m, %n] : tensor<8x8xf16>
    %y = arith.extf %v : f16 to f32
    gemm.yield %y : f32
  }
  %d = gemm.elementwise(%m, %n) -> !x {
    %v = gemm.element %wide[%m, %n] : !x
    %b = gemm.element %bias[%n] : tensor<8xf32>
    %y = arith.addf %v, %b : f32
    gemm.yield %y : f32
  }
  return %d : !x
}

// The consumer goes up past the other user, and takes its scalars along.
// CHECK-LABEL: func.func @second_user
// CHECK-NEXT:  %[[TWO:.+]] = arith.constant
// CHECK-NEXT:  %[[BOTH:.+]]:2 = gemm.matmul
// CHECK-NEXT:    arith.mulf %{{.+}}, %[[TWO]]
// CHECK:       %[[NEXT:.+]] = gemm.matmul %[[BOTH]]#0
// CHECK-NEXT:  return %[[NEXT]], %[[BOTH]]#1
func.func @second_user(%a: !x) -> (!x, !x) {
  %p = gemm.matmul %a, %a : !x, !x -> !x
  %next = gemm.matmul %p, %a : !x, !x -> !x
  %two = arith.constant 2.0 : f32
  %d = gemm.elementwise(%m, %n) -> !x {
    %v = gemm.element %p[%m, %n] : !x
    %y = arith.mulf %v, %two : f32
    gemm.yield %y : f32
  }
  return %next, %d : !x, !x
}

// CHECK-LABEL: func.func @input_is_computed_where_read
// CHECK-NEXT:  gemm.matmul {{.*}} epilogue(%{{.+}}: f32, %[[M:.+]]: index, %{{.+}}: index) {
// CHECK-NEXT:    %[[V:.+]] = gemm.element %arg1[%[[M]]]
// CHECK-NEXT:    math.exp %[[V]]
// CHECK-NOT:   gemm.elementwise
func.func @input_is_computed_where_read(%a: !x, %logs: tensor<8xf32>) -> !x {
  %scales = gemm.elementwise(%i) -> tensor<8xf32> {
    %v = gemm.element %logs[%i] : tensor<8xf32>
    %y = math.exp %v : f32
    gemm.yield %y : f32
  }
  %d = gemm.matmul %a, %a : !x, !x -> !x epilogue(%sum: f32, %m: index, %n: index) {
    %scale = gemm.element %scales[%m] : tensor<8xf32>
    %y = arith.mulf %sum, %scale : f32
    gemm.yield %y : f32
  }
  return %d : !x
}

// CHECK-LABEL: func.func @not_at_another_position
// CHECK-NEXT:  gemm.matmul
// CHECK-NEXT:  gemm.elementwise
func.func @not_at_another_position(%a: !x) -> !x {
  %p = gemm.matmul %a, %a : !x, !x -> !x
  %d = gemm.elementwise(%m, %n) -> !x {
    %v = gemm.element %p[%n, %m] : !x
    gemm.yield %v : f32
  }
  return %d : !x
}

// CHECK-LABEL: func.func @not_across_a_write
// CHECK:       gemm.matmul
// CHECK-NEXT:  memref.store
// CHECK-NEXT:  gemm.elementwise
func.func @not_across_a_write(%buffer: memref<8x8xf32>, %s: f32, %i: index) -> !x {
  %a = bufferization.to_tensor %buffer restrict : memref<8x8xf32> to !x
  %p = gemm.matmul %a, %a : !x, !x -> !x
  memref.store %s, %buffer[%i, %i] : memref<8x8xf32>
  %d = gemm.elementwise(%m, %n) -> !x {
    %v = gemm.element %p[%m, %n] : !x
    gemm.yield %v : f32
  }
  return %d : !x
}

// CHECK-LABEL: func.func @user_in_another_block
// CHECK-NEXT:  %[[BOTH:.+]]:2 = gemm.matmul
// CHECK:       return %[[BOTH]]#0, %[[BOTH]]#1
func.func @user_in_another_block(%a: !x) -> (!x, !x) {
  %p = gemm.matmul %a, %a : !x, !x -> !x
  %d = gemm.elementwise(%m, %n) -> !x {
    %v = gemm.element %p[%m, %n] : !x
    %y = arith.negf %v : f32
    gemm.yield %y : f32
  }
  cf.br ^exit
^exit:
  return %p, %d : !x, !x
}

// CHECK-LABEL: func.func @two_sums
// CHECK-NEXT:  %[[D:.+]] = gemm.matmul {{.*}} -> tensor<8x8xf32> epilogue(%[[GATE:[^:]+]]: f32, %[[UP:[^:]+]]: f32,
// CHECK-NEXT:    arith.subf %[[UP]], %[[GATE]]
// CHECK:       return %[[D]]
func.func @two_sums(%a: !x, %b: !x) -> !x {
  %gate, %up = gemm.matmul %a, %a and %b : !x, !x -> !x, !x
  %d = gemm.elementwise(%m, %n) -> !x {
    %u = gemm.element %up[%m, %n] : !x
    %g = gemm.element %gate[%m, %n] : !x
    %y = arith.subf %u, %g : f32
    gemm.yield %y : f32
  }
  return %d : !x
}
