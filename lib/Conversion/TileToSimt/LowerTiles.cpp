//===- LowerTiles.cpp - Each op on tiles, as the work of one thread -------===//

#include "mcemm/Conversion/TileToSimt/Patterns.h"
#include "mcemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::tile;
using Slot = Elements::Slot;

/// Builds `body` for the first of each `width` neighbours.
static void forEachRun(KernelBuilder &b, const Elements &elements,
                       int64_t width, function_ref<void(Slot)> body) {
  Elements::Counts counts = elements.count();
  b.unrolled("i", counts.rows, [&](Index i) {
    b.unrolled("j", counts.chunks, [&](Index j) {
      b.unrolled("e", counts.width, width, [&](Index e) { body({i, j, e}); });
    });
  });
}

static void forEachSlot(KernelBuilder &b, const Elements &elements,
                        function_ref<void(Slot)> body) {
  forEachRun(b, elements, /*width=*/1, body);
}

static Value expand(KernelBuilder &b, Region &body, ValueRange arguments) {
  return expandAll(b, body, arguments).front();
}

namespace {

/// Replaces an op by what `build` builds. That fails only before it builds.
template <typename Op>
class TilePattern : public OpRewritePattern<Op> {
public:
  TilePattern(MLIRContext *context, HeldTiles &tiles)
      : OpRewritePattern<Op>(context), tiles(tiles), b(tiles.getBuilder()) {}

  LogicalResult matchAndRewrite(Op op, PatternRewriter &rewriter) const final {
    b.setLoc(op.getLoc());
    b.setInsertionPoint(op);
    prepare(op);
    LogicalResult result = failure();
    b.commented(getComment(op), [&] { result = build(op); });
    if (succeeded(result))
      rewriter.eraseOp(op);
    return result;
  }

protected:
  /// Builds what comes before the op's comment.
  virtual void prepare(Op op) const {}
  virtual LogicalResult build(Op op) const = 0;

  /// The registers of `tile`, whose type says that they are a `T`.
  template <typename T>
  T *get(Value tile) const {
    return static_cast<T *>(tiles.get(tile));
  }
  Elements *getElements(Value tile) const {
    return tiles.get(tile) ? tiles.get(tile)->getElements() : nullptr;
  }

  HeldTiles &tiles;
  KernelBuilder &b;
};

struct LowerZero : TilePattern<ZeroOp> {
  using TilePattern::TilePattern;

  LogicalResult build(ZeroOp op) const override {
    if (!tiles.get(op))
      return success();
    if (!op.getType().isPerRow()) {
      get<MultiplyUnit>(op)->clear();
      return success();
    }
    forEachSlot(b, *getElements(op), [&](Slot slot) {
      getElements(op)->set(slot, b.zero(op.getType().getElementType()));
    });
    return success();
  }
};

struct LowerMma : TilePattern<MmaOp> {
  using TilePattern::TilePattern;

  LogicalResult build(MmaOp op) const override {
    get<MultiplyUnit>(op)->multiply(op);
    return success();
  }
};

struct LowerLoad : TilePattern<LoadOp> {
  using TilePattern::TilePattern;

  LogicalResult build(LoadOp op) const override {
    if (!op.getType().getLayout()) {
      get<TileInTransit>(op)->load(op);
      return success();
    }
    Elements *elements = getElements(op);
    Window window = Window::get(b, op.getView());
    if (!elements || window.matrix.getDefiningOp<DecodeOp>() ||
        !op.getType().getElementType().isIntOrFloat())
      return failure();
    int64_t width = std::gcd(elements->count().width,
                             getMaxLoadWidth(describeOperand(window.matrix)));
    forEachRun(b, *elements, width, [&](Slot first) {
      auto [row, column] = elements->locate(first);
      Value run = window.read(b, row, column, width);
      if (width > 1)
        named(run, "run");
      elements->setRun(b, first, width,
                       [&](Index e) { return b.extract(run, e); });
    });
    return success();
  }
};

struct LowerCopy : TilePattern<CopyOp> {
  using TilePattern::TilePattern;

