//===- Rows.cpp - Reducing rows in the kernel that needs the results ------===//

#include "Rows.h"

#include "mcemm/Dialect/Gemm/Transforms/Storage.h"
#include "mcemm/Schedule/Layout.h"
#include "mcemm/Support/Hints.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

//===----------------------------------------------------------------------===//
// RowPlan
//===----------------------------------------------------------------------===//

/// Whether the first `count` indices of `read` go through the first `rank`
/// dimensions of the position, in order. Dimensions of size 1 do not matter.
static bool readsInOrder(ElementOp read, size_t count, size_t rank) {
  SmallVector<std::optional<unsigned>> found, wanted;
  for (auto [index, size] : llvm::zip(read.getIndices().take_front(count),
                                      read.getTensor().getType().getShape()))
    if (size != 1)
      found.push_back(getPositionDim(index));
  for (unsigned dim : llvm::seq<unsigned>(rank))
    if (getShapedType(read->getParentOp()->getResult(0)).getDimSize(dim) != 1)
      wanted.emplace_back(dim);
  return found == wanted;
}

/// The role of the tensor that `op` reads, for an op whose results have `role`.
static RowPlan::Role getRoleOfRead(Operation *op, RowPlan::Role role) {
  auto read = dyn_cast<ElementOp>(op);
  if (!read || role == RowPlan::Unrelated)
    return RowPlan::Unrelated;
  size_t count = read.getIndices().size(),
         rank = op->getBlock()->getNumArguments() - (role == RowPlan::Row);
  if (readsInOrder(read, count, rank))
    return RowPlan::OneElement;
  return role == RowPlan::Row && count > 0 &&
                 readsInOrder(read, count - 1, rank)
             ? RowPlan::Row
             : RowPlan::Unrelated;
}

/// Whether `op` reads a vector along the rows of its own results.
static bool readsPerColumn(Operation *op) {
  auto read = dyn_cast<ElementOp>(op);
  return read && !read.getIndices().empty() &&
         read.getIndices().back() == op->getBlock()->getArguments().back() &&
         llvm::all_of(read.getTensor().getType().getShape().drop_back(),
                      [](int64_t size) { return size == 1; });
}

static RowPlan::Role getRoleOfSource(Operation *view, RowPlan::Role role) {
  if (!isReshape(view))
    return RowPlan::Unrelated;
  Regrouping regrouping(view);
  bool keepsRows =
      !regrouping.groups.empty() && regrouping.groups.back().size() == 1;
  return role != RowPlan::Row || keepsRows ? role : RowPlan::Unrelated;
}

bool RowPlan::visitOp(Operation *op, Role role, Operation *pass) {
  if (isView(op))
    return visit(op->getOperand(0), getRoleOfSource(op, role), pass);
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    hasConflict |= role != OneElement;
    if (!hasConflict && !steps.contains(op->getResult(0))) {
      for (Value input : reduce.getInputs())
        visit(input, Row, op);
      steps.insert(op->getResult(0));
    }
    return true;
  }
  bool reduces = false;
  for (Operation &read : op->getRegion(0).front()) {
    if (!isa<ElementOp, GatherOp>(read))
      continue;
    Value tensor = read.getOperand(0);
    Role its = getRoleOfRead(&read, role);
    if (auto element = dyn_cast<ElementOp>(read);
        element && element.getCondition())
      conditional.insert(tensor);
    else if (role == Row && readsPerColumn(&read) && !getFusedProducer(tensor))
      perColumn.insert(tensor);
    if (!visit(tensor, its, pass))
      continue;
    reduces = true;
    if (role == Row && its == OneElement) {
      broadcast.insert(tensor);
      if (!tensor.getDefiningOp<ReduceOp>())
        steps.insert(tensor);
    }
  }
  return reduces;
}

bool RowPlan::visit(Value tensor, Role role, Operation *pass) {
  if (role != Row)
    readAcrossRows.insert(tensor);
  else if (firstPass.try_emplace(tensor, pass).first->second != pass)
    reread.insert(tensor);
  return getFusedProducer(tensor) &&
         visitOp(tensor.getDefiningOp(), role, pass);
}

