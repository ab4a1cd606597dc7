//===- Table.cpp - What mcemm says it made --------------------------------===//

#include "Table.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mcemm;

constexpr size_t kMaxRows = 32;

/// Pads each cell on the right. A column with nothing under its heading is left
/// out.
static std::string layOut(ArrayRef<std::vector<std::string>> rows) {
  std::vector<std::string> lines(rows.size());
  for (size_t column = 0; column < rows.front().size(); ++column) {
    if (all_of(rows.drop_front(),
               [&](auto &row) { return row[column].empty(); }))
      continue;
    size_t start = 0;
    for (const std::string &line : lines)
      start = std::max(start, line.empty() ? 0 : line.size() + 2);
    for (auto [line, row] : zip_equal(lines, rows)) {
      line.resize(start, ' ');
      line += row[column];
    }
  }
  return join(lines, "\n") + "\n";
}

std::string mcemm::formatTable(const Compilation &compilation,
                               ArrayRef<OutputFile> files) {
  ArrayRef<KernelSummary> kernels = compilation.kernels;
  bool showDispatches =
      any_of(kernels, [](auto &kernel) { return kernel.dispatches != 1; });
  std::vector<std::vector<std::string>> rows = {
      {"kernel", "tile", "threads", "threadgroup bytes", "dispatches"}};
  for (const KernelSummary &kernel : kernels.take_front(kMaxRows))
    rows.push_back({kernel.name, kernel.tile, utostr(kernel.threads),
                    utostr(kernel.threadgroupBytes),
                    showDispatches ? utostr(kernel.dispatches) : ""});

  std::string text = layOut(rows);
  if (kernels.size() > kMaxRows)
    text += formatv("... and {0} more\n", kernels.size() - kMaxRows);
  auto paths =
      map_range(files, [](auto &file) { return StringRef(file.path); });
  text += formatv("Wrote {0} kernel{1} for {2}: {3}\n", kernels.size(),
                  kernels.size() == 1 ? "" : "s", compilation.manifest.target,
                  join(paths, ", "));
  return text;
}
