//===- Config.cpp - From a config's layers to its kernels -----------------===//

#include "mcemm/Config/Config.h"

#include "Layers.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace mcemm;
using namespace mcemm::config;

namespace {
/// The assignments that make one kernel; a later one overrides an earlier.
using Stack = SmallVector<const Assignment *>;

class Expander {
public:
  Expander(const Layers &layers, Config &config, Reporter &reporter)
      : layers(layers), config(config), reporter(reporter) {
    append_range(stack, make_pointer_range(layers.defaults.assignments));
  }

  void expand();

private:
  bool checkCount();
  void expandMatrix(ArrayRef<std::vector<Assignment>> axes);
  void addKernel(unsigned line);
  void checkSame(const Kernel &kernel, const Kernel &earlier);
  /// Reports an error at the line that gave `key` its value for this kernel.
  void refuse(const Kernel &kernel, StringRef key, const Twine &text);

  const Layers &layers;
  Config &config;
  Reporter &reporter;
  Stack stack;
  StringMap<size_t> indexOfName;
};
} // namespace

/// Why dense rows cannot start where `align` promises, if they cannot.
static std::optional<std::string> whyMisaligned(const Settings &s) {
  if (!s.isDense() || !s.alignBytes)
    return std::nullopt;
  struct Matrix {
    StringRef name;
    int64_t rows, columns;
  };
  Matrix matrices[] = {
      s.transposesA() ? Matrix{"A", *s.k, *s.m} : Matrix{"A", *s.m, *s.k},
      s.transposesB() ? Matrix{"B", *s.n, *s.k} : Matrix{"B", *s.k, *s.n},
      {"D", *s.m, *s.n}};
  int64_t kept = *s.alignBytes;
  const Matrix *worst = nullptr;
  for (const Matrix &matrix : matrices) {
    int64_t rowBytes = matrix.columns * s.getElementBytes();
    if (matrix.rows > 1 && rowBytes % kept) {
      kept = MinAlign(kept, rowBytes);
      worst = &matrix;
    }
  }
  if (!worst)
    return std::nullopt;
  return formatv("\"align\" is {0}, but with M, N and K all fixed rows are "
                 "dense, and those of {1} are {2} bytes apart; {3} would work, "
                 "or leave a size out and pad the rows",
                 *s.alignBytes, worst->name,
                 worst->columns * s.getElementBytes(), kept);
}

void Expander::refuse(const Kernel &kernel, StringRef key, const Twine &text) {
  unsigned line = kernel.line;
  for (const Assignment *assignment : stack)
    if (assignment->key->name == key)
      line = assignment->line;
  reporter.error(line, text, kernel.line,
                 "in the kernel " + kernel.settings.name);
}

void Expander::checkSame(const Kernel &kernel, const Kernel &earlier) {
  for (const KernelKey &key : getKernelKeys()) {
    KeyValue ours = key.field.get(kernel.settings);
    KeyValue theirs = key.field.get(earlier.settings);
    if (ours == theirs)
      continue;
    reporter.error(kernel.line,
                   formatv("two kernels are named {0}, but {1} is {2} in one "
                           "and {3} in the other; give each its own \"name\", "
                           "or none",
                           quote(kernel.settings.name), quote(key.name),
                           formatValue(theirs), formatValue(ours)),
                   earlier.line, "the first comes from here");
    return;
  }
}

void Expander::addKernel(unsigned line) {
  if (reporter.isFull())
    return;
  Kernel kernel;
  kernel.line = line;
  Settings &settings = kernel.settings;
  for (const Assignment *assignment : stack)
    assignment->key->field.set(settings, assignment->value);
  if (settings.alignBytes <= settings.getElementBytes())
    settings.alignBytes.reset();
  if (settings.name.empty())
    settings.name = deriveName("gemm", settings,
                               [](StringRef key) { return key != "name"; });

  // Equal settings have equal names, so this also merges equal kernels.
  auto [entry, isNew] =
      indexOfName.try_emplace(settings.name, config.kernels.size());
  if (!isNew)
    return checkSame(kernel, config.kernels[entry->second]);

  if (std::optional<std::string> reason = whyMisaligned(settings))
    refuse(kernel, "align", *reason);
  Expected<gemm::Choice> choice = gemm::chooseSchedule(
      settings.schedule, settings.getProblem(), *config.target);
  if (choice)
    kernel.choice = std::move(*choice);
  else
    handleAllErrors(choice.takeError(), [&](const gemm::ScheduleError &error) {
      refuse(kernel, error.key, error.text);
    });
  config.kernels.push_back(std::move(kernel));
}

void Expander::expandMatrix(ArrayRef<std::vector<Assignment>> axes) {
  if (axes.empty())
    return addKernel(layers.matrixLine);
  for (const Assignment &assignment : axes.front()) {
    stack.push_back(&assignment);
    expandMatrix(axes.drop_front());
    stack.pop_back();
  }
}

bool Expander::checkCount() {
  uint64_t count = !layers.axes.empty();
  for (const std::vector<Assignment> &axis : layers.axes)
    count = SaturatingMultiply<uint64_t>(count, axis.size());
  unsigned line = layers.matrixLine;
  if (count <= kMaxKernels) {
    if (count + layers.kernels.size() <= kMaxKernels)
      return true;
    line = layers.kernels[kMaxKernels - count].line;
  }
  count = SaturatingAdd<uint64_t>(count, layers.kernels.size());
  reporter.error(line, formatv("the config gives {0}{1} kernels, but the limit "
                               "is {2}; split it into several files",
                               count == UINT64_MAX ? "over " : "", count,
                               kMaxKernels));
  return false;
}

void Expander::expand() {
  if (!checkCount())
    return;
  if (!layers.axes.empty())
    expandMatrix(layers.axes);
  else if (layers.kernels.empty())
    addKernel(layers.defaults.line);
  for (const Layer &layer : layers.kernels) {
    append_range(stack, make_pointer_range(layer.assignments));
    addKernel(layer.line);
    stack.pop_back_n(layer.assignments.size());
  }
}

std::optional<Config> config::read(StringRef text, StringRef fileName,
                                   const gemm::Target *target,
                                   MessageHandler handler) {
  std::optional<Node> root = parseJson(text, fileName, handler);
  if (!root)
    return std::nullopt;
  Reporter reporter(fileName, handler);
  Layers layers = readLayers(*root, reporter);
  if (reporter.hasFailed())
    return std::nullopt;

  Config config;
  config.output = layers.output.value_or(config.output);
  config.target = target ? target : layers.target;
  if (!config.target)
    config.target = &gemm::getTargets().front();
  Expander(layers, config, reporter).expand();
  if (reporter.hasFailed())
    return std::nullopt;
  return config;
}
