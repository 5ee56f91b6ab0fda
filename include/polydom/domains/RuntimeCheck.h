/// A run-time check is a small condition on the parameters that fails wherever the domains promise nothing.
/// Code that was optimized with the domains runs if it passes, and the original code otherwise.
///
///   const Result<RuntimeCheck> check = buildRuntimeCheck(*domains, {.assumed = {.nsw = true}});
///   std::cout << check->inC(); // n >= 0 && (long long)n + (long long)m <= 2147483647
///
/// polydom/llvm/RuntimeCheck.h writes it as LLVM IR. Its arithmetic is wide enough never to overflow.
#pragma once

#include "polydom/domains/Domains.h"

#include <algorithm>

namespace polydom {

struct RuntimeCheckOptions {
  /// `nsw` leaves out the exclusions for undefined behaviour. `finite` and `nowrap` leave out those of their
  /// exclusions that are only upper bounds, which often hold every value. Exact ones are always checked.
  Assumptions assumed{};
  /// A longer check is shortened by rejecting more, but only values beyond RuntimeCheck::ordinary.
  std::size_t comparisons = 16;
  /// Parameter values that hold wherever the check runs, so that it need not test them.
  std::optional<Set> known{};
  /// The width in which unbounded parameters are held at run time.
  unsigned unboundedBits = 64;
};

struct RuntimeCheck {
  /// While no parameter has a greater magnitude, the check fails on the exclusions and nowhere else.
  static constexpr int ordinary = 1024;

  /// One operation on signed integers. `left` and `right` are the indices of earlier steps.
  struct Step {
    enum class Kind : std::uint8_t {
      Parameter, ///< `left` is its index.
      Constant,
      Add,
      Subtract,
      Multiply,
      Divide,    ///< Of a value that is not negative by a positive constant.
      Remainder, ///< Likewise.
    };
    Kind kind = Kind::Constant;
    std::size_t left = 0, right = 0;
    Integer constant{};
  };

  /// Compares the last step with `limit`.
  struct Comparison {
    enum class Relation : std::uint8_t { AtMost, AtLeast, Unequal };
    std::vector<Step> steps;
    Relation relation = Relation::AtMost;
    Integer limit;
    unsigned bits = 64; ///< A multiple of 64 that holds `limit` and every value of every step.
  };

  std::vector<Parameter> parameters; ///< Those of the domains, each with a width.
  /// The check passes if each clause has a comparison that holds.
  std::vector<std::vector<Comparison>> clauses;
  Set rejected;      ///< The parameter values for which it fails.
  bool tight = true; ///< It rejects nothing but the exclusions that it was built from.

  bool alwaysPasses() const { return clauses.empty(); }
  bool neverPasses() const { return std::ranges::any_of(clauses, std::ranges::empty); }
  /// Whether the parameter with this index must be available where the check runs.
  bool reads(std::size_t parameter) const;

  /// A C expression. `operands` has an expression of a signed type for each parameter; by default, its name.
  /// Arithmetic is in `long long`, or where that is too narrow in `__int128` or `_BitInt(N)`.
  std::string inC(std::span<const std::string> operands = {}) const;
};

/// Where the check passes, every execution that the assumptions allow ends and runs as the domains say.
Result<RuntimeCheck> buildRuntimeCheck(const Domains &domains, const RuntimeCheckOptions &options = {});

} // namespace polydom
