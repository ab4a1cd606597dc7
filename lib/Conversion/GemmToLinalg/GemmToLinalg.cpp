//===- GemmToLinalg.cpp - The problem level in upstream dialects ----------===//

#include "mcemm/Conversion/Passes.h"
#include "mcemm/Dialect/Gemm/IR/Gemm.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mcemm {
#define GEN_PASS_DEF_CONVERTGEMMTOLINALG
#include "mcemm/Conversion/Passes.h.inc"
} // namespace mcemm

using namespace mlir;
using namespace mcemm;

static RankedTensorType getResultType(Operation *op) {
  return cast<RankedTensorType>(op->getResult(0).getType());
}

/// Builds the scalar ops of an epilogue in the body of a `linalg.generic`,
/// whose `elements` are the sum, if any, and then one for each `gemm.element`.
static void buildBody(OpBuilder &b, Block &epilogue, ValueRange elements) {
  IRMapping mapping;
  for (BlockArgument argument : epilogue.getArguments()) {
    if (!argument.getType().isIndex()) {
      mapping.map(argument, elements.front());
      elements = elements.drop_front();
    } else if (!llvm::all_of(argument.getUsers(),
                             llvm::IsaPred<gemm::ElementOp>)) {
      mapping.map(argument,
                  linalg::IndexOp::create(b, argument.getLoc(),
                                          *gemm::getPositionDim(argument)));
    }
  }
  for (Operation &op : epilogue.without_terminator()) {
    auto read = dyn_cast<gemm::ElementOp>(op);
    if (!read) {
      b.clone(op, mapping);
      continue;
    }
    Value element = elements.front();
    elements = elements.drop_front();
    if (Value condition = read.getCondition()) {
      Value zero = arith::ConstantOp::create(b, op.getLoc(),
                                             b.getZeroAttr(element.getType()));
      element = arith::SelectOp::create(
          b, op.getLoc(), mapping.lookupOrDefault(condition), element, zero);
    }
    mapping.map(read, element);
  }
  Operation *yield = epilogue.getTerminator();
  linalg::YieldOp::create(
      b, yield->getLoc(),
      llvm::map_to_vector(yield->getOperands(),
                          [&](Value v) { return mapping.lookupOrDefault(v); }));
}

/// Computes the results of `op` from `sums`, which only a product has.
static ValueRange convertEpilogue(OpBuilder &b, gemm::EpilogueOpInterface op,
                                  ValueRange dynamicSizes, Value sums = {}) {
  Location loc = op.getLoc();
  int64_t rank = getResultType(op).getRank();
  AffineMap identity = b.getMultiDimIdentityMap(rank);
  SmallVector<Value> inputs, outputs;
  SmallVector<AffineMap> maps;
  if (sums) {
    inputs.push_back(sums);
    maps.push_back(identity);
  }
  for (auto read : op.getEpilogue().getOps<gemm::ElementOp>()) {
    auto indices = llvm::map_to_vector(read.getIndices(), [&](Value index) {
      std::optional<unsigned> dim = gemm::getPositionDim(index);
      return dim ? b.getAffineDimExpr(*dim) : b.getAffineConstantExpr(0);
    });
    inputs.push_back(read.getTensor());
    maps.push_back(AffineMap::get(rank, 0, indices, b.getContext()));
  }
  for (Type type : op->getResultTypes()) {
    outputs.push_back(tensor::EmptyOp::create(b, loc, type, dynamicSizes));
    maps.push_back(identity);
  }
  return linalg::GenericOp::create(
             b, loc, op->getResultTypes(), inputs, outputs, maps,
             SmallVector<utils::IteratorType>(rank,
                                              utils::IteratorType::parallel),
             [&](OpBuilder &b, Location, ValueRange elements) {
               if (!op.getEpilogue().empty())
                 return buildBody(b, op.getEpilogue().front(), elements);
               linalg::YieldOp::create(
                   b, loc,
                   convertScalarToDtype(b, loc, elements.front(),
                                        elements.back().getType(),
                                        /*isUnsignedCast=*/false));
             })
      .getResults();
}

