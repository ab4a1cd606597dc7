//===- KeyDocs.h - The config's keys, for editors and readers -------------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_CONFIG_KEYDOCS_H
#define MCEMM_CONFIG_KEYDOCS_H

#include "llvm/Support/raw_ostream.h"

namespace mcemm::config {

void writeJsonSchema(llvm::raw_ostream &os);

/// Writes Markdown tables of the keys, targets and activations.
void writeKeyReference(llvm::raw_ostream &os);

} // namespace mcemm::config

#endif // MCEMM_CONFIG_KEYDOCS_H
