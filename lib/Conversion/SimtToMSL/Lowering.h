//===- Lowering.h - The parts of --convert-gemm-to-msl --------------------===//

#ifndef MCEMM_LIB_CONVERSION_SIMTTOMSL_LOWERING_H
#define MCEMM_LIB_CONVERSION_SIMTTOMSL_LOWERING_H

#include "mcemm/Conversion/SimtToMSL/SimtToMSL.h"
#include "mcemm/Dialect/MSL/IR/MSL.h"
#include "mcemm/Dialect/Simt/Transforms/Passes.h"
#include "mcemm/Support/Hints.h"
#include "mcemm/Support/KernelBuilder.h"

namespace mcemm::simt {

/// The Metal type of a scalar, a vector or a fragment. Metal's vectors have at
/// most four elements, so a longer one becomes the 32-bit words that hold it.
mlir::Type convertDataType(mlir::Type type);

/// Rewrites, in place, the values under `root` that Metal has no type for:
/// complex numbers become vectors of two, and booleans in memory become bytes.
mlir::LogicalResult lowerScalarTypes(mlir::Operation *root, Helpers &helpers);

using Results = llvm::SmallVector<mlir::Value, 2>;

/// Replaces an `Op` by what `build` makes; see `PatternAdder::on`.
template <typename Op, typename Build>
struct BuildPattern : mlir::OpConversionPattern<Op> {
  BuildPattern(const mlir::TypeConverter &types, mlir::MLIRContext *context,
               Build build)
      : mlir::OpConversionPattern<Op>(types, context), build(build) {}

  mlir::LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor in,
                  mlir::ConversionPatternRewriter &rewriter) const override {
    KernelBuilder b(op);
    b.setListener(rewriter.getListener());
    auto built = build(b, op, in);
    if constexpr (std::is_same_v<decltype(built), Results>) {
      if (built.size() != op->getNumResults())
        return mlir::failure();
      rewriter.replaceOp(op, built);
    } else if constexpr (std::is_same_v<decltype(built), mlir::Value>) {
      if (!built)
        return mlir::failure();
      if (mlir::Operation *source = built.getDefiningOp())
        copyHints(op, source);
      rewriter.replaceOp(op, built);
    } else {
      copyHints(op, built);
      rewriter.replaceOp(op, built.getOperation());
    }
    return mlir::success();
  }

  Build build;
};

/// Adds patterns to a set, each in a line or two.
struct PatternAdder {
  /// `build(KernelBuilder &, Op, Op::Adaptor)` returns the new op, or its
  /// `Results`, or one value, of which there is none if it cannot convert the
  /// op.
  template <typename Op, typename Build>
  void on(Build build) {
    patterns.add<BuildPattern<Op, Build>>(types, patterns.getContext(), build);
  }

  /// For an op whose counterpart has the same operands and results.
  template <typename From, typename To>
  void rename() {
    on<From>([&types = types](KernelBuilder &b, From op, auto in) {
      llvm::SmallVector<mlir::Type, 1> results;
      (void)types.convertTypes(op->getResultTypes(), results);
      return To::create(b, results, in.getOperands());
    });
  }

  const mlir::TypeConverter &types;
  mlir::RewritePatternSet &patterns;
};

/// For the ops of the tensor unit.
void addCooperativePatterns(PatternAdder add);

/// For addresses, and the ops of the ptx dialect that take an array.
void addPTXPatterns(PatternAdder add);

/// Rewrites arithmetic on vectors, which CUDA lacks, element by element.
void scalarizeVectors(mlir::Operation *root);

/// Lets `kernel` start up while the one before it still runs. It waits for that
/// one just before it first needs device memory.
void awaitEarlierKernels(msl::KernelOp kernel);

/// A GPU has no long vectors. This moves each long constant that `kernel` picks
/// elements from to threadgroup memory, where each thread can read another.
void shareTables(msl::KernelOp kernel);

/// `name`, or if Metal does not allow that, something like it.
std::string getLegalName(llvm::StringRef name);

/// Moves the body of `source`, unconverted, to a new `msl.kernel` that is in no
/// block. `params` is the struct of its scalar arguments.
msl::KernelOp moveToKernel(mlir::gpu::GPUFuncOp source, msl::ParamsType params);

/// Applies `patterns` until all the ops of `kernel` can be printed.
mlir::LogicalResult
convertKernel(msl::KernelOp kernel, KernelTypeConverter &types,
              const mlir::FrozenRewritePatternSet &patterns);

/// The struct of a program's parameters; null if it has none.
msl::ParamsType getParamsType(ProgramOp program);

/// Builds the `msl.program` for `program` before it, and writes the comment of
/// each kernel, which `kernels` gives for each launch in turn.
mlir::LogicalResult lowerProgram(ProgramOp program,
                                 llvm::ArrayRef<msl::KernelOp> kernels);

} // namespace mcemm::simt

#endif // MCEMM_LIB_CONVERSION_SIMTTOMSL_LOWERING_H
