//===- AttendKeys.cpp - A tile of rows goes through its keys --------------===//
//
// For each block of keys a threadgroup computes
//
//     scores   = Q K^T, scaled and masked
//     greatest = max(greatest, the greatest of each row's scores)
//     weights  = exp(scores - greatest)
//     total    = total * decay + the sum of each row's weights
//     sums     = sums * decay + weights V
//
// where `decay` makes up for the growth of `greatest`. At the end, the results
// are `sums / total`.
//
//===----------------------------------------------------------------------===//

#include "Attention.h"

#include "mcemm/Dialect/Gemm/Transforms/Preparation.h"
#include "mcemm/Formats/Decoder.h"
#include "mcemm/Support/Hints.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using Staged = TileBuilder::Staged;
using Values = SmallVector<Value>;

namespace {

/// What the loop over keys carries.
struct Running {
  Value sums, total, greatest;

  static Running get(ValueRange all) { return {all[0], all[1], all[2]}; }
  Values list() const { return {sums, total, greatest}; }
};

/// What the softmax makes of a block of keys.
struct Weighed {
  Value weights, decay, total, greatest;

  static Weighed get(ValueRange all) {
    return {all[0], all[1], all[2], all[3]};
  }
  Values list() const { return {weights, decay, total, greatest}; }
};

/// Builds the body of a grid.
class Attender {
public:
  Attender(KernelBuilder &b, AttentionOp op, const AttentionSizes &sizes,
           const Schedule &s, const Place &place, Value scale)
      : b(b), op(op), sizes(sizes), s(s), place(place),
        plan(planAttention(s, describe(op), getTarget(op))), tiles(b, s),
        softmax(b, op), scorer(b, op, s, place, scale), f32(b.getF32Type()),
        staged(plan.stagedBytes == 4 ? f32
                                     : getElementTypeOrSelf(op.getQuery())) {}

  Running attend();
  void store(const Running &last, bool isSlice);

private:
  // Memory.
  struct Part {
    StringRef name;
    int64_t rows, columns;
  };
  Value makeRing(ArrayRef<Part> parts,
                 StagingLayout::Copier copier = StagingLayout::Threads);
  void makeRings();
  tile::ViewOp view(Value tensor, ValueRange at, int64_t rows, int64_t columns,
                    Value rowBound);
  Staged loadQueries();
  /// What a block must give for the keys past the threadgroup's last.
  enum class Past { Zeros, Anything };
  Value fetch(StringRef name, Value cache, int64_t width, Index key0,
              Past past);
  Value fetchKeys(Index key0) {
    return fetch("k", op.getKey(), plan.keyWidth, key0, Past::Anything);
  }
  Value fetchValues(Index key0, Past past = Past::Zeros) {
    return fetch("v", op.getValue(), plan.valueWidth, key0, past);
  }

  // The parts of a step.
  Running start();
  Value multiplyKeys(Value keys);
  Weighed weigh(Value products, const Running &old, Index key0);
  Value decay(Value sums, const Weighed &block);
  Value narrow(Value weights);
  Value multiplyValues(Value weights, Value values, Value sums);

  // The loops.
  Values loop(Index begin, ValueRange first,
              function_ref<Values(Index key0, ValueRange old)> body);
  Running step(const Running &old, Index key0, const Staged &keys,
               Value values);
  Running takeInStep(const Running &first);
  Running takeStaggered(const Running &first);
  Running takeKeys(const Running &first);

  KernelBuilder &b;
  AttentionOp op;
  const AttentionSizes &sizes;
  const Schedule &s;
  const Place &place;
  AttentionPlan plan;
  TileBuilder tiles;
  Softmax softmax;
  Scorer scorer;
  Type f32, staged;
  /// Q, as the products take it.
  Value queries;
  /// Each is null if the plan has no use for it.
  Value keyRing, valueRing, pairRing;
};

} // namespace

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value Attender::makeRing(ArrayRef<Part> parts, StagingLayout::Copier copier) {
  SmallVector<Type, 2> types;
  SmallVector<StringRef, 2> names;
  for (auto [name, rows, columns] : parts) {
    types.push_back(
        tile::ViewType::get(b.getContext(), {rows, columns}, staged));
    names.push_back(name);
  }
  return tile::RingOp::create(b, /*slots=*/1, b.getTypeArrayAttr(types),
                              SmallVector<int64_t>(parts.size(), plan.padding),
                              b.getStrArrayAttr(names), plan.isSwizzled,
                              copier != StagingLayout::Threads,
                              copier == StagingLayout::Producer ||
                                  copier == StagingLayout::Decoder);
}

