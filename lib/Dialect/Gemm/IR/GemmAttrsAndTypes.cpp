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

LogicalResult TileType::verify(EmitError emitError, int64_t rows,
                               int64_t columns, Type elementType) {
  if (rows < 1 || columns < 1)
    return emitError() << "a tile cannot be empty";
  if (!isScalar(elementType) || elementType.isIndex())
    return emitError() << "elements must be numbers, not " << elementType;
  return success();
}

LogicalResult FragmentType::verify(EmitError emitError, int64_t rows,
                                   int64_t columns, Type elementType) {
  if (rows != kFragmentSize || columns != kFragmentSize)
    return emitError() << "a fragment must be 8x8, not " << rows << "x"
                       << columns;
  if (!isa<Float16Type, BFloat16Type, Float32Type>(elementType))
    return emitError() << "elements must be f16, bf16 or f32, not "
                       << elementType;
  return success();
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
// EncodingAttr
//===----------------------------------------------------------------------===//

Attribute EncodingAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef format;
  SmallVector<int64_t> arguments;
  if (parser.parseLess() || parser.parseKeyword(&format) ||
      parser.parseCommaSeparatedList(
          AsmParser::Delimiter::OptionalSquare,
          [&] { return parser.parseInteger(arguments.emplace_back()); }) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<EncodingAttr>(loc, parser.getContext(), format,
                                         ArrayRef(arguments));
}

void EncodingAttr::print(AsmPrinter &printer) const {
  printer << '<' << getFormat();
  if (!getArguments().empty())
    printer << '[' << getArguments() << ']';
  printer << '>';
}

LogicalResult EncodingAttr::verify(EmitError emitError, StringRef format,
                                   ArrayRef<int64_t> arguments) {
  if (llvm::Error error = describeFormat(format, arguments).takeError())
    return emitError() << llvm::toString(std::move(error));
  return success();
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
          {"thread", {&R::threadM, &R::threadN}},
          {"unroll", {&R::unroll}},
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
    request.unit = symbolizeUnit(word);
    if (!request.unit)
      return parser.emitError(
                 loc, "unit must be matrix, dot, thread or tensor, not ")
             << word;
    return success();
  }
  if (key == "prefetch" || key == "relaxed") {
    if (parser.parseOptionalKeyword(&word, {"true", "false"}))
      return parser.emitError(loc) << key << " must be true or false";
    (key == "prefetch" ? request.prefetch : request.relaxedPrecision) =
        word == "true";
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
         << key
         << "'; the entries are unit, tile, warp, thread, unroll, stages, "
            "padding, "
         << "prefetch, relaxed, swizzle, split_k and hint";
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
  if (request.relaxedPrecision)
    os << comma
       << "relaxed = " << (*request.relaxedPrecision ? "true" : "false");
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
