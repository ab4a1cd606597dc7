//===- Lower.h - What the vector unit's methods share ---------------------===//

#ifndef MCEMM_LIB_UNITS_VECTOR_LOWER_H
#define MCEMM_LIB_UNITS_VECTOR_LOWER_H

#include "mcemm/Conversion/TileToSimt/HeldTile.h"

namespace mcemm::gemm {

/// The lanes of the widest vector of f32.
constexpr int64_t kVectorLanes = kMaxVectorBytes / 4;

/// A vector of the f32 that `element` builds for each of `kVectorLanes` lanes.
/// `element` is called once, and what it builds is rewritten to work on all the
/// lanes at a time. It must write nothing that depends on the lane.
mlir::Value buildInLanes(KernelBuilder &b,
                         llvm::function_ref<mlir::Value(Index lane)> element);

/// Real elements of `factor` from `outer` and `k` on, along K or else across
/// it, converted to `type`. Those past its bounds are zero.
mlir::Value readVector(KernelBuilder &b, const MmaOperand &factor, Index outer,
                       Index k, bool alongK, mlir::VectorType type);

/// Asks for the cache lines that hold `length` elements of a row of `window`,
/// from `column` on, whether or not they lie within its bounds.
void prefetchRow(KernelBuilder &b, const Window &window, Index row,
                 Index column, int64_t length);

/// For a B with a row for each column of the result. Gives null after reporting
/// an error.
std::unique_ptr<MultiplyUnit>
createVectorRowsUnit(const MultiplyUnit::Context &context);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_UNITS_VECTOR_LOWER_H
