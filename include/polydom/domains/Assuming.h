/// Simplification under assumptions: a set of a program, without the executions that the caller assumes away.
///
///   const Result<Assuming> assuming = Assuming::of(program, *domains);
///   const Result<Simplified> after = assuming->simplify(projected, {.nsw = true, .finite = true});
///   // [count, count2] -> { [] : count <= 0 or count2 > 0 } becomes { [] }, and needs nsw
#pragma once

#include "polydom/domains/Domains.h"

namespace polydom {

struct Simplified {
  Set set;           ///< Equal to the input for all parameter values that `needs` does not excuse.
  Assumptions needs; ///< The fewest that give a set this small: `nsw` before `finite` before `nowrap`.
};

/// Running out of budget is a Limit error.
class Assuming {
public:
  /// `domains` was built from this program with these options.
  static Result<Assuming> of(const Program &program, const Domains &domains,
                             const DomainOptions &options = {});

  /// The parameter values that the assumptions rule out. An assumption excuses executions, so upper bounds
  /// excuse nothing, and `nsw` excuses only what is undefined on the machine.
  Result<Set> excused(const Assumptions &assumptions) const;
  /// Takes any set over the parameters of the domains, such as a block's domain. Like them, the result means
  /// nothing outside the ranges of the parameters' types.
  Result<Simplified> simplify(const Set &set, const Assumptions &allowed) const;

private:
  Assuming() = default;
  Set excusedBy(const Assumptions &assumptions) const;

  Set types;
  Set undefined, infinite, wraps;  ///< Where each surely holds, unless something below comes first.
  Set mayBeUndefined, mayNeverEnd; ///< On the machine.
};

} // namespace polydom
