//===- TileBuilder.cpp - Shorthands for building grids and tile ops -------===//

#include "Attention.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using tile::TileType;

tile::GridOp gemm::startGrid(KernelBuilder &b, tile::ComputeOp parent,
                             std::array<Value, 3> counts, int64_t threads) {
  b.setInsertionPoint(parent.getGrids().front().getTerminator());
  auto grid = tile::GridOp::create(b, counts[0], counts[1], counts[2], threads,
                                   /*schedule=*/nullptr, /*suffix=*/nullptr);
  b.createBlock(&grid.getBody(), {}, SmallVector<Type>(3, b.getIndexType()),
                SmallVector(3, b.getLoc()));
  b.setInsertionPoint(tile::YieldOp::create(b, ValueRange()));
  return grid;
}

Value gemm::readElement(KernelBuilder &b, Value matrix, ValueRange indices,
                        Value condition) {
  Type type = getElementTypeOrSelf(matrix);
  return simt::ReadOp::create(b, type, matrix, indices, condition,
                              /*first=*/Value(), /*end=*/Value(),
                              getElementBytes(type));
}

TileType TileBuilder::getType(Type element, int64_t columns) const {
  const int64_t shape[] = {s.tileM, columns};
  return TileType::get(b.getContext(), ArrayRef(shape).drop_back(columns == 0),
                       element, tile::LayoutAttr::getFor(b.getContext(), s));
}

void TileBuilder::fill(Region &region, TypeRange types, Body body) const {
  OpBuilder::InsertionGuard guard(b);
  Block *block =
      b.createBlock(&region, {}, types, SmallVector(types.size(), b.getLoc()));
  tile::YieldOp::create(b, body(block->getArguments()));
}

Value TileBuilder::map(StringRef name, Type type, ValueRange inputs,
                       function_ref<Value(ValueRange)> body) const {
  SmallVector<Type> arguments;
  for (Type input : inputs.getTypes())
    arguments.push_back(cast<TileType>(input).getElementType());
  arguments.append(cast<TileType>(type).getShape().size(), b.getIndexType());
  auto result = tile::MapOp::create(b, type, inputs);
  fill(result.getBody(), arguments,
       [&](ValueRange x) { return SmallVector<Value>{body(x)}; });
  return named(result, name);
}

Value TileBuilder::reduce(StringRef name, Value tile,
                          function_ref<Value(Value, Value)> combine) const {
  Type element = cast<TileType>(tile.getType()).getElementType();
  auto result = tile::ReduceOp::create(b, getType(element), tile);
  fill(result.getBody(), {element, element},
       [&](ValueRange x) { return SmallVector<Value>{combine(x[0], x[1])}; });
  return named(result, name);
}

Value TileBuilder::tabulate(StringRef name,
                            function_ref<Index(Index)> index) const {
  return map(name, getType(b.getI32Type()), {}, [&](ValueRange x) -> Value {
    return arith::IndexCastUIOp::create(b, b.getI32Type(),
                                        index(b.index(x[0])));
  });
}

Index TileBuilder::toIndex(Value number) const {
  return b.index(arith::IndexCastUIOp::create(b, b.getIndexType(), number));
}

TileBuilder::Staged TileBuilder::produce(Value ring, ValueRange sources,
                                         bool transposed) const {
  if (ring)
    tile::ProduceOp::create(b, ring, sources,
                            SmallVector<bool>(sources.size(), transposed));
  return {ring, sources};
}

SmallVector<Value> TileBuilder::consume(const Staged &staged, Body body) const {
  if (!staged.ring)
    return body(staged.sources);
  // The body, which tells the results' types, is built first.
  auto draft = tile::ConsumeOp::create(b, TypeRange(), staged.ring);
  fill(draft.getBody(),
       staged.ring.getDefiningOp<tile::RingOp>().getPartTypes(), body);
  auto result = tile::ConsumeOp::create(
      b, draft.getBody().front().getTerminator()->getOperandTypes(),
      staged.ring);
  result.getBody().takeBody(draft.getBody());
  draft.erase();
  return result.getResults();
}
