//===- Evaluator.cpp - Computing a tensor where it is read ----------------===//

#include "Evaluator.h"

#include "mcemm/Dialect/Gemm/Transforms/Storage.h"
#include "mcemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

std::string gemm::getElementName(Value tensor) {
  tensor = skipViews(tensor);
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    if (auto name = Port::get(argument).attributes.getAs<StringAttr>(kNameAttr))
      return name.getValue().lower();
  StringRef hint = getNameHint(tensor);
  return hint.empty() ? "x" : hint.str();
}

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

Index Evaluator::getSize(Value tensor, unsigned dim) {
  Value &size = sizes[{tensor, dim}];
  if (!size)
    size = gemm::getSize(host, tensor, dim);
  return b.index(size);
}

Index Evaluator::count(Value tensor, unsigned rank) {
  Index all = host.index(1);
  for (unsigned dim : llvm::seq(rank))
    all = all * gemm::getSize(host, tensor, dim);
  simt::requireFits(host, all);
  return b.index(all);
}

/// Splits `number` into an index for each of `sizes`.
static Position split(KernelBuilder &b, Index number, ArrayRef<Index> sizes) {
  Position at(sizes.size(), b.index(0));
  auto isOne = [](Index size) { return size.getConstant() == 1; };
  for (size_t dim = sizes.size(); dim-- > 0;) {
    if (isOne(sizes[dim]))
      continue;
    if (llvm::all_of(sizes.take_front(dim), isOne)) {
      at[dim] = number;
      break;
    }
    at[dim] = number % sizes[dim];
    number = number / sizes[dim];
  }
  return at;
}

Position Evaluator::locate(Value tensor, unsigned rank, Index number) {
  Position shape;
  for (unsigned dim : llvm::seq(rank))
    shape.push_back(getSize(tensor, dim));
  return split(b, number, shape);
}

std::optional<Position>
Evaluator::lookThrough(Operation *view, const Position &at, int64_t width) {
  Value source = view->getOperand(0);
  Position from(getShapedType(source).getRank(), b.index(0));
  auto divides = [&](int64_t n) {
    return width == 1 || (ShapedType::isStatic(n) && n % width == 0);
  };
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(view)) {
    if (width > 1 && (!divides(slice.getStaticOffsets().back()) ||
                      slice.getStaticStrides().back() != 1))
      return std::nullopt;
    for (auto [dim, offset, step] :
         llvm::enumerate(slice.getMixedOffsets(), slice.getMixedStrides()))
      from[dim] = at[dim] * toIndex(b, step) + toIndex(b, offset);
    return from;
  }

  Regrouping regrouping(view);
  ShapedType finer = getShapedType(regrouping.finer);
  if (width > 1) {
    if (regrouping.groups.empty())
      return std::nullopt;
    ArrayRef<int64_t> last = regrouping.groups.back();
    if (last.back() + 1 != finer.getRank() ||
        (last.size() > 1 && !divides(finer.getShape().back())))
      return std::nullopt;
  }
  for (auto [coarse, group] : llvm::enumerate(regrouping.groups)) {
    Position shape;
    for (int64_t dim : group)
      shape.push_back(getSize(regrouping.finer, dim));
    if (regrouping.finer == source)
      llvm::copy(split(b, at[coarse], shape), from.begin() + group.front());
    else
      for (auto [dim, size] : llvm::zip_equal(group, shape))
        from[coarse] = from[coarse] * size + at[dim];
  }
  return from;
}

//===----------------------------------------------------------------------===//
// Reads
//===----------------------------------------------------------------------===//

Value Evaluator::loadPiece(Value tensor, const Position &at, int64_t width,
                           Value condition) {
  Problem::Operand storage = describeOperand(tensor);
  return simt::ReadOp::create(
      b, getElementsType(getElementTypeOrSelf(tensor), width), tensor,
      llvm::to_vector_of<Value>(at), condition, /*first=*/Value(),
      /*end=*/Value(),
      std::min(storage.alignBytes, width * storage.elementBytes));
}

Chunk Evaluator::load(Value tensor, const Position &at, int64_t width,
                      Value condition) {
  int64_t piece = std::gcd(width, getMaxLoadWidth(describeOperand(tensor)));
  Type type = getElementsType(getElementTypeOrSelf(tensor), piece);
  auto readPiece = [&](Index offset) {
    Position first = at;
    if (piece < width)
      first.back() = first.back() + offset;
    return loadPiece(tensor, first, piece, condition);
  };
  std::string name =
      getElementName(tensor) + (width > 1 ? "_values" : "_value");
  if (piece == width)
    return [this, values = named(readPiece(b.index(0)), name)](Index e) {
      return b.extract(values, e);
    };
  Registers pieces(b, name, {width / piece}, type);
  b.unrolled("p", width / piece,
             [&](Index p) { pieces.store(b, readPiece(p * piece), p); });
  return [this, pieces, piece](Index e) {
    return b.extract(pieces.load(b, e / piece), e % piece);
  };
}

