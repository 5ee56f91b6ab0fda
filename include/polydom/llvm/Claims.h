/// What LLVM's own analyses claim about a function, for `verify` to judge.
///
///   for (const ScevLoop &loop : *scevClaims(function))
///     for (const ScevCount &count : loop.counts) std::cout << describe(count.claim, *verify(count.claim));
#pragma once

#include "polydom/llvm/Reader.h"
#include "polydom/verify/Claim.h"

namespace polydom {

/// How often ScalarEvolution says that a loop takes a back edge.
struct ScevCount {
  enum class Kind : std::uint8_t { Exact, SymbolicMaximum, ConstantMaximum };
  Kind kind = Kind::Exact;
  std::string expression;
  /// The header runs in the iterations from 0 to the count or, for a maximum, at most in those.
  Claim claim;
};
/// "exact", "symbolic maximum" or "constant maximum".
std::string_view nameOf(ScevCount::Kind kind);

struct ScevLoop {
  BlockId header = none;
  std::vector<ScevCount> counts; ///< The different ones.
};

/// The loops for which ScalarEvolution has a count of any kind, in the order of Program::loops().
Result<std::vector<ScevLoop>> scevClaims(::llvm::Function &function,
                                         const Context &context = Context::ofThisThread());

/// The module as it was read, as text, with numbered blocks and each local value called by its `plainName`.
/// Polly's print for that has no keyword, no collision and no numbered statement. See
/// WrittenClaim::plainNames.
Result<std::string> withPlainNames(const IrModule &module);

} // namespace polydom
