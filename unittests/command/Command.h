/// Runs the built command in a folder of its own, as a user would.
#pragma once

#include "Process.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <sstream>

namespace polydom::tool {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

inline constexpr const char *commandPath = POLYDOM_BINARY_DIR "/bin/polydom";

/// `if (count > 0) { i = 0; do ; while (++i != count2); }`, where `flag` is on the increment.
inline std::string guardedLoop(const std::string &name, const std::string &flag = "nsw") {
  return "define void @" + name + R"((i64 %count, i64 %count2) {
entry:
  %guard = icmp sgt i64 %count, 0
  br i1 %guard, label %loop, label %after
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add )" +
         flag + R"( i64 %i, 1
  %done = icmp eq i64 %next, %count2
  br i1 %done, label %after, label %loop
after:
  ret void
}
)";
}

/// The objects of JSON Lines.
inline std::vector<nlohmann::json> objectsOf(const std::string &text) {
  std::vector<nlohmann::json> objects;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    objects.push_back(nlohmann::json::parse(line));
  return objects;
}

class CommandTest : public ::testing::Test {
protected:
  /// Returns the name.
  std::string write(const std::string &name, std::string_view contents) const {
    std::filesystem::create_directories((folder.path() / name).parent_path());
    std::ofstream(folder.path() / name, std::ios::binary) << contents;
    return name;
  }

  Finished run(const Words &command, std::string_view input = {}) const {
    Result<Finished> finished = execute({command, input, folder.path(), std::chrono::minutes(10)});
    return finished ? *std::move(finished) : Finished{-1, "", finished.error().message};
  }

  Finished polydom(Words arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), commandPath);
    return run(arguments, input);
  }

  /// The objects that the command prints with --json, where it must exit with `status`.
  std::vector<nlohmann::json> answers(Words arguments, int status = 0, std::string_view input = {}) const {
    arguments.insert(arguments.begin() + 1, "--json");
    const Finished finished = polydom(arguments, input);
    EXPECT_EQ(finished.status, status) << finished.output << finished.errors;
    return objectsOf(finished.output);
  }

  TemporaryFolder folder;
};

} // namespace polydom::tool
