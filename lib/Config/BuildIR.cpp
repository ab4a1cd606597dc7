//===- BuildIR.cpp - From a config's kernels to gemm IR -------------------===//

#include "mcemm/Config/BuildIR.h"

#include "Activations.h"

#include "mcemm/Dialect/Gemm/IR/Gemm.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using config::Factor;

namespace {
struct Size {
  StringRef name;
  std::optional<int64_t> value;
};

/// An argument or result, with the attributes that describe it.
struct Port {
  Type type;
  NamedAttrList attributes;
};

class FunctionBuilder {
public:
  FunctionBuilder(ImplicitLocOpBuilder &b, const config::Kernel &kernel)
      : b(b), kernel(kernel), settings(kernel.settings),
        elementType(llvm::StringSwitch<Type>(settings.dtype)
                        .Case("f16", b.getF16Type())
                        .Case("bf16", b.getBF16Type())
                        .Case("f32", b.getF32Type())) {}

  void build();

private:
  Port describeTensor(StringRef name, ArrayRef<Size> sizes, StringRef stride);
  Value addArgument(const Port &port);
  Value addTensor(StringRef name, ArrayRef<Size> sizes, StringRef stride = "");
  Value addFactor(const Factor &factor, StringRef name);
  Value read(Value tensor, ValueRange position, Value condition = {});
  Value scale(Value argument, const Factor &factor, Value x);
  Value buildEpilogue(Value product, Type resultType);

  ImplicitLocOpBuilder &b;
  const config::Kernel &kernel;
  const config::Settings &settings;
  Type elementType;
  func::FuncOp function;
  /// Arguments; null where the kernel has none.
  Value c, bias, alpha, beta;
  SmallVector<StringRef> strides, scalars;
};
} // namespace

Port FunctionBuilder::describeTensor(StringRef name, ArrayRef<Size> sizes,
                                     StringRef stride) {
  SmallVector<int64_t> shape;
  for (const Size &size : sizes)
    shape.push_back(size.value.value_or(ShapedType::kDynamic));
  Port port{RankedTensorType::get(shape, elementType), {}};
  port.attributes.set(gemm::kNameAttr, b.getStringAttr(name));
  if (!stride.empty() && !settings.isDense()) {
    port.attributes.set(gemm::kStridesAttr, b.getStrArrayAttr(stride));
    strides.push_back(stride);
  }
  if (settings.alignBytes)
    port.attributes.set(gemm::kAlignAttr,
                        b.getI64IntegerAttr(*settings.alignBytes));
  return port;
}

Value FunctionBuilder::addArgument(const Port &port) {
  unsigned index = function.getNumArguments();
  (void)function.insertArgument(index, port.type,
                                port.attributes.getDictionary(b.getContext()),
                                b.getLoc());
  return function.getArgument(index);
}

Value FunctionBuilder::addTensor(StringRef name, ArrayRef<Size> sizes,
                                 StringRef stride) {
  Port port = describeTensor(name, sizes, stride);
  port.attributes.set(gemm::kSizesAttr,
                      b.getStrArrayAttr(llvm::map_to_vector(
                          sizes, [](const Size &size) { return size.name; })));
  return addArgument(port);
}

Value FunctionBuilder::addFactor(const Factor &factor, StringRef name) {
  if (factor != Factor(true))
    return {};
  Port port{b.getF32Type(), {}};
  port.attributes.set(gemm::kNameAttr, b.getStringAttr(name));
  scalars.push_back(name);
  return addArgument(port);
}

/// An element of `tensor`, as an f32.
Value FunctionBuilder::read(Value tensor, ValueRange position,
                            Value condition) {
  Value element = gemm::ElementOp::create(b, getElementTypeOrSelf(tensor),
                                          tensor, position, condition);
  if (element.getType().isF32())
    return element;
  return arith::ExtFOp::create(b, b.getF32Type(), element);
}

/// Multiplies by a factor that is built in, or else by `argument` if there is
/// one.
Value FunctionBuilder::scale(Value argument, const Factor &factor, Value x) {
  const float *number = std::get_if<float>(&factor);
  if (number && *number != 1)
    argument = arith::ConstantOp::create(b, b.getF32FloatAttr(*number));
  return argument ? arith::MulFOp::create(b, argument, x) : x;
}

