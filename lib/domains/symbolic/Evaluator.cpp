#include "domains/symbolic/Evaluator.h"

#include "domains/History.h"
#include "domains/symbolic/Operation.h"
#include "program/Instructions.h"

#include <array>

namespace polydom::domains {

namespace {

/// A comparison with more is searched for parts that cancel.
constexpr std::size_t manyCases = 32;

Interval declaredRange(const Value &value) {
  return value.range ? Interval{Int(value.range->least), Int(value.range->greatest)} : typeRange(value.bits);
}

/// One edge for each target. The default takes the gaps between the cases.
std::vector<Edge> switchEdges(Workspace &space, const BasicBlock &block, const Piecewise &tested) {
  std::vector<std::pair<Int, BlockId>> cases;
  cases.reserve(block.cases.size());
  for (std::size_t index = 0; index < block.cases.size(); ++index)
    if (block.successors[index + 1] != block.successors[0])
      cases.emplace_back(Int(block.cases[index]), block.successors[index + 1]);
  std::ranges::sort(cases);
  std::vector<Edge> edges;
  Int next = -Int::infinity();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto [first, target] = cases[index];
    while (index + 1 < cases.size() && cases[index + 1] == std::pair(cases[index].first + 1, target))
      ++index;
    if (next < first)
      edges.push_back({block.successors[0], space.arithmetic.within(tested, {next, first - 1})});
    edges.push_back({target, space.arithmetic.within(tested, {first, cases[index].first})});
    next = cases[index].first + 1;
  }
  edges.push_back({block.successors[0], space.arithmetic.within(tested, {.lo = next})});
  return edges;
}

/// Logic::choose. But behind a branch that is not known, an exit that both arms have is still known.
Formula chooseExits(Logic &logic, Formula condition, Formula a, Formula b) {
  if (!logic.node(condition).hasUnknown)
    return logic.choose(condition, a, b);
  std::vector<Formula> others = logic.conjuncts(!b);
  Formula both, first, second;
  for (const Formula stays : logic.conjuncts(!a)) {
    Formula &exits = !logic.node(stays).hasUnknown && std::erase(others, stays) > 0 ? both : first;
    exits = logic.either(exits, !stays);
  }
  for (const Formula stays : others)
    second = logic.either(second, !stays);
  return logic.either(both, logic.choose(condition, first, second));
}

} // namespace

Evaluator::Evaluator(Workspace &space, Scope &scope, const Settings &settings)
    : space(space), program(space.program), scope(scope), exact(settings.exact),
      outerCounters(settings.outerCounters), addresses(settings.addresses), operations(space),
      values(program.graph().values.size(), &space.memory), pending(&space.memory),
      edgesOf(program.graph().blocks.size(), &space.memory), leaving(program.loops().size(), &space.memory),
      lastPlaces(&space.memory) {
  pending.reserve(16);
  // In this order a phi finds the branches before it evaluated, so that nothing recurses along the program.
  for (const BlockId block : scope.blocks()) {
    if (settings.shifts && scope.isHeader(block) && block != scope.blocks().front())
      shiftAxis(scope.loopOf(block));
    if (exact && scope.isHeader(block))
      if (const Int count = exitPeriod(scope.loopOf(block)); count.isFinite())
        operations.expectAtMost(scope.loopOf(block), count + count);
    if (program.block(block).successors.size() > 1)
      edges(block);
  }
}

std::span<const Edge> Evaluator::edges(BlockId id) {
  const BasicBlock &block = program.block(id);
  if (!edgesOf[id].empty() || block.successors.empty())
    return edgesOf[id];
  const auto keep = [&](std::span<Edge> made) {
    std::ranges::sort(made, [](const Edge &a, const Edge &b) {
      return std::pair(a.target, a.taken.index()) < std::pair(b.target, b.taken.index());
    });
    Edge *kept = std::pmr::polymorphic_allocator<Edge>(&space.memory).allocate(made.size());
    std::size_t count = 0;
    for (const Edge &edge : made)
      if (count > 0 && kept[count - 1].target == edge.target)
        kept[count - 1].taken = space.logic.either(kept[count - 1].taken, edge.taken);
      else
        std::construct_at(kept + count++, edge);
    if (count == 1)
      kept->taken = Formula::constant(true);
    if (!trials.empty())
      trials.back().blocks.push_back(id);
    return edgesOf[id] = {kept, count};
  };
  const bool returns =
      isOneOf(block.chooser, Chooser::Caught, Chooser::Escaping) && scope.contains(id) && !scope.catches(id);
  if ((block.terminator == Terminator::Branch || returns) && !scope.cleansUp(id)) {
    const Formula condition = returns ? Formula::constant(true) : truth(block.condition);
    std::array<Edge, 2> made{{{block.successors[0], condition}, {block.successors[1], !condition}}};
    return keep(made);
  }
  std::vector<Edge> made;
  if (block.terminator == Terminator::Switch && !scope.cleansUp(id))
    made = switchEdges(space, block, signedValue(block.condition));
  else
    for (const BlockId successor : block.successors)
      made.push_back({successor, Formula::unknown()});
  return keep(made);
}

