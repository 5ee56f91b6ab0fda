/// Pugh's Omega test, with quotients in the place of its wildcards: solve equalities, apply Fourier-Motzkin
/// elimination where it is exact, and otherwise split into the dark shadow and its splinters.
///
/// Each step turns one problem "for some values of these variables, the disjunct holds" into problems whose
/// union is the same set. Steps that keep one problem come first; isl gets what no step can take.
#include "presburger/project/Eliminate.h"

#include "presburger/Audit.h"
#include "presburger/Convert.h"
#include "presburger/Structure.h"
#include "presburger/coalesce/Reduce.h"
#include "presburger/project/Problem.h"
#include "presburger/project/Shadow.h"
#include "presburger/project/Survey.h"
#include "presburger/solve/Solver.h"

#include <algorithm>
#include <cassert>

namespace polydom::presburger {
namespace {

/// The values of a form, as a way to split a problem.
struct Cases {
  const Form *form = nullptr;
  Interval values;
  Int count() const {
    return values.lo.isFinite() && values.hi.isFinite() ? values.hi - values.lo + 1 : Int::infinity();
  }
};

class Projector {
public:
  enum class Goal : std::uint8_t { AllPoints, AnyPoint };

  Projector(Table &table, Goal goal) : table(table), goal(goal) {}

  /// False if the goal is any point and isl would find it sooner.
  bool run(const Disjunct &disjunct, std::vector<Var> vars, Union &result) {
    if (std::ranges::any_of(vars, [&](Var var) { return table.range(var).empty(); }))
      return true;
    now = {&table, disjunct, std::move(vars)};
    while (true) {
      Outcome outcome = Outcome::Goes;
      while (outcome == Outcome::Goes)
        outcome = step();
      if (outcome == Outcome::Stuck) {
        if (goal == Goal::AnyPoint)
          return false;
        askIsl(result);
      } else if (outcome == Outcome::Done && (splits == 0 || dropRedundant(table, now.disjunct))) {
        result.push_back(std::move(now.disjunct));
      }
      if (waiting.empty() || (goal == Goal::AnyPoint && !result.empty()))
        return true;
      now = std::move(waiting.back());
      waiting.pop_back();
    }
  }

private:
  enum class Outcome : std::uint8_t {
    Goes,    ///< The problem in hand is simpler.
    Done,    ///< It has no variable left.
    Dropped, ///< It is empty, or was split into waiting problems.
    Stuck,
  };
  static Outcome goesIf(bool inhabited) { return inhabited ? Outcome::Goes : Outcome::Dropped; }

  Outcome step() {
    uses = survey(now);
    if (now.vars.empty())
      return Outcome::Done;
    std::size_t plainest = uses.size();
    for (std::size_t k = 0; k < uses.size(); ++k) {
      if (uses[k].unitEquality != nullptr)
        return goesIf(now.solve(now.vars[k], *uses[k].unitEquality));
      if (uses[k].isPlain() && (plainest == uses.size() || uses[k].rank() <= uses[plainest].rank()))
        plainest = k;
    }
    if (plainest < uses.size() && (uses[plainest].growth() <= 0 || uses.size() == 1))
      return castShadow(now.vars[plainest]);
    if (std::ranges::any_of(uses, &Use::inQuotient))
      return goesIf(now.openQuotients());
    for (const Use &use : uses)
      if (use.equality != nullptr)
        return goesIf(now.reduceEquality(*use.equality));
    constexpr std::int64_t harmlessGrowth = 4, hopelessGrowth = 400;
    if (!now.tidy && (plainest == uses.size() || uses[plainest].growth() > harmlessGrowth)) {
      now.tidy = true;
      return goesIf(dropRedundant(table, now.disjunct));
    }
    if (plainest == uses.size())
      return eliminateStrided();
    if (goal == Goal::AnyPoint && uses[plainest].growth() > hopelessGrowth)
      return Outcome::Stuck;
    return castShadow(now.vars[plainest]);
  }

  Outcome castShadow(Var var) { return goesIf(now.castShadow(var)); }

  /// The variable, or the form with variables, that takes the fewest values.
  Cases fewestCases(Solver &solver) {
    Cases best;
    const auto consider = [&](const Cases &cases) {
      if (cases.count() < best.count())
        best = cases;
    };
    for (const Var var : now.vars) {
      const Form *form = table.variable(var).form;
      consider({form, solver.range(form)});
    }
    for (const auto &[form, interval] : now.disjunct.bounds())
      if (std::ranges::any_of(form->terms, [&](const Term &term) { return now.has(term.var); }))
        consider({form, meet(interval, form->range)});
    return best;
  }

