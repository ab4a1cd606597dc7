//===- Npy.h - NumPy's file format ----------------------------------------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_RUNNER_NPY_H
#define MCEMM_RUNNER_NPY_H

#include "mcemm/Runner/Values.h"
#include "llvm/Support/Error.h"

namespace mcemm::runner {

/// Takes either byte order and either element order. Two raw bytes, which is
/// how ml_dtypes saves bfloat16, are read as bf16.
llvm::Expected<Array> readNpy(llvm::StringRef path);

/// The bytes of a file. NumPy has no bf16, so that is saved as f32.
std::string formatNpy(const Array &array);

} // namespace mcemm::runner

#endif // MCEMM_RUNNER_NPY_H
