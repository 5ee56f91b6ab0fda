/// A file that a verb writes. It never replaces an input.
#pragma once

#include "polydom/sets/Result.h"

#include <atomic>
#include <optional>
#include <string_view>
#include <vector>

namespace polydom::tool {

class OutputFile {
public:
  /// Whether writing it would replace something.
  bool exists() const;
  /// An error if it is one of these files, under any name; it is then withheld. `-` is standard input.
  std::optional<Error> spare(const std::vector<std::string> &inputs);
  /// Makes `write` fail. Any thread may call this, and `spare`.
  void withhold() { withheld = true; }
  std::optional<Error> write(std::string_view contents) const;

  std::string path; ///< Empty if the user asked for none.

private:
  std::atomic<bool> withheld = false;
};

} // namespace polydom::tool
