//===- Printable.cpp - The closed list of what can be printed -------------===//
//
// These checks cover all that the printer needs, so the printer itself cannot
// fail.
//
//===----------------------------------------------------------------------===//

#include "mcemm/Dialect/MSL/IR/Names.h"
#include "mcemm/Dialect/MSL/Transforms/EmissionPlan.h"
#include "mcemm/Dialect/PTX/IR/PTX.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::msl;

/// Whether `op` does arithmetic, which is not printed for `i1`.
static bool isArithmetic(Operation *op) {
  using namespace arith;
  using namespace math;
  return isa<AddIOp, SubIOp, MulIOp, DivSIOp, DivUIOp, CeilDivSIOp, CeilDivUIOp,
             FloorDivSIOp, RemSIOp, RemUIOp, ShLIOp, ShRSIOp, ShRUIOp, MaxSIOp,
             MaxUIOp, MinSIOp, MinUIOp, IndexCastOp, SIToFPOp, FPToSIOp,
             FPToUIOp, BitcastOp, vector::BitCastOp, AbsIOp,
             CountLeadingZerosOp, CountTrailingZerosOp, CtPopOp>(op);
}

/// Whether `op` is a function that Metal lacks. The printer defines those, for
/// scalars only.
static bool isSuppliedInMetal(Operation *op) {
  using namespace math;
  return isa<CbrtOp, ErfOp, ErfcOp, ExpM1Op, Log1pOp>(op);
}

static bool isListed(Operation *op) {
  using namespace arith;
  using namespace math;
  return isa_and_present<MSLDialect>(op->getDialect()) || isArithmetic(op) ||
         isSuppliedInMetal(op) ||
         (ptx::isInstruction(op) && !isa<ptx::MapOp, ptx::EncodeMapOp>(op)) ||
         isa<ConstantOp, AndIOp, OrIOp, XOrIOp, CmpIOp, CmpFOp, SelectOp,
             ExtSIOp, ExtUIOp, TruncIOp, IndexCastUIOp, UIToFPOp, ExtFOp,
             TruncFOp, NegFOp, AddFOp, SubFOp, MulFOp, DivFOp, RemFOp,
             MaximumFOp, MinimumFOp, MaxNumFOp, MinNumFOp>(op) ||
         isa<scf::ForOp, scf::IfOp, scf::YieldOp, func::CallOp, func::ReturnOp,
             vector::BroadcastOp, vector::ExtractOp, vector::FromElementsOp,
             vector::InsertOp, ub::PoisonOp>(op) ||
         isa<AbsFOp, AcosOp, AcoshOp, AsinOp, AsinhOp, AtanOp, Atan2Op, AtanhOp,
             CeilOp, CopySignOp, CosOp, CoshOp, ExpOp, Exp2Op, FloorOp, FmaOp,
             IsFiniteOp, IsInfOp, IsNaNOp, IsNormalOp, LogOp, Log10Op, Log2Op,
             PowFOp, RoundOp, RoundEvenOp, RsqrtOp, SinOp, SinhOp, SqrtOp,
             TanOp, TanhOp, TruncOp>(op);
}

static bool isVariableType(Type type) {
  return isValueType(type) || isa<PointerType, MatrixType>(type);
}

static bool isBoolean(Type type) {
  return getElementTypeOrSelf(type).isInteger(1);
}

static LogicalResult verifyConstant(arith::ConstantOp op) {
  if (!isa<IntegerAttr, FloatAttr, DenseElementsAttr>(op.getValue()))
    return op.emitOpError() << "cannot be printed unless its value is written "
                               "out as numbers";
  if (!getElementTypeOrSelf(op.getType()).isIndex())
    return success();
  SmallVector<APInt, 4> values;
  if (auto elements = dyn_cast<DenseIntElementsAttr>(op.getValue()))
    llvm::append_range(values, elements);
  else
    values.push_back(cast<IntegerAttr>(op.getValue()).getValue());
  for (const APInt &value : values)
    if (!value.isIntN(32) && !value.isSignedIntN(32))
      return op.emitOpError() << "is " << value.getSExtValue()
                              << ", but an index has 32 bits; use i64";
  return success();
}

