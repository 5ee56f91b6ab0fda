/// A set of integer points that may depend on parameters, as a value that owns its isl_set.
///
///   const Result<Set> loop = Set::parse("[n] -> { [i] : 0 <= i < n }");
///   const Result<Set> odd = loop->intersect(*Set::parse("{ [i] : i mod 2 = 1 }"));
///   std::cout << *odd; // [n] -> { [i] : 0 <= i < n and i mod 2 = 1 }
///
/// Parameters match by name, in any order, and dimensions by position. A set keeps the names of its tuple and
/// its dimensions, as in `S[row, column]`, and a result has those of the set that the call was made on. They
/// never decide which points a result has. A set of parameter values, `[n] -> { : n > 0 }`, mixes with sets
/// of no dimensions. Operands that do not fit together, and questions that pass the context's limits, give an
/// error.
#pragma once

#include "polydom/sets/Context.h"
#include "polydom/sets/Integer.h"
#include "polydom/sets/Result.h"

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

struct isl_set;

namespace polydom {

using Point = std::vector<Integer>;
using ParameterValues = std::map<std::string, Integer>;

class Set {
public:
  /// `parse` refuses text past these limits.
  static constexpr std::size_t maxTextSize = 16 << 20; ///< Bytes.
  static constexpr std::size_t maxNesting = 200;       ///< Brackets and prefix operators inside one another.
  static constexpr std::size_t maxNumberBits = 4096;   ///< The size of a number, or of a power such as 2^64.
  static constexpr std::size_t maxVariables = 2000;    ///< Parameters, dimensions and existentials.

  /// The empty set of parameter values, `{ : false }`, in the context of whichever thread uses it.
  Set() = default;
  Set(const Set &other);
  Set(Set &&other) noexcept;
  Set &operator=(Set other) noexcept;
  ~Set();

  /// Reads one set in isl's notation. An error names the column and the cause.
  static Result<Set> parse(std::string_view text, const Context &context = Context::ofThisThread());

  /// Takes over a reference to a set of the context's isl_ctx. It must not be null.
  static Set adopt(isl_set *set, const Context &context);
  /// Shares a set of the caller's, who keeps their reference and whose isl_ctx must outlive the result.
  /// Its context is `Context::borrow` of that isl_ctx.
  static Result<Set> fromIsl(isl_set *set);
  /// A new reference, in `context().raw()`, for the caller to free.
  isl_set *toIsl() const;
  Context context() const;
  /// The same set in another context, such as that of another thread.
  Result<Set> in(const Context &target) const;

  std::vector<std::string> parameters() const;
  std::size_t parameterCount() const;
  std::size_t dimensions() const;
  /// `S` for `S[i]`. Empty if the tuple has no name.
  std::string tupleName() const;
  /// One for each dimension. Empty for a dimension without a name, which prints as `i0`, `i1`...
  std::vector<std::string> dimensionNames() const;
  /// The same points in a flat tuple, where only the parameters have names.
  Set withoutNames() const;
  /// Whether this is `{ : ... }`, without a tuple.
  bool isParameterSet() const;
  std::size_t disjuncts() const;
  /// Summed over the disjuncts.
  std::size_t constraints() const;

  /// A set of parameter values may also restrict a set of any dimension.
  Result<Set> intersect(const Set &other) const;
  /// A flat tuple without a name gives way to the other's. The union of `S[i]` and `T[i]` has neither name.
  Result<Set> unite(const Set &other) const;
  /// A set of parameter values may also be taken from a set of any dimension.
  Result<Set> subtract(const Set &other) const;
  Result<Set> complement() const;
  /// Without `count` dimensions from `first` on, which take any value. As in isl, the tuple that is left is
  /// flat and has no name.
  Result<Set> projectOut(std::size_t first, std::size_t count) const;
  /// The parameter values for which there is a point.
  Result<Set> parameterValues() const;
  /// A simpler set that equals this one within `known`, which may be a set of parameter values.
  Result<Set> gist(const Set &known) const;
  /// isl's coalesce where its result proves equal to this set, and otherwise this set.
  Result<Set> coalesce() const;

  Result<bool> isEmpty() const;
  Result<bool> isUniverse() const;
  Result<bool> isSubset(const Set &other) const;
  Result<bool> isEqual(const Set &other) const;
  /// Every parameter needs a value.
  Result<bool> contains(const ParameterValues &values, const Point &point = {}) const;
  /// Whether `isEqual` answers yes.
  bool operator==(const Set &other) const;

  /// Gives the parameters these distinct names, by position.
  Result<Set> renameParameters(std::span<const std::string> names) const;
  /// The set at these values, without the parameters that they fix. Other names are ignored.
  Result<Set> fixParameters(const ParameterValues &values) const;
  /// The points in lexicographic order. An error if a parameter has no value, or past `most` points.
  Result<std::vector<Point>> points(const ParameterValues &values = {}, std::size_t most = 1'000'000) const;

  /// In isl's notation, as a person would write it, in a stable order. `parse` and isl read it back.
  std::string str() const;

private:
  friend struct SetAccess;

  std::optional<Context> owner;
  isl_set *set = nullptr;
};

std::ostream &operator<<(std::ostream &out, const Set &set);

/// Changes, in place, the names that isl could not read or that repeat an earlier one. All others stay.
///   {"a.b", "min", "0", "a_b"} becomes {"a_b_1", "min_", "p0", "a_b"}
void makeReadable(std::span<std::string> names);

} // namespace polydom
