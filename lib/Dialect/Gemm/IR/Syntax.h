//===- Syntax.h - The custom directives of the ops' assembly formats ------===//

#ifndef MCEMM_LIB_DIALECT_GEMM_IR_SYNTAX_H
#define MCEMM_LIB_DIALECT_GEMM_IR_SYNTAX_H

#include "mlir/IR/OpImplementation.h"

namespace mcemm::gemm {

/// `(%x: f32, ...) { ... }`
mlir::ParseResult parseRegionWithArguments(mlir::OpAsmParser &parser,
                                           mlir::Region &region);
void printRegionWithArguments(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                              mlir::Region &region);

/// `epilogue(%x: f32, ...) { ... }`, or nothing for an empty region.
mlir::ParseResult parseEpilogue(mlir::OpAsmParser &parser,
                                mlir::Region &region);
void printEpilogue(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                   mlir::Region &region);

} // namespace mcemm::gemm

#endif // MCEMM_LIB_DIALECT_GEMM_IR_SYNTAX_H