  LogicalResult build(CopyOp op) const override {
    auto type = dyn_cast<TileType>(op.getSource().getType());
    if (!type)
      return packTile(b, op);
    if (!type.getLayout()) {
      auto *tile = get<TileInTransit>(op.getSource());
      if (tile)
        tile->copy(op);
      return success(tile);
    }
    Elements *elements = getElements(op.getSource());
    if (!elements)
      return failure();
    Window to = Window::get(op.getDestination());
    Type stored = getElementTypeOrSelf(to.matrix);
    forEachSlot(b, *elements, [&](Slot slot) {
      auto [row, column] = elements->locate(slot);
      if (op.getTransposed())
        std::swap(row, column);
      Value element = b.convert(elements->get(slot), stored);
      simt::WriteOp::create(b, element, to.matrix, to.at(b, row, column),
                            getElementBytes(stored));
    });
    return success();
  }
};

struct LowerMap : TilePattern<MapOp> {
  using TilePattern::TilePattern;

  LogicalResult build(MapOp op) const override {
    Elements *result = getElements(op);
    if (!result)
      return failure();
    int64_t width = result->count().width;
    forEachRun(b, *result, width, [&](Slot first) {
      result->setRun(b, first, width, [&](Index e) {
        Slot slot{first.i, first.j, e};
        SmallVector<Value> arguments;
        for (Value input : op.getInputs())
          arguments.push_back(getElements(input)->get(slot));
        auto [row, column] = result->locate(slot);
        arguments.append({row, column});
        return expand(b, op.getBody(), arguments);
      });
    });
    return success();
  }
};

/// Each thread combines its own elements, then those of the lanes that it can
/// shuffle with, and then the rest through threadgroup memory.
struct LowerReduce : TilePattern<tile::ReduceOp> {
  using TilePattern::TilePattern;

  LogicalResult build(tile::ReduceOp op) const override {
    Elements *input = getElements(op.getInput()), *result = getElements(op);
    if (!input)
      return failure();
    Elements::Counts counts = input->count();
    Elements::RowSharing sharing = input->shareRows();
    auto forEachRow = [&](function_ref<void(Slot)> body) {
      forEachSlot(b, *result, body);
    };
    auto include = [&](Slot row, Value value) {
      result->set(row, expand(b, op.getBody(), {result->get(row), value}));
    };
    auto combine = [&](Slot row, int64_t count, function_ref<Value(Index)> at) {
      result->set(row, at(b.index(0)));
      if (count > 1)
        b.unrolled("n", count - 1, [&](Index n) { include(row, at(n + 1)); });
    };

    forEachRow([&](Slot row) {
      combine(row, counts.chunks * counts.width, [&](Index n) {
        return input->get({row.i, n / counts.width, n % counts.width});
      });
      for (int64_t bit : sharing.laneBits) {
        // Metal cannot shuffle a bfloat.
        Value own = result->get(row);
        Type type = own.getType();
        auto other = gpu::ShuffleOp::create(
            b, type.isBF16() ? b.convert(own, b.getF32Type()) : own,
            int32_t(bit), kSimdWidth, gpu::ShuffleMode::XOR);
        include(row, b.convert(other.getShuffleResult(), type));
      }
    });
    if (sharing.parts == 1)
      return success();

    TileType type = op.getType();
    Window parts{b.allocate("row_parts", {type.getRows(), sharing.parts},
                            type.getElementType(),
                            gpu::AddressSpace::Workgroup),
                 {b.index(0), b.index(0)}};
    waitForLastTrip(b);
    b.when(sharing.isLeader, [&] {
      forEachRow([&](Slot row) {
        Value own = result->get(row);
        simt::WriteOp::create(
            b, own, parts.matrix,
            parts.at(b, input->locate(row).first, sharing.part),
            getElementBytes(own.getType()));
      });
    });
    gpu::BarrierOp::create(b);
    forEachRow([&](Slot row) {
      combine(row, sharing.parts, [&](Index part) {
        return parts.read(b, input->locate(row).first, part, /*width=*/1);
      });
    });
    return success();
  }
};

/// The elements of `pairs`, once each two lanes have traded every other pair.
/// Each then has four neighbours, and a row's lanes fill a sector of memory.
class Fours : public Elements {
public:
  Fours(KernelBuilder &b, Elements &pairs, Type type)
      : b(b), pairs(pairs), odd((b.laneId() % 2).named("odd")),
        values(b, "fours", {count().rows, count().chunks, 4}, type) {
    Value isOdd = odd.equals(b.index(1));
    auto pick = [&](Value ifOdd, Value ifEven) -> Value {
      return arith::SelectOp::create(b, isOdd, ifOdd, ifEven);
    };
    forEachRun(b, *this, 4, [&](Slot first) {
      b.unrolled("e", 2, [&](Index e) {
        Value left = pairs.get({first.i, first.j * 2, e}),
              right = pairs.get({first.i, first.j * 2 + 1, e});
        Value other = gpu::ShuffleOp::create(b, pick(left, right), 1,
                                             kSimdWidth, gpu::ShuffleMode::XOR)
                          .getShuffleResult();
        set({first.i, first.j, e}, pick(other, left));
        set({first.i, first.j, e + 2}, pick(right, other));
      });
    });
  }

