//===- Files.cpp - Reading inputs and replacing outputs -------------------===//

#include "mcemm/Driver/Files.h"

#include "mcemm/Support/Language.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <list>
#include <tuple>

using namespace llvm;
using namespace llvm::sys;
using namespace mcemm;

static Error cannot(StringRef verb, StringRef path, std::error_code code) {
  return createStringError(code, Twine("cannot ") + verb + " '" + path +
                                     "': " + code.message());
}

Expected<std::string> mcemm::readFile(StringRef path, size_t limitBytes) {
  Expected<fs::file_t> file =
      path == "-" ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    return cannot("read", path, errorToErrorCode(file.takeError()));
  scope_exit close([&] {
    if (path != "-")
      std::ignore = fs::closeFile(*file);
  });

  std::string text;
  std::vector<char> chunk(1 << 16);
  while (text.size() <= limitBytes) {
    Expected<size_t> count = fs::readNativeFile(*file, chunk);
    if (!count)
      return cannot("read", path, errorToErrorCode(count.takeError()));
    if (*count == 0)
      break;
    text.append(chunk.data(), *count);
  }
  return text;
}

StringRef mcemm::getSourceExtension(StringRef target) {
  return isOpenCLTarget(target) ? ".cl" : ".metal";
}

StringRef mcemm::getSourceStem(StringRef sourcePath) {
  if (!sourcePath.consume_back(".metal"))
    sourcePath.consume_back(".cl");
  return sourcePath;
}

std::string mcemm::getManifestPath(StringRef sourcePath) {
  return (getSourceStem(sourcePath) + ".manifest.json").str();
}

std::optional<std::string> mcemm::whyMisnamed(StringRef sourcePath,
                                              StringRef target) {
  bool isOpenCL = isOpenCLTarget(target);
  StringRef stem = sourcePath;
  if (!stem.consume_back_insensitive(isOpenCL ? ".metal" : ".cl"))
    return std::nullopt;
  return formatv("the source is {0}, but '{1}' is named as {2}; call it "
                 "'{3}{4}', or choose another target",
                 isOpenCL ? "OpenCL C" : "Metal", sourcePath,
                 isOpenCL ? "Metal" : "OpenCL C", stem,
                 getSourceExtension(target));
}

bool mcemm::isStream(StringRef path) {
  bool isOther = false;
  return path == "-" || (!fs::is_other(path, isOther) && isOther);
}

/// Takes the stream's error, which would otherwise end the process.
static std::error_code write(raw_fd_ostream &os, StringRef contents,
                             bool close) {
  os << contents;
  if (close)
    os.close();
  else
    os.flush();
  std::error_code code = os.error();
  os.clear_error();
  return code;
}

Error mcemm::writeStream(StringRef path, StringRef contents) {
  std::error_code code;
  raw_fd_ostream os(path, code);
  if (!code)
    code = write(os, contents, /*close=*/path != "-");
  if (code)
    return cannot("write", path == "-" ? "<stdout>" : path, code);
  return Error::success();
}

namespace {
/// One file's replacement, in two steps of which the second can be undone.
/// `llvm::writeToOutput` has only one step, and so cannot keep a set whole.
class Replacement {
public:
  explicit Replacement(const OutputFile &file) : file(file) {}
  Replacement(const Replacement &) = delete;
  ~Replacement() {
    for (StringRef leftover : {fresh, backup})
      if (!leftover.empty())
        std::ignore = fs::remove(leftover);
  }

  /// Writes the contents beside the file.
  std::error_code prepare();
  std::error_code commit() { return fs::rename(fresh, destination); }
  void undo() {
    std::ignore = (backup.empty() ? fs::remove(destination)
                                  : fs::rename(backup, destination));
  }

  const OutputFile &file;

private:
  /// The file itself, past any symbolic link.
  SmallString<128> destination;
  /// Where the new and the earlier contents wait.
  std::string fresh, backup;
};
} // namespace

std::error_code Replacement::prepare() {
  fs::file_status status;
  bool exists = !fs::status(file.path, status);
  if (fs::is_directory(status) || StringRef(file.path).ends_with("/"))
    return std::make_error_code(std::errc::is_a_directory);
  if (fs::is_other(status))
    return std::make_error_code(std::errc::operation_not_supported);
  if (fs::real_path(file.path, destination))
    destination = file.path;

  SmallString<128> scratch = path::parent_path(destination);
  if (!scratch.empty())
    if (std::error_code code =
            fs::create_directories(scratch, true, fs::all_all))
      return code;
  // `createUniqueFile` would also replace each '%' in the directory's name.
  path::append(scratch, ".mcemm-" + utohexstr(Process::GetRandomNumber()));

  std::error_code code;
  raw_fd_ostream os(scratch, code, fs::CD_CreateNew);
  if (code)
    return code;
  fresh = scratch.str();
  code = write(os, file.contents, /*close=*/true);
  if (code || !exists)
    return code;

  // Not every file system has permissions or hard links.
  std::ignore = fs::setPermissions(fresh, status.permissions());
  backup = fresh + ".old";
  return fs::create_hard_link(destination, backup)
             ? fs::copy_file(destination, backup)
             : std::error_code();
}

Error mcemm::replaceFiles(ArrayRef<OutputFile> files) {
  std::list<Replacement> replacements(files.begin(), files.end());
  for (Replacement &replacement : replacements)
    if (std::error_code code = replacement.prepare())
      return cannot("write", replacement.file.path, code);

  for (auto next = replacements.begin(); next != replacements.end(); ++next) {
    if (std::error_code code = next->commit()) {
      for (Replacement &done : make_range(replacements.begin(), next))
        done.undo();
      return cannot("write", next->file.path, code);
    }
  }
  return Error::success();
}
