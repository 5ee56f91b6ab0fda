/// From exclusions to the set that a run-time check rejects, and from its constraints to arithmetic.
#include "polydom/domains/RuntimeCheck.h"

#include "domains/symbolic/Symbols.h"
#include "presburger/Algebra.h"
#include "presburger/ReadByName.h"
#include "presburger/coalesce/Reduce.h"
#include "presburger/project/Eliminate.h"
#include "presburger/project/Problem.h"
#include "presburger/solve/Decide.h"

#include <algorithm>
#include <bit>

namespace polydom {
namespace {

using namespace presburger;
using Step = RuntimeCheck::Step;
using Comparison = RuntimeCheck::Comparison;

/// In an upper bound, the domains still speak of the executions that end without undefined behaviour or
/// wrapping, so an assumption that rules out the others makes it harmless. In an exact exclusion that is
/// only for undefined behaviour, the behaviour really is undefined.
bool isExcused(const Exclusion &exclusion, const Assumptions &assumed) {
  if (exclusion.reason == Reason::Undefined)
    return assumed.nsw;
  return !exclusion.exact && (exclusion.reason == Reason::Infinite ? assumed.finite : assumed.nowrap);
}

std::size_t comparisonsIn(const Union &rejected) {
  std::size_t count = 0;
  for (const Disjunct &disjunct : rejected)
    for (const auto &[form, interval] : disjunct.bounds())
      count += interval.lo.isFinite() && interval.hi.isFinite() && !interval.isPoint() ? 2 : 1;
  return count;
}

/// Enlarges a set until it takes few comparisons. The box of ordinary values keeps the points that it has.
class Widener {
public:
  Widener(Table &table, unsigned widest) : table(table), widest(widest) {}

  /// Keeps of each disjunct only the bounds that matter within the largest box that it misses, or else within
  /// the ordinary one: { m > 0 and n >= 2^31 - 1 } becomes { n >= 2^31 - 1 }.
  void dropBounds(Union &set) {
    for (Disjunct &disjunct : set) {
      const std::optional<unsigned> size = largestBoxOutside(disjunct);
      if (!size) {
        if (Disjunct loose = disjunct;
            dropRedundant(table, loose, box(freeVariables(table, disjunct), ordinarySize)))
          disjunct = std::move(loose);
        continue;
      }
      const Disjunct original = disjunct;
      for (auto bound = original.bounds().rbegin(); bound != original.bounds().rend(); ++bound) {
        Disjunct loose = disjunct;
        loose.remove(bound->form);
        if (misses(loose, *size))
          disjunct = std::move(loose);
      }
    }
  }

  /// Replaces all disjuncts that miss the ordinary box by the outside of one box.
  Union withOneBox(const Union &set) {
    Union result;
    std::vector<Var> vars;
    unsigned least = widest;
    for (const Disjunct &disjunct : set) {
      if (const std::optional<unsigned> size = largestBoxOutside(disjunct)) {
        least = std::min(least, *size);
        std::ranges::copy(freeVariables(table, disjunct), std::back_inserter(vars));
      } else {
        result.push_back(disjunct);
      }
    }
    sortUnique(vars);
    const Disjunct inside = box(vars, least);
    for (const Bound &bound : inside.bounds())
      for (const Bound &outside : {below(bound), above(bound)})
        if (Disjunct disjunct; disjunct.add(outside))
          result.push_back(std::move(disjunct));
    return result;
  }

private:
  static constexpr unsigned ordinarySize = std::countr_zero(unsigned{RuntimeCheck::ordinary});

  /// Magnitudes up to 2^size.
  Disjunct box(std::span<const Var> vars, unsigned size) {
    Disjunct disjunct;
    for (const Var var : vars)
      disjunct.set(table.variable(var).form, {-Int::powerOfTwo(size), Int::powerOfTwo(size)});
    return disjunct;
  }

  bool misses(Disjunct disjunct, unsigned size) {
    return !disjunct.add(box(freeVariables(table, disjunct), size)) || isEmpty(table, disjunct);
  }