void Attender::makeRings() {
  Part keys{"k", s.tileN, plan.keyWidth}, values{"v", s.tileN, plan.valueWidth};
  if (plan.route == AttentionPlan::InTurns) {
    keyRing = valueRing = makeRing({{"kv", keys.rows, keys.columns}});
  } else if (plan.route == AttentionPlan::Together) {
    pairRing = makeRing({keys, values}, plan.copier);
  } else if (plan.route != AttentionPlan::Direct) {
    keyRing = makeRing(keys, plan.copier);
    valueRing = makeRing(values, plan.copier);
  }
}

tile::ViewOp Attender::view(Value tensor, ValueRange at, int64_t rows,
                            int64_t columns, Value rowBound) {
  auto type = cast<ShapedType>(tensor.getType());
  int64_t size = type.getShape().back();
  return tile::ViewOp::create(
      b,
      tile::ViewType::get(b.getContext(), {rows, columns},
                          type.getElementType()),
      tensor, at, rowBound, columns > size ? Value(b.index(size)) : Value());
}

Staged Attender::loadQueries() {
  Value at[] = {place.batch, place.head0, place.row0, b.index(0)};
  tile::ViewOp rows =
      view(op.getQuery(), at, s.tileM, plan.keyWidth, sizes.rows);
  rows.setClamped(true);
  if (place.group.getConstant() != 1)
    rows.getInterleavingMutable().assign(place.group);
  Part part{"q", s.tileM, plan.keyWidth};
  if (plan.copiesQueriesAhead)
    return tiles.produce(makeRing(part, StagingLayout::Async), Value(rows));
  auto load =
      plan.holdsQueries
          ? tile::LoadOp::create(b, tiles.getType(staged, plan.keyWidth), rows)
          : tile::LoadOp::create(b, rows);
  setComment(load, "Load the rows of Q.");
  return tiles.produce(plan.holdsQueries ? Value() : makeRing(part),
                       named(load, "q"));
}

/// A block of K or V, as its ring or its product takes it.
Value Attender::fetch(StringRef name, Value cache, int64_t width, Index key0,
                      Past past) {
  Value at[] = {place.batch, place.kvHead, key0, b.index(0)};
  // TMA gives zeros past the tensor's end, but any other bound takes work.
  bool isByTma = plan.copier == StagingLayout::Producer;
  tile::ViewOp block =
      view(cache, at, s.tileN, width, isByTma ? place.length : place.taken.end);
  block.setClamped(isByTma && past == Past::Anything);
  if (op.getPageTable())
    block.getPageTableMutable().assign(op.getPageTable());
  if (plan.route == AttentionPlan::Direct ||
      plan.copier != StagingLayout::Threads)
    return block;
  return named(tile::LoadOp::create(b, block), name);
}

//===----------------------------------------------------------------------===//
// The parts of a step
//===----------------------------------------------------------------------===//

Running Attender::start() {
  Running first;
  first.sums = named(
      tile::ZeroOp::create(b, tiles.getType(f32, plan.valueWidth)), "sums");
  // Where SIMD-groups share a row, each column has a total until the end.
  tile::TileType rows = tiles.getType(f32),
                 totals = tiles.getType(f32, plan.sharesRows ? s.tileN : 0);
  if (!op.getSinks()) {
    first.total = named(tile::ZeroOp::create(b, totals), "total");
    first.greatest = tiles.map("greatest", rows, {},
                               [&](ValueRange) { return softmax.getHidden(); });
    return first;
  }
  first.greatest = tiles.map("greatest", rows, {}, [&](ValueRange x) {
    Value head = place.getHead(b.index(x[0]));
    Value sink = named(readElement(b, op.getSinks(), head), "sink");
    return softmax.admit(softmax.fromNatural(sink),
                         place.slice.equals(b.index(0)));
  });
  setComment(first.greatest.getDefiningOp(),
             "A sink is a score that has no row of V.");
  first.total = tiles.map("total", totals, first.greatest, [&](ValueRange x) {
    Value counts = arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, x[0],
                                         softmax.getHidden());
    if (!totals.isPerRow())
      counts = b.both(counts, b.index(x[2]).equals(b.index(0)));
    return arith::SelectOp::create(b, counts, getF32(b, 1), getF32(b, 0));
  });
  return first;
}

Value Attender::multiplyKeys(Value keys) {
  Value zeros =
      named(tile::ZeroOp::create(b, tiles.getType(f32, s.tileN)), "scores");
  setComment(zeros.getDefiningOp(), "The scores, Q K^T.");
  auto product = tile::MmaOp::create(b, {queries, keys}, zeros);
  product.setTransposeB(true);
  return product;
}

