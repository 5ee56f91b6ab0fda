/// How much is worth doing to a set that a person will read.
#pragma once

#include "polydom/sets/Set.h"
#include "support/Budget.h"

namespace polydom {

/// Whether the set is so large that simplifying it would take long, and would hardly make it readable.
inline bool isTooLong(const Set &set) {
  constexpr std::size_t mostDisjuncts = 24, mostConstraints = 300;
  return set.disjuncts() > mostDisjuncts || set.constraints() > mostConstraints;
}

/// The result of a step that only makes the output nicer, unless it takes more than a few milliseconds' work.
template <class Step> auto briefly(const Context &context, const Step &step) {
  constexpr std::uint64_t work = 2'000'000;
  return orError([&] {
    const Budget budget(context, work);
    return step();
  });
}

} // namespace polydom
