// RUN: %python %S/Inputs/second_opinion.py %s %t

// Integer and complex products, against mlir-runner.

#mk = affine_map<(m, n, k) -> (m, k)>
#km = affine_map<(m, n, k) -> (k, m)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>
#nm = affine_map<(m, n, k) -> (n, m)>

// CASE @integers(21x70, 70x19, 21x19) dispatches=1
func.func @integers(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %d = linalg.matmul ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %d : tensor<?x?xi32>
}

// A narrow sum wraps, whether at each step or once.
// CASE @wrapping() dispatches=1
func.func @wrapping(%a: tensor<9x40xi8>, %x: tensor<40xi8>, %y: tensor<9xi16>) -> tensor<9xi16> {
  %d = linalg.matvec ins(%a, %x : tensor<9x40xi8>, tensor<40xi8>) outs(%y : tensor<9xi16>) -> tensor<9xi16>
  return %d : tensor<9xi16>
}

// CASE @scaled_back() dispatches=1
func.func @scaled_back(%x: tensor<11x24xi8>, %w: tensor<18x24xi8>, %scales: tensor<18xf32>) -> tensor<11x18xf32> {
  %zeros = arith.constant dense<0> : tensor<11x18xi32>
  %p = linalg.matmul indexing_maps = [#mk, #nk, #mn]
      ins(%x, %w : tensor<11x24xi8>, tensor<18x24xi8>) outs(%zeros : tensor<11x18xi32>) -> tensor<11x18xi32>
  %real = arith.sitofp %p : tensor<11x18xi32> to tensor<11x18xf32>
  %spread = linalg.broadcast ins(%scales : tensor<18xf32>) outs(%real : tensor<11x18xf32>) dimensions = [0]
  %d = arith.mulf %real, %spread : tensor<11x18xf32>
  return %d : tensor<11x18xf32>
}

!c = complex<f32>

// CASE @complex(13x10, 10x17, 13x17) dispatches=1
func.func @complex(%a: tensor<?x?x!c>, %b: tensor<?x?x!c>, %c: tensor<?x?x!c>) -> tensor<?x?x!c> {
  %d = linalg.matmul ins(%a, %b : tensor<?x?x!c>, tensor<?x?x!c>) outs(%c : tensor<?x?x!c>) -> tensor<?x?x!c>
  return %d : tensor<?x?x!c>
}

// The conjugate must stay with its operand when the operands change places.
// CASE @conjugated() dispatches=1
func.func @conjugated(%a: tensor<10x13x!c>, %b: tensor<7x10x!c>) -> tensor<7x13x!c> {
  %zeros = arith.constant dense<(0.0, 0.0)> : tensor<7x13x!c>
  %d = linalg.generic {indexing_maps = [#km, #nk, #nm], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<10x13x!c>, tensor<7x10x!c>) outs(%zeros : tensor<7x13x!c>) {
  ^bb0(%x: !c, %y: !c, %sum: !c):
    %conjugate = complex.conj %x : !c
    %term = complex.mul %conjugate, %y : !c
    %next = complex.add %sum, %term : !c
    linalg.yield %next : !c
  } -> tensor<7x13x!c>
  return %d : tensor<7x13x!c>
}
