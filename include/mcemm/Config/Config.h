//===- Config.h - The JSON config, read and checked -----------------------===//
//
// Internal. docs/config.md describes the file.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_CONFIG_CONFIG_H
#define MCEMM_CONFIG_CONFIG_H

#include "mcemm/Config/Message.h"
#include "mcemm/Dialect/Gemm/Schedule/Schedule.h"

#include "llvm/Support/JSON.h"

#include <variant>

namespace mcemm::config {

constexpr size_t kMaxBytes = 16 << 20;
constexpr size_t kMaxDepth = 64;
constexpr size_t kMaxKernels = 20000;
constexpr llvm::StringLiteral kDefaultOutput = "gemm_generated.metal";

/// Alpha or beta. `true`: given at run time. `false`: left out. A number: built
/// in.
using Factor = std::variant<bool, float>;

/// A value for each kernel key.
struct Settings {
  std::string name;
  std::string dtype = "f32";
  std::string transpose = "nn";
  Factor alpha = false, beta = false;
  bool bias = false;
  std::string activation = "none";
  std::optional<int64_t> m, n, k;
  /// Unset if no more than one element.
  std::optional<int64_t> alignBytes;
  /// The user's choices alone.
  gemm::ScheduleRequest schedule;

  int64_t getElementBytes() const;
  bool transposesA() const { return transpose[0] != 'n'; }
  bool transposesB() const { return transpose[1] != 'n'; }
  bool readsC() const { return beta != Factor(false); }
  /// Whether rows follow one another with no gap, so that no stride is given.
  bool isDense() const { return m && n && k; }
  gemm::Problem getProblem() const;
  /// Such as "D = gelu(alpha * A * B^T + bias)".
  std::string getFormula() const;
  /// Such as "epilogue_f16_bias_gelu"; equal for equal epilogues, and no
  /// others.
  std::string getEpilogueName() const;
};

struct Kernel {
  /// Its `name` is set, if only by derivation.
  Settings settings;
  gemm::Choice choice;
  /// The line of the config that gives rise to the kernel.
  unsigned line = 0;
};

struct Config {
  std::string output = kDefaultOutput.str();
  const gemm::Target *target = nullptr;
  /// Those of `matrix`, then those of `kernels`. No two have one name.
  std::vector<Kernel> kernels;
};

/// Reads a config and chooses its kernels' schedules, for `target` unless that
/// is null. Returns nothing if it reported an error.
std::optional<Config> read(llvm::StringRef text, llvm::StringRef fileName,
                           const gemm::Target *target, MessageHandler handler);

/// The target that a user means by `name`, or an error that lists the targets.
llvm::Expected<const gemm::Target *> parseTarget(llvm::StringRef name);

/// What a derived name says of the operation, after the type and the transpose:
/// such as "bias_relu", with nothing of sizes, alignment or the schedule.
std::string getOperationName(Settings settings);

/// A `kernels` entry with every key resolved, that gives a kernel of these
/// settings and this schedule under any chooser.
llvm::json::Object toEntry(const Settings &settings,
                           const gemm::Schedule &schedule);

} // namespace mcemm::config

#endif // MCEMM_CONFIG_CONFIG_H