  Counts count() const final {
    return {pairs.count().rows, pairs.count().chunks / 2, 4};
  }
  std::pair<Index, Index> locate(Slot slot) const final {
    auto [row, column] = pairs.locate({slot.i, slot.j * 2, slot.e});
    return {row, column + odd * (kFragmentSize - 2)};
  }
  Value get(Slot slot) final {
    return values.load(b, {slot.i, slot.j, slot.e});
  }
  void set(Slot slot, Value value) final {
    values.store(b, value, {slot.i, slot.j, slot.e});
  }
  RowSharing shareRows() const final { return pairs.shareRows(); }

private:
  KernelBuilder &b;
  Elements &pairs;
  Index odd;
  Registers values;
};

struct LowerScatter : TilePattern<ScatterOp> {
  using TilePattern::TilePattern;

  LogicalResult build(ScatterOp op) const override {
    Elements *tile = getElements(op.getTile());
    if (!tile)
      return failure();
    TileType type = op.getTile().getType();
    std::optional<Fours> fours;
    if (storesHalfSectors(op, tile->count()))
      tile = &fours.emplace(b, *tile, type.getElementType());
    Elements::Counts counts = tile->count();
    auto begin = int64_t(op.getBegin()), count = int64_t(op.getEnd()) - begin;
    int64_t width = std::gcd(std::gcd(begin, count),
                             std::gcd(counts.width, kMostNeighbours));
    // Of the threads that have a row's one number, the first stores it.
    Value isOwner;
    if (type.isPerRow()) {
      Elements::RowSharing sharing = tile->shareRows();
      isOwner = b.both(sharing.isLeader, sharing.part.equals(b.index(0)));
    }
    auto storeRow = [&](Index i, SmallVector<Value> at) {
      at.emplace_back();
      b.unrolled("j", counts.chunks, [&](Index j) {
        b.unrolled("e", counts.width, width, [&](Index e) {
          Index column =
              type.isPerRow() ? b.index(0) : tile->locate({i, j, e}).second;
          b.when(count < type.getColumns() ? column < count : nullptr, [&] {
            SmallVector<Value> neighbours;
            for (int64_t n : llvm::seq(width))
              neighbours.push_back(tile->get({i, j, e + n}));
            at.back() = column + begin;
            simt::StoreOp::create(b, neighbours, at);
          });
        });
      });
    };
    b.unrolled("i", counts.rows, [&](Index i) {
      Index row = tile->locate({i, b.index(0), b.index(0)}).first;
      b.when(b.both(isOwner, b.below(row, op.getRows())),
             [&] { storeRow(i, expandAll(b, op.getBody(), Value(row))); });
    });
    return success();
  }