Value FunctionBuilder::buildEpilogue(Value product, Type resultType) {
  // C may hold anything, or not be there at all, when beta is 0.
  Value useC;
  if (beta) {
    Value zero = arith::ConstantOp::create(b, b.getF32FloatAttr(0));
    useC =
        named(arith::CmpFOp::create(b, arith::CmpFPredicate::UNE, beta, zero),
              "use_c");
  }

  auto op = gemm::ElementwiseOp::create(b, TypeRange(resultType), ValueRange());
  OpBuilder::InsertionGuard guard(b);
  Block *body =
      b.createBlock(&op.getEpilogue(), {}, {b.getIndexType(), b.getIndexType()},
                    {b.getLoc(), b.getLoc()});
  ValueRange position = body->getArguments();

  Value x = scale(alpha, settings.alpha, read(product, position));
  if (c)
    x = arith::AddFOp::create(
        b, x, scale(beta, settings.beta, read(c, position, useC)));
  if (bias)
    x = arith::AddFOp::create(b, x, read(bias, position.back()));

  if (settings.activation != "none" && !x.getDefiningOp<gemm::ElementOp>())
    named(x, "x");
  for (const config::Activation &activation : config::getActivations())
    if (activation.name == settings.activation)
      x = activation.build(b, x);

  if (!elementType.isF32())
    x = arith::TruncFOp::create(b, elementType, x);
  // This names the epilogue's function, which kernels can then share.
  gemm::YieldOp::create(b, x)->setAttr(
      kNameHint, b.getStringAttr(settings.getEpilogueName()));
  return op.getResult(0);
}

void FunctionBuilder::build() {
  function = func::FuncOp::create(b, settings.name, b.getFunctionType({}, {}));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(function.addEntryBlock());

  Size m{"M", settings.m}, n{"N", settings.n}, k{"K", settings.k};
  Value lhs = settings.transposesA() ? addTensor("A", {k, m}, "lda")
                                     : addTensor("A", {m, k}, "lda");
  Value rhs = settings.transposesB() ? addTensor("B", {n, k}, "ldb")
                                     : addTensor("B", {k, n}, "ldb");
  if (settings.readsC())
    c = addTensor("C", {m, n}, "ldc");
  if (settings.bias)
    bias = addTensor("bias", n);
  alpha = addFactor(settings.alpha, "alpha");
  beta = addFactor(settings.beta, "beta");
  Port result = describeTensor("D", {m, n}, "ldd");
  (void)function.insertResult(0, result.type,
                              result.attributes.getDictionary(b.getContext()));

  SmallVector<StringRef> params;
  for (const Size &size : {m, n, k})
    if (!size.value)
      params.push_back(size.name);
  llvm::append_range(params, llvm::concat<StringRef>(strides, scalars));
  function->setAttr(gemm::kParamsAttr, b.getStrArrayAttr(params));
  llvm::json::Value entry = toEntry(settings, kernel.choice.schedule);
  function->setAttr(gemm::kConfigAttr,
                    b.getStringAttr(llvm::formatv("{0}", entry).str()));
  setComment(function, settings.getFormula());

  auto schedule = b.getAttr<gemm::ScheduleAttr>(
      gemm::ScheduleRequest::exactly(kernel.choice.schedule));
  Type sums = cast<RankedTensorType>(result.type).clone(b.getF32Type());
  auto matmul = gemm::MatmulOp::create(b, TypeRange(sums), lhs, rhs,
                                       settings.transposesA(),
                                       settings.transposesB(), schedule);
  func::ReturnOp::create(b, buildEpilogue(matmul.getResult(0), result.type));
}

OwningOpRef<ModuleOp> config::buildModule(MLIRContext &context,
                                          ArrayRef<Kernel> kernels,
                                          const gemm::Target &target,
                                          StringRef fileName) {
  context.loadDialect<arith::ArithDialect, func::FuncDialect, gemm::GemmDialect,
                      math::MathDialect>();
  ImplicitLocOpBuilder b(FileLineColLoc::get(&context, fileName, 0, 0),
                         &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  (*module)->setAttr(gemm::kTargetAttr,
                     b.getAttr<gemm::TargetAttr>(target.name));
  b.setInsertionPointToEnd(module->getBody());
  for (const Kernel &kernel : kernels) {
    b.setLoc(FileLineColLoc::get(&context, fileName, kernel.line, 0));
    FunctionBuilder(b, kernel).build();
  }
  return module;
}