RowPlan::RowPlan(Value tensor, Role role) {
  visitOp(tensor.getDefiningOp(), role, /*pass=*/nullptr);
  reread.remove_if([&](Value v) { return readAcrossRows.contains(v); });
  if (hasConflict) {
    steps.clear();
    broadcast.clear();
    reread.clear();
  }
}

//===----------------------------------------------------------------------===//
// Team
//===----------------------------------------------------------------------===//

/// How many values a thread reads from threadgroup memory after one barrier.
constexpr int64_t kMaxParts = 16;

Team::Team(KernelBuilder &b, tile::GridOp grid, int64_t size)
    : b(b), size(size), threads(int64_t(grid.getThreads())),
      number(size == threads ? b.index(0) : b.threadId() / size),
      member(size == 1         ? b.index(0)
             : size == threads ? b.threadId()
                               : (b.threadId() % size).named("member")),
      canShuffle(getTarget(grid).hasFixedSimdWidth() &&
                 threads % kSimdWidth == 0) {}

int64_t Team::divide(int64_t threads, int64_t rows) {
  auto wanted = llvm::bit_floor<uint64_t>(std::max<int64_t>(threads / rows, 1));
  return std::gcd(threads, int64_t(wanted));
}

void Team::forEachRow(int64_t rows,
                      function_ref<void(Index, Value)> body) const {
  int64_t teams = threads / size;
  b.rolled("first", rows, teams, [&](Index first) {
    Index row = (first + number).named("r");
    body(row, rows % teams != 0 ? row < rows : nullptr);
  });
}

void Team::forEachColumn(Index begin, Index end, int64_t width,
                         function_ref<void(Index)> body) const {
  if (begin.getConstant() && begin.getConstant() == end.getConstant())
    return;
  Value first = begin + member * width, last = end,
        step = b.index(size * width);
  auto loop = scf::ForOp::create(b, first, last, step);
  loop.setUnsignedCmp(true);
  loop->setAttr(kNameHint, b.getStringAttr("col"));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  body(b.index(loop.getInductionVar()));
}

int64_t Team::countBytes(ReduceOp op, int64_t threads) {
  int64_t bytes = 0;
  for (Type type : op.getInitial().getTypes())
    bytes += 2 * (threads * getElementBytes(type) + kMaxAccessBytes);
  return bytes;
}