/// Rejects an op that can usually be printed, but not with these attributes or
/// operands.
static LogicalResult verifyForm(Operation *op) {
  auto require = [&](bool holds, StringRef what) -> LogicalResult {
    if (holds)
      return success();
    return op->emitOpError() << "can only be printed " << what;
  };
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case(verifyConstant)
      .Case([&](arith::CmpIOp compare) {
        return require(!isBoolean(compare.getLhs().getType()) ||
                           compare.getPredicate() == arith::CmpIPredicate::eq ||
                           compare.getPredicate() == arith::CmpIPredicate::ne,
                       "for i1 with 'eq' or 'ne'");
      })
      .Case([&](arith::TruncFOp truncate) {
        auto mode = truncate.getRoundingmode();
        return require(!mode || mode == arith::RoundingMode::to_nearest_even,
                       "if it rounds to nearest even");
      })
      .Case([&](scf::ForOp loop) {
        return require(getElementBits(loop.getStep().getType()) >= 32,
                       "with an index, i32 or i64 counter");
      })
      .Case<vector::ExtractOp, vector::InsertOp>([&](auto access) {
        ArrayRef<int64_t> position = access.getStaticPosition();
        return require(position.size() == 1 &&
                           position[0] != access.kPoisonIndex,
                       "for one element of a vector");
      })
      .Case([&](vector::BroadcastOp broadcast) {
        return require(!isa<VectorType>(broadcast.getSourceType()),
                       "for a scalar");
      })
      .Case([&](ub::PoisonOp poison) {
        return require(isValueType(poison.getType()), "as a scalar or vector");
      })
      .Default(success());
}

/// Whether the language has all that values of `type` need.
static bool hasType(Type type, Language language) {
  bool isMetal = language == Language::Metal;
  if (auto vector = dyn_cast<VectorType>(type); vector && isValueType(type))
    if ((vector.getNumElements() > 4 && language != Language::OpenCL) ||
        (vector.getNumElements() == 3 && language == Language::CUDA))
      return false;
  return TypeSwitch<Type, bool>(type)
      .Case<PointerType, VectorType>([&](auto container) {
        Type element = container.getElementType();
        return (isMetal || !element.isInteger(1)) && hasType(element, language);
      })
      .Case([&](ArrayType array) {
        return hasType(array.getElementType(), language);
      })
      .Case([&](ParamsType params) {
        return !isMetal || llvm::none_of(params.getFieldTypes(),
                                         llvm::IsaPred<Float64Type>);
      })
      .Case<MatrixType, TensorViewType, Matmul2dType>(
          [&](Type) { return isMetal; })
      .Case([&](ptx::TensorMapType) { return language == Language::CUDA; })
      .Default([&](Type scalar) { return !isMetal || !scalar.isF64(); });
}

static bool isMissingFromOpenCL(Operation *op) {
  using namespace arith;
  return TypeSwitch<Operation *, bool>(op)
      .Case([](IdOp id) {
        return id.getId() == Id::Simdgroup || id.getId() == Id::Lane;
      })
      .Case([](BarrierOp barrier) {
        return barrier.getScope() == Scope::Simdgroup;
      })
      .Case([](LoadOp load) { return isBoolean(load.getType()); })
      .Case([](StoreOp store) { return isBoolean(store.getValue().getType()); })
      // These are spelled with a comparison, which would give a vector of i1.
      .Case<CeilDivSIOp, CeilDivUIOp, FloorDivSIOp>(
          [](auto divide) { return isa<VectorType>(divide.getType()); })
      .Default([](Operation *other) {
        return isa<SimdSumOp, SimdShuffleOp, SimdShuffleXorOp,
                   math::CountTrailingZerosOp>(other);
      });
}

static bool isMissingFromCUDA(Operation *op) {
  if (isa<SimdShuffleOp>(op))
    return true;
  // CUDA's vectors only hold elements, and have no arithmetic.
  return isa<VectorType>(op->getResult(0).getType()) &&
         op->hasTrait<OpTrait::Elementwise>() &&
         !isa<arith::SelectOp, arith::BitcastOp>(op);
}

static StringRef getShortName(Language language) {
  return getLanguageName(language).split(' ').first;
}

static LogicalResult verifyTypes(Operation *op, TypeRange types,
                                 Language language) {
  for (Type type : types)
    if (!hasType(type, language))
      return op->emitOpError() << "needs " << type << ", which "
                               << getShortName(language) << " does not have";
  return success();
}

/// A load of misaligned elements must be one of OpenCL's vectors of bytes.
static LogicalResult verifyAlignment(LoadOp load, bool isOpenCL) {
  Type type = load.getType();
  if (!load.getPointer().getType().getElementType().isInteger(8) ||
      load.getAlignment().value_or(1) >=
          getSizeBytes(getElementTypeOrSelf(type)) ||
      (isOpenCL && getSizeBytes(type) <= 16 &&
       cast<VectorType>(type).getNumElements() != 3))
    return success();
  return load.emitOpError() << "is not aligned for the elements of " << type;
}

