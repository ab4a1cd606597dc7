//===- MetalPrinter.h - How Metal spells things ---------------------------===//

#ifndef MCEMM_LIB_TARGET_MSL_METALPRINTER_H
#define MCEMM_LIB_TARGET_MSL_METALPRINTER_H

#include "StatementPrinter.h"

namespace mcemm::source {

/// The text before the name in a declaration, such as "device half *".
std::string getMetalDeclarationPrefix(mlir::Type type,
                                      const msl::ModulePlan &module);

class MetalPrinter final : public StatementPrinter {
public:
  using StatementPrinter::StatementPrinter;

private:
  std::string getDeclarationPrefix(mlir::Type type) override {
    return getMetalDeclarationPrefix(type, module);
  }
  Expr convert(mlir::Type type, Sign sign, const Expr &value) override;
  Expr construct(mlir::Type type, Sign sign,
                 llvm::ArrayRef<Expr> elements) override;
  Expr reinterpret(mlir::Type type, Sign sign, const Expr &value) override;
  std::optional<llvm::StringRef>
  getLiteralSuffix(mlir::FloatType type) override;
  llvm::StringRef getFunctionName(llvm::StringRef name) override;
  Expr printTargetOp(mlir::Operation *op) override;
  void printTargetStatement(mlir::Operation *op) override;
  void printMatrixUpdate(mlir::Operation *op, const Expr &target) override;

  template <typename AccessOp>
  Expr printAccess(AccessOp op, mlir::Type type);
  template <typename AccessOp>
  void printMatrixAccess(llvm::StringRef function, const Expr &matrix,
                         AccessOp op);
  Expr printLaneElement(const Expr &matrix, mlir::Value position);
};

} // namespace mcemm::source

#endif // MCEMM_LIB_TARGET_MSL_METALPRINTER_H
