#include "Output.h"

#include "Interrupts.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <unistd.h>
#include <utility>

namespace polydom::tool {
namespace {

bool progressShown = false;

/// Returns the error number, or 0.
int writeAll(int stream, std::string_view text) {
  const Hold hold;
  if (isEnding()) // The text may tell of work that the interrupt has broken off.
    return 0;
  while (!text.empty()) {
    if (const ssize_t written = write(stream, text.data(), text.size()); written >= 0)
      text.remove_prefix(written);
    else if (errno != EINTR)
      return errno;
  }
  return 0;
}

void eraseProgress() {
  if (std::exchange(progressShown, false))
    writeAll(STDERR_FILENO, "\r\033[K");
}

} // namespace

void writeOutput(std::string_view lines) {
  if (lines.empty())
    return;
  eraseProgress();
  if (const int error = writeAll(STDOUT_FILENO, lines))
    exitSoon(static_cast<int>(complain(fmt::format("cannot write the output: {}", std::strerror(error)))));
}

void writeError(std::string_view lines) {
  eraseProgress();
  writeAll(STDERR_FILENO, lines);
}

Status complain(std::string_view message) {
  writeError(fmt::format("polydom: {}\n", printable(message)));
  return Status::BadInput;
}

void showProgress(std::string_view line) {
  if (isatty(STDERR_FILENO) == 0)
    return;
  writeAll(STDERR_FILENO, fmt::format("\r{}\033[K", line));
  progressShown = true;
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const char c : text) {
    if ((static_cast<unsigned char>(c) < 0x20 && c != '\n' && c != '\t') || c == '\x7f')
      result += fmt::format("\\{:02X}", static_cast<int>(c));
    else
      result += c;
  }
  return result;
}

} // namespace polydom::tool
