//===- LowerLanes.cpp - Running a decoder in all the lanes of a vector ----===//
//
// A decoder builds the code for one element, and drivers do not vectorize that.
// So it is built as the body of a loop over the lanes, which is then replaced:
//
//   - What is the same in all lanes moves out of the loop.
//   - What depends on the lane's number alone becomes constants.
//   - Arithmetic is done on vectors. Whatever is not an f32 is held in the low
//     bits of a word, and a condition as a word of ones or of zeros.
//   - An element of a table is looked up for all lanes at once.
//   - Anything else, such as a load, is repeated for each lane that differs.
//
//===----------------------------------------------------------------------===//

#include "Lower.h"

#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace mlir::arith;
using namespace mcemm;
using namespace mcemm::gemm;

static unsigned getBits(Type type) {
  return type.isIndex() ? 32 : type.getIntOrFloatBitWidth();
}

static bool fitsWord(Type type) {
  return type.isIntOrIndexOrFloat() && getBits(type) <= 32;
}

/// The word that `op` takes a byte or a half of, if that is what it does.
static Value getSplitWord(Operation *op) {
  auto extract = dyn_cast_if_present<vector::ExtractOp>(op);
  auto parts = extract
                   ? extract.getSource().getDefiningOp<simt::ReinterpretOp>()
                   : nullptr;
  return parts && parts.getValue().getType().isInteger(32) ? parts.getValue()
                                                           : Value();
}

namespace {

class Lanes {
public:
  /// Builds before `loop`, and leaves it fit only to be erased.
  Lanes(KernelBuilder &b, scf::ForOp loop);
  Value getVector(Value value);

private:
  enum Kind { Same, Constant, Wide, Repeated };
  Kind getKind(Value value) const { return kinds.lookup(value); }
  SmallVector<Value> getInputs(Operation *op) const;
  bool canWiden(Operation *op) const;

  Value getLane(Value value, int64_t lane);
  Value repeat(OpResult result, int64_t lane);
  Value toHeld(Value scalar);
  Value gather(Value value);

  Value widen(Operation *op);
  Value widenFloat(Value narrow);
  Value compare(CmpIOp op);
  uint32_t getPossibleBits(Value value);

  Value splat(uint32_t word) {
    return b.constant(DenseElementsAttr::get(words, word));
  }
  template <typename Op>
  Value apply(Value lhs, uint32_t rhs) {
    return b.createOrFold<Op>(lhs, splat(rhs));
  }
  Value keepLow(Value vector, Type type) {
    return apply<AndIOp>(vector,
                         llvm::maskTrailingOnes<uint32_t>(getBits(type)));
  }
  Value extendSign(Value value) {
    unsigned spare = 32 - getBits(value.getType());
    return apply<ShRSIOp>(apply<ShLIOp>(getVector(value), spare), spare);
  }
  Value as(Type type, Value vector) {
    return vector.getType() == type ? vector
                                    : BitcastOp::create(b, type, vector);
  }

  KernelBuilder &b;
  scf::ForOp loop;
  VectorType words = VectorType::get(kVectorLanes, b.getI32Type()),
             floats = words.clone(b.getF32Type());
  DenseMap<Value, Kind> kinds;
  DenseMap<Value, Value> vectors, held;
  DenseMap<std::pair<Value, int64_t>, Value> lanes;
  /// By the value that was repeated, and then its op's inputs in that lane.
  std::map<std::vector<void *>, Value> copies;
};

} // namespace

Lanes::Lanes(KernelBuilder &b, scf::ForOp loop) : b(b), loop(loop) {
  b.setInsertionPoint(loop);
  kinds[loop.getInductionVar()] = Constant;
  for (Operation &op :
       llvm::make_early_inc_range(loop.getBody()->without_terminator())) {
    if (getInputs(&op).empty()) {
      op.moveBefore(loop);
      continue;
    }
    bool isConstant = isa<ArithDialect>(op.getDialect()) &&
                      llvm::all_of(op.getOperands(), [&](Value operand) {
                        return getKind(operand) == Constant ||
                               matchPattern(operand, m_Constant());
                      });
    Kind kind = isConstant ? Constant : canWiden(&op) ? Wide : Repeated;
    for (Value result : op.getResults())
      kinds[result] = kind;
  }
}

/// The values that `op` takes which differ from lane to lane.
SmallVector<Value> Lanes::getInputs(Operation *op) const {
  SmallVector<Value> inputs;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (getKind(operand) != Same)
        inputs.push_back(operand);
  });
  return inputs;
}