Weighed Attender::weigh(Value products, const Running &old, Index key0) {
  auto greater = [&](Value x, Value y) { return softmax.getGreater(x, y); };
  auto add = [&](Value x, Value y) { return b.add(x, y); };
  auto relative = [&](ValueRange x) { return softmax.weigh(x[0], x[1]); };
  Type rows = tiles.getType(f32);
  Value scores = scorer.score(products, key0);
  Value top = tiles.reduce("top", scores, greater);
  setComment(top.getDefiningOp(),
             "Weights are relative to the greatest score so far. When that "
             "grows, earlier ones decay.");
  Weighed block;
  block.greatest = tiles.map("new_greatest", rows, {old.greatest, top},
                             [&](ValueRange x) { return greater(x[0], x[1]); });
  Value origin = tiles.map("origin", rows, block.greatest, [&](ValueRange x) {
    return softmax.getOrigin(x[0]);
  });
  block.decay = tiles.map("decay", rows, {old.greatest, origin}, relative);
  block.weights =
      tiles.map("weights", scores.getType(), {scores, origin}, relative);
  Value more = plan.sharesRows ? block.weights
                               : tiles.reduce("more", block.weights, add);
  block.total = tiles.map(
      "total", old.total.getType(), {old.total, block.decay, more},
      [&](ValueRange x) { return add(b.multiply(x[0], x[1]), x[2]); });
  return block;
}

Value Attender::decay(Value sums, const Weighed &block) {
  return tiles.map("sums", sums.getType(), {sums, block.decay},
                   [&](ValueRange x) { return b.multiply(x[0], x[1]); });
}

/// A ring would convert them by itself.
Value Attender::narrow(Value weights) {
  if (!plan.holdsWeights || staged == f32)
    return weights;
  return tiles.map("weights", tiles.getType(staged, s.tileN), weights,
                   [&](ValueRange x) { return b.convert(x[0], staged); });
}

Value Attender::multiplyValues(Value weights, Value values, Value sums) {
  auto product = tile::MmaOp::create(b, {weights, values}, sums);
  product.setTransposeA(usesTeams(s));
  setComment(product, "Add the weighted rows of V.");
  return product;
}

//===----------------------------------------------------------------------===//
// The loops
//===----------------------------------------------------------------------===//

Values Attender::loop(Index begin, ValueRange first,
                      function_ref<Values(Index, ValueRange)> body) {
  Value start = begin, end = place.taken.end, stride = b.index(s.tileN);
  auto keys = scf::ForOp::create(b, start, end, stride, first);
  keys.setUnsignedCmp(true);
  keys->setAttr(kNameHint, b.getStringAttr("key0"));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(keys.getBody());
  scf::YieldOp::create(
      b, body(b.index(keys.getInductionVar()), keys.getRegionIterArgs()));
  return keys.getResults();
}

Running Attender::step(const Running &old, Index key0, const Staged &keys,
                       Value values) {
  Value products = tiles.consume(
      keys, [&](ValueRange k) { return Values{multiplyKeys(k[0])}; })[0];
  Weighed block = weigh(products, old, key0);
  Value sums = decay(old.sums, block), weights = narrow(block.weights);
  Part part{"weights", s.tileM, s.tileN};
  // A team loads all the rows' weights for a key at once.
  if (usesTeams(s))
    std::swap(part.rows, part.columns);
  Value weightRing = plan.holdsWeights ? Value() : makeRing(part);
  Staged right = tiles.produce(valueRing, values);
  Staged left = tiles.produce(weightRing, weights, usesTeams(s));
  sums = tiles.consume(left, [&](ValueRange p) {
    return tiles.consume(right, [&](ValueRange v) {
      return Values{multiplyValues(p[0], v[0], sums)};
    });
  })[0];
  return {sums, block.total, block.greatest};
}

/// Each step takes a block of K, and the same block of V.
Running Attender::takeInStep(const Running &first) {
  auto body = [&](Index key0, ValueRange carried) {
    Running old = Running::get(carried);
    Staged keys = tiles.produce(keyRing, fetchKeys(key0));
    Staged pair = tiles.produce(pairRing, {keys.sources[0], fetchValues(key0)});
    return tiles.consume(pair, [&](ValueRange kv) {
      return step(old, key0, {keyRing, {kv[0]}}, kv[1]).list();
    });
  };
  return Running::get(loop(place.taken.begin, first.list(), body));
}

