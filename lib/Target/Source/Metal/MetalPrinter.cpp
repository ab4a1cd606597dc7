//===- MetalPrinter.cpp - How Metal spells things -------------------------===//

#include "MetalPrinter.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::msl;
using namespace mcemm::source;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

/// The type of a pointer that is like `pointer`, but to `element`.
static std::string getPointerName(PointerType pointer, StringRef element) {
  bool saysConst = pointer.getIsConst() &&
                   pointer.getAddressSpace() != AddressSpace::Constant;
  return (Twine(saysConst ? "const " : "") +
          stringifyAddressSpace(pointer.getAddressSpace()) + " " + element +
          " *")
      .str();
}

static Expr castPointer(PointerType like, StringRef element,
                        const Expr &pointer) {
  return unary("(" + getPointerName(like, element) + ")", pointer);
}

std::string MetalPrinter::getDeclarationPrefix(Type type) {
  if (auto pointer = dyn_cast<PointerType>(type))
    return getPointerName(pointer, getTypeName(pointer.getElementType()));
  if (isa<ParamsType>(type))
    return "constant " + module.types.find(type)->second.name + " &";
  if (auto matrix = dyn_cast<MatrixType>(type))
    return "simdgroup_" + getTypeName(matrix.getElementType()) + "8x8 ";
  if (isa<TensorViewType>(type))
    return module.types.find(type)->second.name + " ";
  return getTypeName(type) + " ";
}

Expr MetalPrinter::convert(Type type, Sign sign, const Expr &value) {
  return call(getTypeName(type, sign), value);
}

Expr MetalPrinter::construct(Type type, Sign sign, ArrayRef<Expr> elements) {
  return call(getTypeName(type, sign), elements);
}

Expr MetalPrinter::reinterpret(Type type, Sign sign, const Expr &value) {
  return call("as_type<" + getTypeName(type, sign) + ">", value);
}

std::optional<StringRef> MetalPrinter::getLiteralSuffix(FloatType type) {
  if (type.isBF16())
    return std::nullopt;
  return type.isF16() ? "h" : "f";
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// The object of `type` that a load or a store touches.
template <typename AccessOp>
Expr MetalPrinter::printAccess(AccessOp op, Type type) {
  PointerType pointer = op.getPointer().getType();
  bool packed = isPacked(op, type);
  if (type == pointer.getElementType() && !packed)
    return printPointee(op.getPointer(), op.getOffset());
  return unary("*", castPointer(pointer,
                                (packed ? "packed_" : "") + getTypeName(type),
                                printAddress(op.getPointer(), op.getOffset())));
}

template <typename AccessOp>
void MetalPrinter::printMatrixAccess(StringRef function, const Expr &matrix,
                                     AccessOp op) {
  SmallVector<Expr, 5> arguments = {matrix, print(op.getPointer()),
                                    print(op.getStride(), Fit::Loose)};
  if (op.getTransposed())
    arguments.append({{"0"}, {"true"}});
  statement(call(function, arguments).text);
}

Expr MetalPrinter::printLaneElement(const Expr &matrix, Value position) {
  return subscript({matrix.text + ".thread_elements()"},
                   print(position, Fit::Loose));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Expr MetalPrinter::printTargetOp(Operation *op, Fit fit) {
  return TypeSwitch<Operation *, Expr>(op)
      .Case([&](LoadOp load) {
        Type type = load.getType();
        Expr object = printAccess(load, type);
        return isPacked(load, type) ? convert(type, getSign(type), object)
                                    : object;
      })
      .Case([&](PtrCastOp cast) {
        return castPointer(cast.getType(),
                           getTypeName(cast.getType().getElementType()),
                           print(cast.getPointer()));
      })
      .Case([&](MatrixFillOp fill) {
        return call("make_filled_simdgroup_matrix<" +
                        getTypeName(fill.getValue().getType()) + ", 8>",
                    print(fill.getValue()));
      })
      .Case([&](MatrixGetOp get) {
        return printLaneElement(print(get.getMatrix()), get.getPosition());
      })
      .Case([&](SimdSumOp sum) {
        return call("simd_sum", print(sum.getValue()));
      })
      .Case([&](SimdShuffleOp shuffle) {
        return call("simd_shuffle", {print(shuffle.getValue()),
                                     print(shuffle.getLane(), Fit::Loose)});
      })
      .Case([&](SimdShuffleXorOp shuffle) {
        return call("simd_shuffle_xor", {print(shuffle.getValue()),
                                         print(shuffle.getMask(), Fit::Loose)});
      })
      .Case<SlotValidOp, SlotLoadOp>([&](auto) { return printSlotOp(op); })
      .Case<SlotCountOp, SlotPositionOp>([&](auto) {
        // Metal returns these in integer types of its own, so they are cast.
        Expr number = printSlotOp(op);
        return fit == Fit::Loose ? number
                                 : convert(op->getResult(0).getType(),
                                           Sign::Unsigned, number);
      })
      .DefaultUnreachable("verifyPrintable lists an op that is not printed");
}

void MetalPrinter::printTargetStatement(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([&](StoreOp store) {
        Value value = store.getValue();
        statement(assignment(printAccess(store, value.getType()),
                             print(value, Fit::Loose)));
      })
      .Case([&](MatrixStoreOp store) {
        printMatrixAccess("simdgroup_store", print(store.getValue()), store);
      })
      .Case([&](BarrierOp barrier) {
        statement((stringifyScope(barrier.getScope()) + "_barrier(mem_flags::" +
                   stringifyFence(barrier.getFence()) + ")")
                      .str());
      })
      .Case([&](ThreadgroupArrayOp array) {
        Type element = array.getType().getElementType();
        uint64_t alignment = array.getAlignment().value_or(0);
        statement((alignment > getSizeBytes(element)
                       ? "alignas(" + std::to_string(alignment) + ") "
                       : "") +
                  "threadgroup " + getTypeName(element) + " " +
                  print(array).text + "[" + std::to_string(array.getSize()) +
                  "]");
      })
      .Default([&](Operation *) { printTensorStatement(op); });
}

void MetalPrinter::printMatrixUpdate(Operation *op, const Expr &target) {
  TypeSwitch<Operation *>(op)
      .Case([&](MatrixLoadOp load) {
        printMatrixAccess("simdgroup_load", target, load);
      })
      .Case([&](MatrixMmaOp mma) {
        statement(call("simdgroup_multiply_accumulate",
                       {target, print(mma.getLhs()), print(mma.getRhs()),
                        print(mma.getAcc())})
                      .text);
      })
      .Case([&](MatrixSetOp set) {
        statement(assignment(printLaneElement(target, set.getPosition()),
                             print(set.getValue())));
      })
      .DefaultUnreachable("not an update of a matrix");
}
