//===- OpenCL.cpp - How OpenCL C 1.2 spells things ------------------------===//
//
// Few devices compute in `half`, and none in `bfloat`. Both are kept as the
// bits of a `ushort` and computed in `float`, which needs no extension.
//
//===----------------------------------------------------------------------===//

#include "../FileSyntax.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::msl;
using namespace mcemm::source;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static bool isKeptAsBits(Type type) {
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type));
}

static std::string getName(Type type, Sign sign) {
  if (!isKeptAsBits(type))
    return getTypeName(type, sign);
  return getTypeName(withElement(type, IntegerType::get(type.getContext(), 16)),
                     Sign::Unsigned);
}

static std::string getName(Type type) { return getName(type, getSign(type)); }

/// The type of a pointer that is like `pointer`, but to `element`.
static std::string getPointerName(PointerType pointer, Type element) {
  AddressSpace space = pointer.getAddressSpace();
  if (space == AddressSpace::Constant)
    return "constant " + getName(element) + " *";
  return (Twine(pointer.getIsConst() ? "const " : "") +
          (space == AddressSpace::Device ? "global " : "local ") +
          getName(element) + " *")
      .str();
}

//===----------------------------------------------------------------------===//
// Function bodies
//===----------------------------------------------------------------------===//

constexpr const char *kQuietWideVectors =
    "// Clang warns of how vectors wider than the processor's are passed to "
    "functions.\n"
    "// No such call leaves this program.\n"
    "#ifdef __clang__\n"
    "#pragma clang diagnostic ignored \"-Wunknown-warning-option\"\n"
    "#pragma clang diagnostic ignored \"-Wpsabi\"\n"
    "#endif\n";

// PoCL does nothing for `prefetch`, and splits `shuffle` and `vload_half16`
// into parts. It compiles with clang, whose own built-ins are one instruction
// each.

constexpr const char *kPrefetchLine =
    R"(// The address may lie past the buffer. Some drivers ignore OpenCL's own prefetch.
static inline void prefetch_line(const global void *p) {
#if __clang_major__ >= 8 && (defined(__x86_64__) || defined(__aarch64__))
  __builtin_prefetch((const void *)(size_t)p);
#else
  prefetch((const global char *)p, 1);
#endif
}
)";

constexpr const char *kLookUp =
    R"(// Some drivers would shuffle an element at a time.
static inline float16 look_up_float16(float16 table, uint16 indices) {
#if __clang_major__ >= 8 && defined(__AVX512F__)
  return __builtin_ia32_permvarsf512(table, as_int16(indices));
#elif __clang_major__ >= 8 && defined(__AVX2__)
  const int16 i = as_int16(indices);
  return select((float16)(__builtin_ia32_permvarsf256(table.lo, i.lo),
                          __builtin_ia32_permvarsf256(table.lo, i.hi)),
                (float16)(__builtin_ia32_permvarsf256(table.hi, i.lo),
                          __builtin_ia32_permvarsf256(table.hi, i.hi)),
                i << 28);
#else
  return shuffle(table, indices);
#endif
}
)";

constexpr const char *kWidenHalves =
    R"(#if __clang_major__ >= 8 && defined(__AVX512F__)
  // In all 16 lanes (-1), and with the current rounding (4).
  return __builtin_ia32_vcvtph2ps512_mask(as_short16(x), (float16)(0.0f), -1, 4);
#else
  return vload_half16(0, (const half *)&x);
#endif
)";

namespace {
class OpenCLPrinter final : public StatementPrinter {
public:
  using StatementPrinter::StatementPrinter;

private:
  std::string getDeclarationPrefix(Type type) override {
    if (auto pointer = dyn_cast<PointerType>(type))
      return getPointerName(pointer, pointer.getElementType());
    if (isa<VectorType>(type) && getSizeBytes(type) > 16)
      require("-Wpsabi", kQuietWideVectors);
    if (isa<ParamsType>(type))
      return "const " + module.types.find(type)->second.name + " ";
    return getName(type) + " ";
  }

  bool hasArithmetic(Type type) override { return !isKeptAsBits(type); }
  Expr widen(Type type, const Expr &value) override {
    return call(getConversion(type, /*isToBits=*/false), value);
  }
  Expr narrow(Type from, Sign sign, const Expr &value) override;
  Expr convert(Type type, Sign sign, const Expr &value) override;
  Expr construct(Type type, Sign sign, ArrayRef<Expr> elements) override {
    return {call("(" + getName(type, sign) + ")", elements).text,
            Precedence::Unary};
  }
  Expr reinterpret(Type type, Sign sign, const Expr &value) override {
    return call("as_" + getName(type, sign), value);
  }
  std::optional<StringRef> getLiteralSuffix(FloatType type) override {
    if (isKeptAsBits(type))
      return std::nullopt;
    return type.isF32() ? "f" : "";
  }
  Expr printElement(VectorType type, const Expr &vector, OpFoldResult position,
                    bool isTarget) override;
  Expr printTargetOp(Operation *op, Fit fit) override;
  void printTargetStatement(Operation *op) override;

