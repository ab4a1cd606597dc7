// Functions that Metal lacks, against the runner's own: on its usual data, then near 0 and far out.

// RUN: mcemm %s -o %t.metal && mcemm-run %t.metal
// RUN: mcemm-run %t.metal --set arg0=0,1e-30,-1e-30,1e-6,-1e-6,0.01,0.8,-0.9,2,3.9,-4,9,-11,30,-80,1e10

!x = tensor<16x16xf32>

func.func @wide(%x: !x) -> (!x, !x, !x, !x, !x) {
  %d:5 = gemm.elementwise(%i, %j) -> !x, !x, !x, !x, !x {
    %v = gemm.element %x[%i, %j] : !x
    %erf = math.erf %v : f32
    %erfc = math.erfc %v : f32
    %limit = arith.constant 80.0 : f32
    %limited = arith.minimumf %v, %limit : f32
    %expm1 = math.expm1 %limited : f32
    %size = math.absf %v : f32
    %log1p = math.log1p %size : f32
    %cbrt = math.cbrt %v : f32
    gemm.yield %erf, %erfc, %expm1, %log1p, %cbrt : f32, f32, f32, f32, f32
  }
  return %d#0, %d#1, %d#2, %d#3, %d#4 : !x, !x, !x, !x, !x
}

func.func @narrow(%x: tensor<16x16xbf16>) -> tensor<16x16xbf16> {
  %d = gemm.elementwise(%i, %j) -> tensor<16x16xbf16> {
    %v = gemm.element %x[%i, %j] : tensor<16x16xbf16>
    %erf = math.erf %v : bf16
    gemm.yield %erf : bf16
  }
  return %d : tensor<16x16xbf16>
}
