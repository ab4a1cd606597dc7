//===- Runs.cpp - Parts of rows, in a thread's registers ------------------===//

#include "Runs.h"

#include "mcemm/Dialect/Gemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

template <typename T>
static SmallVector<T> append(ArrayRef<T> front, T last) {
  SmallVector<T> all(front);
  all.push_back(last);
  return all;
}

Runs::Runs(KernelBuilder &b, const Twine &name, Value matrix,
           ArrayRef<int64_t> shape, int64_t length, bool onlyCodes)
    : length(length) {
  auto decode = matrix.getDefiningOp<DecodeOp>();
  SmallVector<Decoder::Field> wanted{{"", 0, length, length, {}}};
  if (decode) {
    EncodingAttr encoding = decode.getEncoding();
    if (onlyCodes)
      encoding = EncodingAttr::get(b.getContext(), encoding.getFormat(), {});
    decoder = createDecoder(encoding, length);
    wanted = decoder->getFields();
    if (decoder->needsColumn())
      columns = Registers(b, (name + "_k").str(), shape, b.getIndexType());
  }

  for (const Decoder::Field &field : wanted) {
    Value part = decode ? decode.getParts()[field.part] : matrix;
    Problem::Operand storage = describeOperand(part);
    storage.alignBytes = std::gcd(storage.alignBytes,
                                  field.alignElements * storage.elementBytes);
    int64_t width = std::gcd(getMaxLoadWidth(storage), field.width),
            pieces = field.width / width;
    std::string suffix = field.name.empty() ? "" : "_" + field.name.str();
    fields.push_back(
        {field, pieces, width,
         std::min(storage.alignBytes, width * storage.elementBytes),
         Registers(b, (name + suffix).str(), append(shape, pieces),
                   getElementsType(getElementTypeOrSelf(part), width))});
  }
}

void Runs::load(KernelBuilder &b, const Window &window, Index row, Index column,
                ArrayRef<Index> slot) const {
  auto forEachPiece = [&](const Storage &storage,
                          function_ref<Value(Index offset)> read) {
    b.unrolled("p", storage.pieces, [&](Index piece) {
      storage.registers.store(b, read(piece * storage.width),
                              append(slot, piece));
    });
  };
  if (!decoder) {
    const Storage &storage = fields.front();
    return forEachPiece(storage, [&](Index offset) {
      return window.read(b, row, column + offset, storage.width);
    });
  }

  auto decode = window.matrix.getDefiningOp<DecodeOp>();
  Format format = decode.getEncoding().getDescription();
  SmallVector<Value, 3> at = window.at(b, row, column);
  Index n = b.index(at.end()[-2]), k = b.index(at.back()).named("k_run");
  if (decoder->needsColumn())
    columns.store(b, k, slot);
  Index block = decoder->getBlockStart(b, k);
  Value inRow = b.below(n, window.rowBound);
  Value inside = b.both(inRow, b.below(k, window.columnBound));
  if (inside && inside != inRow)
    named(inside, "inside");

  for (const Storage &storage : fields) {
    Value part = decode.getParts()[storage.field.part];
    at.end()[-2] = n / format.parts[storage.field.part].rows;
    Index first = block + storage.field.column(k);
    // Codes without blocks may end anywhere.
    bool mayEnd = window.columnBound && format.blockLength < length &&
                  storage.field.part == 0;
    forEachPiece(storage, [&](Index offset) -> Value {
      at.back() = first + offset;
      if (mayEnd)
        return Window{part, at, window.rowBound, window.columnBound}.read(
            b, b.index(0), b.index(0), storage.width);
      return ReadOp::create(
          b, getElementsType(getElementTypeOrSelf(part), storage.width), part,
          at, inside,
          /*first=*/Value(), /*end=*/Value(), storage.alignBytes);
    });
  }
}

Value Runs::getVector(KernelBuilder &b, ArrayRef<Index> slot) const {
  return fields.front().registers.load(b, append(slot, b.index(0)));
}

Run Runs::get(KernelBuilder &b, ArrayRef<Index> slot) const {
  auto element = [this, &b, slot = llvm::to_vector(slot)](unsigned field,
                                                          Index e) {
    const Storage &storage = fields[field];
    if (storage.pieces == 1)
      return b.extract(
          storage.registers.load(b, append<Index>(slot, b.index(0))), e);
    return b.extract(
        storage.registers.load(b, append<Index>(slot, e / storage.width)),
        e % storage.width);
  };
  if (!decoder)
    return {[element](Index e) { return element(0, e); }, {}, nullptr, nullptr};
  return decoder->decode(
      {b, decoder->needsColumn() ? b.index(columns.load(b, slot)) : b.index(0),
       element});
}
