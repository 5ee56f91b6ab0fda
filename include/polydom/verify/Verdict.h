/// What a check answers: proved for all parameter values, refuted by a witness, or unknown for a reason.
#pragma once

#include "polydom/program/Graph.h"
#include "polydom/sets/Result.h"

#include <span>
#include <string_view>

namespace polydom {

enum class Verdict : std::uint8_t { Proved, Refuted, Unknown };
/// "proved", "refuted" or "unknown".
std::string_view nameOf(Verdict verdict);

/// Why a verdict is unknown, for a program to switch on. Beside it stands a `reason` for people.
enum class Why : std::uint8_t {
  Decided,     ///< It is not unknown.
  Limit,       ///< The work budget or the clock ran out; a larger limit may help.
  Unsupported, ///< The program or the claim is outside what polydom models.
  NotAffine,   ///< A branch may go either way in the model, and no execution that was tried has a fault.
  NotModelled, ///< The execution with the fault rests on something that is neither an input nor computed.
  NoExecution, ///< The model cannot rule out a fault, but no execution that counts was found to have it.
  TooLong,     ///< That execution is too long to replay, and the model cannot vouch for it.
  Vacuous,     ///< The claim says nothing: it has no domain, or excludes every parameter value.
  NotFixed,    ///< A parameter of the claim may change within the region.
};
/// "decided", "limit", "unsupported", "not-affine", "not-modelled", "no-execution", "too-long", "vacuous" or
/// "not-fixed".
std::string_view nameOf(Why why);
/// For an error that is not the input's fault.
inline Why whyOf(const Error &error) {
  return error.kind == Error::Kind::Limit ? Why::Limit : Why::Unsupported;
}

/// A number for a value of the program.
struct Binding {
  std::string name;
  ValueId value = none;
  Integer number;
  unsigned floatBits = 0; ///< 32 or 64 if the number holds the bits of a float.
};
/// The number, or the float that it holds.
std::string valueText(const Binding &binding);
/// "n = 3, m = 4". Past `most` of them, it says how many more there are.
std::string toString(std::span<const Binding> bindings, std::size_t most = 12);

/// One execution that contradicts a claim.
struct Witness {
  enum class Kind : std::uint8_t {
    Missing,        ///< The instance runs, but is not claimed.
    Extra,          ///< The instance is claimed, but never runs.
    OutsideContext, ///< The parameter values occur, but lie outside the claimed context.
    NeverEnds,      ///< The loop whose header is `block` is entered at `iteration`, and never left.
    Stuck,          ///< Likewise, for a loop that no execution leaves once it has taken a back edge.
  };
  Kind kind = Kind::Missing;
  std::vector<Binding> parameters; ///< The program's arguments.
  std::vector<Binding> choices;    ///< What `undef`, loads and calls gave, in the order of execution.
  BlockId block = none;
  std::vector<Integer> iteration;
  bool replayed = false; ///< The interpreter confirmed it.
  /// No witness has a smaller sum of magnitudes; ties go by parameter, positive first, then to the earliest.
  bool smallest = false;
};
/// "missing", "extra", "outside-context", "never-ends" or "stuck".
std::string_view nameOf(Witness::Kind kind);

} // namespace polydom
