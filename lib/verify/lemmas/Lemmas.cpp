#include "verify/lemmas/Lemmas.h"

#include "presburger/project/Eliminate.h"

#include <cassert>

namespace polydom::verification {

using domains::Formula;
using Kind = domains::Logic::Kind;

Fact Facts::inspect(Formula formula) const {
  Fact fact{.formula = formula, .nodes = {formula}};
  std::unordered_set<std::uint32_t> seen = {formula.node()};
  for (std::size_t next = 0; next < fact.nodes.size(); ++next) {
    const domains::Logic::Node &node = space.logic.node(fact.nodes[next]);
    space.budget.spend(1);
    if (node.kind == Kind::Atom)
      space.table.collectFree(node.atom.form, fact.variables);
    if (node.kind == Kind::And || node.kind == Kind::Choice)
      for (const Formula part : {node.a, node.b, node.c})
        if (seen.insert(part.node()).second)
          fact.nodes.push_back(part);
  }
  std::ranges::sort(fact.nodes, {}, [](Formula part) { return part.node(); });
  return fact;
}

void Facts::add(Formula formula, Assumptions needs, Reach reach, bool urgent) {
  for (const Formula part : space.logic.conjuncts(formula)) {
    if (part.isTrue() || part.isUnknown() ||
        !known.insert(std::uint64_t{part.index()} * 4 + static_cast<unsigned>(reach)).second)
      continue;
    Fact &fact = all.emplace_back(inspect(part));
    fact.needs = needs;
    fact.reach = reach;
    fact.urgent = urgent;
    for (const rows::Var var : fact.variables)
      byVariable[var].push_back(all.size() - 1);
  }
}

Facts::Truth Facts::truthOf(Formula formula) const {
  const Truth truth = truths[formula.node()];
  return formula.negated() ? static_cast<Truth>(-static_cast<int>(truth)) : truth;
}

Facts::Truth Facts::evaluate(const Fact &fact, const Valuation &point) {
  space.budget.spend(fact.nodes.size());
  truths.resize(space.logic.size() / 2);
  for (const Formula formula : fact.nodes) {
    const domains::Logic::Node &node = space.logic.node(formula);
    Truth &truth = truths[formula.node()];
    switch (node.kind) {
    case Kind::Constant:
      truth = Truth::False;
      break;
    case Kind::Unknown:
      truth = Truth::Open;
      break;
    case Kind::Atom:
      truth = point.holds(node.atom) ? Truth::True : Truth::False;
      break;
    case Kind::And:
      truth = std::min(truthOf(node.a), truthOf(node.b));
      break;
    case Kind::Choice:
      if (truthOf(node.a) != Truth::Open)
        truth = truthOf(truthOf(node.a) == Truth::True ? node.b : node.c);
      else
        truth = truthOf(node.b) == truthOf(node.c) ? truthOf(node.b) : Truth::Open;
    }
  }
  return truthOf(fact.formula);
}

/// Looks at the facts in rings around `near`. In the first ring with a broken one, it takes the one that
/// brings the fewest new variables. A fact that needs an assumption beyond `nsw` waits until no related one
/// is left.
const Fact *Facts::broken(const Valuation &point, std::span<const rows::Var> near, Reach reach, bool deep) {
  std::unordered_set<rows::Var> reached(near.begin(), near.end());
  std::vector<rows::Var> ring(near.begin(), near.end());
  std::vector<bool> seen;
  const Fact *best = nullptr, *costly = nullptr;
  std::pair<std::size_t, std::size_t> bestCost;
  std::vector<rows::Var> outer;
  const auto look = [&](std::size_t index) {
    seen.resize(all.size());
    if (seen[index] || all[index].reach > reach)
      return;
    seen[index] = true;
    const Fact &fact = all[index];
    const std::size_t before = outer.size();
    std::ranges::copy_if(fact.variables, std::back_inserter(outer),
                         [&](rows::Var var) { return !reached.contains(var); });
    if (evaluate(fact, point) != Truth::False)
      return;
    if (fact.needs.finite || fact.needs.nowrap)
      costly = costly != nullptr && costly->needs.finite ? costly : &fact;
    else if (const std::pair cost(fact.urgent ? 0 : outer.size() - before, fact.nodes.size());
             best == nullptr || cost < bestCost)
      std::tie(best, bestCost) = std::pair(&fact, cost);
  };
  for (std::size_t unrelated = 0;;) {
    for (const rows::Var var : ring)
      if (deep && described.insert(var).second)
        describe(var);
    for (const rows::Var var : ring)
      std::ranges::for_each(byVariable[var], look);
    if (best == nullptr && outer.empty() && costly != nullptr && deep)
      return costly;
    while (best == nullptr && outer.empty() && unrelated < all.size())
      look(unrelated++);
    if (best != nullptr || outer.empty())
      return best != nullptr ? best : deep ? costly : nullptr;
    ring.clear();
    for (const rows::Var var : std::exchange(outer, {}))
      if (reached.insert(var).second)
        ring.push_back(var);
  }
}

rows::Piece Facts::explain(const Fact &fact, const Valuation &point) {
  [[maybe_unused]] const Truth truth = evaluate(fact, point);
  assert(truth == Truth::False);
  rows::Piece piece;
  std::unordered_set<std::uint32_t> seen;
  // Each pending formula is decided at the point, and the piece must keep it so.
  for (std::vector<Formula> pending = {fact.formula}; !pending.empty();) {
    const Formula formula = pending.back();
    pending.pop_back();
    if (!seen.insert(formula.node()).second)
      continue;
    const domains::Logic::Node &node = space.logic.node(formula);
    const bool holds = truths[formula.node()] == Truth::True;
    if (node.kind == Kind::Atom) {
      rows::Interval side = node.atom.interval;
      if (!holds)
        side = point.of(rows::Affine{node.atom.form}) < side.lo ? rows::Interval{.hi = side.lo - 1}
                                                                : rows::Interval{.lo = side.hi + 1};
      static_cast<void>(piece.add(space.table.bound({node.atom.form}, side)));
    } else if (node.kind == Kind::And && holds) {
      pending.insert(pending.end(), {node.a, node.b});
    } else if (node.kind == Kind::And) {
      pending.push_back(truthOf(node.a) == Truth::False ? node.a : node.b);
    } else if (node.kind == Kind::Choice && truthOf(node.b) == truthOf(node.c)) {
      pending.insert(pending.end(), {node.b, node.c});
    } else if (node.kind == Kind::Choice) {
      pending.insert(pending.end(), {node.a, truthOf(node.a) == Truth::True ? node.b : node.c});
    }
  }
  return piece;
}

} // namespace polydom::verification
