//===- Update.cpp - The option -update ------------------------------------===//

#include "Update.h"

#include "mcemm/Driver/Driver.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"

#include <cstdlib>

using namespace llvm;
using namespace mcemm;

/// In hexadecimal, so that no character of it means anything to a compiler.
constexpr StringLiteral kRemoteHex = MCEMM_REMOTE_HEX;
constexpr unsigned kTimeoutSeconds = 30;

static std::string quoteForShell(StringRef word) {
  if (all_of(word, [](char c) {
        return isAlnum(c) || StringRef("@:/._-").contains(c);
      }))
    return word.str();
  return "'" + join(split(word, '\''), "'\\''") + "'";
}

/// What git prints: a line for each tag, or its complaints.
static Expected<std::string> listTags(StringRef remote) {
  ErrorOr<std::string> git = sys::findProgramByName("git");
  if (!git)
    return createStringError("-update needs git, which is not on PATH");
  SmallString<128> log;
  if (std::error_code code = sys::fs::createTemporaryFile("mcemm", "log", log))
    return createStringError("cannot make a temporary file: " + code.message());
  FileRemover remover(log);

  setenv("GIT_TERMINAL_PROMPT", "0", /*overwrite=*/1);
  std::string failure;
  int status = sys::ExecuteAndWait(
      *git, {"git", "ls-remote", "--tags", "--refs", "--", remote},
      /*Env=*/std::nullopt, {StringRef(), log, log}, kTimeoutSeconds,
      /*MemoryLimit=*/0, &failure);
  auto output = MemoryBuffer::getFile(log);
  if (!output)
    return createFileError(log, output.getError());
  StringRef text = (*output)->getBuffer();
  if (status == 0)
    return text.str();
  return createStringError("cannot ask " + remote +
                           " for its versions; are you offline?\n" +
                           StringRef(text.str() + failure).trim());
}

Expected<std::string> mcemm::checkForUpdate() {
  std::string remote = sys::Process::GetEnv("MCEMM_REMOTE").value_or("");
  if (remote.empty())
    remote = fromHex(kRemoteHex);
  if (remote.empty())
    return createStringError("this mcemm was not built from a git clone; set "
                             "MCEMM_REMOTE to the URL of its repository");
  Expected<std::string> listing = listTags(remote);
  if (!listing)
    return listing.takeError();

  VersionTuple newest;
  std::ignore = newest.tryParse(getVersion());
  StringRef newestTag;
  for (StringRef line : split(*listing, '\n')) {
    // Anything but numbers and dots, such as "v1.0.0-rc1", is not a release.
    StringRef tag = line.split("\trefs/tags/").second;
    VersionTuple version;
    if (!version.tryParse(tag.drop_front(tag.starts_with("v"))) &&
        version.getMinor() && version > newest)
      std::tie(newest, newestTag) = std::tie(version, tag);
  }
  if (newestTag.empty())
    return formatv("mcemm {0} is up to date: {1} has no newer version.\n",
                   getVersion(), remote);
  return formatv(R"(mcemm {0} is available; this is {1}. To upgrade:

  git clone --branch {2} -- {3} mcemm-{0}
  mcemm-{0}/tools/dev build
  cmake --install mcemm-{0}/build --component tools --prefix ~/.local
)",
                 newest.getAsString(), getVersion(), newestTag,
                 quoteForShell(remote));
}
