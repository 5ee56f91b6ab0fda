#include "domains/symbolic/Piecewise.h"

#include "domains/symbolic/Indicator.h"
#include "presburger/solve/Solver.h"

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
/// From so many cases on, a choice between two values with a constant difference adds none.
constexpr std::size_t manyLeaves = 4;
/// A choice between larger trees is not searched for a minimum.
constexpr std::size_t maxComparedLeaves = 512;

bool nestsDeeper(const Table &table, const Form *form, unsigned depth) {
  return form != nullptr && form->hasQuotients &&
         std::ranges::any_of(form->terms, [&](const presburger::Term &term) {
           const presburger::Quotient *quotient = table.quotient(term.var);
           return quotient != nullptr &&
                  (depth == 0 || nestsDeeper(table, quotient->numerator.form, depth - 1));
         });
}

bool isDifferenceOfHalves(const Table &table, const Affine &value) {
  return std::ranges::count_if(value.form->terms, [&](const presburger::Term &term) {
           return table.quotient(term.var) != nullptr && mod(table.quotient(term.var)->divisor, 2) == 0;
         }) == 2;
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

Piecewise Arithmetic::select(Formula condition, Piecewise a, Piecewise b, Kind &seen) {
  const auto narrow = [&](Formula given, Piecewise &arm) {
    for (bool more = true; more && isChoice(arm);)
      if (logic.plainlyImplies(given, arm.tree->condition))
        arm = arm.tree->a;
      else if ((more = logic.plainlyImplies(given, !arm.tree->condition)))
        arm = arm.tree->b;
  };
  if (logic.node(condition).hasUnknown || a.hasUnknown() || b.hasUnknown() ||
      (a.isStepwise() && b.isStepwise()))
    return choose(condition, a, b);
  narrow(condition, a);
  narrow(!condition, b);
  const std::optional<Affine> offset = offsetBetween(a, b);
  // floor((n + 1) / 2) and n - floor(n / 2) are different terms, as in the two arms of a ceiling.
  if (const Disjunct everywhere; offset && offset->form != nullptr && isDifferenceOfHalves(table, *offset) &&
                                 presburger::Solver(table, everywhere).implies(table.bound(*offset, {0, 0})))
    return a;
  if (offset && offset->form == nullptr) {
    // Each further `if (p) n += 4` would double the cases, so it becomes 4 times a term that is 0 or 1.
    const std::optional<Affine> indicator = offset->constant != 0 && a.leaves() >= manyLeaves
                                                ? indicatorOf(table, logic, condition)
                                                : std::nullopt;
    return offset->constant == 0 ? a
           : indicator           ? add(b, {*indicator}, offset->constant)
                                 : choose(condition, a, b);
  }
  const bool comparesLeaves = logic.node(condition).kind == Logic::Kind::Atom;
  if ((comparesLeaves && a.leaves() + b.leaves() > 4) || a.leaves() * b.leaves() > maxComparedLeaves)
    return choose(condition, a, b);
  // The condition was made from one of the two differences, and has its shape.
  for (const bool swapped : {false, true}) {
    const Piecewise difference = swapped ? add(b, a, -1) : add(a, b, -1);
    const Formula atMost = within(difference, {.hi = 0}), atLeast = within(difference, {.lo = 0});
    if (logic.plainlyImplies(condition, atMost) && logic.plainlyImplies(!condition, atLeast))
      return extreme(seen = swapped ? Kind::Max : Kind::Min, a, b);
    if (logic.plainlyImplies(condition, atLeast) && logic.plainlyImplies(!condition, atMost))
      return extreme(seen = swapped ? Kind::Min : Kind::Max, a, b);
    if (offset)
      break;
  }
  return choose(condition, a, b);
}

std::optional<Affine> Arithmetic::offsetBetween(const Piecewise &a, const Piecewise &b) {
  if (a.tree == nullptr && b.tree == nullptr)
    return table.add(a.leaf, b.leaf, -1);
  if (a.tree == nullptr || b.tree == nullptr || a.hasUnknown() || a.tree->kind != b.tree->kind ||
      a.tree->condition != b.tree->condition || a.leaves() != b.leaves())
    return std::nullopt;
  const std::optional<Affine> first = a.tree == b.tree ? Affine() : offsetBetween(a.tree->a, b.tree->a);
  return first && (a.tree == b.tree || first == offsetBetween(a.tree->b, b.tree->b)) ? first : std::nullopt;
}

LoopId Arithmetic::loopsIn(const Piecewise &a) const {
  if (a.tree == nullptr)
    return logic.loopsIn(a.leaf.form);
  return a.isUnknown()
             ? 0
             : std::max({logic.node(a.tree->condition).loops, loopsIn(a.tree->a), loopsIn(a.tree->b)});
}

Piecewise Arithmetic::substitute(const Piecewise &value, Var var, const Piecewise &replacement) {
  if (const Tree *tree = value.tree) {
    if (value.isUnknown())
      return value;
    const Piecewise first = substitute(tree->a, var, replacement),
                    second = substitute(tree->b, var, replacement);
    return tree->kind == Kind::Choice ? choose(substitute(tree->condition, var, replacement), first, second)
                                      : extreme(tree->kind, first, second);
  }
  const Affine &a = value.leaf;
  if (!table.dependsOn(a.form, var))
    return {a};
  const auto term = std::ranges::find(a.form->terms, var, &presburger::Term::var);
  if (term != a.form->terms.end())
    if (const Affine rest = table.add(a, table.variable(var), -term->coefficient);
        !table.dependsOn(rest.form, var))
      return add({rest}, replacement, term->coefficient);
  return map(replacement, Slope::Mixed,
             [&](const Affine &leaf) { return Piecewise{table.substitute(a, var, leaf)}; });
}

Formula Arithmetic::substitute(Formula formula, Var var, const Piecewise &replacement) {
  const Logic::Node node = logic.node(formula);
  if (node.loops == 0)
    return formula;
  table.budget().spend(4);
  Formula made;
  if (node.kind == Logic::Kind::Atom) {
    made = within(substitute(Piecewise{{node.atom.form}}, var, replacement), node.atom.interval);
  } else {
    const Formula a = substitute(node.a, var, replacement), b = substitute(node.b, var, replacement);
    made = node.kind == Logic::Kind::And ? logic.both(a, b)
                                         : logic.choose(a, b, substitute(node.c, var, replacement));
  }
  return formula.negated() ? !made : made;
}

/// Whether `a` is a minimum, or a maximum, that `operand` can do nothing to.
bool Arithmetic::hasOperand(Kind kind, const Piecewise &a, const Piecewise &operand) {
  if (a.tree != nullptr && a.tree->kind == kind)
    return hasOperand(kind, a.tree->a, operand) || hasOperand(kind, a.tree->b, operand);
  return a.tree == nullptr && a.leaf.form == operand.leaf.form &&
         (kind == Kind::Min ? a.leaf.constant <= operand.leaf.constant
                            : a.leaf.constant >= operand.leaf.constant);
}

Piecewise Arithmetic::extreme(Kind kind, const Piecewise &a, const Piecewise &b) {
  if (a.tree == nullptr && b.tree == nullptr) {
    const Interval difference = table.range(table.add(a.leaf, b.leaf, -1));
    if (difference.hi <= 0 || difference.lo >= 0)
      return (difference.hi <= 0) == (kind == Kind::Min) ? a : b;
  }
  if (a == b || (b.tree == nullptr && hasOperand(kind, a, b)))
    return a;
  return a.tree == nullptr && hasOperand(kind, b, a) ? b : make(kind, {}, a, b);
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
  if (factor == -1)
    if (const std::optional<Affine> offset = offsetBetween(a, b))
      return {*offset};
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
