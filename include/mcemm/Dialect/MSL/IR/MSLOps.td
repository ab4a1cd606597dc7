//===- MSLOps.td - Ops of the msl dialect ---------------------------------===//

#ifndef MCEMM_DIALECT_MSL_IR_MSLOPS_TD
#define MCEMM_DIALECT_MSL_IR_MSLOPS_TD

include "mcemm/Dialect/MSL/IR/MSLBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class MSL_Op<string mnemonic, list<Trait> traits = []>
    : Op<MSL_Dialect, mnemonic, traits>;

// The type of `element` is the element type of `container`.
class MSL_ElementOf<string container, string class_, string element>
    : TypesMatchWith<element # " has the element type of " # container,
        container, element,
        "::llvm::cast<::mcemm::msl::" # class_ # ">($_self).getElementType()">;

include "mcemm/Dialect/MSL/IR/MSLKernelOps.td"
include "mcemm/Dialect/MSL/IR/MSLMemoryOps.td"
include "mcemm/Dialect/MSL/IR/MSLProgramOps.td"
include "mcemm/Dialect/MSL/IR/MSLSimdOps.td"
include "mcemm/Dialect/MSL/IR/MSLTensorOps.td"

#endif // MCEMM_DIALECT_MSL_IR_MSLOPS_TD
