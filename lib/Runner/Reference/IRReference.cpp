//===- IRReference.cpp - The meaning of problem-level IR ------------------===//

#include "Function.h"
#include "mcemm/Dialect/Gemm/IR/Gemm.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mcemm;
using namespace mcemm::runner;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using manifest::ElementType;

static constexpr Approx kUndefined = {NAN, INFINITY};

namespace {
/// The values of a function in one launch. Its tensors call back into it, so it
/// must outlive them.
class Interpreter {
public:
  Interpreter(const Function &function, const Bindings &bindings)
      : function(function), sizes(bindings.theCase.sizes),
        productError(bindings.productError) {
    for (BlockArgument argument : func::FuncOp(function.op).getArguments()) {
      std::string name = function.getArgumentName(argument.getArgNumber());
      if (function.shapes.contains(argument))
        tensors[argument] = makeInput(bindings.before.at(name));
      else if (!argument.use_empty())
        scalars[argument] = {bindings.theCase.params.at(name)};
    }
  }

  Error run() {
    for (Operation &op : func::FuncOp(function.op).front())
      if (Error error = execute(&op))
        return error;
    return Error::success();
  }

  /// By the name of the buffer.
  llvm::MapVector<std::string, TensorPtr, llvm::StringMap<unsigned>> outputs;

private:
  Approx read(Value tensor, ValueRange indices) {
    TensorPtr source = tensors.at(tensor);
    Index index;
    for (auto [part, size] : llvm::zip_equal(indices, source->shape)) {
      double position = scalars.at(part).value;
      if (!(position >= 0 && position < size))
        return kUndefined;
      index.push_back(static_cast<uint64_t>(position));
    }
    return source->at(index);
  }

  Approx evaluate(Operation *op) {
    if (auto element = dyn_cast<gemm::ElementOp>(op)) {
      Approx reads = element.getCondition() ? scalars.at(element.getCondition())
                                            : Approx{1};
      if (reads.error == 0 && reads.value == 0)
        return {};
      Approx value = read(element.getTensor(), element.getIndices());
      return reads.error == 0 ? value : either(value, {});
    }
    if (auto extract = dyn_cast<tensor::ExtractOp>(op))
      return read(extract.getTensor(), extract.getIndices());
    auto found = function.scalarFunctions.find(op);
    if (found == function.scalarFunctions.end()) {
      auto size = llvm::expectedToOptional(
          function.sizes.at(op->getResult(0)).evaluate(sizes));
      return size ? Approx{double(*size)} : kUndefined;
    }
    SmallVector<Approx, 3> operands;
    for (Value operand : op->getOperands())
      operands.push_back(scalars.at(operand));
    return found->second(operands);
  }

  /// One element of one result of a matmul or an elementwise op.
  Approx computeElement(OpResult result, Tensor *sums, IndexRef index) {
    Region &epilogue = result.getOwner()->getRegion(0);
    if (epilogue.empty())
      return sums->at(index);
    Block &body = epilogue.front();
    if (sums) {
      Approx sum = sums->at(index);
      scalars[body.getArgument(0)] = sum;
    }
    for (auto [argument, part] :
         llvm::zip(body.getArguments().drop_front(sums ? 1 : 0), index))
      scalars[argument] = {double(part)};
    for (Operation &op : body.without_terminator()) {
      Approx value = evaluate(&op);
      scalars[op.getResult(0)] = value;
    }
    return scalars.at(
        body.getTerminator()->getOperand(result.getResultNumber()));
  }

  Expected<TensorPtr> multiply(gemm::MatmulOp op) {
    Factor a{tensors.at(op.getA()), !op.getTransposeA()};
    Factor b{tensors.at(op.getB()), op.getTransposeB()};
    IndexRef ofA = a.tensor->shape, ofB = b.tensor->shape;
    if (ofA.take_back(2)[a.kIsLast] != ofB.take_back(2)[b.kIsLast] ||
        (ofA.size() == 3 && ofB.size() == 3 && ofA[0] != ofB[0]))
      return createStringError("the manifest's sizes give a product of " +
                               formatIndex(ofA) + " and " + formatIndex(ofB));
    bool isFloat = isa<FloatType>(getElementTypeOrSelf(op.getA()));
    return makeProduct(a, b, isFloat ? ElementType::F32 : ElementType::I32,
                       productError);
  }

