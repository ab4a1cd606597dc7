//===- Options.cpp - mcemm-run's command line -----------------------------===//

#include "Options.h"
#include "mcemm/Driver/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"

using namespace llvm;
using namespace mcemm::runner;

namespace {
struct Flags {
  cl::OptionCategory general{"General options"}, cases{"What to run"},
      values{"Operand values"}, measuring{"Measuring and tuning"};

  cl::opt<std::string> input{cl::Positional, cl::Required, cl::cat(general),
                             cl::desc("<manifest, or prepared directory>")};
  cl::opt<std::string> device{
      "device", cl::cat(general), cl::value_desc("name"),
      cl::desc("Where to run: cpu, cuda, metal or opencl "
               "(default: metal on macOS, else cpu)")};
  cl::list<std::string> deviceOptions{"device-option", cl::cat(general),
                                      cl::value_desc("KEY=VALUE"),
                                      cl::desc("A setting of that device")};
  cl::opt<std::string> prepare{
      "prepare", cl::cat(general), cl::value_desc("dir"),
      cl::desc("Only build, into a directory that runs with no compiler")};
  cl::opt<unsigned> jobs{"j", cl::Prefix, cl::cat(general), cl::value_desc("n"),
                         cl::desc("Threads to use (default: one a core)")};
  cl::opt<bool> verbose{"verbose", cl::cat(general),
                        cl::desc("List each case")};

  cl::list<std::string> kernels{
      "kernel", cl::CommaSeparated, cl::cat(cases), cl::value_desc("name"),
      cl::desc("Only this kernel; * matches any text")};
  cl::list<std::string> shapes{
      "shape", cl::CommaSeparated, cl::cat(cases), cl::value_desc("MxNxK"),
      cl::desc("This shape instead of the default cases")};
  cl::list<std::string> params{
      "param", cl::cat(cases), cl::value_desc("NAME=VALUE"),
      cl::desc("A parameter's value, such as lda=13 or beta=0.5")};
  cl::opt<unsigned> pad{"pad", cl::cat(cases), cl::value_desc("n"),
                        cl::desc("Leave at least n elements between rows")};
  cl::opt<unsigned> offset{"offset", cl::cat(cases), cl::value_desc("n"),
                           cl::desc("Move each pointer by n elements, or n "
                                    "times its promised alignment")};
  cl::opt<bool> alias{"alias", cl::cat(cases),
                      cl::desc("Make C and D one buffer")};

  cl::opt<Data> data{
      "data", cl::cat(values), cl::desc("What fills the inputs"),
      cl::values(
          clEnumValN(Data::Integers, "integers", "-3 to 3; sums are exact"),
          clEnumValN(Data::Random, "random", "uniform from -1 to 1"))};
  cl::opt<uint64_t> seed{"seed", cl::init(1), cl::cat(values),
                         cl::value_desc("n"),
                         cl::desc("Seeds all that is random (default: 1)")};
  cl::list<std::string> set{"set", cl::cat(values),
                            cl::value_desc("BUFFER=VALUES"),
                            cl::desc("Fill an input from a .npy file, numbers, "
                                     "or an expression of i0, i1, ...")};
  cl::list<std::string> expect{
      "expect", cl::cat(values), cl::value_desc("BUFFER=VALUES"),
      cl::desc("Fail unless a buffer ends up holding exactly these")};
  cl::list<std::string> print{"print", cl::CommaSeparated, cl::cat(values),
                              cl::value_desc("BUFFER"),
                              cl::desc("Print a buffer after the run")};
  cl::list<std::string> save{
      "save", cl::cat(values), cl::value_desc("BUFFER=FILE"),
      cl::desc("Write a buffer to a .npy file after the run")};

  cl::opt<bool> count{
      "count", cl::cat(measuring),
      cl::desc("Report bytes moved, barriers and multiply-adds")};
  cl::opt<bool> profile{"profile", cl::cat(measuring),
                        cl::desc("Report time, TFLOP/s and GB/s")};
  cl::opt<bool> tune{
      "tune", cl::cat(measuring),
      cl::desc("Search for the fastest schedules and write them as a config")};
  cl::opt<bool> cold{"cold", cl::cat(measuring),
                     cl::desc("Time with the operands out of cache")};
  cl::opt<double> budget{"budget", cl::init(60), cl::cat(measuring),
                         cl::value_desc("seconds"),
                         cl::desc("How long to tune in all (default: 60)")};
  cl::opt<unsigned> candidates{
      "candidates", cl::init(64), cl::cat(measuring), cl::value_desc("n"),
      cl::desc("The most schedules to try for a kernel (default: 64)")};
  cl::opt<Format> format{
      "format", cl::init(Format::Table), cl::cat(measuring),
      cl::desc("How to write the report"),
      cl::values(clEnumValN(Format::Table, "table", "aligned text (default)"),
                 clEnumValN(Format::CSV, "csv", "comma-separated values"),
                 clEnumValN(Format::JSON, "json", "a list of objects"))};
  cl::opt<std::string> output{
      "o", cl::cat(measuring), cl::value_desc("file"),
      cl::desc("Where to write the report (default: -) or the tuned config "
               "(default: tuned.json)")};
};
} // namespace