  void waitWith(Solver &solver, const Bound &plane) {
    if (Disjunct disjunct = now.disjunct; !plane.isFalse() && solver.admits(plane) && disjunct.add(plane)) {
      waiting.push_back({&table, std::move(disjunct), now.vars});
      ++splits;
    }
  }

  /// Every variable has steps above 1 on both sides.
  Outcome eliminateStrided() {
    std::tuple<Int, std::size_t, std::int64_t, Var> best{Int::infinity(), 0, 0, 0};
    for (std::size_t k = 0; k < uses.size(); ++k) {
      const Shadow shadow(table, now.disjunct, now.vars[k], now.vars);
      best = std::min(best, {shadow.splinterCount(), shadow.quotientPairs(), uses[k].growth(), now.vars[k]});
    }
    const Int splinters = std::get<0>(best);
    const Var var = std::get<3>(best);

    Solver solver(table, now.disjunct);
    if (!solver.feasible())
      return Outcome::Dropped;
    const Cases cases = fewestCases(solver);
    // Two plain disjuncts serve later questions better than one with new quotients.
    const bool enumerate = cases.count() <= splinters + 2;
    const auto [mostAtOnce, mostInAll] = goal == Goal::AnyPoint ? std::pair(8, 48) : std::pair(40, 1000);
    const Int branches = enumerate ? cases.count() : splinters;
    if (constexpr int few = 8; branches > few && !now.basisReduced)
      return goesIf(now.reduceBasis());
    if (branches > mostAtOnce || (branches > 1 && splits > mostInAll))
      return Outcome::Stuck;
    if (!enumerate) {
      for (const Bound &plane : Shadow(table, now.disjunct, var, now.vars).splinters())
        waitWith(solver, plane);
      return castShadow(var);
    }
    for (Int value = cases.values.hi; value >= cases.values.lo; value -= 1) {
      const Bound plane = boundOn(cases.form, {value, value});
      if (plane.isTrue()) // The ranges already fix the form, so the disjunct cannot hold this equality.
        return goesIf(now.reduceEquality({cases.form, {value, value}}));
      waitWith(solver, plane);
    }
    return Outcome::Dropped;
  }

  /// Reading a set back makes isl turn its existential variables into quotients.
  void askIsl(Union &result) {
    std::vector<Var> kept = freeVariables(table, now.disjunct);
    std::erase_if(kept, [&](Var var) { return std::ranges::binary_search(now.vars, var); });
    std::vector<Affine> values;
    for (const Var var : kept)
      values.push_back(table.variable(var));
    for (Disjunct &disjunct :
         readSet(table, SetWriter(table, {}, {}).write({now.disjunct}, kept), {}, values))
      result.push_back(std::move(disjunct));
  }

  Table &table;
  Goal goal;
  Problem now;
  std::vector<Problem> waiting;
  ShortVector<Use> uses; ///< One for each of `now.vars`.
  int splits = 0;
};

Union eliminateFromAll(Table &table, std::span<const Disjunct> disjuncts, std::span<const Var> vars) {
  assert(std::ranges::none_of(vars, [&](Var var) { return table.quotient(var) != nullptr; }));
  if (table.isAudited()) [[unlikely]]
    return Audit(table).eliminate(disjuncts, vars, eliminateFromAll(table, disjuncts, vars));
  Union result;
  for (const Disjunct &disjunct : disjuncts) {
    std::vector<Var> sorted(vars.begin(), vars.end());
    sortUnique(sorted);
    Projector(table, Projector::Goal::AllPoints).run(disjunct, std::move(sorted), result);
  }
  if (result.size() > 1)
    coalesce(table, result, Effort::Plain);
  return result;
}

} // namespace

std::vector<Var> freeVariables(const Table &table, const Disjunct &disjunct) {
  std::vector<Var> vars;
  for (const Bound &bound : disjunct.bounds())
    table.collectFree(bound.form, vars);
  std::ranges::sort(vars);
  return vars;
}

Union eliminate(Table &table, const Disjunct &disjunct, std::span<const Var> vars) {
  return eliminateFromAll(table, {&disjunct, 1}, vars);
}

Union eliminate(Table &table, const Union &set, std::span<const Var> vars) {
  return eliminateFromAll(table, set, vars);
}

std::optional<bool> hasPointByElimination(Table &table, const Disjunct &disjunct) {
  Union found;
  if (!Projector(table, Projector::Goal::AnyPoint).run(disjunct, freeVariables(table, disjunct), found))
    return std::nullopt;
  return !found.empty();
}

} // namespace polydom::presburger