  /// Whether a row's four lanes would store 16 bytes, on a GPU whose cache
  /// takes as long for those as for 32.
  static bool storesHalfSectors(ScatterOp op, Elements::Counts counts) {
    return getTarget(op).language == Language::CUDA &&
           op.getTile().getType().getLayout().getLanes().empty() &&
           counts.width == 2 && counts.chunks % 2 == 0 &&
           getElementBytes(op->getParentOfType<ComputeOp>().getType(0)) == 2 &&
           op.getTile().getType().getElementType().isF32();
  }

  /// That `simt.store` takes.
  static constexpr int64_t kMostNeighbours = 4;
};

struct LowerStore : TilePattern<StoreOp> {
  using TilePattern::TilePattern;

  void prepare(StoreOp op) const override {
    auto *unit = get<MultiplyUnit>(op.getTile());
    // The two stores of a peeled pair share this.
    if (!unit || op.getTransposed() || std::exchange(prepared, nullptr) == op)
      return;
    OpBuilder::InsertionGuard guard(b);
    prepared = findTwin(op);
    if (prepared)
      b.setInsertionPoint(op->getParentOp());
    unit->prepareStore(op);
  }

  LogicalResult build(StoreOp op) const override {
    if (op.getTransposed())
      return storeTransposed(op);
    if (auto *unit = get<MultiplyUnit>(op.getTile()))
      unit->store(op);
    else
      storeZeros(op);
    return success();
  }

private:
  /// If `op` is all of one branch, the store of the same tile to the same place
  /// that is all of the other.
  static StoreOp findTwin(StoreOp op) {
    auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
    if (!branch || !branch.elseBlock() || &branch.thenBlock()->front() != op)
      return nullptr;
    auto twin = dyn_cast<StoreOp>(branch.elseBlock()->front());
    return twin && twin.getTile() == op.getTile() &&
                   op->getNextNode() == branch.thenYield() &&
                   llvm::equal(twin.getIndices(), op.getIndices())
               ? twin
               : nullptr;
  }

  LogicalResult storeTransposed(StoreOp op) const {
    Elements *tile = getElements(op.getTile());
    if (!tile || op.getTile().getType().getProducts() > 1)
      return failure();
    std::pair<Index, Index> origin = getOrigin(b, op);
    forEachSlot(b, *tile, [&](Slot slot) {
      auto [down, across] = tile->locate(slot);
      Index row = origin.first + across;
      storeSums(b, op, row, origin.second + down,
                [&] { return SmallVector<Value, 2>{tile->get(slot)}; });
    });
    return success();
  }

  void storeZeros(StoreOp op) const {
    TileType type = op.getTile().getType();
    int64_t threads = countConsumers(op->getParentOfType<GridOp>());
    int64_t count = type.getRows() * type.getColumns();
    std::pair<Index, Index> origin = getOrigin(b, op);
    b.rolled("first", count, threads, [&](Index first) {
      Index n = first + b.threadId();
      b.when(n < count, [&] {
        Index row = origin.first + n / type.getColumns();
        storeSums(b, op, row, origin.second + n % type.getColumns(), [&] {
          return SmallVector<Value, 2>(type.getProducts(),
                                       b.zero(type.getElementType()));
        });
      });
    });
  }

  /// The second of a pair whose first has been lowered.
  mutable StoreOp prepared;
};

} // namespace

void tile::populateTileToSimtPatterns(RewritePatternSet &patterns,
                                      HeldTiles &tiles) {
  patterns.add<LowerZero, LowerMma, LowerLoad, LowerCopy, LowerMap, LowerReduce,
               LowerScatter, LowerStore>(patterns.getContext(), tiles);
}
