//===- Schedule.cpp - Schedules and requests ------------------------------===//

#include "mcemm/Dialect/Gemm/Schedule/Schedule.h"

using namespace mcemm::gemm;
using llvm::StringRef;

char ScheduleError::ID;

static constexpr llvm::StringLiteral kUnitNames[] = {"matrix", "dot", "thread",
                                                     "tensor", "vector"};

StringRef mcemm::gemm::stringifyUnit(Unit unit) {
  return kUnitNames[int(unit)];
}

std::optional<Unit> mcemm::gemm::symbolizeUnit(StringRef name) {
  for (auto [number, known] : llvm::enumerate(kUnitNames))
    if (name == known)
      return Unit(number);
  return std::nullopt;
}

ScheduleRequest ScheduleRequest::exactly(const Schedule &s) {
  ScheduleRequest request{s.unit,         s.tileM,    s.tileN,   s.tileK,
                          s.warpM,        s.warpN,    s.warpK,   s.stages,
                          s.paddingBytes, s.prefetch, s.swizzle, s.splitK};
  if (s.unit == Unit::Thread) {
    request.threadM = s.threadM;
    request.threadN = s.threadN;
    request.unroll = s.unroll;
  }
  if (s.relaxedPrecision)
    request.relaxedPrecision = true;
  return request;
}

std::optional<Schedule> ScheduleRequest::getIfComplete() const {
  if (!unit || !tileM || !tileN || !tileK || !warpM || !warpN || !warpK ||
      !stages || !paddingBytes || !prefetch || !swizzle ||
      splitK.value_or(kAutoSplitK) == kAutoSplitK ||
      (unit == Unit::Thread && (!threadM || !threadN || !unroll)))
    return std::nullopt;
  return Schedule{*unit,
                  *tileM,
                  *tileN,
                  *tileK,
                  *warpM,
                  *warpN,
                  *warpK,
                  *stages,
                  *paddingBytes,
                  *prefetch,
                  *swizzle,
                  *splitK,
                  threadM.value_or(0),
                  threadN.value_or(0),
                  unroll.value_or(0),
                  relaxedPrecision.value_or(false)};
}
