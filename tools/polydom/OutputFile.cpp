#include "OutputFile.h"

#include "Interrupts.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace polydom::tool {

bool OutputFile::exists() const {
  std::error_code missing;
  return !path.empty() && std::filesystem::is_regular_file(path, missing);
}

std::optional<Error> OutputFile::spare(const std::vector<std::string> &inputs) {
  if (!exists())
    return std::nullopt;
  for (const std::string &input : inputs)
    if (std::error_code missing;
        std::filesystem::equivalent(path, input == "-" ? "/dev/stdin" : input, missing)) {
      withhold();
      return Error{fmt::format("the output {} would replace the input {}", path, input)};
    }
  return std::nullopt;
}

std::optional<Error> OutputFile::write(std::string_view contents) const {
  const Hold hold;
  if (withheld || isEnding())
    return Error{path + ": not written, since it may be an input"};
  std::ofstream file(path, std::ios::binary);
  if (file << contents << std::flush)
    return std::nullopt;
  return Error{fmt::format("{}: cannot write the file: {}", path, std::strerror(errno))};
}

} // namespace polydom::tool
