//===- Rules.cpp - What C++ allows and Metal does not ---------------------===//

#include "Compiler.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace clang;
using namespace mcemm::runner::standin;

static AddressSpace getSpace(QualType type) {
  while (const ArrayType *array = type->getAsArrayTypeUnsafe()) {
    if (type.hasAddressSpace())
      break;
    type = array->getElementType();
  }
  LangAS space = type.getAddressSpace();
  return isTargetAddressSpace(space) ? AddressSpace(toTargetAddressSpace(space))
                                     : kThread;
}

static StringRef getName(AddressSpace space) {
  switch (space) {
  case kDevice:
    return "device";
  case kThreadgroup:
    return "threadgroup";
  case kConstant:
    return "constant";
  case kThread:
    break;
  }
  return "thread";
}

/// What Metal lacks, if this kind of statement is one such thing.
static StringRef getMissingFeature(const Stmt *statement) {
  if (isa<GotoStmt, IndirectGotoStmt>(statement))
    return "goto";
  if (isa<CXXNewExpr, CXXDeleteExpr>(statement))
    return "new or delete";
  if (isa<CXXTryStmt, CXXThrowExpr>(statement))
    return "exceptions";
  if (isa<CXXTypeidExpr, CXXDynamicCastExpr>(statement))
    return "run-time type information";
  if (isa<AsmStmt>(statement))
    return "inline assembly";
  return "";
}

namespace {

class RuleChecker : public DynamicRecursiveASTVisitor {
public:
  RuleChecker(ASTContext &context, const Dialect &dialect)
      : context(context), sources(context.getSourceManager()),
        dialect(dialect) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  std::vector<const FunctionDecl *> run() {
    TraverseAST(context);
    if (dialect.version < 240)
      checkRecursion();
    return kernels.takeVector();
  }

  bool TraverseDecl(Decl *decl) override {
    if (!decl || isLibrary(decl))
      return true;
    // What clang declares for itself has types that nobody spelled.
    if (decl->isImplicit() && isa<FieldDecl, FunctionDecl, TypedefDecl>(decl))
      return true;
    auto *inner = dyn_cast<FunctionDecl>(decl);
    llvm::SaveAndRestore scope(function, inner ? inner : function);
    return DynamicRecursiveASTVisitor::TraverseDecl(decl);
  }

  // Types.

  bool VisitBuiltinTypeLoc(BuiltinTypeLoc type) override {
    BuiltinType::Kind kind = type.getTypePtr()->getKind();
    if (kind == BuiltinType::Float16 || kind == BuiltinType::BFloat16 ||
        kind == BuiltinType::Half)
      report(type.getBeginLoc(),
             "Metal spells its 16-bit floats half and bfloat");
    checkScalar(type.getType(), type.getBeginLoc());
    return true;
  }
  bool VisitPointerTypeLoc(PointerTypeLoc type) override {
    requireSpace(type.getPointeeLoc().getType(), type.getSigilLoc(), "pointer");
    return true;
  }
  bool VisitReferenceTypeLoc(ReferenceTypeLoc type) override {
    // MLX ships `const device T *&`, so Metal lets that one pass.
    if (!type.getPointeeLoc().getType()->isPointerType())
      requireSpace(type.getPointeeLoc().getType(), type.getSigilLoc(),
                   "reference");
    return true;
  }

  // Declarations.

  bool VisitNamedDecl(NamedDecl *decl) override {
    if (decl->getIdentifier() && isa<VarDecl, FunctionDecl, FieldDecl>(decl))
      for (const NamedDecl *global :
           context.getTranslationUnitDecl()->lookup(decl->getDeclName()))
        if (isa<TypedefDecl>(global) && isLibrary(global))
          report(decl->getLocation(),
                 "'" + decl->getName() + "' is the name of a Metal type");
    if (decl->hasAttr<AsmLabelAttr>())
      report(decl->getLocation(), "Metal has no inline assembly");
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl *decl) override {
    if (findAttribute(decl, "kernel") && !decl->isDependentContext() &&
        decl->isThisDeclarationADefinition())
      kernels.insert(decl);
    if (decl->isVirtualAsWritten())
      report(decl->getLocation(), "Metal has no virtual functions");
    return true;
  }

