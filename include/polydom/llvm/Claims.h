/// What LLVM's own analyses claim about a function, for `verify` to judge.
///
///   for (const ScevLoop &loop : *scevClaims(function))
///     for (const ScevCount &count : loop.counts) std::cout << describe(count.claim, *verify(count.claim));
#pragma once

#include "polydom/llvm/Reader.h"
#include "polydom/verify/Claim.h"

namespace polydom {

/// One thing that ScalarEvolution says of a loop. A count is a number of back edges.
struct ScevCount {
  enum class Kind : std::uint8_t {
    // The header runs in the iterations from 0 to the count or, for a maximum, at most in those.
    Exact,
    SymbolicMaximum,
    ConstantMaximum,
    Exit, ///< One of several exits is taken in the iteration of the count, if it is reached, and in no other.
    ExitMaximum, ///< It is taken in that iteration at the latest.
    // As Exact and SymbolicMaximum, where some predicates hold.
    Predicated,
    PredicatedMaximum,
    TripMultiple, ///< The header runs a multiple of this number of times.
    // A recurrence does not wrap in any iteration in which its value is not poison.
    NoUnsignedWrap,
    NoSignedWrap,
  };
  Kind kind = Kind::Exact;
  std::string expression;
  Claim claim;
};
/// "exact", "symbolic maximum", "constant maximum", "exit", "exit maximum", "predicated", "predicated
/// maximum", "trip multiple", "nuw" or "nsw".
std::string_view nameOf(ScevCount::Kind kind);
/// For people: "exact count", "nuw flag".
std::string describe(ScevCount::Kind kind);

struct ScevLoop {
  BlockId header = none;
  std::vector<ScevCount> counts; ///< The different ones, with the counts of the whole loop first.
};

/// The loops of which ScalarEvolution says anything that their own flags do not, in the order of
/// Program::loops().
Result<std::vector<ScevLoop>> scevClaims(::llvm::Function &function,
                                         const Context &context = Context::ofThisThread());

/// The module as it was read, as text, with numbered blocks and each local value called by its `plainName`.
/// Polly's print for that has no keyword, no collision and no numbered statement. See
/// WrittenClaim::plainNames.
Result<std::string> withPlainNames(const IrModule &module);

} // namespace polydom