Formula Evaluator::edge(BlockId from, BlockId to) {
  return std::ranges::lower_bound(edges(from), to, {}, &Edge::target)->taken;
}

Formula Evaluator::leaves(LoopId id) {
  if (const std::optional<Formula> known = leaving[id])
    return *known;
  const Loop &loop = program.loop(id);
  const auto outcome = [&](BlockId, BlockId to) -> std::optional<Formula> {
    if (to != loop.header && program.contains(id, to))
      return std::nullopt;
    return Formula::constant(to != loop.header);
  };
  const auto choose = std::bind_front(chooseExits, std::ref(space.logic));
  return leaving[id].emplace(
      decide<Formula>(scope, loop.header, loop.end, *this, outcome, choose).value_or(Formula()));
}

std::optional<Piecewise> Evaluator::lastPlace(LoopId id) {
  if (!lastPlaces.contains(id))
    lastPlaces[id] = exitPeriod(id).isFinite() ? std::nullopt : firstWhere(space, leaves(id), id);
  return lastPlaces[id];
}

void Evaluator::remember(ValueId id, const Symbolic &symbolic) {
  space.budget.spend(16);
  if (!trials.empty())
    trials.back().values.push_back(id);
  values[id] = std::pmr::polymorphic_allocator<>(&space.memory).new_object<Symbolic>(symbolic);
}

/// Whether the value is computed from its operands.
bool Evaluator::isFollowed(ValueId id) const {
  const Value &value = program.value(id);
  if (value.op != Op::Phi && value.op != Op::Counter)
    return value.block != none && isComputed(value);
  // The phis of the entry are set before the region runs, unless it heads a loop of the region.
  if (scope.contains(value.block) && (value.block != scope.blocks().front() || scope.isHeader(value.block)))
    return true;
  return outerCounters && (headsLoop(program, value.block) || value.operands.size() == 1);
}

void Evaluator::pushOperands(ValueId id) {
  if (!isFollowed(id))
    return;
  const Value &value = program.value(id);
  if (value.op == Op::Compare && testsBits(value))
    return;
  for (std::size_t index = value.operands.size(); index-- > 0;) {
    // Skips what comes over a back edge, or from a block that never runs.
    if (value.op == Op::Phi && program.position(value.incoming[index]) >= program.position(value.block))
      continue;
    if (values[value.operands[index]] == nullptr)
      pending.push_back(value.operands[index]);
  }
}

const Symbolic &Evaluator::value(ValueId id) {
  if (values[id] != nullptr)
    return *values[id];
  const std::size_t base = pending.size();
  pending.push_back(id);
  while (pending.size() > base) {
    const ValueId next = pending.back();
    const std::size_t waiting = pending.size();
    if (values[next] == nullptr)
      pushOperands(next);
    if (pending.size() == waiting) {
      pending.pop_back();
      if (values[next] == nullptr)
        remember(next, compute(next));
    }
  }
  return *values[id];
}

Symbolic Evaluator::argument(ValueId id) {
  const Value &value = program.value(id);
  Symbolic symbolic{{space.table.variable(space.symbols.of(id))}, space.symbols.rangeOf(value)};
  if (!value.range)
    return symbolic;
  symbolic = operations.asSigned(symbolic, value.bits);
  for (const auto &[first, last] : value.range->gaps) {
    const Formula inGap = space.arithmetic.within(symbolic.value, {Int(first), Int(last)});
    symbolic.poison = space.logic.either(symbolic.poison, operations.blame(inGap, id));
  }
  operations.poisonOutside(symbolic, declaredRange(value), id);
  return symbolic;
}

Symbolic Evaluator::compute(ValueId id) {
  const Value &value = program.value(id);
  switch (value.op) {
  case Op::Constant:
    return symbolicConstant(Int(value.constant));
  case Op::Poison:
    return {Piecewise::constant(0), {0, 0}, Formula::constant(true)};
  case Op::Argument:
    return argument(id);
  default:
    break;
  }
  if (!isFollowed(id))
    return scope.isFixed(id) ? argument(id) : Symbolic{.range = declaredRange(value)};
  if (value.op == Op::Counter)
    return operations.progression(id, symbolicConstant(0),
                                  {.step = 1, .neverWraps = value.bits == unbounded || value.flags.nsw},
                                  isExact(id));
  if (value.op == Op::Compare && testsBits(value))
    return bitTest(value);
  if (value.op == Op::Phi)
    return opaque(id, headsLoop(program, value.block) ? induction(id) : merge(id));
  std::array<const Symbolic *, 3> few{};
  std::vector<const Symbolic *> many(value.operands.size() > few.size() ? value.operands.size() : 0);
  const std::span<const Symbolic *> operands(many.empty() ? few.data() : many.data(), value.operands.size());
  std::ranges::transform(value.operands, operands.begin(), [&](ValueId operand) { return values[operand]; });
  Symbolic result = applyOperation(operations, id, operands, isExact(id));
  if (value.op == Op::Compare &&
      (result.value.hasUnknown() || operands[0]->value.leaves() * operands[1]->value.leaves() > manyCases) &&
      !scope.isFixed(id))
    result = closerComparison(id, result);
  if (value.range && result.value.isUnknown())
    result.range = declaredRange(value);
  if (addresses && exact && (value.flags.signedStep || value.flags.unsignedStep))
    result = address(id, result);
  return opaque(id, result);
}

