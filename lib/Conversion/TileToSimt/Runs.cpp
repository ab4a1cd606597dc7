//===- Runs.cpp - Parts of rows, in a thread's registers ------------------===//

#include "mcemm/Conversion/TileToSimt/Runs.h"
#include "mcemm/Schedule/UnitModel.h"

#include "mcemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <map>
#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

template <typename T>
static SmallVector<T> append(ArrayRef<T> front, T last) {
  SmallVector<T> all(front);
  all.push_back(last);
  return all;
}

RunShape gemm::getRunShape(Value matrix, int64_t length, int64_t columns,
                           int64_t mostSpans) {
  std::optional<Format> format = describeOperand(matrix).format;
  if (format && format->gap)
    for (int64_t spans = std::min(mostSpans, format->maxSpans); spans > 1;
         spans /= 2)
      if (columns % (spans * format->gap) == 0)
        return {length, format->gap, spans};
  return {length};
}

int64_t gemm::countHeadWords(Value matrix, RunShape shape) {
  constexpr int64_t kWordBytes = 4;
  auto decode = matrix.getDefiningOp<DecodeOp>();
  for (const Decoder::Field &field :
       createDecoder(decode.getEncoding(), shape)->getFields())
    if (field.isHead &&
        describeOperand(decode.getParts()[field.part]).alignBytes >= kWordBytes)
      return field.width / kWordBytes;
  return 0;
}

void gemm::requireParts(KernelBuilder &b, DecodeOp op) {
  // A constant goes on the left, so that the other size can give way to it.
  auto equate = [&](Index lhs, Index rhs) {
    if (rhs.getConstant() && !lhs.getConstant())
      std::swap(lhs, rhs);
    requireEqual(b, lhs, rhs);
  };
  Format format = op.getEncoding().getDescription();
  SmallVector<Index> whole = getSizes(b, op.getResult());
  equate(whole.back(), b.index(op.getColumns()));
  requireEqual(b, (whole.back() % format.blockLength), b.index(0));
  for (auto [tensor, part] : llvm::zip_equal(op.getParts(), format.parts)) {
    SmallVector<Index> sizes = whole;
    sizes.end()[-2] = sizes.end()[-2].ceilDiv(part.rows);
    sizes.back() = (format.blockLength % part.columns == 0
                        ? sizes.back() / part.columns
                        : sizes.back().ceilDiv(part.columns)) *
                   part.elements;
    for (auto [dim, size] : llvm::enumerate(sizes))
      equate(size, getSize(b, tensor, dim));
  }
}

/// What the decoder takes each element of `field` for.
static Type getWantedType(const Decoder::Field &field, Type stored) {
  Builder b(stored.getContext());
  return field.as == Decoder::Field::Words  ? b.getI32Type()
         : field.as == Decoder::Field::Half ? b.getF16Type()
                                            : stored;
}

/// The longest period such that a tile, `step` wide, needs other bytes of
/// `field` than the tile before it only if it starts at a multiple of that.
/// Gives 0 if all tiles do.
static int64_t findPeriod(KernelBuilder &b, const Decoder::Field &field,
                          const Format &format, int64_t step) {
  // Scales in arrays of their own are so few loads that a test costs more.
  if (format.parts.size() > 1)
    return 0;
  auto locate = [&](int64_t k) {
    return field.column(b.index(k)).getConstant();
  };
  int64_t period = format.blockLength;
  for (int64_t k = step; k < format.blockLength && period > step; k += kMinRun)
    if (locate(k) != locate(k - step))
      period = std::gcd(period, k / step * step);
  return period > step && period % step == 0 ? period : 0;
}

/// What to load at once from a field of blocks of bytes. One that is misaligned
/// is loaded in aligned parts, which are joined only when they are decoded: to
/// join them sooner would be to wait for a prefetch. If it `isKept` for several
/// steps, that wait is rare, and whole words take fewer registers.
static Type getBlockPiece(const Decoder::Field &field, Type wanted,
                          int64_t alignBytes, bool isKept,
                          const Target &target) {
  int64_t size = getElementBytes(wanted);
  int64_t bytes = std::min(field.width, kMaxAccessBytes);
  if (alignBytes >= size)
    return getElementsType(wanted, bytes / size);
  // A processor loads all the parts at once, wherever they lie.
  if (!getUnitModel(getMainUnit(target)).packsTiles())
    bytes = isKept ? size : alignBytes;
  return getElementsType(IntegerType::get(wanted.getContext(), 8 * alignBytes),
                         bytes / alignBytes);
}

