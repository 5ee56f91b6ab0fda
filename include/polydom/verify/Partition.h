/// Whether parts, such as the chunks given to threads, tile a domain: each point of it lies in exactly one
/// part, and no part has any other point, for all parameter values.
///
///   const Set domain = *Set::parse("[n] -> { [i] : 0 <= i < n }");
///   const Set chunk = *Set::parse("[n, t] -> { [i] : 0 <= t and 64t <= i < 64t + 63 and i < n }");
///   const Result<Tiling> tiling = checkPartition(domain, chunk, "t"); // refuted: n = 64 misses [63]
#pragma once

#include "polydom/sets/Set.h"
#include "polydom/verify/Verdict.h"

namespace polydom {

/// A point that is not covered just once. Missed points are looked for first, then doubled, then outside
/// ones. Of its kind, it has the least sum of magnitudes of parameters and coordinates.
struct TilingFault {
  enum class Kind : std::uint8_t {
    Missed,  ///< It lies in the domain, and in no part.
    Doubled, ///< It lies in two parts.
    Outside, ///< It lies in a part, and not in the domain.
  };
  Kind kind = Kind::Missed;
  ParameterValues parameters;
  Point point;
  std::vector<Integer> parts; ///< None, two or one: positions in the list, or values of the index.
};

struct Tiling {
  Verdict verdict = Verdict::Unknown;
  std::optional<TilingFault> fault; ///< If refuted.
  std::string reason;               ///< If unknown: the limit of the domain's Context that was reached.
};

/// "proved", or "refuted: [63] is missed, with n = 64", or "unknown: " and the reason.
std::ostream &operator<<(std::ostream &out, const Tiling &tiling);

/// Parameters match by name. Only values in `known`, a set of parameter values, count. A part with another
/// number of dimensions is an error.
Result<Tiling> checkPartition(const Set &domain, std::span<const Set> parts,
                              const std::optional<Set> &known = {});
/// The same for any number of parts: one for each value of `index`, a parameter that only `part` has.
Result<Tiling> checkPartition(const Set &domain, const Set &part, const std::string &index,
                              const std::optional<Set> &known = {});

} // namespace polydom
