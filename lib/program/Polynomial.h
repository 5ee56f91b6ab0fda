/// Values as polynomials in other values and in the counters of loops. Equal parts then cancel, also where
/// nothing is known of them: with `j` counting up from `i * m`, `j - (i * m + m)` is j's counter less `m`.
#pragma once

#include "polydom/program/Program.h"
#include "presburger/Int.h"

#include <functional>
#include <map>

namespace polydom {

/// Which number a polynomial gives for a value that is not poison.
enum class Reading : std::uint8_t {
  Signed,
  Unsigned,
  Congruent, ///< Any that is congruent to it, modulo 2^bits.
};

/// The number of earlier iterations of a loop, or the signed or unsigned number of a value.
struct Factor {
  LoopId loop = none;
  ValueId value = none;
  bool isUnsigned = false;
  auto operator<=>(const Factor &) const = default;
};

/// A coefficient other than 0 for each sorted list of factors.
using Polynomial = std::map<std::vector<Factor>, Int>;

/// sum + factor * addend.
Polynomial add(Polynomial sum, const Polynomial &addend, Int factor = 1);

/// A polynomial as first + step * counter.
struct Progression {
  Polynomial first, step;
};
/// Nothing if the loop's counter occurs to a higher power.
std::optional<Progression> alongLoop(const Polynomial &polynomial, LoopId loop);

/// Holds every number of the polynomial, by the widths of its factors.
Interval rangeOf(const Program &program, const Polynomial &polynomial);

/// Whether the value is the same in all the iterations of one entry into the loop.
bool isInvariant(const Program &program, LoopId loop, ValueId id);

class Expander {
public:
  /// A value that `stops` accepts is a factor as it stands. Constants are not asked about. Unless it
  /// `trustsFlags`, a congruence also holds of the wrapped numbers of values that are poison.
  Expander(const Program &program, std::function<bool(ValueId)> stops, bool trustsFlags = true)
      : program(program), stops(std::move(stops)), trustsFlags(trustsFlags) {}

  /// It looks through sums, products, casts and induction variables, as far as their flags keep the reading.
  Polynomial expand(ValueId id, Reading reading);
  /// `undef` is another number at each use, so a polynomial that has met it is of no use.
  bool metUndef() const { return undef; }

private:
  Polynomial expand(ValueId id, Reading reading, unsigned bits);
  std::optional<Polynomial> lookThrough(ValueId id, Reading reading, unsigned bits);
  std::optional<Polynomial> induction(ValueId id, Reading reading, unsigned bits);
  std::optional<Polynomial> common(const Value &phi, bool backEdges, Reading reading, unsigned bits);
  ValueId representative(ValueId id, unsigned depth = 0);

  const Program &program;
  std::function<bool(ValueId)> stops;
  bool trustsFlags;
  std::vector<ValueId> open; ///< The phis whose steps are being expanded.
  std::map<std::tuple<Op, unsigned, ValueId, ValueId>, ValueId> firsts;
  std::map<std::pair<unsigned, Integer>, ValueId> constants;
  unsigned steps = 0;
  bool undef = false;
};

} // namespace polydom
