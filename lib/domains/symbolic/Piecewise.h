/// Piecewise affine values, as trees of choices, minima and maxima over affine leaves. Minima stay minima, so
/// that i < min(n, m) becomes one conjunction and not two cases.
#pragma once

#include "domains/symbolic/Formula.h"

namespace polydom::domains {

struct Tree;

struct Piecewise {
  Affine leaf;
  const Tree *tree = nullptr; ///< Null for a leaf.

  static Piecewise constant(Int number) { return {.leaf = {.constant = number}}; }
  /// Any number, chosen anew in each instance.
  static Piecewise unknown();
  bool isConstant() const { return tree == nullptr && leaf.form == nullptr; }
  bool isUnknown() const;
  bool hasUnknown() const;
  /// Every leaf is a constant.
  bool isStepwise() const;
  std::size_t leaves() const;
  bool operator==(const Piecewise &) const = default;
};

struct Tree {
  enum class Kind : std::uint8_t { Unknown, Choice, Min, Max };
  Kind kind = Kind::Unknown;
  bool hasUnknown = true, stepwise = false;
  std::size_t leaves = 1;
  Formula condition;
  Piecewise a, b; ///< Choice: condition ? a : b.
};

inline bool Piecewise::isUnknown() const { return tree != nullptr && tree->kind == Tree::Kind::Unknown; }
inline bool Piecewise::hasUnknown() const { return tree != nullptr && tree->hasUnknown; }
inline bool Piecewise::isStepwise() const { return tree != nullptr ? tree->stepwise : leaf.form == nullptr; }
inline std::size_t Piecewise::leaves() const { return tree != nullptr ? tree->leaves : 1; }

/// Exact arithmetic over the integers. A result with too many leaves is unknown.
class Arithmetic {
public:
  Arithmetic(Table &table, Logic &logic, std::pmr::memory_resource &memory)
      : table(table), logic(logic), memory(memory) {}

  Piecewise choose(Formula condition, const Piecewise &a, const Piecewise &b);
  /// The same for a choice that the program makes. It sees a minimum in `a < b ? a : b`, and one quotient in
  /// the two arms of a floor division.
  /// `seen` is set to Min or Max for such a choice.
  Piecewise select(Formula condition, Piecewise a, Piecewise b, Tree::Kind &seen);
  Piecewise min(const Piecewise &a, const Piecewise &b) { return extreme(Tree::Kind::Min, a, b); }
  Piecewise max(const Piecewise &a, const Piecewise &b) { return extreme(Tree::Kind::Max, a, b); }
  /// a + factor * b.
  Piecewise add(const Piecewise &a, const Piecewise &b, Int factor = 1);
  Piecewise scale(const Piecewise &a, Int factor) { return add(Piecewise::constant(0), a, factor); }
  Piecewise floorDiv(const Piecewise &a, Int divisor);
  /// In [0, divisor).
  Piecewise mod(const Piecewise &a, Int divisor);
  Formula within(const Piecewise &a, const Interval &interval);
  Formula equal(const Piecewise &a, const Piecewise &b) { return within(add(a, b, -1), {0, 0}); }
  /// a <= b + slack.
  Formula atMost(const Piecewise &a, const Piecewise &b, Int slack = 0) {
    return within(add(a, b, -1), {.hi = slack});
  }
  Formula isMultiple(const Piecewise &a, Int divisor) { return within(mod(a, divisor), {0, 0}); }
  /// a - b, if the two are built alike and all their leaves differ by the same.
  std::optional<Affine> offsetBetween(const Piecewise &a, const Piecewise &b);
  /// One more than the last loop whose counter occurs, as for a formula.
  LoopId loopsIn(const Piecewise &a) const;
  /// Replaces a variable.
  Piecewise substitute(const Piecewise &a, Var var, const Piecewise &replacement);
  Formula substitute(Formula formula, Var var, const Piecewise &replacement);

  /// How a function orders its results: a monotone one commutes with minima and maxima.
  enum class Slope : std::uint8_t { Rising, Falling, Mixed };
  /// Applies `function`, from an Affine to a Piecewise, to each leaf.
  template <class Function> Piecewise map(const Piecewise &a, Slope slope, const Function &function) {
    if (a.tree == nullptr)
      return function(a.leaf);
    if (a.isUnknown())
      return a;
    const Piecewise first = map(a.tree->a, slope, function);
    return rebuild(*a.tree, slope, first, map(a.tree->b, slope, function));
  }

private:
  Piecewise extreme(Tree::Kind kind, const Piecewise &a, const Piecewise &b);
  bool hasOperand(Tree::Kind kind, const Piecewise &a, const Piecewise &operand);
  Piecewise make(Tree::Kind kind, Formula condition, const Piecewise &a, const Piecewise &b);
  Piecewise rebuild(const Tree &tree, Slope slope, const Piecewise &a, const Piecewise &b);

  Table &table;
  Logic &logic;
  std::pmr::memory_resource &memory;
};

} // namespace polydom::domains