SmallVector<Value, 2> Team::reduce(ReduceOp op,
                                   function_ref<void(Include)> visit) const {
  StringRef hint = getNameHint(op.getResult(0));
  if (hint.empty())
    hint = isa<arith::AddFOp, arith::AddIOp>(op.getCombiner().front().front())
               ? "sum"
               : "best";
  SmallVector<Registers, 2> totals;
  for (Value initial : op.getInitial()) {
    StringRef name = totals.empty() ? hint : "at";
    totals.emplace_back(b, name, ArrayRef<int64_t>(), initial.getType())
        .store(b, initial, {});
  }
  auto get = [&] {
    return llvm::map_to_vector<2>(
        totals, [&](const Registers &total) { return total.load(b, {}); });
  };
  auto set = [&](ValueRange values) {
    for (auto [total, value] : llvm::zip_equal(totals, values))
      total.store(b, value, {});
  };
  auto include = [&](ValueRange elements) {
    SmallVector<Value> arguments(get());
    llvm::append_range(arguments, elements);
    set(expandAll(b, op.getCombiner(), arguments));
  };
  visit(include);

  // So many neighbouring threads have the same totals.
  int64_t agree = 1;
  bool shuffles = canShuffle && llvm::all_of(op.getInitial(), [](Value v) {
                    return v.getType().isF32() || v.getType().isInteger(32);
                  });
  if (shuffles && size > 1) {
    agree = std::min(size, kSimdWidth);
    Operation &step = op.getCombiner().front().front();
    bool isSum =
        isa<arith::AddFOp>(step) &&
        step.getBlock()->back().getOperand(0) == step.getResult(0) &&
        llvm::equal(step.getOperands(), step.getBlock()->getArguments());
    if (isSum && agree == kSimdWidth)
      set(gpu::SubgroupReduceOp::create(
              b, get().front(), gpu::AllReduceOperation::ADD, /*uniform=*/true)
              .getResult());
    else
      b.unrolled("bit", llvm::Log2_64(agree), [&](Index bit) {
        Value distance = b.createOrFold<arith::IndexCastUIOp>(
            b.getI32Type(), b.index(1) << bit);
        Value width = b.constant(b.getI32IntegerAttr(kSimdWidth));
        include(llvm::map_to_vector(get(), [&](Value own) {
          return gpu::ShuffleOp::create(b, own, distance, width,
                                        gpu::ShuffleMode::XOR)
              .getShuffleResult();
        }));
      });
  }

  for (int64_t parts = 1; agree < size; agree *= parts) {
    parts = std::min(size / agree, kMaxParts);
    auto arrays = llvm::map_to_vector<2>(op.getInitial(), [&](Value v) {
      return b.allocate("parts", {threads / agree}, v.getType(),
                        gpu::AddressSpace::Workgroup);
    });
    waitForLastTrip(b);
    Index thread = b.threadId();
    b.when((thread % agree).equals(b.index(0)), [&] {
      for (auto [array, own] : llvm::zip_equal(arrays, get()))
        simt::WriteOp::create(b, own, array, Value(thread / agree),
                              getElementBytes(own.getType()));
    });
    gpu::BarrierOp::create(b);
    Index first = agree * parts == threads
                      ? b.index(0)
                      : (thread / (agree * parts) * parts).named("first");
    auto read = [&](Index part) {
      return llvm::map_to_vector<2>(arrays, [&](Value array) -> Value {
        Type type = getElementTypeOrSelf(array);
        return simt::ReadOp::create(b, type, array, Value(first + part),
                                    Value(), Value(), Value(),
                                    getElementBytes(type));
      });
    };
    set(read(b.index(0)));
    b.unrolled("n", parts - 1, [&](Index n) { include(read(n + 1)); });
  }
  return get();
}

//===----------------------------------------------------------------------===//
// RowEvaluator
//===----------------------------------------------------------------------===//

/// The most chunks of a row that a thread unrolls, and can keep.
constexpr int64_t kMaxTrips = 8;

namespace {
/// How a team goes over a row in an unrolled pass.
struct Sweep {
  int64_t width, trips;

  /// Nothing if the pass is a loop. Of a row whose length is not known, it
  /// takes the usual length.
  static std::optional<Sweep> getUnrolled(int64_t length, const Team &team) {
    if (ShapedType::isDynamic(length))
      length = kUsualLength;
    int64_t width = std::gcd(length, kRowChunk);
    int64_t trips = llvm::divideCeilSigned(length, width * team.size);
    return length > 0 && trips <= kMaxTrips ? std::optional(Sweep{width, trips})
                                            : std::nullopt;
  }
};
} // namespace

Position RowEvaluator::locateRow(Value tensor, Index row) {
  Position at = locate(tensor, getShapedType(tensor).getRank() - 1, row);
  at.push_back(b.index(0));
  return at;
}

int64_t RowEvaluator::sweep(Value tensor, const Team &team, Position at,
                            ChunkBody body) {
  int64_t length = getShapedType(tensor).getShape().back();
  bool isKnown = ShapedType::isStatic(length);
  std::optional<Sweep> pass = Sweep::getUnrolled(length, team);
  if (!pass || (!isKnown && !isUrgent && kept.empty()))
    return 0;
  int64_t step = team.size * pass->width;
  Index end = getSize(tensor, at.size() - 1);
  b.unrolled("i", pass->trips, [&](Index i) {
    Index column = (i * step + team.member * pass->width).named("col");
    Value isInside = !isKnown             ? column + pass->width <= end
                     : length % step != 0 ? column < length
                                          : nullptr;
    b.when(isInside, [&] {
      trip.emplace(Trip{i, column, length, pass->width, b.getInsertionBlock()});
      at.back() = column;
      body(at, pass->width);
      trip.reset();
    });
  });
  return isKnown ? length : kUsualLength;
}

