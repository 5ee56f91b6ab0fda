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

struct isl_ctx;

namespace polydom {

/// What one question (one call of buildDomains, verify, simplify...) may spend before its answer is unknown.
struct Limits {
  /// Deterministic: about one unit for each constraint that is read or written.
  std::uint64_t work = 1'000'000'000;
  /// The clock behind the work budget. Zero means none.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  /// isl answers again each question whose answer can lose a point. A disagreement is an internal error.
  bool audit = false;
};

class Context {
public:
  Context();
  /// Works in the caller's isl_ctx, which must outlive the context and its sets.
  static Context borrow(isl_ctx *ctx);
  /// The context of calls that name none: one for each thread.
  static Context ofThisThread();

  isl_ctx *raw() const;
  Limits limits() const;
  void setLimits(const Limits &limits);
  /// How many isl objects are alive in the isl_ctx, for tests of leaks.
  std::size_t liveObjects() const;
  bool operator==(const Context &other) const = default;

  struct State;

private:
  friend class Budget;
  explicit Context(std::shared_ptr<State> state);

  std::shared_ptr<State> state;
};

} // namespace polydom
