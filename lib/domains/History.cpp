#include "domains/History.h"

#include <algorithm>

namespace polydom::domains {

namespace {

/// Parts of a formula that are looked at before giving up. Formulas share parts, and this walk does not.
constexpr unsigned maxSteps = 4096;

class History {
public:
  History(Workspace &space, LoopId loop)
      : space(space), logic(space.logic), loop(loop), counter(space.symbols.counter(loop)) {}

  std::optional<Formula> never(Formula formula) {
    const Logic::Node node = logic.node(formula);
    // Loops inside this one come later in the order, and their last iterations vary with the counter.
    if (node.loops > loop + 1 || ++steps > maxSteps)
      return std::nullopt;
    if (formula.isUnknown() || !varies(formula))
      return !formula;
    if (node.kind == Logic::Kind::Atom)
      return neverAtom(formula, node.atom);
    if (node.kind == Logic::Kind::And)
      return formula.negated() ? neverAny(formula) : neverAll(formula);
    if (varies(node.a))
      return std::nullopt;
    const std::optional<Formula> first = never(formula.negated() ? !node.b : node.b);
    const std::optional<Formula> second = first ? never(formula.negated() ? !node.c : node.c) : std::nullopt;
    return second ? std::optional(logic.choose(node.a, *first, *second)) : std::nullopt;
  }

private:
  bool varies(Formula formula) const {
    return logic.node(formula).loops > loop || logic.node(formula).hasUnknown;
  }

  std::optional<Formula> neverAny(Formula formula) {
    Formula all = Formula::constant(true);
    for (const Formula part : logic.conjuncts(!formula)) {
      const std::optional<Formula> next = never(!part);
      if (!next)
        return std::nullopt;
      all = logic.both(all, *next);
    }
    return all;
  }

  /// Only one part may vary, unless one is unknown: then the conjunction may always have failed.
  std::optional<Formula> neverAll(Formula formula) {
    const std::vector<Formula> parts = logic.conjuncts(formula);
    const bool unknown = std::ranges::any_of(parts, &Formula::isUnknown);
    if (!unknown && std::ranges::count_if(parts, [&](Formula part) { return varies(part); }) > 1)
      return std::nullopt;
    Formula any;
    for (const Formula part : parts) {
      const std::optional<Formula> next = never(part);
      if (!next && !unknown)
        return std::nullopt;
      any = logic.either(any, next.value_or(Formula::unknown()));
    }
    return any;
  }

  std::optional<Formula> neverAtom(Formula formula, const Bound &atom) {
    if (occursInQuotient(space.table, atom.form, counter))
      return std::nullopt;
    const Int step = std::ranges::find(atom.form->terms, counter, &presburger::Term::var)->coefficient;
    const Affine first = space.table.add({atom.form}, space.table.variable(counter), -step);
    const Affine previous{atom.form, -step};
    const auto &[lo, hi] = atom.interval;
    // An interval is convex: the values were all inside if the first and the previous one were.
    if (formula.negated())
      return logic.both(logic.within(step > 0 ? first : previous, {.lo = lo}),
                        logic.within(step > 0 ? previous : first, {.hi = hi}));
    // They were all outside if they have not reached it, started beyond it, or step over it.
    Formula missed = logic.within(step > 0 ? previous : first, {.hi = lo - 1});
    if (hi.isFinite())
      missed = logic.either(missed, logic.within(step > 0 ? first : previous, {.lo = hi + 1}));
    if (hi.isFinite() && hi - lo + 1 < abs(step)) {
      const Affine offset{first.form, first.constant - lo};
      const Affine phase = space.table.add(offset, space.table.floorDiv(offset, abs(step)), -abs(step));
      missed = logic.either(missed, !logic.within(phase, {0, hi - lo}));
    }
    return missed;
  }

  Workspace &space;
  Logic &logic;
  LoopId loop;
  Var counter;
  unsigned steps = 0;
};

} // namespace

std::optional<Formula> neverBefore(Workspace &space, Formula formula, LoopId loop) {
  return History(space, loop).never(formula);
}

bool occursInQuotient(const Table &table, const Form *form, Var counter) {
  return form->hasQuotients && std::ranges::any_of(form->terms, [&](const presburger::Term &term) {
           const presburger::Quotient *quotient = table.quotient(term.var);
           return quotient != nullptr && table.dependsOn(quotient->numerator.form, counter);
         });
}

} // namespace polydom::domains
