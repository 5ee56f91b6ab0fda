#include "domains/symbolic/Piecewise.h"

#include <algorithm>
#include <cassert>

namespace polydom::domains {

using Kind = Tree::Kind;

namespace {
/// Trees are walked leaf by leaf, and recursively.
constexpr std::size_t maxLeaves = 2048;
/// Each sum is stored whole, so a long chain of additions of new terms would take quadratic room.
constexpr std::size_t maxTerms = 256;
/// Quotients of quotients, as a hash function makes them, are of no use beyond this depth.
constexpr unsigned maxNesting = 5;

bool nestsDeeper(const Table &table, const Form *form, unsigned depth) {
  return form != nullptr && form->hasQuotients &&
         std::ranges::any_of(form->terms, [&](const presburger::Term &term) {
           const presburger::Quotient *quotient = table.quotient(term.var);
           return quotient != nullptr &&
                  (depth == 0 || nestsDeeper(table, quotient->numerator.form, depth - 1));
         });
}

bool isChoice(const Piecewise &a) { return a.tree != nullptr && a.tree->kind == Kind::Choice; }
} // namespace

Piecewise Piecewise::unknown() {
  static const Tree any;
  return {.tree = &any};
}

Piecewise Arithmetic::make(Kind kind, Formula condition, const Piecewise &a, const Piecewise &b) {
  table.budget().spend(8);
  if (a.leaves() + b.leaves() > maxLeaves)
    return Piecewise::unknown();
  const Tree tree{.kind = kind,
                  .hasUnknown = a.hasUnknown() || b.hasUnknown() || logic.node(condition).hasUnknown,
                  .stepwise = a.isStepwise() && b.isStepwise(),
                  .leaves = a.leaves() + b.leaves(),
                  .condition = condition,
                  .a = a,
                  .b = b};
  return {.tree = std::pmr::polymorphic_allocator<>(&memory).new_object<Tree>(tree)};
}

Piecewise Arithmetic::choose(Formula condition, const Piecewise &a, const Piecewise &b) {
  if (condition.isTrue() || a == b)
    return a;
  if (condition.isFalse())
    return b;
  if (condition.isUnknown() && (a.isUnknown() || b.isUnknown()))
    return Piecewise::unknown();
  // Short-circuit conditions reach the same value by several ways: keep one leaf for it.
  if (isChoice(a) && (a.tree->a == b || a.tree->b == b)) {
    const bool first = a.tree->b == b;
    return choose(logic.both(condition, first ? a.tree->condition : !a.tree->condition),
                  first ? a.tree->a : a.tree->b, b);
  }
  if (isChoice(b) && (b.tree->a == a || b.tree->b == a))
    return choose(!condition, b, a);
  return make(Kind::Choice, condition, a, b);
}

Piecewise Arithmetic::extreme(Kind kind, const Piecewise &a, const Piecewise &b) {
  if (a.tree == nullptr && b.tree == nullptr) {
    const Interval difference = table.range(table.add(a.leaf, b.leaf, -1));
    if (difference.hi <= 0 || difference.lo >= 0)
      return (difference.hi <= 0) == (kind == Kind::Min) ? a : b;
  }
  return a == b ? a : make(kind, {}, a, b);
}

Piecewise Arithmetic::rebuild(const Tree &tree, Slope slope, const Piecewise &a, const Piecewise &b) {
  if (tree.kind == Kind::Choice)
    return choose(tree.condition, a, b);
  const bool least = tree.kind == Kind::Min;
  if (slope != Slope::Mixed)
    return least == (slope == Slope::Rising) ? min(a, b) : max(a, b);
  const Formula firstIsLess = atMost(tree.a, tree.b);
  return choose(least ? firstIsLess : !firstIsLess, a, b);
}

Piecewise Arithmetic::add(const Piecewise &a, const Piecewise &b, Int factor) {
  if (a.tree == nullptr && b.tree == nullptr) {
    const Affine sum = table.add(a.leaf, b.leaf, factor);
    return sum.form != nullptr && sum.form->terms.size() > maxTerms ? Piecewise::unknown() : Piecewise{sum};
  }
  if (factor == 0)
    return a;
  if (a.isUnknown() || b.isUnknown())
    return Piecewise::unknown();
  if (isChoice(a) && isChoice(b) && a.tree->condition == b.tree->condition &&
      !logic.node(a.tree->condition).hasUnknown) {
    const Piecewise first = add(a.tree->a, b.tree->a, factor);
    return choose(a.tree->condition, first, add(a.tree->b, b.tree->b, factor));
  }
  if (a.leaves() * b.leaves() > maxLeaves)
    return Piecewise::unknown();
  if (a.tree != nullptr)
    return map(a, Slope::Rising, [&](const Affine &leaf) { return add({leaf}, b, factor); });
  return map(b, factor > 0 ? Slope::Rising : Slope::Falling,
             [&](const Affine &leaf) { return Piecewise{table.add(a.leaf, leaf, factor)}; });
}

Piecewise Arithmetic::floorDiv(const Piecewise &a, Int divisor) {
  assert(divisor > 0);
  if (divisor == 1)
    return a;
  return map(a, Slope::Rising, [&](const Affine &leaf) {
    return nestsDeeper(table, leaf.form, maxNesting) ? Piecewise::unknown()
                                                     : Piecewise{table.floorDiv(leaf, divisor)};
  });
}

Piecewise Arithmetic::mod(const Piecewise &a, Int divisor) {
  return map(a, Slope::Mixed,
             [&](const Affine &leaf) { return add({leaf}, floorDiv({leaf}, divisor), -divisor); });
}

Formula Arithmetic::within(const Piecewise &a, const Interval &interval) {
  if (a.tree == nullptr)
    return logic.within(a.leaf, interval);
  if (a.isUnknown())
    return Formula::unknown();
  const Tree &tree = *a.tree;
  if (tree.kind != Kind::Choice && interval.lo.isFinite() && interval.hi.isFinite()) {
    const Formula above = within(a, {.lo = interval.lo});
    return logic.both(above, within(a, {.hi = interval.hi}));
  }
  const Formula first = within(tree.a, interval), second = within(tree.b, interval);
  if (tree.kind == Kind::Choice)
    return logic.choose(tree.condition, first, second);
  return (tree.kind == Kind::Min) == interval.lo.isFinite() ? logic.both(first, second)
                                                            : logic.either(first, second);
}

} // namespace polydom::domains