static ValueRange convert(OpBuilder &b, gemm::MatmulOp op) {
  Location loc = op.getLoc();
  RankedTensorType type = getResultType(op).clone(b.getF32Type());
  // The loops are the batch, if there is one, then M, N and K.
  int64_t rank = type.getRank();
  int64_t m = rank - 2, n = rank - 1, k = rank;
  SmallVector<std::pair<Value, int64_t>> sizeSources(rank + 1);
  auto getMap = [&](TypedValue<RankedTensorType> operand, int64_t row,
                    int64_t column, bool isTransposed) {
    SmallVector<unsigned> loops(operand.getType().getRank() - 2, 0);
    loops.push_back(isTransposed ? column : row);
    loops.push_back(isTransposed ? row : column);
    for (auto [dim, loop] : llvm::enumerate(loops))
      sizeSources[loop] = {operand, dim};
    return AffineMap::getMultiDimMapWithTargets(rank + 1, loops,
                                                b.getContext());
  };
  ArrayAttr maps = b.getAffineMapArrayAttr(
      {getMap(op.getA(), m, k, op.getTransposeA()),
       getMap(op.getB(), k, n, op.getTransposeB()),
       b.getMultiDimIdentityMap(rank + 1).dropResult(k)});

  SmallVector<Value> sizes;
  for (auto [dim, source] : llvm::enumerate(ArrayRef(sizeSources).drop_back()))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          tensor::DimOp::create(b, loc, source.first, source.second));
  Value zero = arith::ConstantOp::create(b, loc, b.getF32FloatAttr(0));
  Value empty = tensor::EmptyOp::create(b, loc, type, sizes);
  Value zeros = linalg::FillOp::create(b, loc, zero, empty).getResult(0);
  auto sums = linalg::ContractOp::create(
      b, loc, TypeRange(type), ValueRange{op.getA(), op.getB()}, zeros, maps);
  if (op.getEpilogue().empty() && getResultType(op) == type)
    return sums.getResults();
  return convertEpilogue(b, op, sizes, sums.getResult(0));
}

static ValueRange convert(OpBuilder &b, gemm::ElementwiseOp op) {
  SmallVector<Value> sizes = op.getDynamicSizes();
  if (!sizes.empty())
    return convertEpilogue(b, op, sizes);
  for (BlockArgument index : op.getEpilogue().getArguments()) {
    if (!getResultType(op).isDynamicDim(index.getArgNumber()))
      continue;
    auto read = cast<gemm::ElementOp>(
        *llvm::find_if(index.getUsers(), llvm::IsaPred<gemm::ElementOp>));
    int64_t dim =
        llvm::find(read.getIndices(), index) - read.getIndices().begin();
    sizes.push_back(
        tensor::DimOp::create(b, op.getLoc(), read.getTensor(), dim));
  }
  return convertEpilogue(b, op, sizes);
}

/// The import splits a dimension into several dynamic ones where a product has
/// several such batch dimensions, but `--expand-strided-metadata` crashes on
/// that.
static void makeLowerable(RewriterBase &rewriter, tensor::ExpandShapeOp op) {
  auto isDynamic = [&](int64_t dim) { return op.getType().isDynamicDim(dim); };
  if (llvm::all_of(op.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
        return llvm::count_if(group, isDynamic) < 2;
      }))
    return;
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  SmallVector<Value> sizes =
      getValueOrCreateConstantIndexOp(rewriter, loc, op.getMixedOutputShape());
  // A shape of `index` values does not reach LLVM either.
  for (Value &size : sizes)
    size =
        arith::IndexCastOp::create(rewriter, loc, rewriter.getI64Type(), size);
  Value shape = tensor::FromElementsOp::create(rewriter, loc, sizes);
  rewriter.replaceOpWithNewOp<tensor::ReshapeOp>(op, op.getType(), op.getSrc(),
                                                 shape);
}

namespace {
struct ConvertGemmToLinalg
    : mcemm::impl::ConvertGemmToLinalgBase<ConvertGemmToLinalg> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    llvm::SetVector<Block *> blocks;
    getOperation()->walk([&](gemm::EpilogueOpInterface op) {
      // The second half of a product that was split is below the problem level.
      if (!op.getEpilogue().getOps<gemm::SumSlicesOp>().empty())
        return;
      blocks.insert(op->getBlock());
      rewriter.setInsertionPoint(op);
      if (auto product = dyn_cast<gemm::MatmulOp>(*op))
        rewriter.replaceOp(op, convert(rewriter, product));
      else if (auto elementwise = dyn_cast<gemm::ElementwiseOp>(*op))
        rewriter.replaceOp(op, convert(rewriter, elementwise));
    });
    for (Block *block : blocks)
      for (auto op :
           llvm::make_early_inc_range(block->getOps<tensor::ExpandShapeOp>()))
        makeLowerable(rewriter, op);
  }
};
} // namespace