bool Lanes::canWiden(Operation *op) const {
  if (getSplitWord(op))
    return true;
  if (auto extract = dyn_cast<vector::ExtractOp>(op))
    return extract.getSource().getType() == floats &&
           getKind(extract.getSource()) == Same;
  if (!op->hasTrait<OpTrait::Vectorizable>() || op->getNumResults() != 1 ||
      !llvm::all_of(op->getOperandTypes(), fitsWord) ||
      !fitsWord(op->getResult(0).getType()))
    return false;
  Type from = op->getOperand(0).getType(), to = op->getResult(0).getType();
  return TypeSwitch<Operation *, bool>(op)
      .Case<SelectOp, BitcastOp>([](auto) { return true; })
      .Case<IndexCastUIOp, ExtUIOp, TruncIOp>(
          [&](auto) { return !from.isInteger(1) && !to.isInteger(1); })
      .Case<ExtSIOp, IndexCastOp>([&](auto) { return getBits(to) == 32; })
      .Case([&](ExtFOp) { return to.isF32() && getBits(from) == 16; })
      .Case<SIToFPOp, UIToFPOp>(
          [&](auto) { return to.isF32() && !from.isInteger(1); })
      .Case([](CmpIOp test) {
        return test.getPredicate() <= CmpIPredicate::ne ||
               test.getPredicate() >= CmpIPredicate::ult;
      })
      .Case<AndIOp, OrIOp, XOrIOp>([](auto) { return true; })
      .Default([&](Operation *) { return from == to && getBits(to) == 32; });
}

//===----------------------------------------------------------------------===//
// One lane at a time
//===----------------------------------------------------------------------===//

Value Lanes::getLane(Value value, int64_t lane) {
  if (getKind(value) == Same)
    return value;
  if (value == loop.getInductionVar())
    return b.index(lane);
  if (Value known = lanes.lookup({value, lane}))
    return known;
  Value scalar = repeat(cast<OpResult>(value), lane);
  return lanes[{value, lane}] = scalar;
}

Value Lanes::repeat(OpResult result, int64_t lane) {
  IRMapping mapping;
  std::vector<void *> key{result.getAsOpaquePointer()};
  for (Value input : getInputs(result.getOwner())) {
    mapping.map(input, getLane(input, lane));
    key.push_back(mapping.lookup(input).getAsOpaquePointer());
  }
  Value &copy = copies[key];
  if (copy)
    return copy;

  Operation *op = b.clone(*result.getOwner(), mapping);
  op->removeAttr(kNameHint);
  op->removeAttr(kCommentHint);
  copy = op->getResult(result.getResultNumber());
  SmallVector<OpFoldResult> folded;
  if (failed(op->fold(folded)) || folded.empty())
    return copy;
  OpFoldResult simpler = folded[result.getResultNumber()];
  if (auto value = dyn_cast<Value>(simpler))
    copy = value;
  else if (auto number = getConstantIntValue(simpler);
           number && copy.getType().isIndex())
    copy = b.index(uint32_t(*number));
  else if (auto constant = dyn_cast<TypedAttr>(cast<Attribute>(simpler)))
    copy = b.constant(constant);
  return copy;
}

/// `scalar`, as a lane holds it.
Value Lanes::toHeld(Value scalar) {
  Type type = scalar.getType(), word = b.getI32Type();
  if (type.isF32() || type == word)
    return scalar;
  Value &result = held[scalar];
  if (result)
    return result;
  if (type.isIndex())
    return result = b.createOrFold<IndexCastUIOp>(word, scalar);
  if (type.isInteger(1))
    return result = b.createOrFold<ExtSIOp>(word, scalar);
  Value bits =
      b.createOrFold<BitcastOp>(b.getIntegerType(getBits(type)), scalar);
  return result = b.createOrFold<ExtUIOp>(word, bits);
}

Value Lanes::gather(Value value) {
  SmallVector<Value> elements;
  SmallVector<Attribute> constants;
  for (int64_t lane : llvm::seq(kVectorLanes)) {
    elements.push_back(toHeld(getLane(value, lane)));
    if (Attribute constant;
        matchPattern(elements.back(), m_Constant(&constant)))
      constants.push_back(constant);
  }
  VectorType type = words.clone(elements.front().getType());
  if (constants.size() == elements.size())
    return b.constant(DenseElementsAttr::get(type, constants));
  if (llvm::all_equal(elements))
    return vector::BroadcastOp::create(b, type, elements.front());
  return vector::FromElementsOp::create(b, type, elements);
}

//===----------------------------------------------------------------------===//
// All lanes at a time
//===----------------------------------------------------------------------===//

Value Lanes::getVector(Value value) {
  if (Value known = vectors.lookup(value))
    return known;
  if (getKind(value) != Wide)
    return vectors[value] = gather(value);
  Value vector = widen(value.getDefiningOp());
  if (!matchPattern(vector, m_Constant()))
    copyHints(value.getDefiningOp(), vector.getDefiningOp());
  return vectors[value] = vector;
}

