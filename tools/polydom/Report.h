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
  std::string text{};              ///< Whole lines for standard output.
  std::vector<Outcome> outcomes{}; ///< They decide the exit status.
  /// For each loop that `check` has seen, how the summary counts it, as in "with no gap".
  std::vector<std::string_view> loops{};
  std::vector<std::string> messages{}; ///< For standard error, without line ends.

  /// Status 2, with a message that names the place and the cause.
  void reject(std::string message);
};

class Summary {
public:
  /// As in "3 functions: 2 proved, 1 unknown". The noun is singular.
  Summary(std::string noun, std::string success) : noun(std::move(noun)), success(std::move(success)) {}

  void add(const Outcome &outcome);
  void addLoop(std::string_view kind) { ++loops[kind]; }
  /// Whether there is enough to sum up.
  bool isWorthPrinting() const { return size() > 1 || loopCount() > 1; }
  std::size_t size() const;
  /// An internal error comes first. Bad input comes before refuted, and that before unknown. A run without
  /// any outcome is unknown.
  Status status() const;
  std::string headline() const;
  /// The headline, then the reasons for unknown, the commonest first.
  std::string lines() const;

private:
  std::size_t count(Status status) const { return counts[static_cast<std::size_t>(status)]; }
  std::size_t loopCount() const;

  std::string noun, success;
  std::size_t counts[5] = {};
  std::map<std::string, std::size_t> reasons;
  std::map<std::string_view, std::size_t> loops;
};

/// How the summary counts a loop, in the order in which it lists them.
inline constexpr std::string_view loopWithoutGap = "with no gap",
                                  loopWithClosedGap = "with an exact gap that an assumption closes",
                                  loopAssumedToEnd = "assumed to end", loopRefuted = "refuted",
                                  loopUnknown = "unknown";

/// "1 loop" or "2 loops".
std::string counted(std::size_t count, std::string_view noun);

} // namespace polydom::tool
