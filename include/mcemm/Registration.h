//===- Registration.h - Making mcemm known to a host ----------------------===//

#ifndef MCEMM_REGISTRATION_H
#define MCEMM_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mcemm {

/// Adds mcemm's dialects, and the upstream ones that its passes read or write.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes mcemm's passes and pipelines available by name.
void registerPasses();

} // namespace mcemm

#endif // MCEMM_REGISTRATION_H