  std::string getConversion(Type type, bool isToBits);
  template <typename AccessOp>
  Expr printPointerTo(AccessOp op, Type element);
  template <typename AccessOp>
  Expr printObject(AccessOp op, Type type);
};
} // namespace

/// The name of the function that converts between floats and `type`, which is
/// stored as bits.
std::string OpenCLPrinter::getConversion(Type type, bool isToBits) {
  Type element = getElementTypeOrSelf(type);
  std::string name = (isToBits ? "to_" : "from_") +
                     std::string(element.isF16() ? "f16" : "bf16");
  std::string from =
      getName(withElement(type, Float32Type::get(type.getContext())));
  std::string to = getName(type);
  if (!isToBits)
    std::swap(from, to);

  std::string body;
  auto vector = dyn_cast<VectorType>(type);
  if (vector && vector.getNumElements() == 16 && !isToBits) {
    name += "x16";
    body = element.isF16() ? kWidenHalves
                           : "  return as_float16(convert_uint16(x) << 16);\n";
  } else if (vector) {
    SmallVector<Expr, 4> parts;
    for (int64_t e : llvm::seq(vector.getNumElements()))
      parts.push_back(
          call(getConversion(element, isToBits),
               Expr{"x.s" + llvm::utohexstr(e, /*LowerCase=*/true)}));
    name += "x" + std::to_string(parts.size());
    body = "  return " + call("(" + to + ")", parts).text + ";\n";
  } else if (element.isF16()) {
    body = isToBits ? "  ushort bits;\n"
                      "  vstore_half_rte(x, 0, (half *)&bits);\n"
                      "  return bits;\n"
                    : "  return vload_half(0, (const half *)&x);\n";
  } else {
    body = isToBits ? "  // Rounds to nearest, and ties to even.\n"
                      "  const uint bits = as_uint(x);\n"
                      "  return isnan(x) ? 0x7FC0 : (bits + 0x7FFF + ((bits >> "
                      "16) & 1)) >> 16;\n"
                    : "  return as_float((uint)x << 16);\n";
  }
  return require(name, "static inline " + to + " " + name + "(" + from +
                           " x) {\n" + body + "}\n");
}

Expr OpenCLPrinter::narrow(Type from, Sign sign, const Expr &value) {
  std::string type = getName(from, sign), name = "to_odd_float_" + type;
  return call(
      require(name,
              llvm::formatv(
                  "// An inexact result gets an odd last bit, so that it can "
                  "be rounded again.\n"
                  "static inline float {0}({1} x) {{\n"
                  "  const float cut = convert_float_rtz(x);\n"
                  "  return as_float(as_uint(cut) | (({1})cut != x));\n}\n",
                  name, type)),
      value);
}

Expr OpenCLPrinter::convert(Type type, Sign sign, const Expr &value) {
  if (isKeptAsBits(type))
    return value.text == "0.0f"
               ? castTo("ushort", {"0"})
               : call(getConversion(type, /*isToBits=*/true), value);
  if (isa<VectorType>(type))
    return call("convert_" + getName(type, sign), value);
  return castTo(getName(type, sign), value);
}

/// OpenCL C cannot index a vector with `[]`.
Expr OpenCLPrinter::printElement(VectorType type, const Expr &vector,
                                 OpFoldResult position, bool isTarget) {
  if (std::optional<int64_t> fixed = getConstantIntValue(position);
      fixed && *fixed >= 0 && *fixed < type.getNumElements())
    return {vector.enclosed(Precedence::Postfix) + ".s" +
            llvm::utohexstr(*fixed, /*LowerCase=*/true)};
  std::string element = getName(type.getElementType(), getSign(type));
  if (isTarget)
    return subscript(castTo(element + " *", unary("&", vector)),
                     printPosition(position));
  // A function, since `vector` may have no address.
  std::string name = "element_of_" + getName(type);
  return call(
      require(name, llvm::formatv("static inline {0} {1}({2} v, uint e) {{\n"
                                  "  return (({0} *)&v)[e];\n}\n",
                                  element, name, getName(type))),
      {vector, printPosition(position)});
}

/// The address of a load or a store, as a pointer to `element`.
template <typename AccessOp>
Expr OpenCLPrinter::printPointerTo(AccessOp op, Type element) {
  PointerType pointer = op.getPointer().getType();
  Expr address = printAddress(op.getPointer(), op.getOffset());
  return getName(element) == getName(pointer.getElementType())
             ? address
             : castTo(getPointerName(pointer, element), address);
}

template <typename AccessOp>
Expr OpenCLPrinter::printObject(AccessOp op, Type type) {
  if (type == op.getPointer().getType().getElementType())
    return printPointee(op.getPointer(), op.getOffset());
  return unary("*", printPointerTo(op, type));
}

static std::string getCount(Type vector) {
  return std::to_string(cast<VectorType>(vector).getNumElements());
}

