/// isl's answer to "does this set lie in that one?", the one question to which Audit reduces all others.
///
/// The rows are plain sums of numbered columns, so that the answer rests on nothing that a Table has derived.
/// isl works in a context of its own for each thread, and spends from no budget of the caller's.
#pragma once

#include "polydom/sets/Set.h"
#include "presburger/Table.h"

namespace polydom::presburger {

/// The sum lies in the interval. A column may occur in several terms.
struct Row {
  std::vector<Term> terms;
  Interval interval;
};
using Conjunction = std::vector<Row>;
using Disjunction = std::vector<Conjunction>;

/// The statement that each integer point that satisfies all the premises lies in the cover.
struct Inclusion {
  std::vector<Disjunction> premises;
  Disjunction cover;
};

/// Nothing if isl gives up. A column that is in no premise is existential in the cover:
///   { [n] : n = 4 } lies in { [n] : exists k : n = 2k }.
std::optional<bool> refereeAnswer(const Inclusion &inclusion);
/// Both sides in isl's notation, and the points that isl finds on the left alone.
std::string describe(const Inclusion &inclusion);

/// The context in which isl gives its second opinions on this thread. Its limits are those of one question.
const Context &refereeContext();

} // namespace polydom::presburger
