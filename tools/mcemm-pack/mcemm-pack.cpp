//===- mcemm-pack.cpp - Packs a matrix for `sparse_2_4` kernels -----------===//

#include "mcemm/Driver/Driver.h"
#include "mcemm/Driver/Files.h"
#include "mcemm/Runner/Npy.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace mcemm;
using namespace mcemm::runner;

namespace {
struct Packed {
  Array values, indices;
};
} // namespace

static Expected<Packed> pack(const Array &dense) {
  if (dense.shape.size() < 2 || dense.shape.back() % 8 != 0 ||
      !getInfo(dense.type).isFloat())
    return createStringError(
        formatv("it is {0} of {1}, but must be N x K floats, or a batch of "
                "them, with K a multiple of 8",
                formatIndex(dense.shape), getInfo(dense.type).name));
  Packed packed{{dense.type, dense.shape},
                {manifest::ElementType::U8, dense.shape}};
  packed.values.shape.back() /= 2;
  packed.indices.shape.back() /= 8;
  for (size_t start = 0; start < dense.values.size(); start += 4) {
    ArrayRef<double> group = ArrayRef(dense.values).slice(start, 4);
    // The places that are not zero, and as many of the last others as make two.
    int spare = static_cast<int>(count(group, 0.0)) - 2;
    if (spare < 0) {
      Index position;
      for (auto [size, stride] :
           zip_equal(dense.shape, getDenseStrides(dense.shape)))
        position.push_back(start / stride % size);
      return createStringError(formatv("{0} of the four elements from {1} are "
                                       "not zero, and at most 2 may be",
                                       2 - spare, formatIndex(position)));
    }
    SmallVector<unsigned, 2> kept;
    for (unsigned place = 4; place-- > 0;)
      if (group[place] != 0 || spare-- > 0)
        kept.push_back(place);
    append_values(packed.values.values, group[kept[1]], group[kept[0]]);
    unsigned nibble = kept[1] + 4 * kept[0];
    if (start % 8 == 0)
      packed.indices.values.push_back(nibble);
    else
      packed.indices.values.back() += 16 * nibble;
  }
  return packed;
}

static bool isSameFile(StringRef first, StringRef second) {
  return sys::path::remove_leading_dotslash(first) ==
             sys::path::remove_leading_dotslash(second) ||
         sys::fs::equivalent(first, second);
}

static Error run(const std::string &input, const std::string &values,
                 const std::string &indices) {
  if (isSameFile(input, values) || isSameFile(input, indices) ||
      isSameFile(values, indices))
    return createStringError("the three files must differ");
  Expected<Array> dense = readNpy(input);
  if (!dense)
    return dense.takeError();
  Expected<Packed> packed = pack(*dense);
  if (!packed)
    return createFileError(input, packed.takeError());
  return replaceFiles({{values, formatNpy(packed->values)},
                       {indices, formatNpy(packed->indices)}});
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::OptionCategory category("Files");
  cl::opt<std::string> input(cl::Positional, cl::Required, cl::cat(category),
                             cl::desc("<dense.npy>"));
  cl::opt<std::string> values(cl::Positional, cl::Required, cl::cat(category),
                              cl::desc("<B.npy>"));
  cl::opt<std::string> indices(cl::Positional, cl::Required, cl::cat(category),
                               cl::desc("<B_indices.npy>"));
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "mcemm-pack " << getVersion() << "\n"; });
  cl::ParseCommandLineOptions(
      argc, argv,
      "Splits a matrix with two zeros in every four elements of a row into the "
      "kept values\n"
      "and the positions that a sparse_2_4 kernel takes\n");
  if (Error error = run(input, values, indices)) {
    WithColor::error(errs(), "mcemm-pack")
        << toString(std::move(error)) << '\n';
    return 1;
  }
  return 0;
}
