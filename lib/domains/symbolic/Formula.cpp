#include "domains/symbolic/Formula.h"

#include <algorithm>
#include <cassert>

namespace polydom::domains {

namespace {
/// Formulas are walked recursively by alternation, so deeper ones are given up as unknown.
constexpr unsigned maxDepth = 600;
} // namespace

Logic::Logic(Table &table, const Symbols &symbols, std::pmr::memory_resource &memory)
    : table(table), symbols(symbols), nodes(&memory), slots(64, &memory), pending(&memory) {
  nodes.reserve(slots.size() / 2);
  nodes.push_back({});
  nodes.push_back({.kind = Kind::Unknown, .hasUnknown = true});
}

std::uint32_t &Logic::slotOf(const Node &node) {
  constexpr std::uint64_t factor = 0x9E3779B97F4A7C15;
  const bool isAtom = node.kind == Kind::Atom;
  const std::uint64_t hash = isAtom ? node.atom.form->id * factor + node.atom.interval.lo.hash() +
                                          (node.atom.interval.hi.hash() << 20U)
                                    : (node.a.index() * factor + node.b.index()) * factor + node.c.index();
  for (std::size_t place = (hash ^ hash >> 32U) * factor >> 32U;; ++place) {
    std::uint32_t &slot = slots[place & (slots.size() - 1)];
    const Node &other = nodes[slot];
    if (slot == 0 ||
        (other.kind == node.kind &&
         (isAtom ? other.atom == node.atom : other.a == node.a && other.b == node.b && other.c == node.c)))
      return slot;
  }
}

Formula Logic::intern(const Node &node) {
  assert(node.kind != Kind::Atom || node.atom.interval.lo.isFinite());
  table.budget().spend(4);
  if (2 * nodes.size() >= slots.size()) {
    slots.assign(4 * slots.size(), 0);
    for (std::uint32_t index = Formula::unknown().node() + 1; index < nodes.size(); ++index)
      slotOf(nodes[index]) = index;
  }
  std::uint32_t &slot = slotOf(node);
  if (slot == 0) {
    slot = nodes.size();
    nodes.push_back(node);
  }
  return {slot, false};
}

Formula Logic::atom(const Bound &bound) {
  if (bound.form == nullptr)
    return Formula::constant(bound.isTrue());
  const bool flipped = !bound.interval.lo.isFinite();
  Node node{.kind = Kind::Atom, .atom = flipped ? Bound{bound.form, {.lo = bound.interval.hi + 1}} : bound};
  node.loops = loopsIn(bound.form);
  return flipped ? !intern(node) : intern(node);
}

Bound Logic::asBound(Formula formula) const {
  const Node &n = node(formula);
  if (n.kind != Kind::Atom || !formula.negated())
    return n.atom;
  return n.atom.interval.hi.isFinite() ? Bound{} : Bound{n.atom.form, {.hi = n.atom.interval.lo - 1}};
}

Formula Logic::compound(Kind kind, Formula a, Formula b, Formula c) {
  Node made{.kind = kind, .a = a, .b = b, .c = c};
  for (const Formula part : {a, b, c}) {
    const Node &n = node(part);
    const bool flattens = kind == Kind::And && isConjunction(part);
    made.depth = std::max<std::uint16_t>(made.depth, flattens ? n.depth : n.depth + 1);
    made.loops = std::max(made.loops, n.loops);
    made.hasUnknown |= n.hasUnknown;
  }
  return made.depth > maxDepth ? Formula::unknown() : intern(made);
}

Formula Logic::conjoin(Formula a, Formula b) {
  if (a.isUnknown() && b.isUnknown())
    return a;
  if (a == !b && !node(a).hasUnknown)
    return {};
  if (node(a).atom.form != nullptr && node(a).atom.form == node(b).atom.form) {
    const Bound x = asBound(a), y = asBound(b);
    if (x.form != nullptr && y.form != nullptr) {
      if (y.interval.contains(x.interval))
        return a;
      if (x.interval.contains(y.interval))
        return b;
      if (meet(x.interval, y.interval).empty())
        return {};
    }
  }
  return compound(Kind::And, a, b, {});
}

Formula Logic::choose(Formula condition, Formula ifTrue, Formula ifFalse) {
  if (condition.isTrue() || ifTrue == ifFalse)
    return ifTrue;
  if (condition.isFalse())
    return ifFalse;
  if (ifFalse.isFalse())
    return both(condition, ifTrue);
  if (ifTrue.isFalse())
    return both(!condition, ifFalse);
  if (ifTrue.isTrue())
    return either(condition, ifFalse);
  if (ifFalse.isTrue())
    return either(!condition, ifTrue);
  return compound(Kind::Choice, condition, ifTrue, ifFalse);
}

Formula Logic::of(const Disjunct &disjunct) {
  Formula all = Formula::constant(true);
  for (const Bound &bound : disjunct.bounds())
    all = both(all, atom(bound));
  return all;
}

Formula Logic::of(const Union &set) {
  Formula any;
  for (const Disjunct &disjunct : set)
    any = either(any, of(disjunct));
  return any;
}

bool Logic::plainlyImplies(Formula a, Formula b, unsigned &steps) const {
  constexpr unsigned maxSteps = 4096;
  const Node &x = node(a), &y = node(b);
  if (a.isFalse() || b.isTrue() || (a == b && !x.hasUnknown))
    return true;
  if (++steps > maxSteps)
    return false;
  const auto part = [](Formula whole, Formula inner) { return whole.negated() ? !inner : inner; };
  const auto implies = [&](Formula from, Formula to) { return plainlyImplies(from, to, steps); };
  if (x.kind == Kind::And && a.negated())
    return implies(!x.a, b) && implies(!x.b, b);
  if (isConjunction(b))
    return implies(a, y.a) && implies(a, y.b);
  if (x.kind == Kind::Choice && y.kind == Kind::Choice && x.a == y.a && !node(x.a).hasUnknown)
    return implies(part(a, x.b), part(b, y.b)) && implies(part(a, x.c), part(b, y.c));
  if (x.kind == Kind::And && (implies(x.a, b) || implies(x.b, b)))
    return true;
  if (y.kind == Kind::And)
    return implies(a, !y.a) || implies(a, !y.b);
  const Bound from = asBound(a), to = asBound(b);
  return from.form != nullptr && from.form == to.form && to.interval.contains(from.interval);
}

std::vector<Formula> Logic::conjuncts(Formula formula) {
  if (!isConjunction(formula))
    return {formula};
  // Two marks for each walk, so that a formula and its negation are both kept.
  visits += 2;
  std::vector<Formula> parts;
  parts.reserve(4);
  pending.assign(1, formula);
  while (!pending.empty()) {
    const Formula next = pending.back();
    pending.pop_back();
    table.budget().spend(1);
    const std::uint32_t mark = visits + (next.negated() ? 1 : 0);
    if (std::exchange(nodes[next.node()].visit, mark) == mark)
      continue;
    if (isConjunction(next))
      for (const Formula part : {node(next).b, node(next).a})
        pending.push_back(part);
    else
      parts.push_back(next);
  }
  return parts;
}

} // namespace polydom::domains