Runs::Runs(KernelBuilder &b, const Twine &name, Value matrix,
           ArrayRef<int64_t> counts, RunShape shape, bool onlyCodes,
           std::optional<Index> column, int64_t step)
    : shape(shape), sharedColumn(column) {
  auto decode = matrix.getDefiningOp<DecodeOp>();
  SmallVector<Decoder::Field> all{{"", 0, shape.length, shape.length, {}}};
  if (decode) {
    EncodingAttr encoding = decode.getEncoding();
    if (onlyCodes)
      encoding = EncodingAttr::get(b.getContext(), encoding.getFormat(), {});
    decoder = createDecoder(encoding, shape);
    all = decoder->getFields();
    if (decoder->needsColumn() && !sharedColumn)
      columns = Registers(b, (name + "_k").str(), counts, b.getIndexType());
  }

  for (const Decoder::Field &field : all) {
    Value part = decode ? decode.getParts()[field.part] : matrix;
    Problem::Operand storage = describeOperand(part);
    storage.alignBytes = std::gcd(storage.alignBytes,
                                  field.alignElements * storage.elementBytes);
    Type stored = getElementTypeOrSelf(part),
         wanted = getWantedType(field, stored);
    bool isBlock = stored != wanted &&
                   decode.getEncoding().getDescription().blockLength > 1;
    int64_t period =
        decode && step
            ? findPeriod(b, field, decode.getEncoding().getDescription(), step)
            : 0;
    Type piece =
        isBlock ? getBlockPiece(field, wanted, storage.alignBytes,
                                period > 2 * step,
                                getTarget(b.getInsertionBlock()->getParentOp()))
                : getElementsType(
                      stored, std::gcd(getMaxLoadWidth(storage), field.width));
    int64_t bytes = countElements(piece) * getElementBytes(piece),
            width = bytes / storage.elementBytes, pieces = field.width / width;
    std::string suffix = field.name.empty() ? "" : "_" + field.name.str();
    // A single word is held as an index, which has no sign to cast away.
    bool isWord = field.as == Decoder::Field::Words && piece == wanted;
    fields.push_back(
        {field, piece, wanted, pieces, width,
         std::min(storage.alignBytes, bytes), isWord, period,
         Registers(b, (name + suffix).str(), append(counts, pieces),
                   isWord ? b.getIndexType() : piece)});
  }
}

