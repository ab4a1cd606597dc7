//===- TileGemm.cpp - Dividing a product among threadgroups ---------------===//

#include "Epilogue.h"
#include "Preparation.h"
#include "Tensors.h"
#include "mcemm/Support/Hints.h"

namespace mcemm::gemm {
#define GEN_PASS_DEF_TILEGEMMPASS
#include "mcemm/Dialect/Gemm/Transforms/Passes.h.inc"
} // namespace mcemm::gemm

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

namespace {

/// One of M, N and K, as one threadgroup sees it.
struct Dim {
  /// Where its tile starts, and how far the tile extends.
  Value start;
  int64_t extent;
  /// Where the matrix ends. Null if no tile reaches past that.
  Value bound;
};

/// A or B, with the dimensions that its rows and columns run along.
struct Operand {
  StringRef name;
  Value tensor;
  const Dim &rows, &columns;
};

class Tiler {
public:
  Tiler(MatmulOp op, const Schedule &schedule);
  void run();

private:
  void buildBody(Block &body);
  scf::ForOp buildLoop(Index begin, Index end);
  void multiplyStaged(scf::ForOp loop, ArrayRef<Operand> operands, Value sums);
  SmallVector<Value> getIndices(const Operand &operand) const;
  Operation *sumSlices(Value partials);

  MatmulOp op;
  const Schedule &s;
  KernelBuilder b;
  /// The result's shape: the batch if there is one, M and N.
  SmallVector<Index> shape;
  Index sizeK;
  /// This threadgroup's product of the batch; null without a batch.
  Value batch;
};

} // namespace

/// Requires the sizes to be equal, and returns a constant one if there is any.
static Index unify(KernelBuilder &b, ArrayRef<Index> sizes) {
  const Index *fixed =
      llvm::find_if(sizes, [](Index i) { return i.getConstant(); });
  Index chosen = fixed == sizes.end() ? sizes.front() : *fixed;
  for (const Index &size : sizes)
    require(b, chosen.equals(size));
  return chosen;
}

Tiler::Tiler(MatmulOp op, const Schedule &schedule)
    : op(op), s(schedule), b(op),
      sizeK(unify(b, {getSize(b, op.getA(), op.getDimKOfA()),
                      getSize(b, op.getB(), op.getDimKOfB())})) {
  ArrayRef<int64_t> declared = cast<ShapedType>(op.getType(0)).getShape();
  SmallVector<SmallVector<Index, 3>, 3> sources(declared.size());
  sources.end()[-2].push_back(getSize(b, op.getA(), op.getDimMOfA()));
  sources.back().push_back(getSize(b, op.getB(), op.getDimNOfB()));
  for (TypedValue<RankedTensorType> operand : {op.getA(), op.getB()})
    if (operand.getType().getRank() == 3)
      sources.front().push_back(getSize(b, operand, 0));
  for (auto [sizes, size] : llvm::zip_equal(sources, declared)) {
    if (!ShapedType::isDynamic(size))
      sizes.push_back(b.index(size));
    shape.push_back(unify(b, sizes));
  }
}

SmallVector<Value> Tiler::getIndices(const Operand &operand) const {
  if (cast<ShapedType>(operand.tensor.getType()).getRank() == 3)
    return {batch, operand.rows.start, operand.columns.start};
  return {operand.rows.start, operand.columns.start};
}

scf::ForOp Tiler::buildLoop(Index begin, Index end) {
  Value first = begin, last = end, step = b.index(s.tileK);
  auto loop = scf::ForOp::create(b, first, last, step);
  loop.setUnsignedCmp(true);
  loop->setAttr(kNameHint, b.getStringAttr("k0"));
  return loop;
}

void Tiler::multiplyStaged(scf::ForOp loop, ArrayRef<Operand> operands,
                           Value sums) {
  SmallVector<Value, 2> parts, buffers;
  for (const Operand &operand : operands) {
    Type element = getElementTypeOrSelf(operand.tensor);
    int64_t rows = operand.rows.extent, columns = operand.columns.extent;
    b.setInsertionPoint(sums.getDefiningOp());
    buffers.push_back(
        b.allocate(("tile_" + operand.name).str(),
                   {rows, columns + s.paddingBytes / getElementBytes(element)},
                   element, gpu::AddressSpace::Workgroup));
    b.setInsertionPoint(loop);
    auto type = TileType::get(b.getContext(), rows, columns, element);
    parts.push_back(named(AllocTileOp::create(b, type), operand.name));
  }

  // The loads come first, so that they are under way during the wait for the
  // slowest reader of the previous tiles.
  b.setInsertionPointToStart(loop.getBody());
  for (auto [operand, part] : llvm::zip_equal(operands, parts))
    LoadTileOp::create(b, operand.tensor, getIndices(operand),
                       operand.rows.bound, operand.columns.bound, part);
  SmallVector<Value, 2> origin(2, b.index(0));
  gpu::BarrierOp::create(b);
  for (auto [part, buffer] : llvm::zip_equal(parts, buffers))
    StageTileOp::create(b, part, buffer, origin);
  gpu::BarrierOp::create(b);
  MultiplyTilesOp::create(b, buffers[0], origin, buffers[1], origin,
                          /*boundM=*/Value(), /*boundN=*/Value(),
                          /*boundK=*/Value(), sums, op.getTransposeA(),
                          op.getTransposeB(), s.tileK);
}

