//===- Settings.cpp - What follows from a kernel's settings ---------------===//

#include "Keys.h"

#include "mcemm/Manifest/ElementType.h"

using namespace llvm;
using namespace mcemm;
using namespace mcemm::config;

int64_t Settings::getElementBytes() const {
  return manifest::getInfo(*manifest::parseElementType(dtype)).sizeBytes;
}

gemm::Problem Settings::getProblem() const {
  int64_t bytes = getElementBytes();
  gemm::Problem problem;
  problem.a = {bytes, alignBytes.value_or(bytes), transposesA()};
  problem.b = {bytes, alignBytes.value_or(bytes), transposesB()};
  std::tie(problem.m, problem.n, problem.k) = std::tie(m, n, k);
  return problem;
}

/// "alpha * ", "0.5 * " or nothing.
static std::string formatFactor(const Factor &factor, StringRef name) {
  if (factor == Factor(false) || factor == Factor(1.0f))
    return "";
  const float *number = std::get_if<float>(&factor);
  return (number ? formatNumber(*number) : name.str()) + " * ";
}

std::string Settings::getFormula() const {
  std::string sum = formatFactor(alpha, "alpha") +
                    (transposesA() ? "A^T * " : "A * ") +
                    (transposesB() ? "B^T" : "B");
  if (readsC())
    sum += " + " + formatFactor(beta, "beta") + "C";
  if (bias)
    sum += " + bias";
  return "D = " + (activation == "none" ? sum : activation + "(" + sum + ")");
}

std::string Settings::getEpilogueName() const {
  return deriveName("epilogue", *this, [](StringRef key) {
    return is_contained({"dtype", "alpha", "beta", "bias", "activation"}, key);
  });
}

std::string config::getOperationName(Settings settings) {
  settings.m = settings.n = settings.k = settings.alignBytes = std::nullopt;
  settings.schedule = {};
  std::string name = deriveName("", settings, [](StringRef key) {
    return !is_contained({"name", "dtype", "transpose"}, key);
  });
  return name.erase(0, 1);
}

json::Object config::toEntry(const Settings &settings,
                             const gemm::Schedule &schedule) {
  Settings resolved = settings;
  resolved.alignBytes =
      settings.alignBytes.value_or(settings.getElementBytes());
  resolved.schedule = gemm::ScheduleRequest::exactly(schedule);
  resolved.schedule.hintM = settings.schedule.hintM;
  resolved.schedule.hintN = settings.schedule.hintN;
  resolved.schedule.hintK = settings.schedule.hintK;

  json::Object entry;
  for (const KernelKey &key : getKernelKeys())
    std::visit(makeVisitor([](std::monostate) {},
                           [&](const auto &value) { entry[key.name] = value; }),
               key.field.get(resolved));
  return entry;
}
