//===- Table.h - What mcemm says it made ----------------------------------===//

#ifndef MCEMM_TOOLS_MCEMM_TABLE_H
#define MCEMM_TOOLS_MCEMM_TABLE_H

#include "mcemm/Driver/Driver.h"
#include "mcemm/Driver/Files.h"

namespace mcemm {

/// A row for each of the first kernels, and a line that names the files.
std::string formatTable(const Compilation &compilation,
                        llvm::ArrayRef<OutputFile> files);

} // namespace mcemm

#endif // MCEMM_TOOLS_MCEMM_TABLE_H
