#include "support/Budget.h"

#include "support/ContextState.h"

#include <algorithm>
#include <cassert>
#include <limits>

namespace polydom {
namespace {
constexpr std::uint64_t workBetweenClockReadings = 1 << 14;
constexpr std::uint64_t endlessWork = std::numeric_limits<std::int64_t>::max();
constexpr std::chrono::milliseconds endlessTime = std::chrono::years(100);
} // namespace

Budget::Budget(const Context &context) : Budget(context, endlessWork) {}

Budget::Budget(const Context &context, std::uint64_t work)
    : owner(context.pinned()), outer(std::exchange(state().innermost, this)),
      allowed(std::min({work, endlessWork, outer != nullptr ? outer->left() : state().limits.work})),
      nextCheck(std::min(allowed + 1, workBetweenClockReadings)) {
  // Many short questions in a row must read the clock as often as one long one.
  if (outer != nullptr && outer->used >= outer->nextCheck)
    nextCheck = 0;
}

Budget::~Budget() {
  assert(state().innermost == this && "budgets end in the reverse of the order in which they began");
  state().innermost = outer;
  if (outer != nullptr)
    outer->used += used;
}

void Budget::check() {
  if (used > allowed)
    throw Abandoned{outOfWork()};
  if (deadline() <= Clock::now())
    throw Abandoned{outOfTime()};
  nextCheck = std::min(allowed + 1, used + workBetweenClockReadings);
}

void Budget::refund(std::chrono::nanoseconds time) {
  if (outer != nullptr)
    outer->refund(time);
  else if (end)
    *end += time;
}

Budget::Clock::time_point Budget::deadline() {
  Budget *outermost = this;
  while (outermost->outer != nullptr)
    outermost = outermost->outer;
  if (!outermost->end) {
    const std::chrono::milliseconds timeout = state().limits.timeout;
    outermost->end = Clock::now() + (timeout.count() == 0 ? endlessTime : std::min(timeout, endlessTime));
  }
  return *outermost->end;
}

/// The message gives the limit that the user can raise, also where only an attempt's share of it ran out.
Error Budget::outOfWork() const {
  const std::uint64_t limit = state().limits.work;
  std::uint64_t total = 0;
  for (const Budget *budget = this; budget != nullptr; budget = budget->outer)
    total += budget->used;
  return {std::string(total > limit ? "" : "this step's share of ") + "the work budget of " +
              std::to_string(limit) + " steps ran out",
          Error::Kind::Limit};
}

Error Budget::outOfTime() const {
  return {"the time limit of " + std::to_string(state().limits.timeout.count()) + " ms ran out",
          Error::Kind::Limit};
}

} // namespace polydom
