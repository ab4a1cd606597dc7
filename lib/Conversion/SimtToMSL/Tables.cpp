//===- Tables.cpp - Tables of constants, in threadgroup memory ------------===//

#include "Lowering.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

/// The f32s in one store.
constexpr int64_t kWidth = 4;

/// Declares and fills the table as `kernel` starts. Returns a pointer to its
/// bytes: a compiler can fold a factor of 4 into the shift that finds an index.
static Value declareTable(msl::KernelOp kernel, DenseElementsAttr values) {
  KernelBuilder b(kernel);
  b.setInsertionPointToStart(&kernel.front());
  for (auto earlier : kernel.getOps<msl::ThreadgroupArrayOp>())
    b.setInsertionPointAfter(earlier);
  auto numbers = llvm::to_vector(values.getValues<float>());
  Value table = named(msl::ThreadgroupArrayOp::create(
                          b, b.getF32Type(), numbers.size(), kMaxAccessBytes),
                      "table");
  Index thread = b.index(msl::IdOp::create(b, msl::Id::Thread));
  auto fill = [&] {
    for (size_t first = 0; first < numbers.size(); first += kWidth) {
      Value part = b.constant(
          DenseElementsAttr::get(VectorType::get(kWidth, b.getF32Type()),
                                 ArrayRef(numbers).slice(first, kWidth)));
      msl::StoreOp::create(b, part, table, b.index(int64_t(first)),
                           kMaxAccessBytes);
    }
  };
  b.commented("The value of each code, for all threads to look up.",
              [&] { b.when(thread.equals(b.index(0)), fill); });
  msl::BarrierOp::create(b, msl::Scope::Threadgroup, msl::Fence::Threadgroup);
  auto bytes =
      msl::PointerType::get(b.getI8Type(), msl::AddressSpace::Threadgroup);
  return named(msl::PtrCastOp::create(b, bytes, table), "table_bytes");
}

void simt::shareTables(msl::KernelOp kernel) {
  DenseMap<Attribute, Value> tables;
  for (vector::ExtractOp op : collect<vector::ExtractOp>(kernel)) {
    auto constant = op.getSource().getDefiningOp<arith::ConstantOp>();
    auto values =
        constant ? dyn_cast<DenseElementsAttr>(constant.getValue()) : nullptr;
    if (!values || !op.getType().isF32() || values.size() <= kWidth ||
        values.size() % kWidth != 0 || op.getNumIndices() != 1 ||
        !op.hasDynamicPosition())
      continue;
    Value &table = tables[values];
    if (!table)
      table = declareTable(kernel, values);
    KernelBuilder b(op);
    int64_t size = getElementBytes(op.getType());
    Index offset = b.index(op.getDynamicPosition().front()) * size;
    auto load = msl::LoadOp::create(b, op.getType(), table, offset, size);
    copyHints(op, load);
    op.replaceAllUsesWith(load.getResult());
    op.erase();
    if (constant.use_empty())
      constant.erase();
  }
}
