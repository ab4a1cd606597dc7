//===- Explain.cpp - Why a schedule was chosen ----------------------------===//

#include "Choose.h"

using namespace mcemm::gemm;
using llvm::formatv;

std::string UnitModel::explainWarp(const Target &target) const {
  return formatv("the fewest loads for each sum that keeps within {0} "
                 "registers and the cores busy",
                 target.maxRegisters);
}

void UnitModel::explainStaging(const Schedule &s, const ScheduleRequest &r,
                               Say say) const {
  bool choosesStaging = canStage() && !packsTiles();
  if (choosesStaging)
    say(formatv("stages {0}", s.stages), r.stages.has_value(),
        s.stages == 0   ? "this family's cache is as fast as threadgroup memory"
        : s.stages == 1 ? "a second would crowd out other threadgroups, or K "
                          "is a single step"
                        : "a second buffer saves one barrier in two");
  if (s.directB)
    say("directB true", r.directB.has_value(),
        "Apple's own kernels for this family stage A alone");
  if (choosesStaging && s.stages > 0) {
    say(formatv("padding {0}", s.paddingBytes), r.paddingBytes.has_value(),
        s.paddingBytes > 0 ? "spreads a fragment's rows over memory banks"
                           : "dropped so that the tiles fit");
    say(formatv("prefetch {0}", s.prefetch), r.prefetch.has_value(),
        s.prefetch ? "loads overlap the multiplies, and registers allow it"
                   : "registers do not allow it, or K is a single step");
  }
}

std::vector<std::string> mcemm::gemm::explain(const Schedule &s,
                                              const Search &search) {
  const auto &[r, problem, target, workload] = search;
  const UnitModel &model = getUnitModel(s.unit);
  std::vector<std::string> reasons;
  auto say = [&](const llvm::Twine &what, bool given, const llvm::Twine &why) {
    reasons.push_back((what + ": " + (given ? "as given" : why)).str());
  };
  std::string sizes =
      workload.known
          ? formatv("{0}x{1}x{2}", workload.m, workload.n, workload.k).str()
          : "usual sizes";

  say("unit " + stringifyUnit(s.unit), r.unit.has_value(), model.explainUnit());
  say(formatv("tile {0}x{1}x{2}", s.tileM, s.tileN, s.tileK),
      r.tileM && r.tileN && r.tileK,
      "the least counted work for " + sizes + " on " +
          llvm::Twine(workload.cores) + " cores, within the target's budgets");
  say(formatv("warp {0}x{1}x{2}", s.warpM, s.warpN, s.warpK),
      r.warpM && r.warpN, model.explainWarp(target));
  if (s.threadM > 0)
    say(formatv("thread {0}x{1}", s.threadM, s.threadN), r.threadM && r.threadN,
        "the most sums for each load that the registers hold");
  model.explainStaging(s, r, say);
  say(formatv("swizzle {0}", s.swizzle), r.swizzle.has_value(),
      s.swizzle > 1 ? "rows of tiles share each read of B, which may outgrow "
                      "the cache"
                    : "B fits in the cache, or is read once");
  if (r.splitK)
    say(formatv("splitK {0}", s.splitK), r.splitK != kAutoSplitK,
        formatv("{0:F0} tiles {1} the cores", workload.getTiles(s),
                s.splitK > 1 ? "alone would not fill"
                             : "are as good as slices of K at filling"));
  return reasons;
}

std::string Choice::describe(const Problem &problem,
                             const Target &target) const {
  std::string text;
  auto addLines = [&](const Choice &choice, llvm::StringRef newLine) {
    for (const std::string &reason : choice.reasons)
      text += newLine.str() + reason;
    if (std::optional<Schedule> other =
            chooseForLongStrides(choice.schedule, problem, target))
      text += formatv("{0}rows over {1} elements apart: staged in a dispatch "
                      "of their own, {2} of K at a step",
                      newLine, kMaxTensorStride, other->tileK);
    Resources used = estimateResources(choice.schedule, problem, target);
    text += formatv("{0}{1} thread{2}, {3} of {4} bytes of threadgroup memory, "
                    "about {5} of {6} registers, {7:F1} FLOP per byte loaded",
                    newLine, used.threads, used.threads == 1 ? "" : "s",
                    used.threadgroupBytes, target.maxThreadgroupBytes,
                    used.registers, target.maxRegisters, used.flopPerByte);
  };
  addLines(*this, "\n  ");
  int64_t least = 1;
  for (const Choice &range : ranges) {
    auto [most, countsResults] = range.end;
    text += formatv(countsResults   ? "\n  for {2} from {0}, up to {1} results:"
                    : least == most ? "\n  for {2} = {0}{1}:"
                                    : "\n  for {2} = {0} to {1}:",
                    least,
                    least == most && !countsResults ? "" : std::to_string(most),
                    problem.grouped ? "rows in the average group" : "M");
    addLines(range, "\n    ");
    if (!countsResults)
      least = most + 1;
  }
  return text;
}
