//===- ThreadPatterns.cpp - Memory, fragments and thread ids --------------===//

#include "Lowering.h"

#include "mlir/Dialect/SCF/Transforms/Patterns.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

/// The offset of an access to a flat buffer; null if it is 0.
static Value getOffset(ValueRange indices) {
  return isZeroInteger(indices.front()) ? Value() : indices.front();
}

static Value getAddress(KernelBuilder &b, Value pointer, ValueRange indices) {
  Value offset = getOffset(indices);
  return offset ? msl::PtrAddOp::create(b, pointer, offset) : pointer;
}

static Value lowerAlloca(KernelBuilder &b, memref::AllocaOp op, Type type) {
  if (!isa_and_present<msl::PointerType>(type))
    return type ? msl::ArrayOp::create(b, type) : Value();
  // Metal allows threadgroup arrays only in the kernel's outermost scope.
  auto kernel = op->getParentOfType<msl::KernelOp>();
  b.setInsertionPointToStart(&kernel.front());
  for (auto earlier : kernel.getOps<msl::ThreadgroupArrayOp>())
    b.setInsertionPointAfter(earlier);
  return msl::ThreadgroupArrayOp::create(
      b, op.getType().getElementType(), op.getType().getNumElements(),
      op.getAlignment().value_or(kMaxAccessBytes));
}

static Value lowerRead(KernelBuilder &b, ReadOp op, ReadOp::Adaptor in,
                       Helpers &helpers) {
  if (!in.getEnd()) {
    Type type = convertDataType(op.getType());
    auto load = [&]() -> Value {
      return msl::LoadOp::create(b, type, in.getMatrix(),
                                 getOffset(in.getIndices()), op.getAlign());
    };
    return b.choose(in.getCondition(), load, [&] { return b.zero(type); });
  }

  func::FuncOp helper =
      helpers.getEdgeLoad(cast<VectorType>(op.getType()), op.getAlign());
  Value pointer = getAddress(b, in.getMatrix(), in.getIndices());
  if (Type wanted = helper.getArgumentTypes().front();
      pointer.getType() != wanted)
    pointer = msl::PtrCastOp::create(b, wanted, pointer);
  // If the condition is false, an end of 0 makes the helper read nothing.
  Value end = in.getEnd();
  if (in.getCondition())
    end = arith::SelectOp::create(b, in.getCondition(), end, b.index(0));
  return func::CallOp::create(b, helper,
                              ValueRange{pointer, in.getFirst(), end})
      .getResult(0);
}

static void addMemoryPatterns(PatternAdder add, Helpers &helpers) {
  add.on<memref::AllocaOp>([&types = add.types](auto &b, auto op, auto) {
    return lowerAlloca(b, op, types.convertType(op.getMemref()));
  });
  add.on<memref::LoadOp>([&types = add.types](auto &b, auto op, auto in) {
    return msl::ArrayLoadOp::create(b, types.convertType(op.getType()),
                                    in.getMemref(), in.getIndices());
  });
  add.on<memref::StoreOp>([](auto &b, auto, auto in) {
    return msl::ArrayStoreOp::create(b, in.getValue(), in.getMemref(),
                                     in.getIndices());
  });
  add.on<ReadOp>([&helpers](auto &b, auto op, auto in) {
    return lowerRead(b, op, in, helpers);
  });
  add.on<WriteOp>([](auto &b, auto op, auto in) {
    return msl::StoreOp::create(b, in.getValue(), in.getMatrix(),
                                getOffset(in.getIndices()), op.getAlign());
  });
  add.on<PrefetchOp>([](auto &b, auto, auto in) {
    return msl::PrefetchOp::create(
        b, getAddress(b, in.getMatrix(), in.getIndices()));
  });
  add.on<OffsetOp>([](auto &b, auto, auto in) {
    return msl::PtrAddOp::create(b, in.getBase(), in.getDistance());
  });
  // These casts present the kernel's pointer arguments as memrefs.
  add.on<UnrealizedConversionCastOp>(
      [](auto &, auto, auto in) { return Results(in.getInputs()); });
}

/// For the ops on vectors that Metal holds as 32-bit words.
static void addVectorPatterns(PatternAdder add, Helpers &helpers) {
  add.on<ReinterpretOp>([](auto &b, auto op, auto in) -> Value {
    Type type = convertDataType(op.getType());
    if (in.getValue().getType() == type)
      return in.getValue();
    return msl::AsTypeOp::create(b, type, in.getValue());
  });
  add.rename<LookUpOp, msl::LookUpOp>();
  add.on<vector::ExtractOp>([&helpers](auto &b, auto op, auto in) -> Value {
    VectorType type = op.getSourceVectorType();
    if (type.getRank() != 1 || op.getNumIndices() != 1)
      return nullptr;
    Index position = op.hasDynamicPosition()
                         ? b.index(in.getDynamicPosition().front())
                         : b.index(op.getStaticPosition().front());
    if (in.getSource().getType() == type)
      return b.extract(in.getSource(), position);
    return func::CallOp::create(b, helpers.getElementOfWords(type),
                                ValueRange{in.getSource(), position})
        .getResult(0);
  });
  add.on<arith::ConstantOp>([](auto &b, auto op, auto) -> Value {
    bool isZero = op.getValue() == b.getZeroAttr(op.getType());
    return isZero ? b.zero(convertDataType(op.getType())) : nullptr;
  });
  add.on<arith::SelectOp>([](auto &b, auto, auto in) {
    return arith::SelectOp::create(b, in.getCondition(), in.getTrueValue(),
                                   in.getFalseValue());
  });
}

