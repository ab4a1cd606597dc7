//===- Emit.cpp - The option --emit ---------------------------------------===//

#include "Emit.h"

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

Error EmitOptions::addFiles(const Compilation &compilation,
                            std::vector<OutputFile> &files) const {
  std::string manifestPath = getManifestPath(compilation.output);
  StringRef stem = manifestPath;
  stem.consume_back(".manifest.json");
  for (Host host : std::set(hosts.begin(), hosts.end())) {
    Expected<std::vector<host::File>> written = host::write(
        host, {compilation.manifest, *compilation.pieces, embedsSource});
    if (!written)
      return written.takeError();
    for (host::File &file : *written)
      files.push_back({stem.str() + file.suffix, std::move(file.text)});
  }
  return Error::success();
}
