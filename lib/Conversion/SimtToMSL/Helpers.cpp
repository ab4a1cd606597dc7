//===- Helpers.cpp - What Metal lacks -------------------------------------===//

#include "Lowering.h"

#include "mcemm/Support/Hints.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;
using namespace mcemm::simt;

constexpr int64_t kMaxVectorWidth = 4;
constexpr int64_t kWordBytes = 4;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

Type simt::convertDataType(Type type) {
  if (auto fragment = dyn_cast<FragmentType>(type))
    return msl::MatrixType::get(fragment.getElementType());
  auto vector = dyn_cast<VectorType>(type);
  // A long vector of narrow elements that is one load is kept as words.
  if (!vector || vector.getNumElements() <= kMaxVectorWidth ||
      getElementBytes(type) >= kWordBytes ||
      vector.getNumElements() * getElementBytes(type) > kMaxAccessBytes)
    return type;
  return VectorType::get(vector.getNumElements() * getElementBytes(type) /
                             kWordBytes,
                         IntegerType::get(type.getContext(), 32));
}

//===----------------------------------------------------------------------===//
// Helper functions
//===----------------------------------------------------------------------===//

std::pair<func::FuncOp, bool> Helpers::declare(const Twine &name,
                                               FunctionType type,
                                               ArrayRef<StringRef> names) {
  auto function = symbols.lookup<func::FuncOp>(name.str());
  if (function && function.getFunctionType() == type)
    return {function, false};
  function = func::FuncOp::create(module.getLoc(), name.str(), type);
  function.setPrivate();
  function.addEntryBlock();
  for (auto [number, text] : llvm::enumerate(names))
    function.setArgAttr(number, kNameHint,
                        StringAttr::get(type.getContext(), text));
  symbols.insert(function, module.getBody()->begin());
  return {function, true};
}

LogicalResult Helpers::adopt(Operation *function, Operation *anchor) {
  StringAttr name = SymbolTable::getSymbolName(function);
  auto other = symbols.lookup<func::FuncOp>(name);
  if (other && OperationEquivalence::isEquivalentTo(
                   other, function, OperationEquivalence::IgnoreLocations)) {
    function->erase();
    return success();
  }
  // The declaration of a compiled function that is still called keeps the name.
  if (other && other.isExternal())
    SymbolTable::setSymbolName(function, name.str() + "_kernel");
  name = SymbolTable::getSymbolName(function);
  if (symbols.insert(function, anchor->getIterator()) != name)
    return emitError(function->getLoc())
           << "the name " << name << " is taken twice";
  return success();
}

/// What Metal calls a vector, or would if it had one so long.
static std::string getName(VectorType type) {
  Type element = type.getElementType();
  return (element.isF16()        ? "half"
          : element.isBF16()     ? "bfloat"
          : element.isF32()      ? "float"
          : element.isF64()      ? "double"
          : element.isInteger(8) ? "char"
                                 : "int") +
         std::to_string(type.getNumElements());
}

func::FuncOp Helpers::getElementOfWords(VectorType type) {
  Type element = type.getElementType();
  auto [function, isNew] = declare(
      getName(type) + "_element",
      FunctionType::get(
          type.getContext(),
          {convertDataType(type), IndexType::get(type.getContext())}, element),
      {"words", "e"});
  if (!isNew)
    return function;

  KernelBuilder b(function);
  b.setInsertionPointToStart(&function.front());
  int64_t perWord = kWordBytes / getElementBytes(type);
  Index e = b.index(function.getArgument(1));
  Value word = b.extract(function.getArgument(0), e / perWord);
  word = msl::AsTypeOp::create(b, getElementsType(element, perWord), word);
  func::ReturnOp::create(b, b.extract(word, e % perWord));
  return function;
}