/// Apple does not document which lane holds which elements, but MLX and Metal
/// FlashAttention both rely on this order:
///
///      0  0  1  1  8  8  9  9
///      2  2  3  3 10 10 11 11
///      4  4  5  5 12 12 13 13
///      6  6  7  7 14 14 15 15     and the same below, from lane 16.
static Results lowerOrigin(KernelBuilder &b, FragmentOriginOp op,
                           FragmentOriginOp::Adaptor) {
  Index lane = b.index(msl::IdOp::create(b, msl::Id::Lane));
  Index row = lane / 16 * 4;
  row = (row + lane / 2 % 4).named("lane_row");
  copyHints(op, Value(row).getDefiningOp());
  Index column = lane / 8 % 2 * 4;
  return {row, (column + lane % 2 * 2).named("lane_col")};
}

static void addFragmentPatterns(PatternAdder add) {
  add.on<FragmentOriginOp>(lowerOrigin);
  add.on<ZeroFragmentOp>([](auto &b, auto op, auto) {
    return msl::MatrixFillOp::create(b, b.zero(op.getType().getElementType()));
  });
  add.on<LoadFragmentOp>([](auto &b, auto op, auto in) {
    return msl::MatrixLoadOp::create(
        b, getAddress(b, in.getMatrix(), in.getIndices()), in.getStride(),
        op.getTransposed());
  });
  add.rename<MmaOp, msl::MatrixMmaOp>();
  add.rename<FragmentGetOp, msl::MatrixGetOp>();
  add.rename<FragmentSetOp, msl::MatrixSetOp>();
}

static Value lowerReduce(KernelBuilder &b, gpu::SubgroupReduceOp op,
                         gpu::SubgroupReduceOp::Adaptor in) {
  if (op.getOp() != gpu::AllReduceOperation::ADD ||
      !(op.getType().isF32() || op.getType().isF64() ||
        op.getType().isInteger(32)))
    return nullptr;
  Value total = in.getValue();
  int64_t lanes = op.getClusterSize().value_or(kSimdWidth);
  if (lanes == kSimdWidth)
    return msl::SimdSumOp::create(b, total);
  for (int64_t distance = 1; distance < lanes; distance *= 2) {
    named(total, "total");
    Value other = msl::SimdShuffleXorOp::create(
        b, total, b.index(distance * op.getClusterStride()));
    total = b.add(total, other);
  }
  return total;
}

static Results lowerShuffle(KernelBuilder &b, gpu::ShuffleOp op,
                            gpu::ShuffleOp::Adaptor in) {
  std::optional<int64_t> bits = getConstantIntValue(op.getOffset());
  auto cast = op.getOffset().getDefiningOp<arith::IndexCastUIOp>();
  bool isXor = op.getMode() == gpu::ShuffleMode::XOR;
  if ((!isXor && op.getMode() != gpu::ShuffleMode::IDX) || !(bits || cast) ||
      getConstantIntValue(op.getWidth()) != kSimdWidth)
    return {};
  Value which = bits ? Value(b.index(*bits)) : cast.getIn();
  Value other =
      isXor ? Value(msl::SimdShuffleXorOp::create(b, in.getValue(), which))
            : msl::SimdShuffleOp::create(b, in.getValue(), which);
  return {named(other, "other"), b.constant(b.getBoolAttr(true))};
}

static void addGPUPatterns(PatternAdder add) {
  add.on<gpu::BlockIdOp>([](auto &b, auto op, auto) {
    return msl::IdOp::create(b, msl::Id::ThreadgroupPosition,
                             msl::Axis(op.getDimension()));
  });
  add.on<gpu::ThreadIdOp>([](auto &b, auto op, auto) -> Value {
    if (op.getDimension() != gpu::Dimension::x)
      return b.index(0);
    return msl::IdOp::create(b, msl::Id::Thread);
  });
  add.on<gpu::SubgroupIdOp>([](auto &b, auto, auto) {
    return msl::IdOp::create(b, msl::Id::Simdgroup);
  });
  add.on<gpu::LaneIdOp>(
      [](auto &b, auto, auto) { return msl::IdOp::create(b, msl::Id::Lane); });
  add.on<gpu::BarrierOp>([](auto &b, auto, auto) {
    return msl::BarrierOp::create(b, msl::Scope::Threadgroup,
                                  msl::Fence::Threadgroup);
  });
  add.on<gpu::SubgroupReduceOp>(lowerReduce);
  add.on<gpu::ShuffleOp>(lowerShuffle);
  add.rename<gpu::ReturnOp, msl::ReturnOp>();
}

void simt::populateSimtToMSLConversionPatterns(const TypeConverter &types,
                                               Helpers &helpers,
                                               RewritePatternSet &patterns) {
  PatternAdder add{types, patterns};
  addMemoryPatterns(add, helpers);
  addVectorPatterns(add, helpers);
  addFragmentPatterns(add);
  addCooperativePatterns(add);
  addPTXPatterns(add);
  addGPUPatterns(add);
  scf::populateSCFStructuralTypeConversions(types, patterns);
}
