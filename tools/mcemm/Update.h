//===- Update.h - The option -update --------------------------------------===//

#ifndef MCEMM_TOOLS_MCEMM_UPDATE_H
#define MCEMM_TOOLS_MCEMM_UPDATE_H

#include "llvm/Support/Error.h"

namespace mcemm {

/// Asks a git remote for its version tags, and says how to upgrade if one is
/// newer than this build. It changes nothing.
llvm::Expected<std::string> checkForUpdate();

} // namespace mcemm

#endif // MCEMM_TOOLS_MCEMM_UPDATE_H
