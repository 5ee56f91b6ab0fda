#include "domains/symbolic/Indicator.h"

namespace polydom::domains {

namespace {

constexpr unsigned maxDepth = 3;

bool isBounded(const Form *form) { return form->range.lo.isFinite() && form->range.hi.isFinite(); }

Affine complement(Table &table, const Affine &indicator) { return table.add({.constant = 1}, indicator, -1); }

/// With d larger than any distance from `least`, floor((form - least) / d) is -1 below it and 0 from it on.
Affine atLeast(Table &table, const Form *form, Int least) {
  const Int distance = std::max({least - form->range.lo, form->range.hi - least + 1, Int(1)});
  return table.add(table.floorDiv({form, -least}, distance), {.constant = 1});
}

/// 1 where the formula holds, and 0 elsewhere. A conjunction of n parts is floor(their sum / n).
std::optional<Affine> sumFor(Table &table, Logic &logic, Formula formula) {
  if (formula.negated()) {
    const std::optional<Affine> positive = sumFor(table, logic, !formula);
    return positive ? std::optional(complement(table, *positive)) : std::nullopt;
  }
  const Logic::Node node = logic.node(formula);
  if (node.kind == Logic::Kind::Choice)
    return sumFor(table, logic, logic.either(logic.both(node.a, node.b), logic.both(!node.a, node.c)));
  if (node.kind == Logic::Kind::Constant)
    return Affine();
  if (node.kind == Logic::Kind::Atom) {
    const auto &[form, interval] = node.atom;
    if (!isBounded(form))
      return std::nullopt;
    const Affine from = atLeast(table, form, interval.lo);
    return interval.hi.isFinite() ? table.add(from, atLeast(table, form, interval.hi + 1), -1) : from;
  }
  const std::vector<Formula> parts = logic.conjuncts(formula);
  Affine sum;
  for (const Formula part : parts) {
    const std::optional<Affine> next = sumFor(table, logic, part);
    if (!next)
      return std::nullopt;
    sum = table.add(sum, *next);
  }
  return table.floorDiv(sum, std::ssize(parts));
}

} // namespace

std::optional<Affine> indicatorOf(Table &table, Logic &logic, Formula formula) {
  const Logic::Node node = logic.node(formula);
  return node.loops != 0 || node.hasUnknown || node.depth > maxDepth ? std::nullopt
                                                                     : sumFor(table, logic, formula);
}

std::optional<Bound> asSingleBound(Table &table, Logic &logic, Formula formula) {
  const Logic::Node node = logic.node(formula);
  if (node.loops != 0 || node.hasUnknown || node.depth > maxDepth)
    return std::nullopt;
  if (node.kind == Logic::Kind::Atom && formula.negated() && node.atom.interval.hi.isFinite()) {
    // Counted round its range from the start of the hole, the form lies past the end of the hole.
    const auto &[form, hole] = node.atom;
    if (!isBounded(form))
      return std::nullopt;
    const Int size = form->range.hi - form->range.lo + 1;
    const Affine offset{form, -hole.lo};
    return table.bound(table.add(offset, table.floorDiv(offset, size), -size), {.lo = hole.hi - hole.lo + 1});
  }
  const std::optional<Affine> indicator = sumFor(table, logic, formula);
  return indicator ? std::optional(table.bound(*indicator, {.lo = 1})) : std::nullopt;
}

} // namespace polydom::domains
