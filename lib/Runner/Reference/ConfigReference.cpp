//===- ConfigReference.cpp - The meaning of a config ----------------------===//
//
// D = activation(alpha * op(A) * op(B) + beta * C + bias). Where each element
// lies is worked out from the config too, and the manifest must agree.
//
//===----------------------------------------------------------------------===//

#include "Reference.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace mcemm::manifest;
using namespace mcemm::runner;

namespace {
struct Activation {
  StringLiteral name;
  double (*function)(double);
  enum Kind {
    /// Monotonic, and computed without error.
    Exact,
    /// At most 1 in size and in slope.
    Bounded,
    /// Its argument times a bounded function.
    Gate,
  } kind;

  Approx apply(Approx x) const {
    // Above the slopes of GELU and SiLU, which peak at 1.13 and 1.10.
    constexpr double kGateSlope = 1.13;
    if (kind == Exact)
      return applyMonotonic(x, function);
    if (kind == Bounded)
      return {function(x.value), x.error + kFunctionError};
    return {function(x.value),
            kGateSlope * x.error + kFunctionError * std::abs(x.value)};
  }
};
} // namespace

static constexpr Activation kActivations[] = {
    {"none", [](double x) { return x; }, Activation::Exact},
    {"relu", [](double x) { return x < 0 ? 0 : x; }, Activation::Exact},
    {"gelu",
     [](double x) {
       double cubic = x + 0.044715 * x * x * x;
       return x / 2 * (1 + std::tanh(std::sqrt(2 / numbers::pi) * cubic));
     },
     Activation::Gate},
    {"gelu_erf",
     [](double x) { return x / 2 * std::erfc(-x / numbers::sqrt2); },
     Activation::Gate},
    {"silu", [](double x) { return x / (1 + std::exp(-x)); }, Activation::Gate},
    {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); },
     Activation::Bounded},
    {"tanh", [](double x) { return std::tanh(x); }, Activation::Bounded},
};

/// The axes that go anywhere, as (stride, size), in an order that does not
/// depend on how they were listed.
static auto getFootprint(const View &view) {
  SmallVector<std::pair<uint64_t, uint64_t>> axes;
  if (countElements(view.shape) == 0)
    return decltype(axes){{0, 0}};
  for (auto [stride, size] : zip_equal(view.strides, view.shape))
    if (size > 1 && stride > 0)
      axes.emplace_back(stride, size);
  sort(axes);
  return axes;
}

namespace {
class ConfigReference : public Reference {
public:
  explicit ConfigReference(const Kernel &kernel)
      : kernel(kernel), config(*kernel.config) {
    transpose = getWord("transpose", "nn");
    if (transpose.size() != 2 ||
        transpose.find_first_not_of("nt") != std::string::npos)
      refuse("transpose");
    std::string layout = getWord("layout", "row");
    isColumnMajor = layout == "column";
    if (!isColumnMajor && layout != "row")
      refuse("layout");
    if (getWord("weights", "dense") != "dense")
      refuse("weights");
    activation = find_if(kActivations, [&](const Activation &candidate) {
      return candidate.name == getWord("activation", "none");
    });
    if (activation == std::end(kActivations))
      refuse("activation");

    problem = {getSize("M"), getSize("N"), getSize("K")};
    isBatched = getFlag("batched");
    batch = isBatched ? getSize("batch") : 1;
    multiplyAdds = batch * problem->m * problem->n * problem->k;
    alpha = getScalar("alpha", 1);
    beta = getScalar("beta", 0);
    hasBias = getFlag("bias");
    for (StringRef name : {"A", "B", "D"})
      requireBuffer(name, name);
    if (beta != 0.0)
      requireBuffer("C", "D");
    if (hasBias)
      requireBuffer("bias", "D");
  }

  std::vector<std::string> getUnread(const Case &theCase) const override {
    if (!beta && theCase.params.at("beta") == 0)
      return {"C"};
    return {};
  }

  Expected<std::vector<Output>>
  getOutputs(const Bindings &bindings) const override;

  /// The first thing wrong with the config.
  std::string failure;

private:
  void fail(const Twine &message) {
    if (failure.empty())
      failure = message.str();
  }

  void refuse(StringRef key) {
    fail(formatv("there is no reference for \"{0}\": {1}", key,
                 *config.get(key)));
  }

  std::string getWord(StringRef key, StringRef otherwise) {
    if (config.get(key) && !config.getString(key))
      refuse(key);
    return config.getString(key).value_or(otherwise).lower();
  }

  bool getFlag(StringRef key) {
    if (config.get(key) && !config.getBoolean(key))
      refuse(key);
    return config.getBoolean(key).value_or(false);
  }

  Expr getSize(StringRef key) {
    if (std::optional<int64_t> size = config.getInteger(key))
      return *size;
    const Param *param = kernel.findParam(key);
    if (!param || getInfo(param->type).isFloat())
      fail(key + " is neither fixed there nor an integer parameter");
    return Expr::param(key);
  }

  /// Nothing if it is given at run time.
  std::optional<double> getScalar(StringRef key, double otherwise) {
    if (std::optional<double> number = config.getNumber(key))
      return number;
    if (!getFlag(key))
      return otherwise;
    if (!kernel.findParam(key))
      fail(key + " is given at run time, but no parameter has that name");
    return std::nullopt;
  }