/// Calls `take` with both sides of each NAME=VALUE of a flag.
static Error forEachPair(const cl::list<std::string> &flag,
                         function_ref<Error(std::string, StringRef)> take) {
  for (StringRef pair : flag) {
    auto [name, value] = pair.split('=');
    Error error = name.empty() || value.empty()
                      ? createStringError("expected " + flag.ValueStr)
                      : take(name.trim().str(), value.trim());
    if (error)
      return createStringError("--" + flag.ArgStr + " " + pair + ": " +
                               toString(std::move(error)));
  }
  return Error::success();
}

static Error readPairs(const cl::list<std::string> &flag,
                       std::map<std::string, std::string> &pairs) {
  return forEachPair(flag, [&](const std::string &name, StringRef value) {
    pairs[name] = value;
    return Error::success();
  });
}

static Error readValues(const cl::list<std::string> &flag,
                        std::map<std::string, GivenValues> &buffers) {
  return forEachPair(flag,
                     [&](const std::string &name, StringRef text) -> Error {
                       Expected<GivenValues> values = GivenValues::parse(text);
                       if (values)
                         buffers.insert_or_assign(name, std::move(*values));
                       return values.takeError();
                     });
}

static Error readRequest(const Flags &flags, Request &request) {
  for (StringRef text : flags.shapes)
    if (Error error =
            Shape::parse(text).moveInto(request.shapes.emplace_back()))
      return createStringError("--shape: " + toString(std::move(error)));
  constexpr unsigned kMaxOffset = 4096;
  if (flags.offset > kMaxOffset)
    return createStringError("--offset may be at most " + Twine(kMaxOffset));
  if (flags.pad.getNumOccurrences())
    request.pad = flags.pad;
  if (flags.offset.getNumOccurrences())
    request.offset = flags.offset;
  if (flags.data.getNumOccurrences())
    request.data = flags.data;
  request.alias = flags.alias;
  request.seed = flags.seed;
  if (Error error = readValues(flags.set, request.inputs))
    return error;
  if (Error error = readValues(flags.expect, request.expected))
    return error;
  return forEachPair(
      flags.params, [&](const std::string &name, StringRef value) {
        return to_float(value, request.params[name])
                   ? Error::success()
                   : createStringError("the value is not a number");
      });
}

static Error checkCombination(const Flags &flags) {
  bool measures = flags.count || flags.profile;
  if (flags.tune && (measures || !flags.print.empty() || !flags.save.empty()))
    return createStringError(
        "--tune does not go with --count, --profile, --print or --save");
  if (flags.format.getNumOccurrences() && !measures)
    return createStringError("--format needs --count or --profile");
  if (!flags.output.empty() && !measures && !flags.tune)
    return createStringError("-o needs --count, --profile or --tune");
  if (flags.cold && !flags.profile && !flags.tune)
    return createStringError("--cold needs --profile or --tune");
  if (!flags.tune && (flags.budget.getNumOccurrences() ||
                      flags.candidates.getNumOccurrences()))
    return createStringError("--budget and --candidates need --tune");
  if (!(flags.budget > 0) || flags.candidates == 0)
    return createStringError("--budget and --candidates must be above 0");
  return Error::success();
}

Expected<Options> mcemm::runner::parseCommandLine(int argc, char **argv) {
  Flags flags;
  cl::HideUnrelatedOptions(
      {&flags.general, &flags.cases, &flags.values, &flags.measuring});
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "mcemm-run " << mcemm::getVersion() << "\n";
  });
  cl::ParseCommandLineOptions(argc, argv,
                              "Runs the kernels of a manifest and checks them "
                              "against a float64 reference\n");

  Options options;
  Request &request = options.request;
  if (Error error = checkCombination(flags))
    return error;
  if (Error error = readRequest(flags, request))
    return error;
  if (Error error = readPairs(flags.deviceOptions, options.deviceSettings))
    return error;
  if (Error error = readPairs(flags.save, options.saved))
    return error;
  options.input = flags.input;
  options.device = flags.device.empty()
                       ? sys::Process::GetEnv("MCEMM_DEVICE").value_or("")
                       : flags.device.getValue();
  options.kernels = flags.kernels;
  options.printed = flags.print;
  options.count = flags.count;
  options.profile = flags.profile;
  options.tune = flags.tune;
  options.verbose = flags.verbose;
  options.timing.cold = flags.cold;
  options.budgetSeconds = flags.budget;
  options.maxCandidates = flags.candidates;
  options.prepareDirectory = flags.prepare;
  options.format = flags.format;
  options.output = flags.output;
  options.jobs = flags.jobs;

  request.kept.insert(options.printed.begin(), options.printed.end());
  for (const auto &[name, path] : options.saved)
    request.kept.insert(name);
  request.forTiming = options.profile || options.tune;
  request.oneCasePerShape = options.count || !request.kept.empty() ||
                            !request.inputs.empty() ||
                            !request.expected.empty();
  return options;
}
