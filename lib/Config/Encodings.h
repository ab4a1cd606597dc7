//===- Encodings.h - What follows from `weights` and `encodingA` ----------===//

#ifndef MCEMM_LIB_CONFIG_ENCODINGS_H
#define MCEMM_LIB_CONFIG_ENCODINGS_H

#include "mcemm/Config/Config.h"

namespace mcemm::config {

/// Those of `mlx.core.quantize`.
constexpr int64_t kDefaultBits = 4, kDefaultGroupSize = 64;

inline bool isFp8(llvm::StringRef name) { return name.starts_with("fp8"); }

/// It refers to the settings that it was made from.
struct Encoding {
  /// What `#gemm.encoding` holds.
  llvm::StringRef name;
  llvm::SmallVector<int64_t, 2> arguments;
  gemm::Format format;
  /// The type that a kernel may round each decoded element to.
  llvm::StringRef decodedType;
};

/// Nothing for a dense operand.
std::optional<Encoding> getEncodingOfA(const Settings &settings);
std::optional<Encoding> getEncodingOfB(const Settings &settings);

llvm::StringRef getPartType(const Settings &settings,
                            const gemm::Format::Part &part);

/// The bytes on which each row of the first part starts.
int64_t getAlignOfCodes(const Settings &settings, const Encoding &encoding);

} // namespace mcemm::config

#endif // MCEMM_LIB_CONFIG_ENCODINGS_H
