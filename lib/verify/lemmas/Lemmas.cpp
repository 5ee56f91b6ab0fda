#include "verify/lemmas/Lemmas.h"

#include "presburger/project/Eliminate.h"

#include <cassert>

namespace polydom::verification {

using domains::Formula;
using Kind = domains::Logic::Kind;

Lemma Lemmas::inspect(Formula formula) const {
  Lemma lemma{.formula = formula, .nodes = {formula}};
  std::unordered_set<std::uint32_t> seen = {formula.node()};
  for (std::size_t next = 0; next < lemma.nodes.size(); ++next) {
    const domains::Logic::Node &node = space.logic.node(lemma.nodes[next]);
    space.budget.spend(1);
    if (node.kind == Kind::Atom)
      space.table.collectFree(node.atom.form, lemma.variables);
    if (node.kind == Kind::And || node.kind == Kind::Choice)
      for (const Formula part : {node.a, node.b, node.c})
        if (seen.insert(part.node()).second)
          lemma.nodes.push_back(part);
  }
  std::ranges::sort(lemma.nodes, {}, [](Formula part) { return part.node(); });
  return lemma;
}

void Lemmas::add(Formula formula, Assumptions needs, Reach reach, bool urgent) {
  for (const Formula part : space.logic.conjuncts(formula)) {
    if (part.isTrue() || part.isUnknown() ||
        !known.insert(std::uint64_t{part.index()} * 4 + static_cast<unsigned>(reach)).second)
      continue;
    Lemma &lemma = all.emplace_back(inspect(part));
    lemma.needs = needs;
    lemma.reach = reach;
    lemma.urgent = urgent;
    for (const Var var : lemma.variables)
      byVariable[var].push_back(all.size() - 1);
  }
}

Lemmas::Truth Lemmas::truthOf(Formula formula) const {
  const Truth truth = truths[formula.node()];
  return formula.negated() ? static_cast<Truth>(-static_cast<int>(truth)) : truth;
}

Lemmas::Truth Lemmas::evaluate(const Lemma &lemma, const Valuation &point) {
  space.budget.spend(lemma.nodes.size());
  truths.resize(space.logic.size() / 2);
  for (const Formula formula : lemma.nodes) {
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
  return truthOf(lemma.formula);
}

/// Looks at the lemmas in rings around `near`. In the first ring with a broken one, it takes the one that
/// brings the fewest new variables. A lemma that needs an assumption beyond `nsw` waits until no related one
/// is left.
const Lemma *Lemmas::broken(const Valuation &point, std::span<const Var> near, Reach reach, bool deep) {
  std::unordered_set<Var> reached(near.begin(), near.end());
  std::vector<Var> ring(near.begin(), near.end());
  std::vector<bool> seen;
  const Lemma *best = nullptr, *costly = nullptr;
  std::pair<std::size_t, std::size_t> bestCost;
  std::vector<Var> outer;
  const auto look = [&](std::size_t index) {
    seen.resize(all.size());
    if (seen[index] || all[index].reach > reach)
      return;
    seen[index] = true;
    const Lemma &lemma = all[index];
    const std::size_t before = outer.size();
    std::ranges::copy_if(lemma.variables, std::back_inserter(outer),
                         [&](Var var) { return !reached.contains(var); });
    if (evaluate(lemma, point) != Truth::False)
      return;
    if (lemma.needs.finite || lemma.needs.nowrap)
      costly = costly != nullptr && costly->needs.finite ? costly : &lemma;
    else if (const std::pair cost(lemma.urgent ? 0 : outer.size() - before, lemma.nodes.size());
             best == nullptr || cost < bestCost)
      std::tie(best, bestCost) = std::pair(&lemma, cost);
  };
  for (std::size_t unrelated = 0;;) {
    for (const Var var : ring)
      if (deep && described.insert(var).second)
        describe(var);
    for (const Var var : ring)
      std::ranges::for_each(byVariable[var], look);
    if (best == nullptr && outer.empty() && costly != nullptr && deep)
      return costly;
    while (best == nullptr && outer.empty() && unrelated < all.size())
      look(unrelated++);
    if (best != nullptr || outer.empty())
      return best != nullptr ? best : deep ? costly : nullptr;
    ring.clear();
    for (const Var var : std::exchange(outer, {}))
      if (reached.insert(var).second)
        ring.push_back(var);
  }
}

Disjunct Lemmas::explain(const Lemma &lemma, const Valuation &point) {
  [[maybe_unused]] const Truth truth = evaluate(lemma, point);
  assert(truth == Truth::False);
  Disjunct disjunct;
  std::unordered_set<std::uint32_t> seen;
  // Each pending formula is decided at the point, and the disjunct must keep it so.
  for (std::vector<Formula> pending = {lemma.formula}; !pending.empty();) {
    const Formula formula = pending.back();
    pending.pop_back();
    if (!seen.insert(formula.node()).second)
      continue;
    const domains::Logic::Node &node = space.logic.node(formula);
    const bool holds = truths[formula.node()] == Truth::True;
    if (node.kind == Kind::Atom) {
      Interval side = node.atom.interval;
      if (!holds)
        side = point.of(Affine{node.atom.form}) < side.lo ? Interval{.hi = side.lo - 1}
                                                          : Interval{.lo = side.hi + 1};
      static_cast<void>(disjunct.add(space.table.bound({node.atom.form}, side)));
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
  return disjunct;
}

} // namespace polydom::verification