  Expected<TensorPtr> makeTensor(OpResult result, IndexRef shape) {
    Operation *op = result.getOwner();
    if (isa<gemm::MatmulOp, gemm::ElementwiseOp>(op)) {
      TensorPtr sums;
      if (auto matmul = dyn_cast<gemm::MatmulOp>(op))
        if (Error error = multiply(matmul).moveInto(sums))
          return error;
      ElementType type = *getElementType(getElementTypeOrSelf(result));
      return makeComputed(shape, [=](IndexRef index) {
        return mustRound(computeElement(result, sums.get(), index), type);
      });
    }
    if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
      auto elements = dyn_cast<DenseElementsAttr>(constant.getValue());
      if (!elements)
        return createStringError("only a dense constant can be evaluated");
      return makeComputed(shape, [elements](IndexRef index) {
        return Approx{getConstantValue(elements.getValues<Attribute>()[index])};
      });
    }
    if (isa<tensor::EmptyOp>(op))
      return makeComputed(shape, [](IndexRef) { return kUndefined; });

    // All other ops keep their first operand's elements.
    TensorPtr source = tensors.at(op->getOperand(0));
    if (countElements(source->shape) != countElements(shape))
      return createStringError("the manifest's sizes reshape " +
                               formatIndex(source->shape) + " to " +
                               formatIndex(shape));
    return IndexRef(source->shape) == shape ? source
                                            : makeReshape(source, shape);
  }

  Error execute(Operation *op) {
    if (isa<func::ReturnOp>(op)) {
      for (auto [index, value] : llvm::enumerate(op->getOperands()))
        outputs[function.getResultName(index)] = tensors.at(value);
    } else if (op->getNumResults() == 0) {
      auto store = cast<bufferization::MaterializeInDestinationOp>(op);
      auto memory = cast<BlockArgument>(store.getDest());
      TensorPtr contents = tensors.at(store.getSource());
      tensors[memory] = contents;
      outputs[function.getArgumentName(memory.getArgNumber())] = contents;
    }
    for (OpResult result : op->getResults()) {
      if (!function.shapes.contains(result)) {
        Approx value = evaluate(op);
        scalars[result] = value;
        continue;
      }
      Index shape;
      for (const manifest::Expr &size : function.shapes.at(result))
        if (Error error = size.evaluate(sizes).moveInto(shape.emplace_back()))
          return error;
      Expected<TensorPtr> tensor = makeTensor(result, shape);
      if (!tensor)
        return tensor.takeError();
      tensors[result] = *tensor;
    }
    return Error::success();
  }

  const Function &function;
  const manifest::Sizes &sizes;
  double productError;
  /// A memref maps to what it holds at this point of the function.
  DenseMap<Value, TensorPtr> tensors;
  DenseMap<Value, Approx> scalars;
};

class IRReference : public Reference {
public:
  explicit IRReference(std::unique_ptr<Function> parsed)
      : function(std::move(parsed)) {
    multiplyAdds = function->multiplyAdds;
    if (function->products.size() == 1)
      problem = function->products.front();
  }

  Expected<std::vector<Output>>
  getOutputs(const Bindings &bindings) const override {
    auto interpreter = std::make_shared<Interpreter>(*function, bindings);
    if (Error error = interpreter->run())
      return error;
    std::vector<Output> outputs;
    for (const auto &[name, tensor] : interpreter->outputs) {
      const View &actual = bindings.after.at(name);
      if (actual.shape != tensor->shape)
        return createStringError(llvm::formatv(
            "the manifest gives {0} shape {1}, but its reference gives {2}",
            name, formatIndex(actual.shape), formatIndex(tensor->shape)));
      outputs.push_back({name, actual.shape.size(), actual,
                         TensorPtr(interpreter, tensor.get())});
    }
    return outputs;
  }

private:
  std::unique_ptr<Function> function;
};
} // namespace

ReferenceOrError
mcemm::runner::createIRReference(const manifest::Kernel &kernel) {
  Expected<std::unique_ptr<Function>> function = Function::parse(kernel);
  if (!function)
    return createStringError("in its reference, " +
                             toString(function.takeError()));
  return std::make_unique<IRReference>(std::move(*function));
}
