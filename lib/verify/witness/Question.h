/// What the witness search is told by those who use it: `verify`, `check` and known predicates.
#pragma once

#include "domains/Scope.h"
#include "polydom/domains/Domains.h"
#include "polydom/program/Interpreter.h"
#include "polydom/verify/Verdict.h"

#include <map>

namespace polydom::verification {

using Numbers = std::map<ValueId, Integer>;

/// The executions that a question is about.
struct Question {
  const domains::Scope &scope; ///< The program and its region.
  Context context;
  /// Fixed values that a monitor reads when the region is entered, even if it computes them later.
  std::vector<ValueId> parameters{};
  /// Values that it reads where they are computed.
  std::vector<ValueId> watched{};
  /// No witness is undefined, endless or wraps, as far as this says.
  Assumptions excused{.nsw = true};
  /// It is undefined for a loop that must progress not to end. Otherwise it is just endless.
  bool progress = true;

  const Program &program() const { return scope.program(); }
  BlockId entry() const { return scope.blocks().front(); }
};

/// What a witness shows.
struct Fault {
  Witness::Kind kind = Witness::Kind::Missing;
  BlockId block = none;
  std::vector<Integer> iteration{};
  bool seen = true; ///< Otherwise the run got there, and the model tells the rest.
};

/// Why a run is no witness.
struct Objection {
  Why why = Why::NoExecution;
  std::string reason{};
};

/// Watches one execution for a fault. It watches in stretches, such as the entries into a region.
class Monitor {
public:
  explicit Monitor(BlockId target) : target(target) {}
  virtual ~Monitor() = default;

  virtual void restart() {
    found.reset();
    watching = atPoint = foreseen = finished = false;
  }
  /// A block starts.
  virtual void arrive(const Instance &) {}
  /// A block has run its instructions. True if the values that matter for the present stretch are now known.
  virtual bool see(const Instance &at) = 0;
  virtual void finish(const Execution &) {}
  /// A reason of its own why the run is no witness. `modelled` says that an exact model led to the run.
  virtual std::optional<Objection> objection(const Execution &, bool /*modelled*/) const {
    return std::nullopt;
  }
  /// Whether it takes a whole run to rule out those reasons.
  virtual bool needsWholeRun() const { return false; }

  const BlockId target; ///< Where the stretches begin.
  std::optional<Fault> found;
  bool watching = false; ///< The run is in a stretch.
  bool finished = false; ///< The rest of the run does not matter.
  // Set after `see` has returned true.
  bool atPoint = false;  ///< The stretch has the values of the point that is being tried.
  bool foreseen = false; ///< So the model, which is exact there, says that it holds a fault.
};

/// A point of the model, for a run to follow.
struct Lead {
  Fault fault{};
  Numbers hints{};   ///< For each symbol.
  Numbers bounded{}; ///< For the arguments, and the symbols that the model restricts here.
  /// Any stretch with these values, and these counters of the loops around it, holds the fault; if `exact`.
  Numbers inputs{};
  std::map<LoopId, Integer> counters{};
  bool exact = false;
};

} // namespace polydom::verification
