//===- Case.h - What the user asks to have run, and each run --------------===//
//
// Internal.
//
//===----------------------------------------------------------------------===//

#ifndef MCEMM_RUNNER_CASE_H
#define MCEMM_RUNNER_CASE_H

#include "mcemm/Manifest/Expr.h"
#include "mcemm/Runner/Values.h"

#include <map>
#include <set>
#include <variant>

namespace mcemm::runner {

struct Shape {
  uint64_t m = 0, n = 0, k = 0;

  /// From "MxNxK".
  static llvm::Expected<Shape> parse(llvm::StringRef text);
  std::string str() const;
};

/// What fills the inputs that the user has not given.
enum class Data {
  /// From -3 to 3, so that sums are exact.
  Integers,
  /// Uniform from -1 to 1.
  Random,
};

/// The elements of a buffer as the user gives them.
class GivenValues {
public:
  /// Takes the name of a .npy file; numbers with commas between them, which are
  /// repeated in row-major order; or an expression of the kernel's parameters
  /// and the position `i0`, `i1`, ..., read as a signed integer.
  static llvm::Expected<GivenValues> parse(llvm::StringRef text);

  /// Null unless the values have a shape of their own.
  const Array *getArray() const { return std::get_if<Array>(&source); }

  /// Visits each position of `buffer.asReal()` with its value.
  llvm::Error forEach(const View &buffer, const manifest::Sizes &sizes,
                      llvm::function_ref<void(IndexRef, double)> visit) const;

private:
  using Source = std::variant<std::vector<double>, Array, manifest::Expr>;
  explicit GivenValues(Source source) : source(std::move(source)) {}

  Source source;
};

/// Whatever is left unset here varies from one default case to the next.
struct Request {
  std::vector<Shape> shapes;
  /// Names that a kernel lacks mean nothing to it, here and below.
  std::map<std::string, double> params;
  /// The least number of elements between the rows of each matrix.
  std::optional<uint64_t> pad;
  /// How far to move each pointer, in units of the alignment it is promised.
  std::optional<uint64_t> offset;
  /// Whether C and D are one buffer.
  bool alias = false;
  std::optional<Data> data;
  uint64_t seed = 1;
  /// By buffer: what to put in inputs, and what outputs must hold exactly.
  std::map<std::string, GivenValues> inputs, expected;
  /// The buffers to copy out after a run.
  std::set<std::string> kept;
  /// Whether a kernel with no shape asked for gets one that is worth timing,
  /// instead of those that find faults.
  bool forTiming = false;
  /// Whether to run each shape just once.
  bool oneCasePerShape = false;
};

/// One launch, with a value for every parameter.
struct Case {
  /// Absent if the kernel is not one product.
  std::optional<Shape> shape;
  std::map<std::string, double> params;
  /// The integer ones among `params`.
  manifest::Sizes sizes;
  uint64_t offset = 0;
  bool alias = false;
  Data data = Data::Random;
  /// The options of mcemm-run that give this case, beside those that the user
  /// gave.
  std::string options;
  /// Of the cases that differ only in their data, whether this is the one whose
  /// time and work are reported.
  bool isMeasured = true;
};

} // namespace mcemm::runner

#endif // MCEMM_RUNNER_CASE_H