void Runs::load(KernelBuilder &b, const Window &window, Index row, Index column,
                ArrayRef<Index> slot, bool follows) const {
  auto forEachPiece = [&](const Storage &storage,
                          function_ref<Value(Index offset)> read) {
    b.unrolled("p", storage.pieces, [&](Index piece) {
      Value loaded = read(piece * storage.width);
      if (storage.isWord)
        loaded = arith::IndexCastUIOp::create(b, b.getIndexType(), loaded);
      storage.registers.store(b, loaded, append(slot, piece));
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
  Index n = b.index(at.end()[-2]),
        k = sharedColumn.value_or(b.index(at.back())).named("k_run");
  if (decoder->needsColumn() && !sharedColumn)
    columns.store(b, k, slot);
  Index block = decoder->getBlockStart(b, k);
  Value inRow = b.below(n, window.rowBound);
  Value inside = b.both(inRow, b.below(k, window.columnBound));
  if (inside && inside != inRow)
    named(inside, "inside");

  SmallVector<Value, 3> logical = std::exchange(at, window.locate(b, at));
  Index storedRow = b.index(at.end()[-2]);
  auto loadField = [&](const Storage &storage) {
    Value part = decode.getParts()[storage.field.part];
    at.end()[-2] = storedRow / format.parts[storage.field.part].rows;
    Index first = block + storage.field.column(k);
    // Codes without blocks may end anywhere.
    bool mayEnd = window.columnBound && format.blockLength < shape.length &&
                  storage.field.part == 0;
    forEachPiece(storage, [&](Index offset) -> Value {
      at.back() = first + offset;
      if (mayEnd) {
        Window codes = window;
        codes.matrix = part;
        codes.lastRow = nullptr;
        codes.origin = logical;
        codes.origin.back() = at.back();
        return codes.read(b, b.index(0), b.index(0), storage.width);
      }
      return ReadOp::create(b, storage.piece, part, at, inside,
                            /*first=*/Value(), /*end=*/Value(),
                            storage.alignBytes);
    });
  };

  // A field that is kept would not become zero past a bound within a block.
  follows &= !window.columnBound || window.columnBound == decode.getColumns();
  std::map<int64_t, SmallVector<const Storage *>> byPeriod;
  for (const Storage &storage : fields)
    if (loadsHead || !storage.field.isHead)
      byPeriod[follows ? storage.period : 0].push_back(&storage);
  for (const auto &[period, due] : byPeriod) {
    Value isDue;
    if (period)
      isDue = (b.index(window.origin.back()) % period).equals(b.index(0));
    b.when(isDue, [&, &due = due] {
      llvm::for_each(llvm::make_pointee_range(due), loadField);
    });
  }
}

const Runs::Storage &Runs::getHead() const {
  return *llvm::find_if(
      fields, [](const Storage &storage) { return storage.field.isHead; });
}

Value Runs::loadHeadWord(KernelBuilder &b, const Window &window, Index row,
                         Index word) const {
  const Storage &head = getHead();
  Index k = *sharedColumn;
  int64_t bytes = getElementBytes(head.element);
  SmallVector<Value, 3> at = window.locate(b, window.at(b, row, b.index(0)));
  Index first = decoder->getBlockStart(b, k) + head.field.column(k);
  at.back() = first + word * bytes;
  Value part =
      window.matrix.getDefiningOp<DecodeOp>().getParts()[head.field.part];
  return ReadOp::create(b, head.element, part, at, /*condition=*/Value(),
                        /*first=*/Value(), /*end=*/Value(), bytes);
}

void Runs::setHead(KernelBuilder &b, ValueRange words,
                   ArrayRef<Index> slot) const {
  const Storage &head = getHead();
  head.registers.store(b, vector::FromElementsOp::create(b, head.piece, words),
                       append(slot, b.index(0)));
}

void Runs::assign(KernelBuilder &b, const Runs &other,
                  ArrayRef<Index> slot) const {
  if (decoder && decoder->needsColumn() && !sharedColumn)
    columns.store(b, other.columns.load(b, slot), slot);
  for (size_t field : llvm::seq(fields.size()))
    b.unrolled("p", fields[field].pieces, [&](Index piece) {
      SmallVector<Index> at = append(slot, piece);
      fields[field].registers.store(
          b, other.fields[field].registers.load(b, at), at);
    });
}

Value Runs::getVector(KernelBuilder &b, ArrayRef<Index> slot) const {
  return fields.front().registers.load(b, append(slot, b.index(0)));
}

Value Runs::Storage::get(KernelBuilder &b, ArrayRef<Index> slot,
                         Index e) const {
  auto load = [&](Index number) {
    return registers.load(b, append(slot, number));
  };
  int64_t size = getElementBytes(element),
          bytes = countElements(piece) * getElementBytes(piece);
  if (bytes < size) {
    SmallVector<Value> parts;
    Index first = (e * (size / bytes)).named("first");
    for (int64_t part : llvm::seq(size / bytes))
      parts.push_back(load(first + part));
    Value joined = vector::FromElementsOp::create(
        b, VectorType::get(size / bytes, piece), parts);
    Value whole = ReinterpretOp::create(b, element, joined);
    if (field.as != Decoder::Field::Words)
      return whole;
    return named(arith::IndexCastUIOp::create(b, b.getIndexType(), whole),
                 "word");
  }
  int64_t count = bytes / size;
  Value elements = load(pieces == 1 ? b.index(0) : e / count);
  if (getElementTypeOrSelf(piece) != element)
    elements =
        ReinterpretOp::create(b, getElementsType(element, count), elements);
  return b.extract(elements, pieces == 1 ? e : e % count);
}

Span Runs::get(KernelBuilder &b, ArrayRef<Index> slot, Index span) const {
  auto element = [this, &b, slot = llvm::to_vector(slot)](unsigned field,
                                                          Index e) {
    return fields[field].get(b, slot, e);
  };
  if (!decoder)
    return {[element](Index e) { return element(0, e); }};
  Index k = !decoder->needsColumn() ? b.index(0)
            : sharedColumn          ? *sharedColumn
                                    : b.index(columns.load(b, slot));
  return decoder->decode({b, k, span, element});
}

Value Runs::getElement(KernelBuilder &b, ArrayRef<Index> slot, Index e) const {
  if (!shape.gap)
    return get(b, slot, b.index(0)).getElement(b, e);
  Span span = get(b, slot, e / shape.getSpanLength());
  return span.getElement(b, e % shape.getSpanLength());
}
