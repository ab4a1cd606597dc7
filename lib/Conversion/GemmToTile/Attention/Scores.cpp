//===- Scores.cpp - From a block of Q K^T to its scores -------------------===//

#include "Attention.h"

#include "mcemm/Dialect/Gemm/Transforms/Sizes.h"
#include "mcemm/Support/Hints.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

Scorer::Scorer(KernelBuilder &b, AttentionOp op, const Schedule &s,
               const Place &place, Value scale)
    : b(b), op(op), keysInBlock(s.tileN), place(place), tiles(b, s),
      softmax(b, op), scale(scale),
      heads(tiles.tabulate("head",
                           [&](Index row) { return place.getHead(row); })),
      queries(tiles.tabulate("query",
                             [&](Index row) { return place.getQuery(row); })) {
  auto tabulateBound = [&](StringRef name, Index KeyRange::*bound) {
    rowBounds.push_back(tiles.tabulate(name, [&](Index row) {
      return place.getVisible(place.getQuery(row)).*bound;
    }));
  };
  if (op.getCausal() || op.getWindow())
    tabulateBound("row_end", &KeyRange::end);
  if (op.getWindow())
    tabulateBound("row_begin", &KeyRange::begin);
}

/// Builds a copy of an op of the score region.
void Scorer::expand(Operation &inner, IRMapping &values) {
  auto get = [&](Value value) { return values.lookupOrDefault(value); };
  auto read = [&](auto access, Value condition) {
    Value element =
        readElement(b, access.getTensor(),
                    llvm::map_to_vector(access.getIndices(), get), condition);
    values.map(access.getResult(), named(element, "element"));
  };
  if (auto element = dyn_cast<ElementOp>(inner))
    return read(element, get(element.getCondition()));
  auto gather = dyn_cast<GatherOp>(inner);
  if (!gather) {
    b.clone(inner, values);
    return;
  }
  KernelBuilder host(
      b.getBlock()->getParent()->getParentOfType<tile::ComputeOp>());
  Value isInside;
  for (auto [index, size] :
       llvm::zip_equal(gather.getIndices(), getSizes(host, gather.getTensor())))
    isInside = b.both(isInside, b.below(b.index(get(index)), size));
  read(gather, isInside);
}

Value Scorer::applyRegion(Value products, Index key0) {
  Block &region = op.getScore().front();
  // The source should not declare what nothing reads.
  bool needsRows =
      !region.getArgument(2).use_empty() || !region.getArgument(3).use_empty();
  auto apply = [&](ValueRange x) {
    // Keys past the last take its place, so that what they read is there.
    Index key = (key0 + b.index(x.back())).min(place.length - b.index(1));
    auto ofRow = [&](size_t input) {
      return needsRows ? tiles.toIndex(x[input]) : b.index(0);
    };
    Value arguments[] = {b.multiply(x[0], op.getScale()), place.batch, ofRow(1),
                         ofRow(2), key.named("key")};
    IRMapping values;
    values.map(region.getArguments(), arguments);
    for (Operation &inner : region.without_terminator())
      expand(inner, values);
    ValueRange results = region.getTerminator()->getOperands();
    Value score = values.lookupOrDefault(results[0]);
    Value isVisible =
        results.size() > 1 ? values.lookupOrDefault(results[1]) : Value();
    return softmax.hasModestScores()
               ? softmax.hide(softmax.fromNatural(score), isVisible)
               : softmax.admit(named(score, "score"), isVisible);
  };
  const Value inputs[] = {products, heads, queries};
  return tiles.map("scores", products.getType(),
                   ArrayRef(inputs).take_front(needsRows ? 3 : 1), apply);
}

Value Scorer::hideEdges(Value scores, Index key0) {
  Value isEdge = place.clear.end < key0 + keysInBlock;
  if (isEdge && op.getWindow()) {
    Value isEarly = key0 < place.clear.begin;
    isEdge = isEarly ? arith::OrIOp::create(b, isEdge, isEarly) : Value();
  }
  SmallVector<Value> inputs{scores};
  inputs.append(rowBounds);
  auto hide = [&](ValueRange x) {
    Index key = key0 + b.index(x.back());
    Index end = rowBounds.empty() ? place.length : tiles.toIndex(x[1]);
    Value isVisible =
        key < (place.endsWithinStep ? end.min(place.taken.end) : end);
    if (op.getWindow())
      isVisible = b.both(isVisible, key.atLeast(tiles.toIndex(x[2])));
    return softmax.hide(x[0], isVisible);
  };
  Value masked = b.choose(
      isEdge,
      [&] { return tiles.map("scores", scores.getType(), inputs, hide); },
      [&] { return scores; });
  if (isEdge)
    setComment(masked.getDefiningOp(),
               "Only a block on an edge has keys to hide.");
  return masked;
}

Value Scorer::score(Value products, Index key0) {
  auto scaled = [&](ValueRange x) { return b.multiply(x[0], scale); };
  return hideEdges(
      op.getScore().empty()
          ? tiles.map("scores", products.getType(), products, scaled)
          : applyRegion(products, key0),
      key0);
}
