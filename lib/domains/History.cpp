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

  std::optional<Piecewise> firstWhere(Formula formula, Int early) {
    const std::optional<Trends> trends = split(formula);
    if (!trends || !trends->fixed.isTrue())
      return std::nullopt;
    const Piecewise from = space.arithmetic.add(space.first(loop), Piecewise::constant(-early));
    const std::optional<Piecewise> least = threshold(trends->rising);
    return least && !least->hasUnknown() ? std::optional(space.arithmetic.max(from, *least)) : std::nullopt;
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

  /// How a formula changes along the axis, as a set of these bits: one that rises stays true once it is.
  static constexpr unsigned rises = 1, falls = 2, either = 3;

  unsigned trendOf(Formula formula) {
    const Logic::Node node = logic.node(formula);
    if (!varies(formula))
      return 0;
    if (node.hasUnknown || node.loops > loop + 1 || ++steps > maxSteps)
      return either;
    unsigned trend = either;
    if (node.kind == Logic::Kind::And)
      trend = trendOf(node.a) | trendOf(node.b);
    else if (node.kind == Logic::Kind::Choice && !varies(node.a))
      trend = trendOf(node.b) | trendOf(node.c);
    else if (node.kind == Logic::Kind::Atom && !node.atom.interval.hi.isFinite() &&
             !occursInQuotient(space.table, node.atom.form, counter))
      trend = stepOf(node.atom) > 0 ? rises : falls;
    return formula.negated() && trend != either && trend != 0 ? trend ^ either : trend;
  }

  Int stepOf(const Bound &atom) const {
    return std::ranges::find(atom.form->terms, counter, &presburger::Term::var)->coefficient;
  }
  Formula previously(Formula formula) {
    return space.arithmetic.substitute(formula, counter, {{space.counter(loop).form, -1}});
  }

  /// A conjunction as the parts that are fixed, rise and fall.
  struct Trends {
    Formula fixed = Formula::constant(true), rising = fixed, falling = fixed;
  };
  /// Nothing unless the falling part still holds when the rising one first does, as in `i >= n and i <= n`,
  /// or one of them is absent.
  std::optional<Trends> split(Formula formula) {
    Trends trends;
    for (const Formula part : logic.conjuncts(formula)) {
      const Bound atom = logic.asBound(part);
      if (varies(part) && atom.form != nullptr && atom.interval.lo.isFinite() &&
          atom.interval.hi.isFinite() && logic.node(part).loops == loop + 1 &&
          !occursInQuotient(space.table, atom.form, counter)) {
        const Formula from = logic.within({atom.form}, {.lo = atom.interval.lo});
        const Formula upTo = logic.within({atom.form}, {.hi = atom.interval.hi});
        trends.rising = logic.both(trends.rising, stepOf(atom) > 0 ? from : upTo);
        trends.falling = logic.both(trends.falling, stepOf(atom) > 0 ? upTo : from);
        continue;
      }
      const unsigned trend = trendOf(part);
      if (trend == either)
        return std::nullopt;
      Formula &like = trend == 0 ? trends.fixed : trend == rises ? trends.rising : trends.falling;
      like = logic.both(like, part);
    }
    if (trends.rising.isTrue() || trends.falling.isTrue() ||
        logic.plainlyImplies(!previously(trends.rising), trends.falling))
      return trends;
    return std::nullopt;
  }

  /// The conjunction has held just if its rising part did in the previous iteration, and its falling part in
  /// the first. Otherwise only one part may vary, unless one is unknown: then it may always have failed.
  std::optional<Formula> neverAll(Formula formula) {
    const std::vector<Formula> parts = logic.conjuncts(formula);
    const bool unknown = std::ranges::any_of(parts, &Formula::isUnknown);
    if (!unknown && std::ranges::count_if(parts, [&](Formula part) { return varies(part); }) > 1) {
      const std::optional<Trends> trends = split(formula);
      if (!trends)
        return std::nullopt;
      const Formula atFirst = space.arithmetic.substitute(trends->falling, counter, space.first(loop));
      return !logic.both(trends->fixed, logic.both(previously(trends->rising), atFirst));
    }
    Formula any;
    for (const Formula part : parts) {
      const std::optional<Formula> next = never(part);
      if (!next && !unknown)
        return std::nullopt;
      any = logic.either(any, next.value_or(Formula::unknown()));
    }
    return any;
  }

  /// The least place on the axis at which a rising formula holds.
  std::optional<Piecewise> threshold(Formula formula) {
    const Logic::Node node = logic.node(formula);
    Arithmetic &arithmetic = space.arithmetic;
    if (!varies(formula))
      return std::nullopt;
    if (node.kind == Logic::Kind::Atom) {
      // step * axis + rest >= lo, or its negation with a negative step.
      const Int step = stepOf(node.atom);
      const Affine excess =
          space.table.add({node.atom.form, -node.atom.interval.lo}, space.counter(loop), -step);
      return step > 0 ? arithmetic.scale(arithmetic.floorDiv({excess}, step), -1)
                      : arithmetic.add(arithmetic.floorDiv({excess}, -step), Piecewise::constant(1));
    }
    const bool isChoice = node.kind == Logic::Kind::Choice;
    const auto ofPart = [&](Formula part) { return threshold(formula.negated() ? !part : part); };
    const std::optional<Piecewise> a = ofPart(isChoice ? node.b : node.a),
                                   b = ofPart(isChoice ? node.c : node.b);
    if (!a || !b)
      return std::nullopt;
    return isChoice            ? arithmetic.choose(node.a, *a, *b)
           : formula.negated() ? arithmetic.min(*a, *b)
                               : arithmetic.max(*a, *b);
  }

  std::optional<Formula> neverAtom(Formula formula, const Bound &atom) {
    if (occursInQuotient(space.table, atom.form, counter))
      return std::nullopt;
    const Int step = stepOf(atom);
    const Affine rest = space.table.add({atom.form}, space.table.variable(counter), -step);
    const Piecewise first = space.arithmetic.add({rest}, space.first(loop), step),
                    previous{{atom.form, -step}};
    const auto within = [&](const Piecewise &value, const Interval &interval) {
      return space.arithmetic.within(value, interval);
    };
    const auto &[lo, hi] = atom.interval;
    // An interval is convex: the values were all inside if the first and the previous one were.
    if (formula.negated())
      return logic.both(within(step > 0 ? first : previous, {.lo = lo}),
                        within(step > 0 ? previous : first, {.hi = hi}));
    // They were all outside if they have not reached it, started beyond it, or step over it.
    Formula missed = within(step > 0 ? previous : first, {.hi = lo - 1});
    if (hi.isFinite())
      missed = logic.either(missed, within(step > 0 ? first : previous, {.lo = hi + 1}));
    if (hi.isFinite() && hi - lo + 1 < abs(step)) {
      const Affine offset{rest.form, rest.constant - lo};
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

std::optional<Piecewise> firstWhere(Workspace &space, Formula formula, LoopId loop, Int early) {
  return History(space, loop).firstWhere(formula, early);
}

bool occursInQuotient(const Table &table, const Form *form, Var counter) {
  return form->hasQuotients && std::ranges::any_of(form->terms, [&](const presburger::Term &term) {
           const presburger::Quotient *quotient = table.quotient(term.var);
           return quotient != nullptr && table.dependsOn(quotient->numerator.form, counter);
         });
}

} // namespace polydom::domains