void Tiler::buildBody(Block &body) {
  b.setInsertionPointToStart(&body);
  auto place = [&](unsigned axis, Index size, int64_t extent, StringRef name) {
    Index tile = size.getConstant() && size.getConstant() <= extent
                     ? b.index(0)
                     : b.index(body.getArgument(axis));
    return Dim{(tile * extent).named(name), extent, getBound(size, extent)};
  };
  Dim m = place(1, shape.end()[-2], s.tileM, "row0");
  Dim n = place(0, shape.back(), s.tileN, "col0");

  SmallVector<Value> position{m.start, n.start};
  Index z = b.index(body.getArgument(2));
  if (shape.size() == 3) {
    batch = (z / s.splitK).named("batch");
    position.insert(position.begin(), batch);
  }
  Index begin = b.index(0), end = sizeK;
  if (s.splitK > 1) {
    Index slice = (batch ? z % s.splitK : z).named("slice");
    position.insert(position.begin(), slice);
    // Slices are whole steps long, so the last ones may be short or empty.
    Index length =
        (sizeK.ceilDiv(s.tileK * s.splitK) * s.tileK).named("k_slice");
    begin = (slice * length).named("k_begin");
    end = begin + length;
    end = (getBound(sizeK, s.tileK * s.splitK) ? end.min(sizeK) : end)
              .named("k_end");
  }

  auto type = TileType::get(b.getContext(), s.tileM, s.tileN, b.getF32Type());
  Value sums = named(AllocTileOp::create(b, type, /*accumulator=*/true), "acc");
  scf::ForOp loop = buildLoop(begin, end);
  Dim k{loop.getInductionVar(), s.tileK,
        getBound(sizeK, s.tileK * s.splitK) ? Value(end) : Value()};
  bool ta = op.getTransposeA(), tb = op.getTransposeB();
  const Operand operands[] = {{"a", op.getA(), ta ? k : m, ta ? m : k},
                              {"b", op.getB(), tb ? n : k, tb ? k : n}};
  if (s.stages > 0) {
    multiplyStaged(loop, operands, sums);
  } else {
    b.setInsertionPointToStart(loop.getBody());
    MultiplyTilesOp::create(b, op.getA(), getIndices(operands[0]), op.getB(),
                            getIndices(operands[1]), m.bound, n.bound, k.bound,
                            sums, ta, tb, s.tileK);
  }

  b.setInsertionPointAfter(loop);
  setComment(StoreTileOp::create(b, sums, position, m.bound, n.bound),
             "Store the sums.");
  YieldOp::create(b, ValueRange());
}

/// Builds the op that adds up `partials` and applies the product's epilogue.
Operation *Tiler::sumSlices(Value partials) {
  auto total = ElementwiseOp::create(b, op.getResultTypes(), ValueRange());
  total.getEpilogue().takeBody(op.getEpilogue());
  Block &block = total.getEpilogue().front();
  b.setInsertionPointToStart(&block);
  block.getArgument(0).replaceAllUsesWith(SumSlicesOp::create(
      b, b.getF32Type(), partials, ValueRange(getPosition(block))));
  block.eraseArgument(0);
  return total;
}

void Tiler::run() {
  Value x = shape.back().ceilDiv(s.tileN), y = shape.end()[-2].ceilDiv(s.tileM);
  Value z = (shape.size() == 3 ? shape.front() : b.index(1)) * s.splitK;
  SmallVector<Value> sizes(shape.begin(), shape.end());
  SmallVector<Type> types(op.getResultTypes());
  if (s.splitK > 1) {
    sizes.insert(sizes.begin(), b.index(s.splitK));
    types = {RankedTensorType::get(
        decomposeMixedValues(getAsOpFoldResult(sizes)).first, b.getF32Type())};
  }
  auto grid = GridOp::create(b, types, x, y, z, sizes, op.getScheduleAttr());
  Block &body = grid.getBody().emplaceBlock();
  for (int axis = 0; axis < 3; ++axis)
    body.addArgument(b.getIndexType(), op.getLoc());
  buildBody(body);

  spellOutEpilogue(op);
  Operation *result = grid;
  if (s.splitK > 1) {
    spellOutEpilogue(grid);
    b.setInsertionPointAfter(grid);
    result = sumSlices(named(grid.getResult(0), "partials"));
  } else {
    grid.getEpilogue().takeBody(op.getEpilogue());
  }
  op->replaceAllUsesWith(result);
  op.erase();
}

namespace {
struct TileGemm : gemm::impl::TileGemmPassBase<TileGemm> {
  using Base::Base;

  void runOnOperation() override {
    recordReference(getOperation());
    getOperation().walk([&](MatmulOp op) {
      FailureOr<Schedule> schedule =
          selectSchedule(op, tile, warp, /*explain=*/false);
      if (failed(schedule))
        return signalPassFailure();
      Tiler(op, *schedule).run();
    });
  }
};
} // namespace
