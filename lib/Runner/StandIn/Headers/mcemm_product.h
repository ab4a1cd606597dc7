//===- mcemm_product.h - A tensor product, as a device is told of it ------===//
//
// The CPU device's own code includes this too.
//
//===----------------------------------------------------------------------===//

#pragma once

namespace mcemm_product {

enum class ElementKind : unsigned { Float, Half, BFloat, Char, UChar };

/// `side` rows of A or columns of B, each `depth` long. The tile's others are
/// zero. Neither struct has padding, so that they compare as bytes.
struct Operand {
  unsigned long address, stride;
  unsigned side, depth, depthIsContiguous;
  ElementKind kind;
};

struct Product {
  Operand left, right;
  unsigned rows, columns;
  /// How many take part: 1, a SIMD-group's or the threadgroup's.
  unsigned threads;
  /// Whether floats may lose the end of their mantissas.
  unsigned relaxed;
};

} // namespace mcemm_product
