//===- Keys.cpp - The table of a config's keys ----------------------------===//

#include "Keys.h"

#include "Activations.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mcemm;
using namespace mcemm::config;
using gemm::ScheduleRequest;

//===----------------------------------------------------------------------===//
// Between a `KeyValue` and each type of field
//===----------------------------------------------------------------------===//

template <typename T>
static KeyValue toValue(const T &field) {
  return field;
}
static KeyValue toValue(gemm::Unit unit) { return stringifyUnit(unit).str(); }
static KeyValue toValue(const Factor &factor) {
  return std::visit([](auto value) { return KeyValue(value); }, factor);
}
template <typename T>
static KeyValue toValue(const std::optional<T> &field) {
  return field ? toValue(*field) : KeyValue();
}

template <typename T>
static void assign(T &field, const KeyValue &value) {
  field = std::get<T>(value);
}
static void assign(gemm::Unit &unit, const KeyValue &value) {
  unit = *gemm::symbolizeUnit(std::get<std::string>(value));
}
template <typename T>
static void assign(std::optional<T> &field, const KeyValue &value) {
  if (value == KeyValue())
    field.reset();
  else
    assign(field.emplace(), value);
}

template <auto member>
static KernelKey::Field field() {
  return {[](const Settings &s) { return toValue(s.*member); },
          [](Settings &s, const KeyValue &value) { assign(s.*member, value); }};
}

template <auto member>
static KernelKey::Field choice() {
  return {[](const Settings &s) { return toValue(s.schedule.*member); },
          [](Settings &s, const KeyValue &value) {
            assign(s.schedule.*member, value);
          }};
}

/// A factor that is built in as `neutral` is the same as none.
template <auto member, int neutral>
static KernelKey::Field factor() {
  return {[](const Settings &s) { return toValue(s.*member); },
          [](Settings &s, const KeyValue &value) {
            const float *number = std::get_if<float>(&value);
            if (number && *number != neutral)
              s.*member = *number;
            else
              s.*member = value == KeyValue(true);
          }};
}