void RowEvaluator::forEachChunk(Value tensor, const Team &team, Index row,
                                ChunkBody body) {
  Position at = locateRow(tensor, row);
  int64_t done = sweep(tensor, team, at, body);
  if (done == getShapedType(tensor).getShape().back())
    return;
  auto loop = [&](Index begin, Index end, int64_t width) {
    team.forEachColumn(begin, end, width, [&](Index column) {
      at.back() = column;
      body(at, width);
    });
  };
  Index end = getSize(tensor, at.size() - 1),
        whole = (end / kRowChunk * kRowChunk).named("whole");
  loop(b.index(done), whole, kRowChunk);
  loop(whole, end, 1);
}

void RowEvaluator::computeSteps(const RowPlan &plan, const Team &team,
                                Index row, bool keepsRows) {
  isUrgent = !keepsRows;
  SetVector<Value> wanted = plan.reread;
  wanted.insert_range(plan.perColumn);
  for (Value tensor : keepsRows ? wanted.getArrayRef() : ArrayRef<Value>()) {
    ShapedType type = getShapedType(tensor);
    std::optional<Sweep> pass =
        Sweep::getUnrolled(type.getShape().back(), team);
    if (!pass || type.getElementType().isInteger(1))
      continue;
    Kept &own = kept[tensor];
    own.holdsVectors =
        !getFusedProducer(tensor) &&
        getMaxLoadWidth(describeOperand(tensor)) % pass->width == 0;
    int64_t piece = own.holdsVectors ? pass->width : 1;
    own.elements = Registers(b, getElementName(tensor) + "_kept",
                             {pass->trips, pass->width / piece},
                             getElementsType(type.getElementType(), piece));
    // Loads that start together wait for memory only once.
    if (!getFusedProducer(tensor) && !plan.conditional.contains(tensor))
      sweep(
          tensor, team,
          locateRow(tensor, plan.perColumn.contains(tensor) ? b.index(0) : row),
          [&](const Position &at, int64_t width) { read(tensor, at, width); });
  }

  for (Value step : plan.steps) {
    auto op = step.getDefiningOp<ReduceOp>();
    if (!op) {
      Position at = locate(step, getShapedType(step).getRank(), row);
      Value element = read(step, at, /*width=*/1)(b.index(0));
      known[step] = element;
      continue;
    }
    SmallVector<Value, 2> results = team.reduce(op, [&](Team::Include include) {
      auto visit = [&](const Position &at, int64_t width) {
        auto chunks = llvm::map_to_vector<2>(op.getInputs(), [&](Value input) {
          return read(input, at, width);
        });
        b.unrolled("e", width, [&](Index e) {
          include(llvm::map_to_vector<2>(
              chunks, [&](const Chunk &chunk) { return chunk(e); }));
        });
      };
      forEachChunk(op.getInputs().front(), team, row, visit);
    });
    for (auto [tensor, element] : llvm::zip_equal(op.getResults(), results))
      known[tensor] = element;
  }
}

Chunk RowEvaluator::read(Value tensor, const Position &at, int64_t width) {
  if (Value element = known.lookup(tensor))
    return [element](Index) { return element; };
  if (!trip || !kept.contains(tensor) || b.getInsertionBlock() != trip->body ||
      getShapedType(tensor).getShape().back() != trip->length ||
      Value(at.back()) != Value(trip->column) || width != trip->width)
    return Evaluator::read(tensor, at, width);

  Registers elements = kept[tensor].elements;
  Index i = trip->number;
  bool isFilled = std::exchange(kept[tensor].isFilled, true);
  if (kept[tensor].holdsVectors) {
    if (!isFilled)
      elements.store(b, loadPiece(tensor, at, width, nullptr), {i, b.index(0)});
    return [this, elements, i](Index e) {
      return b.extract(elements.load(b, {i, b.index(0)}), e);
    };
  }
  if (!isFilled) {
    Chunk chunk = Evaluator::read(tensor, at, width);
    b.unrolled("e", width,
               [&](Index e) { elements.store(b, chunk(e), {i, e}); });
  }
  return [this, elements, i](Index e) { return elements.load(b, {i, e}); };
}