  /// The buffer must have the type that the config gives to `operand`.
  void requireBuffer(StringRef name, StringRef operand) {
    const Buffer *buffer = kernel.findBuffer(name);
    if (!buffer)
      return fail("it needs a buffer called " + name);
    StringRef actual = getInfo(buffer->type).name;
    std::string shared = getWord("dtype", actual);
    if (shared == "i8" && operand == "D")
      shared = "i32";
    std::string wanted = getWord(("dtype" + operand).str(), shared);
    if (wanted != actual)
      fail("it makes " + name + " " + wanted + ", but the buffer is " + actual);
  }

  /// A buffer as `batch` matrices of `rows` x `columns`.
  View getMatrix(const Case &theCase, StringRef name, const View &buffer,
                 uint64_t count, uint64_t rows, uint64_t columns,
                 bool isTransposed) const {
    auto get = [&](const std::string &param, uint64_t dense) {
      auto found = theCase.sizes.find(param);
      return found == theCase.sizes.end() ? dense : found->second;
    };
    bool rowsAreAdjacent = isTransposed != isColumnMajor;
    uint64_t leading =
        get("ld" + name.lower(), rowsAreAdjacent ? rows : columns);
    uint64_t batchStride = get("stride" + name.str(), rows * columns);
    return {buffer.data,
            buffer.type,
            {count, rows, columns},
            rowsAreAdjacent ? Index{batchStride, 1, leading}
                            : Index{batchStride, leading, 1}};
  }

  const Kernel &kernel;
  const json::Object &config;
  std::string transpose;
  bool isColumnMajor = false, isBatched = false, hasBias = false;
  const Activation *activation = nullptr;
  std::optional<double> alpha, beta;
  Expr batch;
};
} // namespace

static TensorPtr makeResult(const LinearForm &form,
                            const Activation &activation, ElementType type,
                            double productError) {
  TensorPtr sums = makeProduct({makeInput(form.a), /*kIsLast=*/true},
                               {makeInput(form.b), /*kIsLast=*/false},
                               form.sumType, productError);
  return makeComputed(sums->shape, [=, &activation](IndexRef index) {
    Approx x = sums->at(index);
    x = multiply(x, {form.alpha}, type);
    if (form.c)
      x = add(x, multiply({form.c->get(index)}, {form.beta}, type), type);
    if (form.bias)
      x = add(x, {form.bias->get(index)}, type);
    return activation.apply(x);
  });
}

Expected<std::vector<Output>>
ConfigReference::getOutputs(const Bindings &bindings) const {
  const Case &theCase = bindings.theCase;
  auto [m, n, k] = *theCase.shape;
  uint64_t count = cantFail(batch.evaluate(theCase.sizes));
  std::string mismatch;
  auto agreed = [&](StringRef name, View view) {
    const View &stated = bindings.before.at(name);
    if (mismatch.empty() && getFootprint(view) != getFootprint(stated))
      mismatch = formatv(
          "the manifest gives {0} shape {1} and strides {2}, but its config "
          "means shape {3} and strides {4}",
          name, formatIndex(stated.shape), formatIndex(stated.strides),
          formatIndex(IndexRef(view.shape).drop_front(!isBatched)),
          formatIndex(IndexRef(view.strides).drop_front(!isBatched)));
    return view;
  };
  auto matrix = [&](StringRef name, uint64_t rows, uint64_t columns, char op) {
    const auto &views = name == "D" ? bindings.after : bindings.before;
    return agreed(name, getMatrix(theCase, name, views.at(name), count, rows,
                                  columns, op == 't'));
  };

  LinearForm form{matrix("A", m, k, transpose[0]),
                  matrix("B", k, n, transpose[1])};
  View d = matrix("D", m, n, 'n');
  form.sumType = !getInfo(form.a.type).isFloat()   ? ElementType::I32
                 : form.a.type == ElementType::F64 ? ElementType::F64
                                                   : ElementType::F32;
  ElementType type = d.type == ElementType::F64 || !getInfo(d.type).isFloat()
                         ? form.sumType
                         : ElementType::F32;
  form.alpha = roundTo(type, alpha ? *alpha : theCase.params.at("alpha"));
  form.beta = roundTo(type, beta ? *beta : theCase.params.at("beta"));
  if (form.beta != 0)
    form.c = matrix("C", m, n, 'n');
  if (hasBias) {
    const View &bias = bindings.before.at("bias");
    agreed("bias", {bias.data, bias.type, {1, n}, {0, 1}});
    form.bias = {bias.data, bias.type, d.shape, {0, 0, 1}};
  }
  if (!mismatch.empty())
    return createStringError(mismatch);

  Output output{"D", isBatched ? 3U : 2U, d,
                makeResult(form, *activation, type, bindings.productError)};
  if (activation->name == "none" && getInfo(form.sumType).isFloat())
    output.linear = form;
  return std::vector{output};
}

ReferenceOrError mcemm::runner::createConfigReference(const Kernel &kernel) {
  auto reference = std::make_unique<ConfigReference>(kernel);
  if (!reference->failure.empty())
    return createStringError("in its config, " + reference->failure);
  return reference;
}
