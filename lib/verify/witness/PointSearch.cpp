#include "verify/witness/PointSearch.h"

#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"
#include "program/Slice.h"

namespace polydom::verification {
namespace {

/// A search may use this part of the work budget. One that needs more rarely ends.
constexpr unsigned share = 32;
constexpr std::uint64_t stepWork = 2000;
/// With more pointers, pairs of them are not tried.
constexpr std::size_t maxPairedPointers = 12;

std::vector<Disjunct> independentParts(const Table &table, const Disjunct &disjunct) {
  std::vector<Disjunct> parts;
  std::vector<std::vector<Var>> variables;
  for (const Bound &bound : disjunct.bounds()) {
    Disjunct joined;
    std::vector<Var> own;
    joined.set(bound.form, bound.interval);
    table.collectFree(bound.form, own);
    for (std::size_t index = parts.size(); index-- > 0;) {
      if (std::ranges::find_first_of(own, variables[index]) == own.end())
        continue;
      static_cast<void>(joined.add(parts[index]));
      std::ranges::copy_if(variables[index], std::back_inserter(own),
                           [&](Var var) { return std::ranges::count(own, var) == 0; });
      parts.erase(parts.begin() + static_cast<long>(index));
      variables.erase(variables.begin() + static_cast<long>(index));
    }
    parts.push_back(std::move(joined));
    variables.push_back(std::move(own));
  }
  return parts;
}

} // namespace

std::vector<Integer> Candidate::iteration() const {
  std::vector<Integer> counters;
  for (const Var var : obligation->iteration)
    counters.push_back(point.of(var).toInteger());
  return counters;
}

std::vector<Integer> scheduleOf(const domains::Scope &scope, BlockId block,
                                std::span<const Integer> iteration) {
  const Program &program = scope.program();
  std::vector<Integer> schedule;
  const std::vector<LoopId> loops = scope.contains(block) ? scope.loopsAround(block) : std::vector<LoopId>();
  for (std::size_t depth = 0; depth < std::min(loops.size(), iteration.size()); ++depth)
    schedule.insert(schedule.end(), {Integer(program.loop(loops[depth]).begin), iteration[depth]});
  schedule.emplace_back(program.position(block));
  return schedule;
}

PointSearch::PointSearch(domains::Workspace &space, const domains::Scope &scope,
                         std::span<const Parameter> parameters, std::span<const Obligation> obligations,
                         Guide &guide)
    : space(space), scope(scope), table(space.table), lemmas(guide), start(space.budget.spent()) {
  if (obligations.empty())
    return;
  const Program &program = space.program;
  std::vector<ValueId> chosen(program.arguments().begin(), program.arguments().end());
  for (const Parameter &parameter : parameters)
    if (const Op op = program.value(parameter.value).op;
        (op == Op::Load || op == Op::Call) && std::ranges::count(chosen, parameter.value) == 0)
      chosen.push_back(parameter.value);
  for (const ValueId id : chosen)
    if (isPlainInteger(program.value(id)))
      small.push_back(space.symbols.of(id));
  for (const Obligation &obligation : obligations)
    for (const Disjunct &disjunct : obligation.points)
      push(obligation, disjunct);
}

/// Fixes the small variables, then the loops around the region, then the instance, and last the other
/// symbols.
bool PointSearch::minimize(const Obligation &obligation, const Disjunct &disjunct, Valuation &point) {
  std::vector<Var> own, early, rest;
  const std::vector<Var> variables = freeVariables(table, disjunct);
  const auto occurs = [&](Var var) { return std::ranges::binary_search(variables, var); };
  std::ranges::copy_if(small, std::back_inserter(own), occurs);
  for (const Var var : variables) {
    const LoopId loop = space.symbols.loopOf(var);
    if (std::ranges::count(own, var) + std::ranges::count(obligation.iteration, var) == 0)
      (loop != none && space.program.contains(loop, scope.blocks().front()) ? early : rest).push_back(var);
  }
  std::ranges::sort(early, {}, [&](Var var) { return space.symbols.loopOf(var); });
  for (const Var var : obligation.iteration)
    if (occurs(var))
      (table.range(var).lo.isFinite() ? early : rest).push_back(var);

  const std::optional<std::vector<Int>> first = smallestPoint(table, {disjunct}, own, early);
  if (!first)
    return false;
  own.insert(own.end(), early.begin(), early.end());
  for (std::size_t index = 0; index < own.size(); ++index)
    point.set(own[index], (*first)[index]);
  // One after another, which is much cheaper than the least sum.
  for (const Var var : rest) {
    Disjunct fixed = disjunct;
    static_cast<void>(fixed.add(point.fixing(table, own)));
    point.set(own.emplace_back(var), smallestPoint(table, {fixed}, {&var, 1}).value().front());
  }
  return true;
}

/// Parts without a common variable have their smallest points on their own. Where the parent's point still
/// lies in a part, it is still the smallest.
void PointSearch::push(const Obligation &obligation, Disjunct disjunct, const Valuation *parent) {
  Valuation point(table);
  for (const Disjunct &part : independentParts(table, disjunct)) {
    if (parent != nullptr && parent->holds(part))
      for (const Var var : freeVariables(table, part))
        point.set(var, parent->of(var));
    else if (!minimize(obligation, part, point))
      return;
  }
  Candidate candidate{&obligation, std::move(disjunct), std::move(point)};
  candidate.rank.emplace_back();
  for (const Var var : small) {
    const Int number = candidate.point.of(var);
    candidate.rank.front() += abs(number).toInteger();
    candidate.rank.push_back((abs(number) * 2 - (number > 0 ? 1 : 0)).toInteger());
  }
  if (obligation.kind != Witness::Kind::OutsideContext)
    std::ranges::move(scheduleOf(scope, obligation.block, candidate.iteration()),
                      std::back_inserter(candidate.rank));
  open.push_front(std::move(candidate));
}

std::optional<Candidate> PointSearch::next() {
  while (!open.empty()) {
    if (++steps > orderedSteps / 4 &&
        space.budget.spent() - start > space.budget.context().limits().work / share)
      throw Abandoned{
          {"the conditions on the way into the region give too many cases", Error::Kind::Unsupported}};
    space.budget.spend(stepWork + (inOrder() ? open.size() : 0));
    const auto best = inOrder() ? std::ranges::min_element(open, {}, &Candidate::rank) : open.begin();
    Candidate candidate = std::move(*best);
    open.erase(best);
    std::optional<Union> disjuncts = lemmas.cut(candidate);
    if (!disjuncts)
      return candidate;
    for (Disjunct &disjunct : *disjuncts)
      push(*candidate.obligation, std::move(disjunct), &candidate.point);
  }
  return std::nullopt;
}

void PointSearch::setAside(const Candidate &candidate) {
  std::vector<Var> inputs = small;
  std::ranges::copy(inputsOf(*candidate.obligation), std::back_inserter(inputs));
  for (Disjunct &disjunct : subtract(table, {candidate.disjunct}, {candidate.point.fixing(table, inputs)}))
    push(*candidate.obligation, std::move(disjunct));
}

std::vector<Var> PointSearch::inputsOf(const Obligation &obligation) {
  std::vector<Var> inputs = lemmas.inputs();
  for (const Disjunct &disjunct : obligation.points)
    std::ranges::copy(freeVariables(table, disjunct), std::back_inserter(inputs));
  std::erase_if(inputs, [&](Var var) {
    const LoopId loop = space.symbols.loopOf(var);
    return loop != none ? scope.containsLoop(loop) : space.symbols.valueOf(var) == none;
  });
  return inputs;
}

/// The symbols that are addresses and inputs. Those that are accessed come first.
std::vector<Var> PointSearch::pointers() const {
  const Program &program = space.program;
  std::vector<bool> accessed(program.graph().values.size());
  for (const Value &value : program.graph().values)
    if (value.op == Op::Load || value.op == Op::Store)
      accessed[value.operands[0]] = true;
  std::vector<Var> vars;
  for (const bool first : {true, false})
    for (const ValueId id : space.symbols.values())
      if (const Value &value = program.value(id); accessed[id] == first && value.flags.pointer &&
                                                  value.bits >= 32 && !value.flags.global &&
                                                  !value.flags.local)
        vars.push_back(space.symbols.of(id));
  return vars;
}

/// The smallest addresses are null, or overlap. So each is moved to a place of its own: alone if that keeps
/// the point a candidate, or else together with others, such as the end of its array.
void PointSearch::spreadPointers(Candidate &candidate) {
  std::vector<Var> left = pointers();
  for (std::int64_t count = 1; !left.empty(); ++count) {
    const Var var = left.front();
    const unsigned bits = space.program.value(space.symbols.valueOf(var)).bits;
    const Int distance = Int(count) * Int::powerOfTwo(bits < 64 ? 24 : 44) - candidate.point.of(var);
    std::vector<std::vector<Var>> groups{{var}};
    if (left.size() <= maxPairedPointers)
      for (const Var other : std::span(left).subspan(1))
        groups.push_back({var, other});
    groups.push_back(left);
    const auto moves = [&](const std::vector<Var> &group) {
      Valuation moved = candidate.point;
      for (const Var member : group)
        moved.set(member, moved.of(member) + distance);
      const bool stays = moved.holds(candidate.disjunct) && lemmas.allows(candidate, moved);
      if (stays)
        candidate.point = std::move(moved);
      return stays;
    };
    const auto moved = std::ranges::find_if(groups, moves);
    for (const Var done : moved != groups.end() ? *moved : groups.front())
      std::erase(left, done);
  }
}

Lead PointSearch::leadOf(const Candidate &candidate) {
  const Obligation &obligation = *candidate.obligation;
  Candidate spread = candidate;
  spreadPointers(spread);
  const Valuation &point = spread.point;
  Lead lead{.fault = {obligation.kind, obligation.block, candidate.iteration(), false},
            .exact = obligation.doubt.reason.empty()};
  for (const ValueId id : space.symbols.values()) {
    const Var var = space.symbols.of(id);
    lead.hints[id] = point.of(var).toInteger();
    if (point.has(var) || space.program.value(id).op == Op::Argument)
      lead.bounded[id] = lead.hints[id];
  }
  std::vector<Var> inputs = inputsOf(obligation);
  if (obligation.isStretch)
    inputs.insert(inputs.end(), obligation.iteration.begin(), obligation.iteration.end());
  for (const Var var : inputs)
    if (const LoopId loop = space.symbols.loopOf(var); loop != none)
      lead.counters[loop] = point.of(var).toInteger();
    else
      lead.inputs[space.symbols.valueOf(var)] = point.of(var).toInteger();
  return lead;
}

} // namespace polydom::verification
