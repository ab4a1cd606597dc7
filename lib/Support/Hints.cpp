//===- Hints.cpp - What the IR says about its printed form ----------------===//

#include "mcemm/Support/Hints.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

Value mcemm::named(Value value, const Twine &name) {
  Operation *op = value.getDefiningOp();
  if (op && !op->hasTrait<OpTrait::ConstantLike>() && !op->hasAttr(kNameHint))
    op->setAttr(kNameHint, StringAttr::get(op->getContext(), name));
  return value;
}

StringRef mcemm::getNameHint(Value value) {
  Attribute hint;
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    Operation *owner = argument.getOwner()->getParentOp();
    unsigned position = argument.getArgNumber();
    if (auto function = dyn_cast<FunctionOpInterface>(owner)) {
      if (position < function.getNumArguments())
        hint = function.getArgAttr(position, kNameHint);
    } else if (position == 0) {
      hint = owner->getAttr(kNameHint);
    }
  } else {
    hint = value.getDefiningOp()->getAttr(kNameHint);
  }
  auto name = dyn_cast_if_present<StringAttr>(hint);
  return name ? name.getValue() : StringRef();
}

StringRef mcemm::getComment(Operation *op) {
  auto comment = op->getAttrOfType<StringAttr>(kCommentHint);
  return comment ? comment.getValue().trim("\n") : StringRef();
}

void mcemm::setComment(Operation *op, const Twine &comment) {
  op->setAttr(kCommentHint, StringAttr::get(op->getContext(), comment));
}

void mcemm::copyHints(Operation *from, Operation *to) {
  for (StringRef hint :
       {kNameHint, kUnrollHint, kRolledHint, kWholeHint, kCommentHint})
    if (Attribute value = from->getAttr(hint); value && !to->hasAttr(hint))
      to->setAttr(hint, value);
}
