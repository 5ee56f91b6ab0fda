/// A context holds an isl_ctx and the limits on each question asked in it. It belongs to one thread at a
/// time, and sets from different contexts do not mix. Copies share their state, and each set keeps its
/// context alive.
///
///   const Context context;                  // a new isl_ctx
///   const Context mine = Context::borrow(ctx); // the caller's own
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <type_traits>

struct isl_ctx;

namespace polydom {

/// Whether the environment variable POLYDOM_AUDIT was 1 when this was first asked.
bool environmentAsksForAudit();
/// The same, but false in a constant.
constexpr bool auditsByDefault() { return !std::is_constant_evaluated() && environmentAsksForAudit(); }

/// What one question (one call of buildDomains, verify, simplify...) may spend before its answer is unknown.
struct Limits {
  /// Deterministic: about one unit for each constraint that is read or written.
  std::uint64_t work = 1'000'000'000;
  /// The clock behind the work budget. Zero means none.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  /// isl answers again each question whose answer can lose a point. A disagreement is an internal error.
  /// POLYDOM_AUDIT=1 makes it the default, except in limits that are constants of the program.
  bool audit = auditsByDefault();
};

class Context {
public:
  /// Throws std::runtime_error, with the cure, if the program was linked to an isl that is not built on GMP.
  Context();
  /// Works in the caller's isl_ctx, which must outlive the context and its sets. An isl_ctx has one context
  /// at a time: while that lives, this returns it, with its limits.
  static Context borrow(isl_ctx *ctx);
  /// The context of calls that name none. Each thread has its own, and this value stands for that of
  /// whichever thread uses it. So threads may share options that hold it.
  static Context ofThisThread() { return Context(nullptr); }
  /// The context that this one stands for now, on any thread. Only `ofThisThread()` differs from it.
  Context pinned() const { return Context(shared()); }

  isl_ctx *raw() const;
  Limits limits() const;
  void setLimits(const Limits &limits);
  /// How many isl objects are alive in the isl_ctx, for tests of leaks.
  std::size_t liveObjects() const;
  bool operator==(const Context &other) const { return shared() == other.shared(); }

  struct State;

private:
  friend class Budget;
  explicit Context(std::shared_ptr<State> state) : state(std::move(state)) {}
  static const std::shared_ptr<State> &stateOfThisThread();
  const std::shared_ptr<State> &shared() const { return state ? state : stateOfThisThread(); }

  std::shared_ptr<State> state; ///< Null in `ofThisThread()`.
};

} // namespace polydom