Expr OpenCLPrinter::printTargetOp(Operation *op, Fit) {
  if (auto cast = dyn_cast<PtrCastOp>(op))
    return castTo(getDeclarationPrefix(cast.getType()),
                  print(cast.getPointer()));
  if (auto lookUp = dyn_cast<LookUpOp>(op)) {
    require("-Wpsabi", kQuietWideVectors);
    return call(require("look_up_float16", kLookUp),
                {print(lookUp.getTable()), print(lookUp.getIndices())});
  }
  auto load = cast<LoadOp>(op);
  Type type = load.getType();
  if (!isPacked(load, type))
    return printObject(load, type);
  if (load.getPointer().getType().getElementType().isInteger(8) &&
      load.getAlignment().value_or(1) < getElementBits(type) / 8)
    return reinterpret(
        type, getSign(type),
        call("vload" + std::to_string(getSizeBytes(type)),
             {{"0"}, printAddress(load.getPointer(), load.getOffset())}));
  return call("vload" + getCount(type),
              {{"0"}, printPointerTo(load, getPackedElement(type))});
}

void OpenCLPrinter::printTargetStatement(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([&](StoreOp store) {
        Value value = store.getValue();
        Type type = value.getType();
        if (!isPacked(store, type))
          return statement(
              assignment(printObject(store, type), print(value, Fit::Loose)));
        statement(call("vstore" + getCount(type),
                       {print(value),
                        {"0"},
                        printPointerTo(store, getPackedElement(type))})
                      .text);
      })
      .Case([&](PrefetchOp prefetch) {
        statement(call(require("prefetch_line", kPrefetchLine),
                       print(prefetch.getPointer()))
                      .text);
      })
      .Case([&](BarrierOp barrier) {
        statement(barrier.getFence() == Fence::Device
                      ? "barrier(CLK_GLOBAL_MEM_FENCE)"
                      : "barrier(CLK_LOCAL_MEM_FENCE)");
      })
      .Case([&](ThreadgroupArrayOp array) {
        Type element = array.getType().getElementType();
        std::string text = llvm::formatv("local {0} {1}[{2}]", getName(element),
                                         print(array).text, array.getSize());
        if (uint64_t bytes = array.getAlignment().value_or(0);
            bytes > getSizeBytes(element))
          text += llvm::formatv(" __attribute__((aligned({0})))", bytes);
        statement(text);
      })
      .DefaultUnreachable("verifyPrintable lists an op that is not printed");
}

//===----------------------------------------------------------------------===//
// The file
//===----------------------------------------------------------------------===//

namespace {
class OpenCLSyntax final : public FileSyntax {
  std::unique_ptr<StatementPrinter>
  createPrinter(const ModulePlan &module,
                const FunctionPlan &plan) const override {
    return std::make_unique<OpenCLPrinter>(module, plan);
  }

  void printPreamble(raw_ostream &os, LanguageVersion version,
                     bool unrolls) const override {
    os << "#if __OPENCL_C_VERSION__ < " << version.number << "\n"
       << "#error \"These kernels need OpenCL C " << version.str()
       << " or later.\"\n"
       << "#endif\n\n"
       << "// Fast math would regroup products and assume that there is no NaN "
          "or infinity.\n"
       << "#if __FAST_RELAXED_MATH__ || __FINITE_MATH_ONLY__\n"
       << "#pragma float_control(precise, on)\n"
       << "#endif\n";
    if (version.hasF64)
      os << "\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    if (unrolls)
      os << "\n#define " << kUnrollMacro << " _Pragma(\"unroll\")\n";
  }

  std::string printType(Type type, const ModulePlan &module) const override {
    const ModulePlan::NamedType &names = module.types.find(type)->second;
    SourceWriter out;
    out.open("typedef struct");
    for (auto [field, name] :
         llvm::zip(cast<ParamsType>(type).getFieldTypes(), names.fields))
      out.line(getName(field) + " " + name + ";");
    out.close(" " + names.name + ";");
    return out.take();
  }

  void declareId(MSLKernel &kernel, Id id,
                 const std::string &name) const override {
    StringRef function = id == Id::ThreadgroupPosition ? "get_group_id"
                         : id == Id::ThreadgroupCount  ? "get_num_groups"
                                                       : "get_global_id";
    kernel.body +=
        hasAxes(id)
            ? llvm::formatv(
                  "  const uint3 {0} = (uint3)({1}(0), {1}(1), {1}(2));\n",
                  name, function)
                  .str()
            : "  const uint " + name + " = get_local_id(0);\n";
  }

  void printKernel(raw_ostream &os, const MSLKernel &kernel) const override {
    os << kernel.comment << "__attribute__((reqd_work_group_size("
       << kernel.threads << ", 1, 1)))\n"
       << "kernel void " << kernel.name << "(";
    for (const MSLKernel::Parameter &parameter : kernel.parameters)
      os << (&parameter == kernel.parameters.data() ? "\n    " : ",\n    ")
         << parameter.type << parameter.name;
    os << (kernel.parameters.empty() ? "void" : "") << ") {\n"
       << kernel.body << "}\n";
  }
};
} // namespace

const FileSyntax &source::getOpenCLSyntax() {
  static const OpenCLSyntax syntax;
  return syntax;
}
