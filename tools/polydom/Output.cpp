#include "Output.h"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <unistd.h>
#include <utility>

namespace polydom::tool {
namespace {

constexpr int idle = 0, writing = -1;
/// One of the two values above, or the signal that ends the process.
std::atomic<int> activity = idle;
bool progressShown = false;

void interrupt(int signal) {
  if (activity.exchange(signal) != writing)
    raise(signal);
}

/// Returns the error number, or 0.
int writeAll(int stream, std::string_view text) {
  if (int before = idle; !activity.compare_exchange_strong(before, writing))
    raise(before);
  int error = 0;
  while (!text.empty() && error == 0) {
    if (const ssize_t written = write(stream, text.data(), text.size()); written >= 0)
      text.remove_prefix(written);
    else if (errno != EINTR)
      error = errno;
  }
  if (int during = writing; !activity.compare_exchange_strong(during, idle))
    raise(during);
  return error;
}

void eraseProgress() {
  if (std::exchange(progressShown, false))
    writeAll(STDERR_FILENO, "\r\033[K");
}

} // namespace

void keepLinesWhole() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) // As under nohup.
      continue;
    action.sa_handler = interrupt;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void writeOutput(std::string_view lines) {
  if (lines.empty())
    return;
  eraseProgress();
  if (const int error = writeAll(STDOUT_FILENO, lines))
    _exit(static_cast<int>(complain(fmt::format("cannot write the output: {}", std::strerror(error)))));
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