uint32_t Lanes::getPossibleBits(Value value) {
  if (std::optional<int64_t> fixed = getConstantIntValue(value))
    return *fixed;
  if (getKind(value) == Constant) {
    uint32_t bits = 0;
    for (int64_t lane : llvm::seq(kVectorLanes))
      bits |= getConstantIntValue(getLane(value, lane)).value_or(-1);
    return bits;
  }
  if (auto both = value.getDefiningOp<AndIOp>())
    return getPossibleBits(both.getLhs()) & getPossibleBits(both.getRhs());
  auto cast = value.getDefiningOp<IndexCastUIOp>();
  return cast ? getPossibleBits(cast.getIn()) : UINT32_MAX;
}

Value Lanes::widenFloat(Value narrow) {
  Value bits = getVector(narrow);
  if (narrow.getType().isBF16())
    return as(floats, apply<ShLIOp>(bits, 16));
  // Most codes are subnormal f16s, whose last bit is worth as much as that of
  // the f32 0.5. So they add to that by filling its low bits.
  if (Value word = getSplitWord(narrow.getDefiningOp());
      word && (getPossibleBits(word) & 0xFC00FC00) == 0) {
    Value sum = as(floats, apply<OrIOp>(bits, llvm::bit_cast<uint32_t>(0.5F)));
    return SubFOp::create(b, sum,
                          b.constant(DenseElementsAttr::get(floats, 0.5F)));
  }
  bits = TruncIOp::create(b, words.clone(b.getI16Type()), bits);
  return ExtFOp::create(b, floats, as(words.clone(b.getF16Type()), bits));
}

/// OpenCL has no vectors of booleans, so the mask comes from arithmetic.
Value Lanes::compare(CmpIOp op) {
  Value lhs = getVector(op.getLhs()), rhs = getVector(op.getRhs());
  using Is = CmpIPredicate;
  CmpIPredicate predicate = op.getPredicate();
  if (predicate == Is::ult || predicate == Is::uge)
    rhs = MaxUIOp::create(b, lhs, rhs);
  else if (predicate == Is::ugt || predicate == Is::ule)
    rhs = MinUIOp::create(b, lhs, rhs);
  Value differs = apply<MinUIOp>(XOrIOp::create(b, lhs, rhs), 1);
  return predicate == Is::eq || predicate == Is::uge || predicate == Is::ule
             ? apply<SubIOp>(differs, 1)
             : SubIOp::create(b, splat(0), differs);
}

Value Lanes::widen(Operation *op) {
  Type type = op->getResult(0).getType();
  VectorType wide = type.isF32() ? floats : words;
  Value first = op->getOperand(0);
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](vector::ExtractOp extract) -> Value {
        if (first.getType() == floats)
          return simt::LookUpOp::create(b, first, getVector(op->getOperand(1)));
        Value word = getVector(getSplitWord(op));
        Value place = extract.hasDynamicPosition()
                          ? getVector(extract.getDynamicPosition().front())
                          : splat(extract.getStaticPosition().front());
        place = apply<MulIOp>(place, getBits(type));
        return keepLow(b.createOrFold<ShRUIOp>(word, place), type);
      })
      .Case([&](SelectOp select) {
        Value mask = getVector(first);
        Value yes = as(words, getVector(select.getTrueValue()));
        Value no = as(words, getVector(select.getFalseValue()));
        Value change = AndIOp::create(b, XOrIOp::create(b, yes, no), mask);
        return as(wide, XOrIOp::create(b, no, change));
      })
      .Case([&](BitcastOp) { return as(wide, getVector(first)); })
      .Case<IndexCastUIOp, ExtUIOp, TruncIOp>([&](auto) {
        Value vector = getVector(first);
        return getBits(type) < getBits(first.getType()) ? keepLow(vector, type)
                                                        : vector;
      })
      .Case<ExtSIOp, IndexCastOp>([&](auto) { return extendSign(first); })
      .Case([&](SIToFPOp) {
        return SIToFPOp::create(b, floats, extendSign(first));
      })
      .Case([&](ExtFOp) { return widenFloat(first); })
      .Case([&](CmpIOp test) { return compare(test); })
      .Default([&](Operation *) {
        IRMapping mapping;
        for (Value operand : op->getOperands())
          mapping.map(operand, getVector(operand));
        Value result = b.clone(*op, mapping)->getResult(0);
        result.setType(wide);
        return result;
      });
}

Value gemm::buildInLanes(KernelBuilder &b, function_ref<Value(Index)> element) {
  Value scalar;
  scf::ForOp loop = b.rolled("lane", kVectorLanes, 1,
                             [&](Index lane) { scalar = element(lane); });
  Value vector = Lanes(b, loop).getVector(scalar);
  b.setInsertionPointAfter(loop);
  loop.erase();
  return vector;
}
