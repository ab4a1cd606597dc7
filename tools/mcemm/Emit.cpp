//===- Emit.cpp - The option --emit ---------------------------------------===//

#include "Emit.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;
using namespace mcemm;
using host::Host;

EmitOptions::EmitOptions(cl::OptionCategory &category)
    : hosts("emit", cl::CommaSeparated, cl::cat(category),
            cl::desc("Also write launchers beside OUT.metal, as in "
                     "--emit=c,torch"),
            cl::values(
                clEnumValN(Host::C, "c", "OUT.h, for C, C++ and Objective-C"),
                clEnumValN(Host::Swift, "swift", "OUT.swift"),
                clEnumValN(Host::Torch, "torch", "OUT_torch.py, for PyTorch"),
                clEnumValN(Host::MLX, "mlx", "OUT_mlx.py, for MLX"),
                clEnumValN(Host::Gpumkat, "gpumkat",
                           "OUT.KERNEL.gpumkat.json, for fixed shapes"))),
      embedsSource("embed-source", cl::cat(category),
                   cl::desc("Put the source into the C and Swift launchers")) {}

Error EmitOptions::check() const {
  if (embedsSource && empty())
    return createStringError("--embed-source needs --emit=c or --emit=swift");
  return Error::success();
}

/// A Python file's name is its module's, so `import` must be able to say it.
/// cmake/McemmAddKernels.cmake foretells these paths.
static std::string getPath(StringRef stem, const host::File &file) {
  std::string path = stem.str() + file.suffix;
  if (sys::path::extension(path) != ".py")
    return path;
  size_t start = path.size() - sys::path::filename(path).size();
  for (size_t i = start; i < stem.size(); ++i)
    if (isASCII(path[i]) && !isAlnum(path[i]))
      path[i] = '_';
  if (isDigit(path[start]))
    path.insert(start, "_");
  return path;
}

Error EmitOptions::addFiles(const Compilation &compilation,
                            std::vector<OutputFile> &files) const {
  StringRef stem = getSourceStem(compilation.output);
  for (Host host : std::set(hosts.begin(), hosts.end())) {
    Expected<std::vector<host::File>> written = host::write(
        host, {compilation.manifest, *compilation.pieces, embedsSource});
    if (!written)
      return written.takeError();
    for (host::File &file : *written)
      files.push_back({getPath(stem, file), std::move(file.text)});
  }
  return Error::success();
}
