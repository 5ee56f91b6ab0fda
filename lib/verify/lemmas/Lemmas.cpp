#include "verify/lemmas/Lemmas.h"

#include "presburger/project/Eliminate.h"

#include <cassert>

namespace polydom::verification {

using domains::Formula;
using Kind = domains::Logic::Kind;

namespace {

/// The variables by their distance from some first ones. Two are neighbours if one lemma has both.
class Rings {
public:
  explicit Rings(std::span<const Var> first)
      : ring(first.begin(), first.end()), reached(first.begin(), first.end()) {}

  std::span<const Var> current() const { return ring; }
  bool isLast() const { return outer.empty(); }
  /// Puts those of the variables that are in no ring so far into the next one, and counts them.
  std::size_t extend(std::span<const Var> vars) {
    const std::size_t before = outer.size();
    std::ranges::copy_if(vars, std::back_inserter(outer), [&](Var var) { return !reached.contains(var); });
    return outer.size() - before;
  }
  /// False after the last ring.
  bool advance() {
    ring = std::exchange(outer, {});
    std::erase_if(ring, [&](Var var) { return !reached.insert(var).second; });
    return !ring.empty();
  }

private:
  std::vector<Var> ring, outer;
  std::unordered_set<Var> reached;
};

/// The best of the broken lemmas that were seen.
struct Ranking {
  /// It needs no more than `nsw`. It brings the fewest new variables, and then has the fewest nodes.
  const Lemma *plain = nullptr;
  std::pair<std::size_t, std::size_t> plainCost{SIZE_MAX, SIZE_MAX};
  /// It needs `finite` if any does, and otherwise `nowrap`.
  const Lemma *assuming = nullptr;

  void offer(const Lemma &lemma, std::size_t newVariables) {
    if (lemma.needs.finite || lemma.needs.nowrap)
      assuming = assuming != nullptr && assuming->needs.finite ? assuming : &lemma;
    else if (const std::pair cost(lemma.urgent ? 0 : newVariables, lemma.nodes.size()); cost < plainCost)
      std::tie(plain, plainCost) = std::pair(&lemma, cost);
  }
};

} // namespace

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

/// A proof needs only two things of the result: that it is a lemma, and that it holds within `reach`. Its
/// being false at the point makes the search advance. The order decides how fast, and what the proof assumes.
///
/// For `near` = {i}, the lemmas `i < n`, `n <= m` and `x > 0` are tried in that order: the first ring, the
/// second one, and what is unrelated.
const Lemma *Lemmas::broken(const Valuation &point, std::span<const Var> near, Reach reach, bool deep) {
  Rings rings(near);
  Ranking found;
  std::vector<bool> seen;
  const auto look = [&](std::size_t index) {
    seen.resize(all.size());
    if (seen[index] || all[index].reach > reach)
      return;
    seen[index] = true;
    const std::size_t newVariables = rings.extend(all[index].variables);
    if (evaluate(all[index], point) == Truth::False)
      found.offer(all[index], newVariables);
  };
  std::size_t unrelated = 0;
  do {
    // The lemmas about a variable are made when a ring first reaches it.
    for (const Var var : rings.current())
      if (deep && described.insert(var).second)
        describe(var);
    for (const Var var : rings.current())
      std::ranges::for_each(byVariable[var], look);
    // An assumption is used only when no related lemma does without it.
    if (deep && rings.isLast() && found.assuming != nullptr)
      break;
    // When the rings end, an unrelated lemma starts new ones.
    while (found.plain == nullptr && rings.isLast() && unrelated < all.size())
      look(unrelated++);
  } while (found.plain == nullptr && rings.advance());
  return found.plain != nullptr || !deep ? found.plain : found.assuming;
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