/// The sum of a base and an offset, which is poison if it wraps around.
Symbolic Evaluator::address(ValueId id, Symbolic sum) {
  const Value &step = program.value(id);
  const Symbolic &base = *values[step.operands[0]], &offset = *values[step.operands[1]];
  Symbolic whole = operations.sum(operations.asUnsigned(base, step.bits),
                                  step.flags.signedStep ? operations.asSigned(offset, step.bits)
                                                        : operations.asUnsigned(offset, step.bits));
  if (whole.value.hasUnknown())
    return sum;
  whole.poison = sum.poison;
  whole.wraps = sum.wraps;
  operations.poisonOutside(whole, unsignedRange(step.bits), id);
  return whole;
}

/// Makes a symbol of a fixed value that cannot be followed. Neither a symbol nor an unknown value rests on
/// the values of its operands, so their wraps matter only for its poison. A step of an intrinsic has no name
/// that a claim could use, so it stays unknown, and the intrinsic becomes the symbol.
Symbolic Evaluator::opaque(ValueId id, Symbolic symbolic) {
  if (!symbolic.value.hasUnknown())
    return symbolic;
  const Flags flags = program.value(id).flags;
  const bool fixed = !(flags.expanded && flags.synthetic) && scope.isFixed(id);
  if (!fixed && !symbolic.value.isUnknown())
    return symbolic;
  const Value &value = program.value(id);
  const bool dropsWraps =
      !symbolic.wraps.isFalse() && (symbolic.poison.isFalse() || symbolic.poison.isUnknown());
  if (dropsWraps || !hull(typeRange(value.bits), unsignedRange(value.bits)).contains(symbolic.range))
    symbolic.range = typeRange(value.bits);
  if (dropsWraps) {
    symbolic.wraps = {};
    symbolic.poison = mayBePoison(id) ? Formula::unknown() : Formula();
  }
  if (fixed) {
    const Interval own = space.symbols.rangeOf(value);
    symbolic.range = (own.lo == 0 ? operations.asUnsigned({.range = symbolic.range}, value.bits)
                                  : operations.asSigned({.range = symbolic.range}, value.bits))
                         .range;
    symbolic.value = {space.table.variable(space.symbols.of(id))};
  }
  return symbolic;
}

/// A value that is not followed is poison just where `compute` says so: if it is the constant `poison`, or a
/// symbol outside its declared range.
bool Evaluator::mayBePoison(ValueId root) const {
  constexpr std::size_t mostValues = 64;
  const auto trusts = [&](ValueId id) {
    const Value &value = program.value(id);
    return !isFollowed(id) && value.op != Op::Poison && !(value.range && scope.isFixed(id));
  };
  return polydom::mayBePoison(program, root, trusts, mostValues);
}

/// The value that a phi takes over the edges that are not back edges.
Symbolic Evaluator::merge(ValueId id) {
  const Value &phi = program.value(id);
  const std::uint32_t position = program.position(phi.block);
  std::pmr::vector<std::pair<BlockId, const Symbolic *>> arriving(&space.memory);
  arriving.reserve(phi.operands.size());
  for (std::size_t index = 0; index < phi.operands.size(); ++index)
    if (program.position(phi.incoming[index]) < position)
      arriving.emplace_back(phi.incoming[index], values[phi.operands[index]]);
  if (!arriving.empty() &&
      std::ranges::all_of(arriving, [&](const auto &way) { return way.second == arriving[0].second; }))
    return *arriving[0].second;
  std::optional<Symbolic> merged;
  if (scope.contains(phi.block) && phi.block != scope.blocks().front()) {
    std::ranges::sort(arriving);
    const auto outcome = [&](BlockId from, BlockId to) -> std::optional<Symbolic> {
      if (to != phi.block || program.position(from) >= position)
        return std::nullopt;
      return *std::ranges::lower_bound(arriving, from, {}, &decltype(arriving)::value_type::first)->second;
    };
    const auto choose = std::bind_front(&MachineIntegers::select, &operations);
    merged = decide<Symbolic>(scope, program.dominator(phi.block), position, *this, outcome, choose);
    if (merged && phi.operands.size() == 2 && !headsLoop(program, phi.block))
      merged = afterRotated(id, *merged).value_or(*merged);
  }
  return merged.value_or(Symbolic{.range = typeRange(phi.bits)});
}

} // namespace polydom::domains