  bool VisitCXXRecordDecl(CXXRecordDecl *decl) override {
    FileID file =
        sources.getFileID(sources.getExpansionLoc(decl->getLocation()));
    if (decl->isThisDeclarationADefinition() && decl->getNumBases() != 0 &&
        !dialect.internalFiles.contains(file))
      report(decl->getLocation(), "Metal has no derived classes");
    return true;
  }

  bool VisitValueDecl(ValueDecl *decl) override {
    const CXXRecordDecl *type =
        decl->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (type && isLibrary(type) && type->getName().ends_with("tensor") &&
        (isa<FieldDecl>(decl) || decl->getType()->isArrayType()))
      report(decl->getLocation(),
             "a tensor cannot be part of an array or a struct");
    return true;
  }

  bool VisitVarDecl(VarDecl *decl) override {
    SourceLocation location = decl->getLocation();
    if (auto *parameter = dyn_cast<ParmVarDecl>(decl)) {
      if (parameter->getOriginalType()->isArrayType())
        requireSpace(parameter->getOriginalType(), location, "array parameter");
      return true;
    }
    if (decl->getType()->isReferenceType() && !decl->isImplicit())
      checkBinding(decl->getInit());
    if (!decl->hasGlobalStorage())
      return true;

    AddressSpace space = getSpace(decl->getType());
    const Expr *init = decl->getInit();
    if (space == kThreadgroup) {
      if (!decl->isStaticLocal() || !findAttribute(function, "kernel"))
        report(location, "a threadgroup variable must be declared in a kernel");
    } else if (space != kConstant) {
      report(location, "a program-scope or static variable must be in the "
                       "constant address space");
    } else if (init && !decl->isTemplated() &&
               !decl->hasConstantInitialization()) {
      report(location, "a constant variable needs a constant initializer");
    }
    return true;
  }

  // Statements and expressions.

  bool VisitStmt(Stmt *statement) override {
    StringRef missing = getMissingFeature(statement);
    if (!missing.empty())
      report(statement->getBeginLoc(), "Metal has no " + missing);
    if (isa<LambdaExpr>(statement) && dialect.version < 320)
      report(statement->getBeginLoc(), "a lambda needs Metal 3.2");
    if (isa<IntegerLiteral, FloatingLiteral>(statement))
      checkScalar(cast<Expr>(statement)->getType(), statement->getBeginLoc());
    return true;
  }

  bool VisitCastExpr(CastExpr *expr) override {
    QualType from = expr->getSubExpr()->getType(), to = expr->getType();
    if (from->isDependentType() || to->isDependentType())
      return true;
    auto *implicit = dyn_cast<ImplicitCastExpr>(expr);
    SourceLocation location = expr->getBeginLoc();
    if (from->isPointerType() && to->isPointerType())
      checkSameSpace(from->getPointeeType(), to->getPointeeType(), location);
    else if (expr->isGLValue() &&
             (!implicit || implicit->isPartOfExplicitCast()))
      checkSameSpace(from, to, location);
    if (implicit && !implicit->isPartOfExplicitCast())
      checkImplicitFloat(from, to, location);
    return true;
  }

  bool VisitCompoundAssignOperator(CompoundAssignOperator *expr) override {
    if (!expr->isTypeDependent())
      checkImplicitFloat(expr->getComputationResultType(), expr->getType(),
                         expr->getOperatorLoc());
    return true;
  }

  bool VisitCallExpr(CallExpr *call) override {
    const FunctionDecl *callee = call->getDirectCallee();
    if (!callee || isLibrary(callee) || callee->isImplicit())
      return true;
    if (findAttribute(callee, "kernel"))
      report(call->getBeginLoc(), "a kernel cannot be called");
    if (function)
      callees[function->getCanonicalDecl()].insert(callee->getCanonicalDecl());
    for (const Expr *argument : call->arguments())
      checkBinding(argument);
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *call) override {
    if (call->getConstructor()->isUserProvided() &&
        !isLibrary(call->getConstructor()))
      for (const Expr *argument : call->arguments())
        checkBinding(argument);
    return true;
  }