  std::optional<unsigned> largestBoxOutside(const Disjunct &disjunct) {
    if (!misses(disjunct, ordinarySize))
      return std::nullopt;
    unsigned lo = ordinarySize, hi = std::max(widest, lo);
    while (lo < hi) {
      if (const unsigned middle = (lo + hi + 1) / 2; misses(disjunct, middle))
        lo = middle;
      else
        hi = middle - 1;
    }
    return lo;
  }

  Table &table;
  unsigned widest;
};

/// The steps that compute a form, with the range of each. Variables are numbered like the parameters.
class Arithmetic {
public:
  Arithmetic(const Table &table, const Form *form) : table(table) {
    const Quotient *last = table.quotient(form->terms.back().var);
    const bool remainder = last != nullptr && last->remainder == form;
    for (const Var var : table.quotientsOf(remainder ? last->numerator.form : form))
      quotients.emplace_back(var, divide(*table.quotient(var), Step::Kind::Divide));
    if (remainder) {
      // The form is d floor((e + c) / d) - e, which is c - (e + c) mod d.
      divide(*last, Step::Kind::Remainder);
      sign = -1;
      offset = last->numerator.constant;
    } else {
      sign = form->terms.front().coefficient.sign();
      sum(form, sign);
    }
  }

  /// The comparisons of which one holds wherever the form lies outside the interval.
  void addOutside(const Interval &interval, std::vector<Comparison> &clause) const {
    using Relation = Comparison::Relation;
    const auto [lo, hi] = (interval + Interval{-offset, -offset}) * sign;
    const auto compare = [&](Relation relation, Int limit) {
      Interval all{limit, limit};
      for (const Interval &range : ranges)
        all = hull(all, range);
      const Integer magnitude = std::max(-all.lo - 1, all.hi).toInteger();
      const auto words = static_cast<unsigned>(mpz_sizeinbase(magnitude.get_mpz_t(), 2) / 64) + 1;
      clause.push_back({steps, relation, limit.toInteger(), words * 64});
    };
    if (lo == hi)
      return compare(Relation::Unequal, lo);
    if (lo.isFinite())
      compare(Relation::AtMost, lo - 1);
    if (hi.isFinite())
      compare(Relation::AtLeast, hi + 1);
  }

private:
  std::size_t add(Step step, const Interval &range) {
    steps.push_back(std::move(step));
    ranges.push_back(range);
    return steps.size() - 1;
  }

  std::size_t constant(Int value) { return add({.constant = value.toInteger()}, {value, value}); }

  std::size_t plus(std::size_t left, std::size_t right, int direction) {
    return add({direction > 0 ? Step::Kind::Add : Step::Kind::Subtract, left, right},
               ranges[left] + (ranges[right] * direction));
  }

  std::size_t plusConstant(std::size_t step, Int value) {
    return value == 0 ? step : plus(step, constant(abs(value)), value.sign());
  }

  std::size_t sum(const Form *form, int direction) {
    std::optional<std::size_t> total;
    for (const auto &[var, coefficient] : form->terms) {
      const auto known = std::ranges::find(quotients, var, &std::pair<Var, std::size_t>::first);
      std::size_t term =
          known != quotients.end() ? known->second : add({Step::Kind::Parameter, var}, table.range(var));
      if (const Int factor = total ? abs(coefficient) : coefficient * direction; factor != 1)
        term = add({Step::Kind::Multiply, constant(factor), term}, ranges[term] * factor);
      total = total ? plus(*total, term, coefficient.sign() * direction) : term;
    }
    return *total;
  }

  /// floor(e / d) is (e + m d) / d - m, where m is large enough for division to round down.
  std::size_t divide(const Quotient &quotient, Step::Kind kind) {
    const Int divisor = quotient.divisor;
    const std::size_t plain = sum(quotient.numerator.form, 1);
    const Int shift = std::max(Int(0), -floorDiv(ranges[plain].lo + quotient.numerator.constant, divisor));
    const std::size_t numerator = plusConstant(plain, quotient.numerator.constant + (shift * divisor));
    const std::size_t result =
        add({kind, numerator, constant(divisor)},
            {0, kind == Step::Kind::Divide ? floorDiv(ranges[numerator].hi, divisor) : divisor - 1});
    return kind == Step::Kind::Divide ? plusConstant(result, -shift) : result;
  }

