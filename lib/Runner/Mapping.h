//===- Mapping.h - Zeroed memory that costs nothing until it is used ------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_LIB_RUNNER_MAPPING_H
#define MCEMM_LIB_RUNNER_MAPPING_H

#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"

#include <sys/mman.h>

namespace mcemm::runner {

struct Unmap {
  size_t sizeBytes = 0;
  void operator()(char *data) const { munmap(data, sizeBytes); }
};
using Mapping = std::unique_ptr<char, Unmap>;

/// `sharing` is `MAP_PRIVATE`, or `MAP_SHARED` for a child to write into.
inline llvm::Expected<Mapping> mapMemory(size_t sizeBytes, int sharing,
                                         llvm::StringRef user = "the checker") {
  void *data = mmap(nullptr, sizeBytes, PROT_READ | PROT_WRITE,
                    sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED)
    return llvm::createStringError("cannot map " + llvm::Twine(sizeBytes) +
                                   " bytes for " + user + ": " +
                                   llvm::sys::StrError());
  return Mapping(static_cast<char *>(data), Unmap{sizeBytes});
}

} // namespace mcemm::runner

#endif // MCEMM_LIB_RUNNER_MAPPING_H
