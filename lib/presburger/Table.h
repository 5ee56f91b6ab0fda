/// The variables and linear forms of one computation. Forms are interned, so that repeated and parallel
/// constraints are found by comparing pointers.
///
/// A variable is free, or a quotient floor(e / d) of earlier ones. Quotients are functions, so a set
/// needs no quantifier and its complement is plain. Each variable has a range, and every set over the table
/// speaks only of points within those ranges: they are a context that all operations may use.
#pragma once

#include "presburger/Int.h"
#include "support/Budget.h"

#include <array>
#include <memory_resource>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace polydom::presburger {

using Var = std::uint32_t;

/// A set of directions: bit 2 * (var % 32) for a free variable that rises, and the next for one that falls.
using Directions = std::uint64_t;

inline Directions reversed(Directions directions) {
  constexpr Directions rises = 0x5555555555555555U;
  return ((directions & rises) << 1U) | ((directions >> 1U) & rises);
}

class Table;

struct Term {
  Var var;
  Int coefficient;
};

/// A sum of terms, sorted by variable, without zero coefficients.
struct Form {
  std::span<const Term> terms;
  std::uint32_t id; ///< In order of creation.
  /// This form is `scale` times `primitive`, whose coefficients are coprime with a positive last one.
  const Form *primitive;
  Int scale;
  Interval range;    ///< From the ranges of its variables, and for a remainder from its divisor.
  bool hasQuotients; ///< Some term is a quotient.
  bool isUnit;       ///< No term is a quotient, and each coefficient is 1 or -1.
  /// Bit `var % 64` for each variable, those inside quotients too. Forms without a common bit are unrelated.
  std::uint64_t mask;
  std::uint64_t hash;
  Table *table;
  // For primitive forms only:
  Directions rising;    ///< Those that may raise it. Inside a quotient, a variable has both.
  Directions stops;     ///< Those in which the ranges of its variables end.
  Directions nearStops; ///< The same, without ends as far out as those of 32-bit types.
};

struct Affine {
  const Form *form = nullptr; ///< Null for a constant.
  Int constant;
  bool operator==(const Affine &) const = default;
};

/// floor(numerator / divisor), with divisor > 1.
struct Quotient {
  Affine numerator;
  Int divisor;
  /// divisor * quotient - numerator.form. That it lies in its range is what defines the quotient, so
  /// Table::bound takes that for true.
  const Form *remainder = nullptr;
};

/// The constraint that a primitive form lies in an interval. An end that the form's range implies is
/// infinite, unless the interval is one point. Without a form it is true, or false if the interval is empty.
struct Bound {
  const Form *form = nullptr;
  Interval interval;

  bool isTrue() const { return form == nullptr && !interval.empty(); }
  bool isFalse() const { return form == nullptr && interval.empty(); }
  bool operator==(const Bound &) const = default;
};

/// The normal Bound for a primitive form.
Bound boundOn(const Form *form, const Interval &interval);
/// The points below and above a bound that has a form. Either may be false.
inline Bound below(const Bound &bound) {
  return bound.interval.lo.isFinite() ? boundOn(bound.form, {.hi = bound.interval.lo - 1})
                                      : Bound{nullptr, {1, 0}};
}
inline Bound above(const Bound &bound) {
  return bound.interval.hi.isFinite() ? boundOn(bound.form, {.lo = bound.interval.hi + 1})
                                      : Bound{nullptr, {1, 0}};
}

class Table {
public:
  explicit Table(Budget &budget);
  Table(const Table &) = delete;
  Table &operator=(const Table &) = delete;
  ~Table();

  Budget &budget() const { return account; }
  /// Whether an operation must have its answer checked. See Audit.h.
  bool isAudited() const { return audited; }

  Var addVariable(const Interval &range = {});
  /// Free variables without a range, for reuse by any computation that returns no bound on them.
  Var scratchVariable(std::size_t index) {
    while (spareVariables.size() <= index)
      spareVariables.push_back(addVariable());
    return spareVariables[index];
  }
  Interval range(Var var) const { return variables[var].range; }
  Interval range(const Affine &value) const;
  /// Null for a free variable.
  const Quotient *quotient(Var var) const { return variables[var].quotient; }
  /// Variables are numbered from 0, each quotient after those in its numerator.
  std::size_t variableCount() const { return variables.size(); }

  Affine variable(Var var);
  /// The terms may come in any order, and repeat.
  Affine affine(std::span<const Term> terms, Int constant = 0);
  /// a + factor * b.
  Affine add(const Affine &a, const Affine &b, Int factor = 1);
  Affine scale(const Affine &a, Int factor);
  /// floor(a / divisor) for divisor > 0, in a normal form: whole multiples of the divisor are moved out,
  /// common factors cancelled and nested quotients merged, so that equal quotients share one variable. A
  /// quotient with a single possible value is that constant.
  Affine floorDiv(const Affine &a, Int divisor);
  /// Replaces a variable, inside quotients too.
  Affine substitute(const Affine &a, Var var, const Affine &replacement);
  /// Whether the variable occurs in the form, inside quotients too. The form may be null.
  bool dependsOn(const Form *form, Var var) const;
  /// Appends the free variables of the form, those inside quotients too, that `vars` does not hold yet.
  void collectFree(const Form *form, std::vector<Var> &vars) const;
  /// The quotients in the form, those inside others too, in rising order.
  std::vector<Var> quotientsOf(const Form *form) const;

  /// The constraint that `value` lies in `interval`, rounded to integers.
  Bound bound(const Affine &value, const Interval &interval);

private:
  friend class Audit;

  struct Variable {
    Interval range;
    const Quotient *quotient = nullptr;
    Directions rising = 0, stops = 0, nearStops = 0; ///< As for a form.
    const Form *form = nullptr;                      ///< The variable alone, once it is asked for.
    mutable std::uint64_t visit = 0;                 ///< The last walk that met it.
  };
  struct Division;
  struct Entry;

  Entry *intern(std::span<const Term> terms);
  Entry *create(std::span<const Term> terms, std::uint64_t hash);
  void insert(Entry *entry);
  Affine ofScratch(Int constant);
  Affine quotientOf(const Affine &numerator, Int divisor);

  Budget &account;
  bool audited;
  std::unique_ptr<std::unordered_set<std::string>> auditedQuestions; ///< Made by the first audit.
  Int::Lease lease;
  std::array<std::byte, 8192> firstBlock;
  std::pmr::monotonic_buffer_resource memory{firstBlock.data(), firstBlock.size()};
  std::pmr::vector<Variable> variables{&memory};
  std::pmr::vector<Entry *> slots{&memory}; ///< The forms, by open addressing.
  std::pmr::vector<Var> spareVariables{&memory};
  std::pmr::vector<Term> scratch{&memory};
  std::uint32_t formCount = 0;
  mutable std::uint64_t walks = 0;
};

} // namespace polydom::presburger

namespace polydom {
using presburger::Affine;
using presburger::Bound;
using presburger::Form;
using presburger::Table;
using presburger::Var;
} // namespace polydom