  bool VisitReturnStmt(ReturnStmt *statement) override {
    checkBinding(statement->getRetValue());
    return true;
  }

private:
  bool isLibrary(const Decl *decl) const {
    return sources.isInSystemHeader(decl->getLocation());
  }

  /// A template and its instances share their locations, and so their errors.
  void report(SourceLocation location, const Twine &message) {
    if (reported.emplace(location, message.str()).second)
      reportError(context.getDiagnostics(), location, message);
  }

  void checkScalar(QualType type, SourceLocation location) {
    for (CanQualType missing : {context.DoubleTy, context.LongDoubleTy,
                                context.LongLongTy, context.UnsignedLongLongTy,
                                context.Int128Ty, context.UnsignedInt128Ty})
      if (context.hasSameType(type, missing))
        report(location, "Metal has no '" + type.getAsString() + "'");
  }

  void requireSpace(QualType pointee, SourceLocation location, StringRef what) {
    if (getSpace(pointee) != kThread || pointee->isDependentType() ||
        pointee->getContainedAutoType() || pointee->isFunctionType() ||
        pointee->isReferenceType())
      return;
    while (!pointee->hasAttr(attr::NoDeref) && pointee->isArrayType())
      pointee = pointee->getAsArrayTypeUnsafe()->getElementType();
    if (!pointee->hasAttr(attr::NoDeref))
      report(location, "this " + what +
                           " needs an address space: device, "
                           "constant, threadgroup or thread");
  }

  void checkSameSpace(QualType from, QualType to, SourceLocation location) {
    if (getSpace(from) != getSpace(to))
      report(location, "cannot convert from the " + getName(getSpace(from)) +
                           " address space to " + getName(getSpace(to)));
  }

  /// clang binds a `thread` reference to an object in any space. Metal does so
  /// only where it copies the object.
  void checkBinding(const Expr *expr) {
    if (!expr || !expr->isGLValue() || expr->isTypeDependent())
      return;
    for (expr = expr->IgnoreParens(); isa<ImplicitCastExpr>(expr);) {
      const Expr *inner = cast<ImplicitCastExpr>(expr)->getSubExpr();
      checkSameSpace(inner->getType(), expr->getType(), expr->getBeginLoc());
      expr = inner;
    }
  }

  void checkImplicitFloat(QualType from, QualType to, SourceLocation location) {
    if (to->isBFloat16Type() && from->isRealFloatingType() &&
        !from->isBFloat16Type())
      report(location, "Metal has no implicit conversion to bfloat");
    if (from->isBFloat16Type() && to->isFloat16Type())
      report(location, "no operator mixes bfloat with half");
  }

  void checkRecursion() {
    for (auto &[caller, direct] : callees) {
      llvm::SetVector<const FunctionDecl *> reached = direct;
      for (size_t i = 0; i < reached.size(); ++i)
        reached.insert_range(callees.lookup(reached[i]));
      if (reached.contains(caller))
        report(caller->getLocation(), "recursion needs Metal 2.4");
    }
  }

  ASTContext &context;
  const SourceManager &sources;
  const Dialect &dialect;
  const FunctionDecl *function = nullptr;
  llvm::SetVector<const FunctionDecl *, std::vector<const FunctionDecl *>>
      kernels;
  llvm::MapVector<const FunctionDecl *, llvm::SetVector<const FunctionDecl *>>
      callees;
  std::set<std::pair<SourceLocation, std::string>> reported;
};

} // namespace

std::vector<const FunctionDecl *>
mcemm::runner::standin::checkRules(ASTContext &context,
                                   const Dialect &dialect) {
  return RuleChecker(context, dialect).run();
}