static KernelKey::Field splitK() {
  return {[](const Settings &s) {
            int64_t slices = s.schedule.splitK.value_or(1);
            return slices == gemm::kAutoSplitK ? KeyValue(std::string("auto"))
                                               : KeyValue(slices);
          },
          [](Settings &s, const KeyValue &value) {
            const int64_t *slices = std::get_if<int64_t>(&value);
            s.schedule.splitK = slices ? *slices : gemm::kAutoSplitK;
          }};
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static Domain booleans(bool orNumbers = false) {
  Domain domain;
  domain.booleans = true;
  domain.numbers = orNumbers;
  return domain;
}

static Domain words(std::vector<StringRef> words,
                    std::vector<StringRef> reserved = {}) {
  Domain domain;
  domain.words = std::move(words);
  domain.reservedWords = std::move(reserved);
  return domain;
}

static Domain integers(int64_t least, int64_t most = INT32_MAX,
                       std::vector<StringRef> orWords = {}) {
  Domain domain = words(std::move(orWords));
  domain.integers = {least, most};
  return domain;
}

static Domain alignments() {
  Domain domain;
  domain.integers = {1, 16384, /*powersOfTwo=*/true};
  return domain;
}

static Domain names() {
  Domain domain;
  domain.names = true;
  return domain;
}

template <typename Table>
static std::vector<StringRef> getNames(Table table) {
  std::vector<StringRef> names;
  for (const auto &row : table)
    names.push_back(row.name);
  return names;
}

ArrayRef<KernelKey> config::getKernelKeys() {
  static const KernelKey keys[] = {
      {"name", field<&Settings::name>(), names(), "", "derived",
       "The kernel's name."},
      {"dtype", field<&Settings::dtype>(),
       words({"f16", "f32", "bf16"}, {"complex64", "i8", "f64", "complex128"}),
       "", "", "The type of every buffer. Sums and the epilogue are in f32."},
      {"transpose", field<&Settings::transpose>(),
       words({"nn", "nt", "tn", "tt"}, {"nc", "tc", "cn", "ct", "cc"}), "", "",
       "For A, then B. With `t`, A is stored K x M and B is stored N x K."},
      {"alpha", factor<&Settings::alpha, 1>(), booleans(/*orNumbers=*/true),
       "alpha", "",
       "Scales the product. `true`: given at run time. `false`: 1. A number is "
       "built in."},
      {"beta", factor<&Settings::beta, 0>(), booleans(/*orNumbers=*/true),
       "beta", "",
       "Scales C. `true`: given at run time. `false` or 0: there is no C. A "
       "number is built in."},
      {"bias", field<&Settings::bias>(), booleans(), "bias", "",
       "Adds a vector of length N to each row."},
      {"activation", field<&Settings::activation>(),
       words(getNames(getActivations())), "", "",
       "Applied last. `gelu` is the tanh form and `gelu_erf` the exact one."},
      {"M", field<&Settings::m>(), integers(0), "m", "at run time",
       "Fixes the rows of D."},
      {"N", field<&Settings::n>(), integers(0), "n", "at run time",
       "Fixes the columns of D."},
      {"K", field<&Settings::k>(), integers(0), "k", "at run time",
       "Fixes the length of each sum."},
      {"align", field<&Settings::alignBytes>(), alignments(), "align",
       "one element",
       "The caller promises that every pointer and row starts on a multiple of "
       "so many bytes. 16 allows the widest loads."},
      {"splitK", splitK(), integers(1, 256, {"auto"}), "splitk", "",
       "Slices of K that are summed apart. More than one means a second "
       "dispatch and a scratch buffer."},
      {"hintM", choice<&ScheduleRequest::hintM>(), integers(1), "hintm", "none",
       "A typical M to choose the schedule for. Any M still works."},
      {"hintN", choice<&ScheduleRequest::hintN>(), integers(1), "hintn", "none",
       "A typical N."},
      {"hintK", choice<&ScheduleRequest::hintK>(), integers(1), "hintk", "none",
       "A typical K."},
      {"unit", choice<&ScheduleRequest::unit>(), words({"matrix", "dot"}), "",
       "chosen",
       "What multiplies: 8x8 SIMD-group matrices, or dot products in each "
       "thread, which suit a few rows."},
      {"tileM", choice<&ScheduleRequest::tileM>(), integers(1, 8192), "tm",
       "chosen", "The rows of D that one threadgroup computes."},
      {"tileN", choice<&ScheduleRequest::tileN>(), integers(1, 8192), "tn",
       "chosen", "The columns of D that one threadgroup computes."},
      {"tileK", choice<&ScheduleRequest::tileK>(), integers(1, 8192), "tk",
       "chosen", "How much of K one step of the main loop takes."},
      {"warpM", choice<&ScheduleRequest::warpM>(), integers(1, 8192), "wm",
       "chosen", "One SIMD-group's part of `tileM`, in elements."},
      {"warpN", choice<&ScheduleRequest::warpN>(), integers(1, 8192), "wn",
       "chosen", "One SIMD-group's part of `tileN`."},
      {"warpK", choice<&ScheduleRequest::warpK>(), integers(1, 8192), "wk",
       "chosen",
       "One SIMD-group's part of `tileK`. Only the `dot` unit shares out K."},
      {"stages", choice<&ScheduleRequest::stages>(), integers(0, 4), "stages",
       "chosen",
       "Copies of each operand's tile in threadgroup memory. With 0, operands "
       "are read from device memory."},
      {"padding", choice<&ScheduleRequest::paddingBytes>(), integers(0, 256),
       "pad", "chosen", "Unused bytes after each row in threadgroup memory."},
      {"prefetch", choice<&ScheduleRequest::prefetch>(), booleans(), "prefetch",
       "chosen", "Loads the next step's tiles before multiplying this step's."},
      {"swizzle", choice<&ScheduleRequest::swizzle>(), integers(1, 64),
       "swizzle", "chosen",
       "Rows of tiles that neighbouring threadgroups walk down together."},
  };
  return keys;
}

const KernelKey *config::lookupKernelKey(StringRef name) {
  ArrayRef<KernelKey> keys = getKernelKeys();
  const auto *key = find_if(keys, [&](auto &key) { return key.name == name; });
  return key == keys.end() ? nullptr : key;
}

ArrayRef<StringLiteral> config::getReservedKernelKeys() {
  static constexpr StringLiteral names[] = {"dtypeA", "dtypeB",   "dtypeD",
                                            "layout", "batched",  "weights",
                                            "bits",   "groupSize"};
  return names;
}

ArrayRef<FileKey> config::getFileKeys() {
  static constexpr FileKey keys[] = {
      {"output", "The source file to write, relative to the working directory. "
                 "`-o` overrides it."},
      {"target",
       "The GPU family, for the whole file. `--target` overrides it."},
      {"defaults", "Kernel keys that hold wherever `matrix` or an entry of "
                   "`kernels` does not set them."},
      {"matrix", "Kernel keys, each with a list of values. Gives a kernel for "
                 "every combination."},
      {"kernels", "A list of objects of kernel keys. Each gives one kernel."},
      {"$schema", "Where an editor finds the JSON Schema. mcemm ignores it."},
  };
  return keys;
}

Domain config::getTargetDomain() {
  return words(getNames(gemm::getTargets()), {"apple10", "mac2", "opencl"});
}

//===----------------------------------------------------------------------===//
// Derived names
//===----------------------------------------------------------------------===//

std::string KernelKey::getNamePart(const KeyValue &value) const {
  if (const bool *flag = std::get_if<bool>(&value))
    return (*flag ? "" : "no") + prefix.str();
  if (const auto *word = std::get_if<std::string>(&value))
    return prefix.str() + *word;
  std::string digits = formatValue(value);
  replace(digits, '.', 'p');
  replace(digits, '-', 'm');
  llvm::erase(digits, '+');
  return prefix.str() + digits;
}

std::string config::deriveName(StringRef stem, const Settings &settings,
                               function_ref<bool(StringRef key)> counts) {
  std::string name = stem.str();
  for (const KernelKey &key : getKernelKeys()) {
    KeyValue value = key.field.get(settings);
    if (counts(key.name) && (key.isAlwaysNamed() || value != key.getDefault()))
      name += "_" + key.getNamePart(value);
  }
  return name;
}
