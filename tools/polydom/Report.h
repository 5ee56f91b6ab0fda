/// What one piece of work has to say, and the running total of a whole run.
#pragma once

#include "Verb.h"
#include "polydom/sets/Result.h"
#include "polydom/verify/Verdict.h"

#include <map>

namespace polydom::tool {

/// One result, as the closing summary counts it.
struct Outcome {
  Status status = Status::Holds;
  std::string reason{}; ///< Why it is unknown.

  static Outcome of(Verdict verdict, std::string reason = {});
};

struct Report {
  std::string text{};                  ///< Whole lines for standard output.
  std::vector<Outcome> outcomes{};     ///< They decide the exit status.
  std::vector<std::string> messages{}; ///< For standard error, without line ends.

  /// Status 2, with a message that names the place and the cause.
  void reject(std::string message);
};

class Summary {
public:
  /// As in "3 functions: 2 proved, 1 unknown". The noun is singular.
  Summary(std::string noun, std::string success) : noun(std::move(noun)), success(std::move(success)) {}

  void add(const Outcome &outcome);
  std::size_t size() const;
  /// Bad input comes before refuted, and that before unknown. A run without any outcome is unknown.
  Status status() const;
  std::string headline() const;
  /// The headline, then the reasons for unknown, the commonest first.
  std::string lines() const;

private:
  std::size_t count(Status status) const { return counts[static_cast<std::size_t>(status)]; }

  std::string noun, success;
  std::size_t counts[4] = {};
  std::map<std::string, std::size_t> reasons;
};

/// "1 loop" or "2 loops".
std::string counted(std::size_t count, std::string_view noun);

} // namespace polydom::tool
