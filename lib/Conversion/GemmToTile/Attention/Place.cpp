//===- Place.cpp - The rows and keys of one threadgroup -------------------===//

#include "Attention.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// `x - y`, or 0 if that would be negative.
static Index subtract(Index x, Index y) { return x.max(y) - y; }

Place::Place(KernelBuilder &b, AttentionOp op, const AttentionSizes &sizes,
             const Schedule &s, tile::GridOp grid, Value tiles, Value slices)
    : b(b), op(op), queries(sizes.queries) {
  Region &body = grid.getBody();
  Index tile = b.index(body.getArgument(0));
  if (slices) {
    slice = (tile % b.index(slices)).named("slice");
    tile = tile / b.index(slices);
  }
  kvHead = b.index(body.getArgument(1));
  batch = b.index(body.getArgument(2));
  group = b.index(sizes.group);
  // The last rows of a causal problem see the most keys, so they start first.
  if (op.getCausal())
    tile = b.index(tiles) - b.index(1) - tile;
  b.commented("The rows are the heads that share K and V, for each query in "
              "turn.",
              [&] { row0 = (tile * s.tileM).named("row0"); });
  head0 = (kvHead * group).named("head0");
  lastRow = ((b.index(sizes.rows) - row0).min(b.index(s.tileM)) - b.index(1))
                .named("last_row");
  length = b.index(sizes.keys);
  if (op.getLengths()) {
    // Lengths are data: whatever they hold, no key past the last is touched.
    Value given = readElement(b, op.getLengths(), Value(batch));
    given = arith::MaxSIOp::create(b, given, b.zero(b.getI32Type()));
    length = TileBuilder(b, s)
                 .toIndex(given)
                 .min(b.index(sizes.mostKeys))
                 .named("length");
  }

  KeyRange first = getVisible(row0 / group),
           last = getVisible((row0 + lastRow) / group);
  clear = {last.begin.named("clear_begin"), first.end.named("clear_end")};
  int64_t multiple = getSliceMultiple(s);
  KeyRange keys{first.begin / multiple * multiple, last.end};
  if (slices) {
    // Slices are equally long, so the last ones may be short or empty.
    keys.end = keys.end.named("all_end");
    Index all = op.getWindow() ? subtract(keys.end, keys.begin) : keys.end;
    Index units = all.ceilDiv(multiple) + b.index(slices) - b.index(1);
    Index each = (units / b.index(slices) * multiple).named("slice_keys");
    keys.begin = (keys.begin + slice * each).named("key_begin");
    keys.end = keys.end.min(keys.begin + each);
  }
  taken = {keys.begin.named("key_begin"), keys.end.named("key_end")};
  endsWithinStep = slices && multiple < s.tileN;
  if (endsWithinStep)
    clear.end = clear.end.min(taken.end).named("clear_end");
}

KeyRange Place::getVisible(Index query) const {
  // The position is `ahead - behind`, which may be negative.
  Index ahead = op.getTopLeft() ? query : query + length;
  Index behind = op.getTopLeft() ? b.index(0) : b.index(queries);
  auto window = int64_t(op.getWindow().value_or(0));
  KeyRange visible{b.index(0), length};
  if (window)
    visible.begin = subtract(ahead, behind + (window - 1));
  if (int64_t reach = op.getCausal() ? 1 : window) {
    visible.end = subtract(ahead + reach, behind);
    if (op.getTopLeft() || reach > 1)
      visible.end = visible.end.min(length);
  }
  return visible;
}
