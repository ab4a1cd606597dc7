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
static KeyValue toValue(Bias bias) {
  return bias == Bias::PerRow ? KeyValue(std::string("row"))
                              : KeyValue(bias == Bias::PerColumn);
}
static KeyValue toValue(const Factor &factor) {
  return std::visit([](const auto &value) { return KeyValue(value); }, factor);
}
template <typename T>
static KeyValue toValue(const std::optional<T> &field) {
  return field ? toValue(*field) : KeyValue();
}

template <typename T>
static void assign(T &field, const KeyValue &value) {
  field = std::get<T>(value);
}
static void assign(Bias &bias, const KeyValue &value) {
  bias = value == KeyValue(false)                ? Bias::None
         : value == KeyValue(std::string("row")) ? Bias::PerRow
                                                 : Bias::PerColumn;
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
            const double *number = std::get_if<double>(&value);
            if (number && *number != neutral)
              s.*member = *number;
            else if (const auto *word = std::get_if<std::string>(&value))
              s.*member = *word;
            else
              s.*member = value == KeyValue(true);
          }};
}

/// Unlike other choices, this one is never made for the user.
static KernelKey::Field relaxedPrecision() {
  return {[](const Settings &s) {
            return KeyValue(s.schedule.relaxedPrecision == true);
          },
          [](Settings &s, const KeyValue &value) {
            s.schedule.relaxedPrecision =
                std::get<bool>(value) ? std::optional(true) : std::nullopt;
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

static Domain words(std::vector<StringRef> words) {
  Domain domain;
  domain.words = std::move(words);
  return domain;
}

static Domain booleans(std::vector<StringRef> orWords = {}) {
  Domain domain = words(std::move(orWords));
  domain.booleans = true;
  return domain;
}

static Domain reals(Domain others = {}) {
  others.numbers = true;
  return others;
}

static Domain snippets() {
  Domain domain;
  domain.snippets = true;
  return domain;
}

static Domain integers(int64_t least, int64_t most = INT32_MAX,
                       std::vector<StringRef> orWords = {}) {
  Domain domain = words(std::move(orWords));
  domain.integers = {least, most};
  return domain;
}

static Domain oneOf(std::vector<int64_t> members) {
  Domain domain = integers(members.front(), members.back());
  domain.integers->members = std::move(members);
  return domain;
}

static Domain powersOfTwo(int64_t least, int64_t most) {
  std::vector<int64_t> powers;
  for (int64_t power = least; power <= most; power *= 2)
    powers.push_back(power);
  return oneOf(std::move(powers));
}

static Domain names() {
  Domain domain;
  domain.names = true;
  return domain;
}

ArrayRef<KernelKey> config::getKernelKeys() {
  static const Domain operandTypes =
      words({"f16", "f32", "bf16", "i8", "complex64", "f64", "complex128"});
  static const Domain factors = reals(booleans({"row", "column", "both"}));
  static const KernelKey keys[] = {
      {"name", field<&Settings::name>(), names(), "", "derived",
       "The kernel's name."},
      {"dtype", field<&Settings::dtype>(), operandTypes, "", "",
       "The type of A, B and D, save that `i8` makes D `i32`."},
      {"transpose", field<&Settings::transpose>(),
       words({"nn", "nt", "tn", "tt", "nc", "cn", "tc", "ct", "cc"}), "",
       "`\"nn\"`; with `weights`, `\"nt\"`",
       "For A, then B. With `t`, A is stored K x M and B is stored N x K. `c` "
       "conjugates as well."},
      {"dtypeA", field<&Settings::dtypeA>(), operandTypes, "a_", "`dtype`",
       "The type of A."},
      {"dtypeB", field<&Settings::dtypeB>(), operandTypes, "b_", "`dtype`",
       "The type of B."},
      {"dtypeD", field<&Settings::dtypeD>(),
       words({"f16", "f32", "bf16", "i32", "complex64", "f64", "complex128"}),
       "d_", "`dtype`", "The type of D, and of C, bias, the residual and Z."},
      {"weights", field<&Settings::weights>(),
       words({"dense", "mlx_affine", "q4_0", "q8_0", "q4_k", "q6_k",
              "mlx_mxfp4", "gguf_mxfp4", "fp8_e4m3", "fp8_e5m2", "sparse_2_4"}),
       "", "", "How B is [encoded](weights.md)."},
      {"bits", field<&Settings::bits>(), oneOf({2, 3, 4, 5, 6, 8}), "bits", "4",
       "The bits of each `mlx_affine` code."},
      {"groupSize", field<&Settings::groupSize>(), oneOf({32, 64, 128}),
       "group", "64", "The `mlx_affine` codes that share a scale and a bias."},
      {"encodingA", field<&Settings::encodingA>(),
       words({"dense", "fp8_e5m2", "fp8_e4m3"}), "a_", "", "How A is encoded."},
      {"scaleBlockM", field<&Settings::scaleBlockM>(), powersOfTwo(1, 1024),
       "sm", "1", "The rows of an FP8 A that share a scale."},
      {"scaleBlockN", field<&Settings::scaleBlockN>(), powersOfTwo(1, 1024),
       "sn", "`scaleBlockK`", "The rows of FP8 weights that share a scale."},
      {"scaleBlockK", field<&Settings::scaleBlockK>(), powersOfTwo(16, 1024),
       "sk", "no scales",
       "Gives each FP8 operand a scale for every so many columns."},
      {"layout", field<&Settings::layout>(), words({"row", "column"}), "", "",
       "How every matrix is stored. Bias still goes with D's columns."},
      {"batched", field<&Settings::batched>(), booleans(), "batched", "",
       "Many products at fixed strides. A stride of 0 broadcasts an input."},
      {"grouped", field<&Settings::grouped>(), booleans(), "grouped", "",
       "Each run of rows has its own B, as in a mixture of experts."},
      {"gated", field<&Settings::gated>(), booleans(), "gated", "",
       "Multiplies the activation by a second product of the same A, with "
       "`B2`."},
      {"bufferOffsets", field<&Settings::bufferOffsets>(), booleans(),
       "offsets", "",
       "Each matrix starts a number of elements into its buffer, for hosts "
       "that cannot offset a binding."},
      {"alpha", factor<&Settings::alpha, 1>(), factors, "alpha", "",
       "Scales the product. `true`: given at run time. `false`: 1. A number is "
       "built in. A word: a vector with a factor for each row, each column, or "
       "one for both."},
      {"beta", factor<&Settings::beta, 0>(), factors, "beta", "",
       "Scales C, likewise. With `false` or 0 there is no C."},
      {"bias", field<&Settings::bias>(), booleans({"column", "row"}), "bias",
       "",
       "Adds a vector that has a value for each column (`true`), or each row."},
      {"activation", field<&Settings::activation>(),
       words(getNames(getActivations())), "", "",
       "Applied to the sum. `gelu` is the tanh form and `gelu_erf` the exact "
       "one."},
      {"slope", field<&Settings::slope>(), reals(), "slope", "",
       "The slope of `leaky_relu` below 0, from -1 to 1. Other activations "
       "ignore it."},
      {"epilogue", field<&Settings::epilogue>(), snippets(), "fn", "none",
       "Scalar `arith`, `math` and `complex` ops on `%x`, the activation's "
       "result."},
      {"residual", field<&Settings::residual>(), booleans(), "residual", "",
       "Adds a matrix after the activation."},
      {"clampMin", field<&Settings::clampMin>(), reals(), "min", "none",
       "The least value that is stored in D."},
      {"clampMax", field<&Settings::clampMax>(), reals(), "max", "none",
       "The greatest value that is stored in D."},
      {"preactivation", field<&Settings::preactivation>(), booleans(),
       "preactivation", "", "Also stores the activation's argument, in `Z`."},
      {"M", field<&Settings::m>(), integers(0), "m", "at run time",
       "Fixes the rows of D."},
      {"N", field<&Settings::n>(), integers(0), "n", "at run time",
       "Fixes the columns of D."},
      {"K", field<&Settings::k>(), integers(0), "k", "at run time",
       "Fixes the length of each sum."},
      {"align", field<&Settings::alignBytes>(), powersOfTwo(1, 16384), "align",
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
      {"unit", choice<&ScheduleRequest::unit>(),
       words({"matrix", "thread", "dot", "tensor", "vector"}), "", "chosen",
       "What multiplies: 8x8 SIMD-group matrices, a tile in each thread's "
       "registers, dot products, which suit a few rows, Metal 4 tensor "
       "operations, or a processor's vector registers."},
      {"tileM", choice<&ScheduleRequest::tileM>(), integers(1, 8192), "tm",
       "chosen", "The rows of D that one threadgroup computes."},
      {"tileN", choice<&ScheduleRequest::tileN>(), integers(1, 8192), "tn",
       "chosen", "The columns of D that one threadgroup computes."},
      {"tileK", choice<&ScheduleRequest::tileK>(), integers(1, 8192), "tk",
       "chosen", "How much of K one step of the main loop takes."},
      {"warpM", choice<&ScheduleRequest::warpM>(), integers(1, 8192), "wm",
       "chosen",
       "One SIMD-group's part of `tileM`, in elements; with the `vector` unit, "
       "the part that is in registers at once."},
      {"warpN", choice<&ScheduleRequest::warpN>(), integers(1, 8192), "wn",
       "chosen", "One SIMD-group's part of `tileN`."},
      {"warpK", choice<&ScheduleRequest::warpK>(), integers(1, 8192), "wk",
       "chosen",
       "One SIMD-group's part of `tileK`. Only the `dot` unit shares out K."},
      {"threadM", choice<&ScheduleRequest::threadM>(), integers(1, 64), "rm",
       "chosen",
       "With the `thread` unit, the rows of D in one thread's registers."},
      {"threadN", choice<&ScheduleRequest::threadN>(), integers(1, 64), "rn",
       "chosen", "The columns of D in one thread's registers."},
      {"unroll", choice<&ScheduleRequest::unroll>(), integers(1, 8192),
       "unroll", "chosen",
       "With the `thread` unit, how much of `tileK` is unrolled."},
      {"relaxedPrecision", relaxedPrecision(), booleans(), "relaxed", "",
       "Lets the `tensor` unit cut the mantissas of f32 operands."},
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

Domain config::getTargetDomain() { return words(getNames(gemm::getTargets())); }
