/// The running account of one question against its Limits.
#pragma once

#include "polydom/sets/Abandoned.h"
#include "polydom/sets/Context.h"

#include <algorithm>
#include <optional>

namespace polydom {

/// Gives up a question that lies outside the model.
[[noreturn]] inline void unsupported(std::string cause) {
  throw Abandoned{{std::move(cause), Error::Kind::Unsupported}};
}

/// While a budget lives, the clock also interrupts isl. Afterwards the context is usable again.
/// Budgets of one context nest like the calls that hold them: the inner one spends from the outer one.
class Budget {
public:
  explicit Budget(const Context &context);
  /// For an attempt that may spend at most `work`.
  Budget(const Context &context, std::uint64_t work);
  Budget(const Budget &) = delete;
  Budget &operator=(const Budget &) = delete;
  ~Budget();

  /// Throws Abandoned past either limit.
  void spend(std::uint64_t work) {
    used += work;
    if (used >= nextCheck) [[unlikely]]
      check();
  }
  /// From now on it allows at most so much more.
  void keepOnly(std::uint64_t work) {
    allowed = used + std::min(left(), work);
    nextCheck = std::min(nextCheck, allowed);
  }
  std::uint64_t spent() const { return used; }
  const Context &context() const { return owner; }
  /// Gives back time that was not spent on the question itself.
  void refund(std::chrono::nanoseconds time);

private:
  friend class IslQuestion;
  using Clock = std::chrono::steady_clock;

  std::uint64_t left() const { return used < allowed ? allowed - used : 0; }
  void check();
  /// The clock starts when it is first asked for, so that a short question never reads it.
  Clock::time_point deadline();
  Context::State &state() const { return *owner.state; }
  Error outOfWork() const;
  Error outOfTime() const;

  Context owner; ///< Pinned.
  Budget *outer;
  std::uint64_t used = 0, allowed, nextCheck;
  std::optional<Clock::time_point> end;
};

} // namespace polydom
