//===- Nesting.h - Keeping MLIR's parser within the stack -----------------===//
//
// Internal. The parser recurses for each bracket, and has no limit of its own.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_SUPPORT_NESTING_H
#define MCEMM_SUPPORT_NESTING_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mcemm {

constexpr size_t kMaxNesting = 256;

/// The offset at which MLIR text first nests deeper than `kMaxNesting`.
std::optional<size_t> findExcessNesting(llvm::StringRef text);

} // namespace mcemm

#endif // MCEMM_SUPPORT_NESTING_H
