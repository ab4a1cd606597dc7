// K is both a size of A and an argument. The runner gives both the value that it is asked for.
// RUN: mcemm %s -o %t.metal && mcemm-run %t.metal --shape 3x5x100 | FileCheck %s
// CHECK: 1 passed, 0 failed, 0 skipped

!x = tensor<?x?xf16>
func.func @product(%a: !x, %codes: tensor<?x?xi8>, %k: index) -> !x {
  %b = gemm.decode <fp8_e4m3> %codes columns %k : tensor<?x?xi8> -> !x
  %d = gemm.matmul %a, %b transposed : !x, !x -> !x
  return %d : !x
}
