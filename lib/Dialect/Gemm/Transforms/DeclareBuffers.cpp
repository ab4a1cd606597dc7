//===- DeclareBuffers.cpp - Tensors become views of buffers ---------------===//

#include "Outline.h"
#include "Tensors.h"
#include "mcemm/Support/Hints.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::gemm;

namespace {
class BufferDeclarer {
public:
  BufferDeclarer(func::FuncOp function, Params &params)
      : function(function), params(params),
        b(function.front().getTerminator()) {}

  Views run(const Destinations &destinations);

private:
  SmallVector<Value, 3> getSizesOf(Value shaped);
  SmallVector<Value, 3> getDenseStrides(ArrayRef<Value> sizes);
  void layOut(View &view, const Port &port, StringRef name);
  void requireAlignment(const View &view, const Port &port);
  void declare(View &view, Type type, StringRef name, StringRef access,
               int64_t alignBytes);
  View declarePort(Value shaped, const Port &port, StringRef name,
                   StringRef access);
  View reshape(Operation *op, View source);

  func::FuncOp function;
  Params &params;
  KernelBuilder b;
};
} // namespace

SmallVector<Value, 3> BufferDeclarer::getSizesOf(Value shaped) {
  return llvm::map_to_vector<3>(
      getSizes(b, shaped), [&](Index size) { return params.resolve(size); });
}

SmallVector<Value, 3> BufferDeclarer::getDenseStrides(ArrayRef<Value> sizes) {
  SmallVector<Value, 3> strides(sizes.size());
  for (size_t dim = sizes.size(); dim-- > 0;)
    strides[dim] = dim + 1 == sizes.size()
                       ? b.index(1)
                       : b.index(sizes[dim + 1]) * b.index(strides[dim + 1]);
  return strides;
}

/// Sets the offset and the strides of a port's view.
void BufferDeclarer::layOut(View &view, const Port &port, StringRef name) {
  view.offset = b.index(0);
  view.strides = getDenseStrides(view.sizes);
  if (port.isDense())
    return;

  if (auto names = port.attributes.getAs<ArrayAttr>(kStridesAttr)) {
    for (auto [stride, name] : llvm::zip(view.strides, names))
      stride = params.get(cast<StringAttr>(name).getValue());
  } else {
    auto [strides, offset] = cast<MemRefType>(port.type).getStridesAndOffset();
    auto give = [&](int64_t fixed, const Twine &what) -> Value {
      return ShapedType::isDynamic(fixed) ? params.get(name + what)
                                          : b.index(fixed);
    };
    view.offset = give(offset, "_offset");
    for (auto [dim, stride] : llvm::enumerate(strides))
      view.strides[dim] = give(stride, "_stride" + Twine(dim));
  }
  // Rows may have gaps between them, but do not overlap.
  if (view.sizes.size() > 1 && isOneInteger(view.strides.back())) {
    Index stride = b.index(view.strides.end()[-2]),
          size = b.index(view.sizes.back());
    if (!stride.getConstant())
      require(b, stride.atLeast(size));
  }
}

/// Requires of the parameters what the port's alignment promises.
void BufferDeclarer::requireAlignment(const View &view, const Port &port) {
  int64_t elements = port.getPromisedAlignBytes() / getElementBytes(port.type);
  SmallVector<Value> steps{view.offset};
  if (view.strides.size() > 1)
    llvm::append_range(
        steps, port.isDense() ? ArrayRef(view.strides).take_back(2).drop_back()
                              : ArrayRef(view.strides).drop_back());
  for (Value step : steps)
    if (!getConstantIntValue(step))
      require(b, (b.index(step) % elements).equals(b.index(0)));
}

void BufferDeclarer::declare(View &view, Type type, StringRef name,
                             StringRef access, int64_t alignBytes) {
  view.buffer = BufferOp::create(
      b, MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(type)),
      name, access, view.offset, view.sizes, view.strides, alignBytes);
}

View BufferDeclarer::declarePort(Value shaped, const Port &port, StringRef name,
                                 StringRef access) {
  View view{nullptr, nullptr, getSizesOf(shaped), {}};
  layOut(view, port, name);
  requireAlignment(view, port);
  declare(view, port.type, name, access, port.getPromisedAlignBytes());
  return view;
}

View BufferDeclarer::reshape(Operation *op, View source) {
  View view{source.buffer, source.offset, getSizesOf(op->getResult(0)),
            source.strides};
  auto expand = dyn_cast<tensor::ExpandShapeOp>(op);
  if (isa<tensor::CollapseShapeOp>(op) || (expand && source.sizes.empty())) {
    view.strides = getDenseStrides(view.sizes);
  } else if (expand) {
    view.strides.clear();
    for (auto [group, stride] :
         llvm::zip_equal(expand.getReassociationIndices(), source.strides))
      for (Value dense : getDenseStrides(
               ArrayRef(view.sizes).slice(group.front(), group.size())))
        view.strides.push_back(b.index(dense) * b.index(stride));
  }
  return view;
}

static StringRef getAccess(BlockArgument argument) {
  auto has = [&](auto predicate) {
    return llvm::any_of(argument.getUsers(), predicate);
  };
  if (!has(llvm::IsaPred<bufferization::MaterializeInDestinationOp>))
    return "read";
  return has(llvm::IsaPred<bufferization::ToTensorOp>) ? "readwrite" : "write";
}

Views BufferDeclarer::run(const Destinations &destinations) {
  Views views;
  for (BlockArgument argument : function.getArguments())
    if (isa<ShapedType>(argument.getType()))
      views[argument] =
          declarePort(argument, Port::get(argument), getArgumentName(argument),
                      getAccess(argument));

  // Buffers are bound in the order of their declarations, with results last.
  auto producers = llvm::to_vector(function.getOps<EpilogueOpInterface>());
  llvm::StringMap<unsigned> counts;
  for (Operation *producer : producers) {
    for (Value result : producer->getResults()) {
      if (destinations.contains(result))
        continue;
      View view{nullptr, b.index(0), getSizesOf(result), {}};
      view.strides = getDenseStrides(view.sizes);
      StringRef hint = getNameHint(result);
      unsigned number = counts[hint]++;
      std::string name = hint.empty() ? "scratch" : hint.str();
      if (hint.empty() || number > 0)
        name += std::to_string(number);
      declare(view, result.getType(), name, "scratch", kMaxAccessBytes);
      views[result] = view;
    }
  }
  SmallVector<View> results;
  for (OpOperand &use : function.front().getTerminator()->getOpOperands())
    results.push_back(
        declarePort(use.get(), *Port::getDestination(use),
                    getResultName(function, use.getOperandNumber()), "write"));

  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    if (isReshape(&op) || isa<bufferization::ToTensorOp>(op)) {
      View view = reshape(&op, views.at(op.getOperand(0)));
      views[op.getResult(0)] = view;
    }
    for (Value result : op.getResults()) {
      OpOperand *use = destinations.lookup(result);
      if (!use)
        continue;
      View view = isa<func::ReturnOp>(use->getOwner())
                      ? results[use->getOperandNumber()]
                      : views.at(use->getOwner()->getOperand(1));
      view.sizes = getSizesOf(result);
      if (Port::getDestination(*use)->isDense())
        view.strides = getDenseStrides(view.sizes);
      views[result] = view;
    }
  }
  return views;
}

Views gemm::declareBuffers(func::FuncOp function, Params &params,
                           const Destinations &destinations) {
  Views views = BufferDeclarer(function, params).run(destinations);
  params.answerQueries();
  return views;
}