static LogicalResult verifyOp(Operation *op, Language language) {
  bool isOpenCL = language == Language::OpenCL;
  if (auto load = dyn_cast<LoadOp>(op);
      load && failed(verifyAlignment(load, isOpenCL)))
    return failure();
  if (auto prefetch = dyn_cast<PrefetchOp>(op);
      prefetch &&
      (!isOpenCL || prefetch.getPointer().getType().getAddressSpace() !=
                        AddressSpace::Device))
    return op->emitOpError("can only be printed in OpenCL, for device memory");
  if (language == Language::CUDA
          ? op->getNumResults() > 0 && isMissingFromCUDA(op)
          : ptx::isInstruction(op) || (isOpenCL && isMissingFromOpenCL(op)))
    return op->emitOpError()
           << "has no printed form in " << getShortName(language);
  if (failed(verifyTypes(op, op->getResultTypes(), language)))
    return failure();
  if (!isListed(op) || (!isOpenCL && isSuppliedInMetal(op) &&
                        isa<VectorType>(op->getResult(0).getType())))
    return op->emitOpError() << "has no printed form";
  for (Type type : op->getResultTypes())
    if (!isVariableType(type) && !declaresObject(op))
      return op->emitOpError()
             << "gives " << type << ", which has no printed form";
  if ((llvm::any_of(op->getOperandTypes(), isBoolean) ||
       llvm::any_of(op->getResultTypes(), isBoolean)) &&
      isArithmetic(op))
    return op->emitOpError() << "cannot be printed for i1; use a wider type";
  return verifyForm(op);
}

static LogicalResult verifyHelper(func::FuncOp helper) {
  if (!helper.isPrivate())
    return helper.emitOpError() << "must be private to be printed as a helper; "
                                   "an entry point is an 'msl.kernel'";
  if (!helper.getBody().hasOneBlock() || helper.getNumResults() > 1)
    return helper.emitOpError()
           << "can only be printed with one block and at most one result";
  for (Type type : helper.getArgumentTypes())
    if (!isVariableType(type) && !isa<ParamsType>(type))
      return helper.emitOpError()
             << "takes " << type << ", which has no printed form";
  if (!llvm::all_of(helper.getResultTypes(), isVariableType))
    return helper.emitOpError() << "returns " << helper.getResultTypes()
                                << ", which has no printed form";
  return success();
}

/// Reports an op that was not lowered, and says which passes lower it.
static LogicalResult verifyLowered(ModuleOp module) {
  bool hasPrograms = !module.getOps<ProgramOp>().empty();
  WalkResult walk = module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringRef dialect = op->getName().getDialectNamespace();
    auto function = dyn_cast<func::FuncOp>(op);
    bool isLinalg = dialect == "linalg", isOpen = isLinalg || dialect == "gemm";
    bool isHosts = function ? function.isPublic() || function.isExternal()
                            : op->getParentOp() == module && dialect != "msl";
    if (hasPrograms && (isHosts || isOpen))
      op->emitOpError() << "is the host's, and no part of a kernel; run "
                           "`mcemm-opt --split-kernels` first";
    else if (isOpen)
      op->emitOpError() << "must be lowered before it is translated; run "
                        << "`mcemm-opt "
                        << (isLinalg ? "--convert-linalg-to-gemm " : "")
                        << "--gemm-to-msl-pipeline` first";
    else
      return WalkResult::advance();
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult mcemm::msl::verifyPrintable(ModuleOp module) {
  if (failed(verifyLowered(module)))
    return failure();
  Language language = getLanguageOf(module);
  for (Operation &definition : *module.getBody()) {
    if (isa<ProgramOp>(definition))
      continue;
    if (!isa<KernelOp, func::FuncOp>(definition))
      return definition.emitOpError() << "cannot be printed at file scope";
    if (auto kernel = dyn_cast<KernelOp>(definition);
        kernel && language == Language::CUDA && isTakenInCUDA(kernel.getName()))
      return emitError(kernel.getLoc()) << "the name " << kernel.getNameAttr()
                                        << " is taken in CUDA; \"gemm_"
                                        << kernel.getName() << "\" would work";
    if (auto helper = dyn_cast<func::FuncOp>(definition);
        helper && failed(verifyHelper(helper)))
      return failure();
    if (failed(verifyTypes(
            &definition, definition.getRegion(0).getArgumentTypes(), language)))
      return failure();
    WalkResult walk = definition.getRegion(0).walk<WalkOrder::PreOrder>(
        [&](Operation *op) -> WalkResult { return verifyOp(op, language); });
    if (walk.wasInterrupted())
      return failure();
  }
  return success();
}
