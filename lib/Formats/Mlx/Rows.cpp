//===- Rows.cpp - The arrays that `mlx.core.quantize` returns -------------===//

#include "../Rows.h"

using namespace mcemm;
using namespace mcemm::gemm;
using Element = Format::Element;

/// Codes are packed into 32-bit words. A run stays within one group.
static Format describeCodes(int64_t bits, int64_t group) {
  int64_t columns = std::min<int64_t>(group, 32);
  return {{{"codes", Element::Word, bits * columns / 32, columns}},
          group,
          bits == 8 ? 16 : columns};
}

static Format describeAffine(llvm::ArrayRef<int64_t> arguments) {
  int64_t bits = arguments[0], group = arguments[1];
  Format format = describeCodes(bits, group);
  format.parts.append({{"scales", Element::Float, 1, group},
                       {"biases", Element::Float, 1, group}});
  format.isQuickToDecode = 32 % bits == 0;
  return format;
}

/// Codes that are small floats, with one byte of scale for each group.
static FormatInfo makeFloatRow(llvm::StringRef name, int64_t bits,
                               int64_t group, bool exceedsF16) {
  Format format = describeCodes(bits, group);
  format.parts.push_back({"scales", Element::Byte, 1, group});
  format.exceedsF16 = exceedsF16;
  FormatInfo row = makeRow(name, format);
  row.arguments = {{FormatArgument::Bits, {bits}, bits},
                   {FormatArgument::GroupSize, {group}, group}};
  return row;
}

std::vector<FormatInfo> gemm::listMlxFormats() {
  return {{"mlx_affine",
           describeAffine,
           {{FormatArgument::Bits, {2, 3, 4, 5, 6, 8}, 4},
            {FormatArgument::GroupSize, {32, 64, 128}, 64}}},
          makeFloatRow("mlx_mxfp4", 4, 32, /*exceedsF16=*/true),
          makeFloatRow("mlx_mxfp8", 8, 32, /*exceedsF16=*/true),
          makeFloatRow("mlx_nvfp4", 4, 16, /*exceedsF16=*/false)};
}