/// Each step starts the products with a block of K and with the block of V
/// before it. The softmax needs only the first, so it overlaps the second.
/// There must be at least one block.
Running Attender::takeStaggered(const Running &first) {
  auto [begin, end] = place.taken;
  Value products = tiles.consume(
      tiles.produce(keyRing, fetchKeys(begin)),
      [&](ValueRange k) { return Values{multiplyKeys(k[0])}; })[0];
  Weighed opening = weigh(products, first, begin);
  auto body = [&](Index key0, ValueRange carried) {
    Running old = Running::get(carried);
    Staged keys = tiles.produce(keyRing, fetchKeys(key0));
    Staged values = tiles.produce(
        valueRing, fetchValues(key0 - b.index(s.tileN), Past::Anything));
    Values results = tiles.consume(keys, [&](ValueRange k) {
      Value products = multiplyKeys(k[0]);
      return tiles.consume(values, [&](ValueRange v) {
        Value sums = multiplyValues(carried.back(), v[0], old.sums);
        Values all = weigh(products, old, key0).list();
        all.push_back(sums);
        return all;
      });
    });
    Weighed block = Weighed::get(results);
    return Values{decay(results.back(), block), block.total, block.greatest,
                  narrow(block.weights)};
  };
  Values carried = loop(
      begin + s.tileN,
      {first.sums, opening.total, opening.greatest, narrow(opening.weights)},
      body);

  Running last = Running::get(carried);
  Index lastKey0 = (end - b.index(1)) / s.tileN * s.tileN;
  last.sums = tiles.consume(
      tiles.produce(valueRing, fetchValues(lastKey0)), [&](ValueRange v) {
        return Values{multiplyValues(carried.back(), v[0], last.sums)};
      })[0];
  return last;
}

Running Attender::takeKeys(const Running &first) {
  if (plan.route != AttentionPlan::Staggered)
    return takeInStep(first);
  Value hasKeys = place.taken.begin < place.taken.end;
  if (!hasKeys)
    return takeStaggered(first);
  auto yield = [&](const Running &last) {
    scf::YieldOp::create(b, last.list());
  };
  Values results = first.list();
  auto branch = scf::IfOp::create(b, ValueRange(results).getTypes(), hasKeys,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  yield(takeStaggered(first));
  b.setInsertionPointToStart(branch.elseBlock());
  yield(first);
  return Running::get(branch.getResults());
}

Running Attender::attend() {
  Running first = start();
  makeRings();
  return Running::get(tiles.consume(loadQueries(), [&](ValueRange q) {
    queries = q[0];
    return takeKeys(first).list();
  }));
}

void Attender::store(const Running &last, bool isSlice) {
  Value liveRows = b.index(sizes.rows) - place.row0, total = last.total;
  auto scatter = [&](Value tile, int64_t begin, int64_t count) {
    auto result =
        tile::ScatterOp::create(b, tile, liveRows, begin, begin + count);
    tiles.fill(result.getBody(), b.getIndexType(), [&](ValueRange x) {
      Index row = b.index(x[0]);
      Values at{place.batch, place.getHead(row),
                (place.row0 + row) / place.group};
      if (isSlice)
        at.insert(at.begin(), place.slice);
      return at;
    });
    return result;
  };
  if (plan.sharesRows)
    total = tiles.reduce("row_total", total,
                         [&](Value x, Value y) { return b.add(x, y); });
  int64_t columns = op.getHeadDimV();
  if (isSlice) {
    setComment(scatter(last.sums, 0, columns),
               "Store this slice's sums, greatest score and total.");
    scatter(last.greatest, columns + kGreatestColumn, 1);
    scatter(total, columns + kTotalColumn, 1);
    return;
  }
  Value inverse =
      tiles.map("inverse", total.getType(), total, [&](ValueRange x) {
        return softmax.getInverse(x[0], op, sizes.keys);
      });
  setComment(inverse.getDefiningOp(), "Divide by each row's total, and store.");
  scatter(tiles.map("sums", last.sums.getType(), {last.sums, inverse},
                    [&](ValueRange x) { return b.multiply(x[0], x[1]); }),
          0, columns);
}

tile::GridOp gemm::buildAttentionGrid(AttentionOp op,
                                      const AttentionSizes &sizes,
                                      const Schedule &s, Value slices,
                                      tile::ComputeOp parent) {
  KernelBuilder b(parent);
  Value scale = Softmax(b, op).fromNatural(op.getScale());
  Index tiles = b.index(sizes.rows).ceilDiv(s.tileM);
  tile::GridOp grid = startGrid(
      b, parent,
      {slices ? tiles * b.index(slices) : tiles, sizes.kvHeads, sizes.batch},
      s.getThreads());
  grid.setScheduleAttr(b.getAttr<ScheduleAttr>(ScheduleRequest::exactly(s)));
  setComment(grid, llvm::formatv(
                       "Each threadgroup takes {0} rows through {1}, "
                       "{2} at a step.",
                       s.tileM, slices ? "a slice of their keys" : "their keys",
                       s.tileN));
  grid.setUneven(op.getCausal());

  Place place(b, op, sizes, s, grid, tiles, slices);
  Attender attender(b, op, sizes, s, place, scale);
  attender.store(attender.attend(), bool(slices));
  eraseDeadOps(grid);
  return grid;
}
