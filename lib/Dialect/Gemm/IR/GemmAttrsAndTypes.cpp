//===- GemmAttrsAndTypes.cpp - Schedules, targets, tiles and fragments ----===//

#include "mcemm/Dialect/Gemm/IR/Gemm.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mcemm::gemm;

using EmitError = function_ref<InFlightDiagnostic()>;

static ParseResult parseMatrixShape(AsmParser &parser, int64_t &rows,
                                    int64_t &columns, Type &elementType) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t, 2> shape;
  if (parser.parseDimensionList(shape, /*allowDynamic=*/false))
    return failure();
  if (shape.size() != 2)
    return parser.emitError(loc, "expected rows and columns, as in 8x8xf32");
  rows = shape[0];
  columns = shape[1];
  return parser.parseType(elementType);
}

static void printMatrixShape(AsmPrinter &printer, int64_t rows, int64_t columns,
                             Type elementType) {
  printer << rows << 'x' << columns << 'x' << elementType;
}

#define GET_ATTRDEF_CLASSES
#include "mcemm/Dialect/Gemm/IR/GemmAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "mcemm/Dialect/Gemm/IR/GemmTypes.cpp.inc"

void GemmDialect::registerAttributesAndTypes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "mcemm/Dialect/Gemm/IR/GemmAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "mcemm/Dialect/Gemm/IR/GemmTypes.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static LogicalResult verifyElementType(EmitError emitError, Type type) {
  if (!isa<Float16Type, BFloat16Type, Float32Type>(type))
    return emitError() << "elements must be f16, bf16 or f32, not " << type;
  return success();
}

LogicalResult TileType::verify(EmitError emitError, int64_t rows,
                               int64_t columns, Type elementType) {
  if (rows < 1 || columns < 1)
    return emitError() << "a tile cannot be empty";
  return verifyElementType(emitError, elementType);
}

LogicalResult FragmentType::verify(EmitError emitError, int64_t rows,
                                   int64_t columns, Type elementType) {
  if (rows != kFragmentSize || columns != kFragmentSize)
    return emitError() << "a fragment must be 8x8, not " << rows << "x"
                       << columns;
  return verifyElementType(emitError, elementType);
}

//===----------------------------------------------------------------------===//
// TargetAttr
//===----------------------------------------------------------------------===//

Attribute TargetAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef family;
  if (parser.parseLess() || parser.parseKeyword(&family) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<TargetAttr>(loc, parser.getContext(), family);
}

void TargetAttr::print(AsmPrinter &printer) const {
  printer << '<' << getFamily() << '>';
}

LogicalResult TargetAttr::verify(EmitError emitError, StringRef family) {
  if (lookupTarget(family))
    return success();
  InFlightDiagnostic error = emitError();
  error << "unknown target '" << family << "'; the targets are ";
  llvm::interleaveComma(getTargets(), error,
                        [&](const Target &target) { error << target.name; });
  return error;
}

//===----------------------------------------------------------------------===//
// ScheduleAttr
//===----------------------------------------------------------------------===//

namespace {
using Size = std::optional<int64_t> ScheduleRequest::*;

/// An entry that holds one integer, or a list of them.
struct NumericEntry {
  StringLiteral key;
  SmallVector<Size, 3> sizes;
};
} // namespace

static SmallVector<NumericEntry> getNumericEntries() {
  using R = ScheduleRequest;
  return {{"tile", {&R::tileM, &R::tileN, &R::tileK}},
          {"warp", {&R::warpM, &R::warpN, &R::warpK}},
          {"stages", {&R::stages}},
          {"padding", {&R::paddingBytes}},
          {"swizzle", {&R::swizzle}},
          {"hint", {&R::hintM, &R::hintN, &R::hintK}}};
}

static ParseResult parseSizes(AsmParser &parser, ArrayRef<Size> sizes,
                              ScheduleRequest &request) {
  auto parseNext = [&]() -> ParseResult {
    if (sizes.empty())
      return parser.emitError(parser.getCurrentLocation(),
                              "expected at most three sizes: M, N and K");
    std::optional<int64_t> &size = request.*sizes.consume_front();
    if (succeeded(parser.parseOptionalQuestion()))
      return success();
    return parser.parseInteger(size.emplace());
  };
  if (sizes.size() == 1)
    return parseNext();
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                        parseNext);
}

static ParseResult parseEntry(AsmParser &parser, SMLoc loc, StringRef key,
                              ScheduleRequest &request) {
  for (const NumericEntry &entry : getNumericEntries())
    if (key == entry.key)
      return parseSizes(parser, entry.sizes, request);

  StringRef word;
  if (key == "unit") {
    if (parser.parseKeyword(&word))
      return failure();
    if (!(request.unit = symbolizeUnit(word)))
      return parser.emitError(loc, "unit must be matrix or dot, not ") << word;
    return success();
  }
  if (key == "prefetch") {
    if (parser.parseOptionalKeyword(&word, {"true", "false"}))
      return parser.emitError(loc, "prefetch must be true or false");
    request.prefetch = word == "true";
    return success();
  }
  if (key == "split_k") {
    request.splitK = kAutoSplitK;
    if (succeeded(parser.parseOptionalKeyword("auto")))
      return success();
    if (parser.parseInteger(*request.splitK))
      return failure();
    if (request.splitK == kAutoSplitK)
      return parser.emitError(loc,
                              "split_k is 0, but must be positive or auto");
    return success();
  }
  return parser.emitError(loc, "unknown entry '")
         << key << "'; the entries are unit, tile, warp, stages, padding, "
         << "prefetch, swizzle, split_k and hint";
}

Attribute ScheduleAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  ScheduleRequest request;
  llvm::StringSet<> seen;
  auto parseNext = [&]() -> ParseResult {
    SMLoc loc = parser.getCurrentLocation();
    StringRef key;
    if (parser.parseKeyword(&key) || parser.parseEqual())
      return failure();
    if (!seen.insert(key).second)
      return parser.emitError(loc, "'") << key << "' is given twice";
    return parseEntry(parser, loc, key, request);
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                     parseNext))
    return {};
  return parser.getChecked<ScheduleAttr>(start, parser.getContext(), request);
}

void ScheduleAttr::print(AsmPrinter &printer) const {
  ScheduleRequest request = getRequest();
  llvm::ListSeparator comma;
  raw_ostream &os = printer.getStream() << '<';
  if (request.unit)
    os << comma << "unit = " << stringifyUnit(*request.unit);
  for (const NumericEntry &entry : getNumericEntries()) {
    if (llvm::none_of(entry.sizes, [&](Size size) { return request.*size; }))
      continue;
    bool isList = entry.sizes.size() > 1;
    os << comma << entry.key << (isList ? " = [" : " = ");
    llvm::interleaveComma(entry.sizes, os, [&](Size size) {
      request.*size ? os << *(request.*size) : os << '?';
    });
    os << (isList ? "]" : "");
  }
  if (request.prefetch)
    os << comma << "prefetch = " << (*request.prefetch ? "true" : "false");
  if (request.splitK == kAutoSplitK)
    os << comma << "split_k = auto";
  else if (request.splitK)
    os << comma << "split_k = " << *request.splitK;
  os << '>';
}

LogicalResult ScheduleAttr::verify(EmitError emitError,
                                   ScheduleRequest request) {
  if (llvm::Error error = checkRequest(request))
    return emitError() << llvm::toString(std::move(error));
  return success();
}
