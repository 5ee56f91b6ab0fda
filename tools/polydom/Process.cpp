#include "Process.h"

#include <fmt/core.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <memory>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace polydom::tool {
namespace {

using Clock = std::chrono::steady_clock;
using File = std::unique_ptr<std::FILE, decltype([](std::FILE *file) { std::fclose(file); })>;

Error systemError(std::string_view subject, int number = errno) {
  return {fmt::format("{}: {}", subject, std::strerror(number))};
}

/// Reads to the end, or until there are more than `maxBytes`. Returns the error number, or 0.
int readAll(int stream, std::string &text, std::size_t maxBytes = SIZE_MAX,
            Clock::time_point deadline = Clock::time_point::max()) {
  char buffer[1 << 16];
  while (text.size() <= maxBytes) {
    if (Clock::now() >= deadline)
      return ETIMEDOUT;
    if (isEnding())
      return ECANCELED;
    if (pollfd request{stream, POLLIN, 0}; poll(&request, 1, 100) <= 0)
      continue;
    const ssize_t size = read(stream, buffer, sizeof buffer);
    if (size <= 0)
      return size == 0 ? 0 : errno;
    text.append(buffer, size);
  }
  return EFBIG;
}

/// Returns the error number, or 0.
int spawn(const Command &command, const int (&streams)[3], pid_t &child) {
  std::vector<char *> arguments;
  for (const std::string &argument : command.arguments)
    arguments.push_back(const_cast<char *>(argument.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  if (!command.directory.empty())
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  const int error = posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

} // namespace

Result<Finished> execute(const Command &command) {
  const std::string &program = command.arguments.front();
  const Hold hold;
  if (isEnding())
    return systemError(program, ECANCELED);
  // Only the output is a pipe, so that no stream can fill up while another is served.
  const File input(std::tmpfile()), errors(std::tmpfile());
  int output[2];
  if (!input || !errors ||
      (!command.input.empty() &&
       std::fwrite(command.input.data(), command.input.size(), 1, input.get()) != 1) ||
      std::fseek(input.get(), 0, SEEK_SET) != 0 || pipe2(output, O_CLOEXEC) != 0)
    return systemError("cannot make the streams for " + program);

  pid_t child = 0;
  const int refusal = spawn(command, {fileno(input.get()), output[1], fileno(errors.get())}, child);
  close(output[1]);
  Finished finished;
  const auto deadline =
      command.timeout.count() > 0 ? Clock::now() + command.timeout : Clock::time_point::max();
  const int failure = refusal != 0 ? 0 : readAll(output[0], finished.output, SIZE_MAX, deadline);
  close(output[0]);
  if (refusal != 0)
    return systemError(
        "cannot run " + program + (command.directory.empty() ? "" : " in " + command.directory), refusal);

  if (failure != 0)
    kill(child, SIGKILL);
  int status = 0;
  rusage usage = {};
  wait4(child, &status, 0, &usage);
  finished.peakBytes = static_cast<std::size_t>(usage.ru_maxrss) << 10;
  if (failure == ETIMEDOUT)
    return Error{std::filesystem::path(program).filename().string() + " ran out of time", Error::Kind::Limit};
  if (failure != 0)
    return systemError("cannot read from " + program, failure);
  finished.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  lseek(fileno(errors.get()), 0, SEEK_SET);
  readAll(fileno(errors.get()), finished.errors);
  finished.errors.erase(finished.errors.find_last_not_of('\n') + 1);
  return finished;
}

Result<std::string> outputOf(const Command &command) {
  Result<Finished> finished = execute(command);
  if (!finished)
    return finished.error();
  if (finished->status != 0)
    return Error{fmt::format("{} failed with status {}:\n{}",
                             std::filesystem::path(command.arguments.front()).filename().string(),
                             finished->status, finished->errors)};
  return std::move(finished->output);
}

std::string llvmTool(std::string_view name) {
  const char *folder = std::getenv("POLYDOM_LLVM_BIN");
  return std::filesystem::absolute(folder != nullptr ? folder : POLYDOM_LLVM_BIN) / name;
}

TemporaryFolder::TemporaryFolder() {
  const char *chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
  std::string pattern = std::filesystem::absolute(parent) / "polydom-XXXXXX";
  if (isEnding() || mkdtemp(pattern.data()) == nullptr)
    throw std::system_error(isEnding() ? ECANCELED : errno, std::generic_category(),
                            "cannot make a folder in " + parent + " (TMPDIR)");
  folder = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

Result<std::string> readFile(const std::string &path, std::size_t maxBytes) {
  const File file(path == "-" ? fdopen(dup(STDIN_FILENO), "r") : std::fopen(path.c_str(), "re"));
  if (!file)
    return systemError(path);
  std::string text;
  std::error_code sizeUnknown;
  const std::uintmax_t size = path == "-" ? 0 : std::filesystem::file_size(path, sizeUnknown);
  const int error = !sizeUnknown && size > maxBytes ? EFBIG : readAll(fileno(file.get()), text, maxBytes);
  if (error == EFBIG)
    return Error{fmt::format("{}: larger than the limit of {} MiB", path, maxBytes >> 20)};
  if (error != 0)
    return systemError(path, error);
  return text;
}

} // namespace polydom::tool