Chunk Evaluator::read(Value tensor, const Position &at, int64_t width) {
  // Whoever has computed a reduction overrides this for the op's own results.
  if (!getFusedProducer(tensor) || tensor.getDefiningOp<ReduceOp>())
    return load(tensor, at, width, /*condition=*/nullptr);
  if (auto op = tensor.getDefiningOp<ElementwiseOp>())
    return [all = compute(op.getEpilogue().front(), {}, at, width),
            number = cast<OpResult>(tensor).getResultNumber()](Index e) {
      return all(e)[number];
    };

  Operation *view = tensor.getDefiningOp();
  if (std::optional<Position> from = lookThrough(view, at, width))
    return read(view->getOperand(0), *from, width);
  return [this, tensor, at](Index e) {
    Position one = at;
    one.back() = one.back() + e;
    return read(tensor, one, /*width=*/1)(b.index(0));
  };
}

static OperandRange getIndices(Operation *read) {
  auto gather = dyn_cast<GatherOp>(read);
  return gather ? gather.getIndices() : cast<ElementOp>(read).getIndices();
}

/// Whether index `dim` of `op` is a part of the position that cannot pass the
/// end of the tensor.
static bool isInRange(GatherOp op, unsigned dim) {
  auto index = dyn_cast<BlockArgument>(op.getIndices()[dim]);
  if (!index || index.getOwner() != op->getBlock())
    return false;
  int64_t size = op.getTensor().getType().getDimSize(dim),
          needed = getShapedType(op->getParentOp()->getResult(0))
                       .getDimSize(*getPositionDim(index));
  return ShapedType::isStatic(needed) && size >= needed;
}

Chunk Evaluator::readFor(Operation *op, const IRMapping &values,
                         int64_t width) {
  Value tensor = op->getOperand(0), condition;
  Position at;
  for (Value index : getIndices(op))
    at.push_back(b.index(values.lookupOrDefault(index)));
  if (auto gather = dyn_cast<GatherOp>(op)) {
    for (auto [dim, index] : llvm::enumerate(at))
      if (!isInRange(gather, dim))
        condition = b.both(condition, index < getSize(tensor, dim));
  } else if (Value given = cast<ElementOp>(op).getCondition()) {
    condition = values.lookupOrDefault(given);
  }

  if (!condition)
    return read(tensor, at, width);
  if (!getFusedProducer(tensor))
    return load(tensor, at, width, condition);
  return [=](Index e) {
    Position one = at;
    if (width > 1)
      one.back() = one.back() + e;
    return b.choose(
        condition, [&] { return read(tensor, one, /*width=*/1)(b.index(0)); },
        [&] { return b.zero(getElementTypeOrSelf(tensor)); });
  };
}

void Evaluator::evaluate(Operation *op, IRMapping &values) {
  if (isa<ElementOp, GatherOp>(op))
    values.map(op->getResult(0), readFor(op, values, /*width=*/1)(b.index(0)));
  else
    b.clone(*op, values);
}

/// Whether `op` reads neighbours, when `column` is its only operand that
/// varies.
static bool readsChunk(Operation *op, Value column,
                       const DenseSet<Value> &varying) {
  if (!isa<ElementOp, GatherOp>(op) || getIndices(op).empty() ||
      getIndices(op).back() != column)
    return false;
  auto gather = dyn_cast<GatherOp>(op);
  return (!gather || isInRange(gather, gather.getIndices().size() - 1)) &&
         llvm::count_if(op->getOperands(),
                        [&](Value v) { return varying.contains(v); }) == 1;
}

Chunks Evaluator::compute(Block &body, ValueRange sums, const Position &at,
                          int64_t width) {
  DenseSet<Value> needed;
  SmallVector<Operation *> ops;
  needed.insert_range(body.getTerminator()->getOperands());
  for (Operation &op : llvm::reverse(body.without_terminator())) {
    if (llvm::none_of(op.getResults(),
                      [&](Value v) { return needed.contains(v); }))
      continue;
    needed.insert_range(op.getOperands());
    ops.push_back(&op);
  }

  // What is the same for all the neighbours is built once, and so are the
  // loads.
  IRMapping shared;
  shared.map(body.getArguments(), sums);
  for (auto [argument, index] : llvm::zip(getPosition(body), at))
    shared.map(argument, Value(index));
  Value column = width > 1 ? body.getArguments().back() : Value();
  DenseSet<Value> varying;
  if (column)
    varying.insert(column);
  SmallVector<std::pair<Operation *, Chunk>> rest;
  for (Operation *op : llvm::reverse(ops)) {
    if (llvm::none_of(op->getOperands(),
                      [&](Value v) { return varying.contains(v); })) {
      evaluate(op, shared);
      continue;
    }
    rest.emplace_back(op, readsChunk(op, column, varying)
                              ? readFor(op, shared, width)
                              : Chunk());
    varying.insert_range(op->getResults());
  }

  return [=, yield = body.getTerminator()](Index e) {
    IRMapping values = shared;
    if (column)
      values.map(column, Value(at.back() + e));
    for (const auto &[op, chunk] : rest) {
      if (chunk)
        values.map(op->getResult(0), chunk(e));
      else
        evaluate(op, values);
    }
    return llvm::map_to_vector<2>(yield->getOperands(), [&](Value v) {
      return values.lookupOrDefault(v);
    });
  };
}