func::FuncOp Helpers::getComplexProduct(VectorType type, bool adds) {
  SmallVector<Type> inputs(adds ? 3 : 2, type);
  auto [function, isNew] = declare(
      (adds ? "complex_multiply_add_" : "complex_product_") + getName(type),
      FunctionType::get(type.getContext(), inputs, type),
      ArrayRef<StringRef>{"x", "y", "sum"}.take_front(inputs.size()));
  if (!isNew)
    return function;
  KernelBuilder b(function);
  b.setInsertionPointToStart(&function.front());
  ValueRange factors = function.getArguments();
  auto times = [&](int64_t ofX, int64_t ofY) {
    Value x = b.extract(factors[0], b.index(ofX));
    return b.multiply(x, b.extract(factors[1], b.index(ofY)));
  };
  // In this order, each of the four products can fuse with an addition.
  auto start = [&](int64_t part) {
    return adds ? b.add(b.extract(factors[2], b.index(part)), times(0, part))
                : times(0, part);
  };
  Value real = start(0), imaginary = start(1);
  SmallVector<Value> parts{arith::SubFOp::create(b, real, times(1, 1)),
                           b.add(imaginary, times(1, 0))};
  func::ReturnOp::create(
      b, vector::FromElementsOp::create(b, type, parts).getResult());
  return function;
}

/// Reads the first `count` elements one by one.
static Value loadElements(KernelBuilder &b, VectorType type, Value pointer,
                          Index count) {
  Value zero = b.variable("v", type);
  return b.reduce("e", type.getNumElements(), zero, [&](Index e, Value before) {
    return b.choose(
        e < count,
        [&]() -> Value {
          Value element = msl::LoadOp::create(b, pointer, e);
          return vector::InsertOp::create(b, element, before,
                                          OpFoldResult(Value(e)));
        },
        [&] { return before; });
  });
}

func::FuncOp Helpers::getEdgeLoad(VectorType type, int64_t alignBytes) {
  Type element = type.getElementType(),
       index = IndexType::get(type.getContext());
  int64_t width = type.getNumElements();
  bool packed = alignBytes < width * getElementBytes(type);
  auto pointerType = msl::PointerType::get(element, msl::AddressSpace::Device,
                                           /*isConst=*/true);
  auto [function, isNew] =
      declare("load_edge_" + Twine(packed ? "packed_" : "") + getName(type),
              FunctionType::get(type.getContext(), {pointerType, index, index},
                                convertDataType(type)),
              {"p", "first", "end"});
  if (!isNew)
    return function;

  setComment(function, "Loads " + Twine(width) +
                           " elements, numbered from `first`. "
                           "Those from `end` on are not read, and are zero.");
  KernelBuilder b(function);
  b.setInsertionPointToStart(&function.front());
  Value pointer = function.getArgument(0);
  Index first = b.index(function.getArgument(1)),
        end = b.index(function.getArgument(2));
  // Testing `first + e < end` would keep each of those sums in a register, in
  // any loop that does not change them.
  Index count = (end.max(first) - first).named("count");
  auto loadWhole = [&]() -> Value {
    return msl::LoadOp::create(b, convertDataType(type), pointer, Value(),
                               packed ? getElementBytes(type) : alignBytes);
  };
  auto loadHalves = [&]() -> Value {
    auto half = VectorType::get(width / 2, element);
    SmallVector<Value> words;
    for (int64_t start : {int64_t(0), width / 2}) {
      Value at =
          start ? msl::PtrAddOp::create(b, pointer, b.index(start)) : pointer;
      Value part = func::CallOp::create(b, getEdgeLoad(half, alignBytes / 2),
                                        ValueRange{at, b.index(start), count})
                       .getResult(0);
      int64_t count = width / 2 * getElementBytes(type) / kWordBytes;
      if (Type asWords = getElementsType(b.getI32Type(), count);
          part.getType() != asWords)
        part = msl::AsTypeOp::create(b, asWords, part);
      named(part, start ? "high" : "low");
      for (int64_t word : llvm::seq(count))
        words.push_back(b.extract(part, b.index(word)));
    }
    return vector::FromElementsOp::create(b, convertDataType(type), words);
  };
  auto loadSome = [&] {
    return b.choose(count.atLeast(b.index(width)), loadWhole, [&] {
      return width > kMaxVectorWidth ? loadHalves()
                                     : loadElements(b, type, pointer, count);
    });
  };
  // Lanes with nothing to load are told apart first, so that their zeros do not
  // wait for the wide loads of the others.
  Value result =
      b.choose(width > kMaxVectorWidth ? b.index(0) < count : nullptr, loadSome,
               [&] { return b.zero(convertDataType(type)); });
  func::ReturnOp::create(b, named(result, "v"));
  return function;
}
