//===- Partition.cpp - What the parts of the pass share -------------------===//

#include "Partition.h"

#include "Tensors.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <numeric>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

Registers::Registers(KernelBuilder &b, StringRef name, ArrayRef<int64_t> shape,
                     Type elementType)
    : shape(shape) {
  auto kept =
      llvm::filter_to_vector(shape, [](int64_t size) { return size > 1; });
  if (kept.empty())
    kept.push_back(1);
  array = b.allocate(name, kept, elementType, gpu::AddressSpace::Private);
}

SmallVector<Value> Registers::select(KernelBuilder &b,
                                     ArrayRef<Index> indices) const {
  SmallVector<Value> kept;
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    if (size > 1)
      kept.push_back(index);
  if (kept.empty())
    kept.push_back(b.index(0));
  return kept;
}

Value Registers::load(KernelBuilder &b, ArrayRef<Index> indices) const {
  return memref::LoadOp::create(b, array, select(b, indices));
}

void Registers::store(KernelBuilder &b, Value value,
                      ArrayRef<Index> indices) const {
  memref::StoreOp::create(b, value, array, select(b, indices));
}

Problem::Operand gemm::getStorageOfMatrix(Value matrix) {
  auto buffer = dyn_cast<MemRefType>(matrix.getType());
  if (!buffer)
    return getStorage(matrix);
  int64_t bytes = getElementBytes(buffer);
  return {bytes, std::gcd(kMaxAccessBytes, buffer.getShape().back() * bytes)};
}

SmallVector<Value, 3> Window::at(KernelBuilder &b, Index row,
                                 Index column) const {
  SmallVector<Value, 3> indices = origin;
  indices.end()[-2] = b.index(origin.end()[-2]) + row;
  indices.back() = b.index(origin.back()) + column;
  return indices;
}

Value Window::read(KernelBuilder &b, Index row, Index column,
                   int64_t width) const {
  SmallVector<Value, 3> indices = at(b, row, column);
  Value condition = b.below(b.index(indices.end()[-2]), rowBound);
  Value first, end;
  if (columnBound) {
    // Elements that are all inside or all outside need just one test.
    if (getConstantIntValue(columnBound).value_or(1) % width == 0)
      condition =
          b.both(condition, b.below(b.index(indices.back()), columnBound));
    else
      std::tie(first, end) = std::pair(indices.back(), columnBound);
  }
  Problem::Operand storage = getStorageOfMatrix(matrix);
  return ReadOp::create(
      b, getElementsType(getElementTypeOrSelf(matrix), width), matrix, indices,
      condition, first, end,
      std::min(storage.alignBytes, width * storage.elementBytes));
}

static Factor makeFactor(StringRef name, Value matrix, ValueRange origin,
                         Value outerBound, Value boundK, bool rowsAlongK) {
  return {name,
          {matrix, origin, rowsAlongK ? outerBound : boundK,
           rowsAlongK ? boundK : outerBound},
          rowsAlongK};
}

Factor Factor::getA(MultiplyTilesOp op) {
  return makeFactor("a", op.getA(), op.getIndicesA(), op.getBoundM(),
                    op.getBoundK(), !op.getTransposeA());
}

Factor Factor::getB(MultiplyTilesOp op) {
  return makeFactor("b", op.getB(), op.getIndicesB(), op.getBoundN(),
                    op.getBoundK(), op.getTransposeB());
}

std::pair<Index, Index> gemm::getOrigin(KernelBuilder &b, StoreTileOp op) {
  return {b.index(op.getIndices().drop_back().back()),
          b.index(op.getIndices().back())};
}

void gemm::storeSums(KernelBuilder &b, StoreTileOp op, Index row, Index column,
                     function_ref<SmallVector<Value, 2>()> sums) {
  SmallVector<Value, 3> at(op.getIndices().drop_back(2));
  at.append({row, column});
  Value inside = b.below(row, op.getRowBound());
  inside = b.both(inside, b.below(column, op.getColumnBound()));
  b.when(inside, [&] { StoreOp::create(b, sums(), at); });
}