  const Table &table;
  std::vector<Step> steps;
  std::vector<Interval> ranges;
  std::vector<std::pair<Var, std::size_t>> quotients;
  int sign = 1; ///< The form is `offset` plus this times the last step.
  Int offset;
};

class CheckBuilder {
public:
  CheckBuilder(const Domains &domains, const RuntimeCheckOptions &options, Table &table)
      : domains(domains), options(options), table(table) {
    for (Parameter &parameter : parameters) {
      const unsigned bits = parameter.bits =
          parameter.bits != unbounded ? parameter.bits : options.unboundedBits;
      if (bits == unbounded)
        throw Abandoned{{"the parameter '" + parameter.name + "' needs a width to be checked at run time"}};
      vars.push_back(table.addVariable(polydom::domains::typeRange(bits)));
      names.push_back(parameter.name);
      widest = std::max(widest, bits);
    }
  }

  RuntimeCheck build() {
    RuntimeCheck check{.parameters = parameters};
    const Union needed = exclusions();
    const Union rejected = shortened(needed);
    check.tight = rejected == needed || isSubset(table, intersect(table, rejected, known), needed);
    check.rejected = SetWriter(table, vars, names).writeParameters(rejected);
    for (const Disjunct &disjunct : rejected) {
      std::vector<Comparison> &clause = check.clauses.emplace_back();
      for (const Bound &bound : disjunct.bounds())
        Arithmetic(table, bound.form).addOutside(bound.interval, clause);
    }
    return check;
  }

private:
  Union read(const Set &set) {
    if (set.dimensions() != 0)
      throw Abandoned{{"a run-time check needs sets of parameter values, not " + set.str()}};
    return readByName(table, set, [&](const std::string &name) {
      const auto place = std::ranges::find(names, name);
      if (place == names.end())
        throw Abandoned{{"'" + name + "' is no parameter of the domains"}};
      return table.variable(vars[place - names.begin()]);
    });
  }

  /// Merging takes quadratic time, and would not make a great many disjuncts few enough.
  void tidy(Union &set) {
    constexpr std::size_t few = 64;
    const Disjunct context = known.size() == 1 ? known.front() : Disjunct();
    coalesce(table, set, Effort::Plain, context);
    if (set.size() <= few)
      coalesce(table, set, Effort::Full, context);
  }

  Union exclusions() {
    if (options.known)
      known = read(*options.known);
    Union all;
    for (const Exclusion &exclusion : domains.excluded)
      if (!isExcused(exclusion, options.assumed))
        for (Disjunct &disjunct : read(exclusion.set))
          if (!isEmpty(table, intersect(table, {disjunct}, known)))
            all.push_back(std::move(disjunct));
    if (!all.empty() && isSubset(table, known, all))
      return {Disjunct()};
    tidy(all);
    return all;
  }

  Union shortened(Union set) {
    Widener widener(table, widest);
    if (comparisonsIn(set) > options.comparisons) {
      widener.dropBounds(set);
      tidy(set);
    }
    if (comparisonsIn(set) > options.comparisons) {
      Union boxed = widener.withOneBox(set);
      tidy(boxed);
      if (comparisonsIn(boxed) < comparisonsIn(set))
        return boxed;
    }
    return set;
  }

  const Domains &domains;
  const RuntimeCheckOptions &options;
  Table &table;
  std::vector<Parameter> parameters = domains.parameters;
  std::vector<Var> vars;
  std::vector<std::string> names;
  unsigned widest = 0;
  Union known{Disjunct()};
};

} // namespace

bool RuntimeCheck::reads(std::size_t parameter) const {
  for (const std::vector<Comparison> &clause : clauses)
    for (const Comparison &comparison : clause)
      for (const Step &step : comparison.steps)
        if (step.kind == Step::Kind::Parameter && step.left == parameter)
          return true;
  return false;
}

Result<RuntimeCheck> buildRuntimeCheck(const Domains &domains, const RuntimeCheckOptions &options) {
  return orError([&] {
    const Set &any = !domains.excluded.empty() ? domains.excluded.front().set
                     : !domains.blocks.empty() ? domains.blocks.front().domain
                                               : Set();
    Budget budget(any.context());
    Table table(budget);
    return CheckBuilder(domains, options, table).build();
  });
}

} // namespace polydom
