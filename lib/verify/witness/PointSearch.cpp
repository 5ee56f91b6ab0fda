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

std::vector<rows::Piece> independentParts(const rows::Table &table, const rows::Piece &piece) {
  std::vector<rows::Piece> parts;
  std::vector<std::vector<rows::Var>> variables;
  for (const rows::Bound &bound : piece.bounds()) {
    rows::Piece joined;
    std::vector<rows::Var> own;
    joined.set(bound.form, bound.interval);
    table.collectFree(bound.form, own);
    for (std::size_t index = parts.size(); index-- > 0;) {
      if (std::ranges::find_first_of(own, variables[index]) == own.end())
        continue;
      static_cast<void>(joined.add(parts[index]));
      std::ranges::copy_if(variables[index], std::back_inserter(own),
                           [&](rows::Var var) { return std::ranges::count(own, var) == 0; });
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
  for (const rows::Var var : suspect->iteration)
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

Search::Search(domains::Workspace &space, const domains::Scope &scope, std::span<const Parameter> parameters,
               std::span<const Suspect> suspects, Guide &guide)
    : space(space), scope(scope), table(space.table), facts(guide), start(space.budget.spent()) {
  if (suspects.empty())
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
  for (const Suspect &suspect : suspects)
    for (const rows::Piece &piece : suspect.points)
      push(suspect, piece);
}

/// Fixes the small variables, then the loops around the region, then the instance, and last the other
/// symbols.
bool Search::minimize(const Suspect &suspect, const rows::Piece &piece, Valuation &point) {
  std::vector<rows::Var> own, early, rest;
  const std::vector<rows::Var> variables = freeVariables(table, piece);
  const auto occurs = [&](rows::Var var) { return std::ranges::binary_search(variables, var); };
  std::ranges::copy_if(small, std::back_inserter(own), occurs);
  for (const rows::Var var : variables) {
    const LoopId loop = space.symbols.loopOf(var);
    if (std::ranges::count(own, var) + std::ranges::count(suspect.iteration, var) == 0)
      (loop != none && space.program.contains(loop, scope.blocks().front()) ? early : rest).push_back(var);
  }
  std::ranges::sort(early, {}, [&](rows::Var var) { return space.symbols.loopOf(var); });
  for (const rows::Var var : suspect.iteration)
    if (occurs(var))
      (table.range(var).lo.isFinite() ? early : rest).push_back(var);

  const std::optional<std::vector<rows::Int>> first = smallestPoint(table, {piece}, own, early);
  if (!first)
    return false;
  own.insert(own.end(), early.begin(), early.end());
  for (std::size_t index = 0; index < own.size(); ++index)
    point.set(own[index], (*first)[index]);
  // One after another, which is much cheaper than the least sum.
  for (const rows::Var var : rest) {
    rows::Piece fixed = piece;
    static_cast<void>(fixed.add(point.fixing(table, own)));
    point.set(own.emplace_back(var), smallestPoint(table, {fixed}, {&var, 1}).value().front());
  }
  return true;
}

/// Parts without a common variable have their smallest points on their own. Where the parent's point still
/// lies in a part, it is still the smallest.
void Search::push(const Suspect &suspect, rows::Piece piece, const Valuation *parent) {
  Valuation point(table);
  for (const rows::Piece &part : independentParts(table, piece)) {
    if (parent != nullptr && parent->holds(part))
      for (const rows::Var var : freeVariables(table, part))
        point.set(var, parent->of(var));
    else if (!minimize(suspect, part, point))
      return;
  }
  Candidate candidate{&suspect, std::move(piece), std::move(point)};
  candidate.rank.emplace_back();
  for (const rows::Var var : small) {
    const rows::Int number = candidate.point.of(var);
    candidate.rank.front() += abs(number).toInteger();
    candidate.rank.push_back((abs(number) * 2 - (number > 0 ? 1 : 0)).toInteger());
  }
  if (suspect.kind != Witness::Kind::OutsideContext)
    std::ranges::move(scheduleOf(scope, suspect.block, candidate.iteration()),
                      std::back_inserter(candidate.rank));
  open.push_front(std::move(candidate));
}

std::optional<Candidate> Search::next() {
  while (!open.empty()) {
    if (++steps > orderedSteps / 4 &&
        space.budget.spent() - start > space.budget.context().limits().work / share)
      throw Abandoned{
          {"the facts about the region's surroundings give too many cases", Error::Kind::Unsupported}};
    space.budget.spend(stepWork + (inOrder() ? open.size() : 0));
    const auto best = inOrder() ? std::ranges::min_element(open, {}, &Candidate::rank) : open.begin();
    Candidate candidate = std::move(*best);
    open.erase(best);
    std::optional<rows::Union> pieces = facts.cut(candidate);
    if (!pieces)
      return candidate;
    for (rows::Piece &piece : *pieces)
      push(*candidate.suspect, std::move(piece), &candidate.point);
  }
  return std::nullopt;
}

void Search::setAside(const Candidate &candidate) {
  std::vector<rows::Var> inputs = small;
  std::ranges::copy(inputsOf(*candidate.suspect), std::back_inserter(inputs));
  for (rows::Piece &piece : subtract(table, {candidate.piece}, {candidate.point.fixing(table, inputs)}))
    push(*candidate.suspect, std::move(piece));
}

std::vector<rows::Var> Search::inputsOf(const Suspect &suspect) {
  std::vector<rows::Var> inputs = facts.inputs();
  for (const rows::Piece &piece : suspect.points)
    std::ranges::copy(freeVariables(table, piece), std::back_inserter(inputs));
  std::erase_if(inputs, [&](rows::Var var) {
    const LoopId loop = space.symbols.loopOf(var);
    return loop != none ? scope.containsLoop(loop) : space.symbols.valueOf(var) == none;
  });
  return inputs;
}

/// The symbols that are addresses and inputs. Those that are accessed come first.
std::vector<rows::Var> Search::pointers() const {
  const Program &program = space.program;
  std::vector<bool> accessed(program.graph().values.size());
  for (const Value &value : program.graph().values)
    if (value.op == Op::Load || value.op == Op::Store)
      accessed[value.operands[0]] = true;
  std::vector<rows::Var> vars;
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
void Search::spreadPointers(Candidate &candidate) {
  std::vector<rows::Var> left = pointers();
  for (std::int64_t count = 1; !left.empty(); ++count) {
    const rows::Var var = left.front();
    const unsigned bits = space.program.value(space.symbols.valueOf(var)).bits;
    const rows::Int distance =
        rows::Int(count) * rows::Int::powerOfTwo(bits < 64 ? 24 : 44) - candidate.point.of(var);
    std::vector<std::vector<rows::Var>> groups{{var}};
    if (left.size() <= maxPairedPointers)
      for (const rows::Var other : std::span(left).subspan(1))
        groups.push_back({var, other});
    groups.push_back(left);
    const auto moves = [&](const std::vector<rows::Var> &group) {
      Valuation moved = candidate.point;
      for (const rows::Var member : group)
        moved.set(member, moved.of(member) + distance);
      const bool stays = moved.holds(candidate.piece) && facts.allows(candidate, moved);
      if (stays)
        candidate.point = std::move(moved);
      return stays;
    };
    const auto moved = std::ranges::find_if(groups, moves);
    for (const rows::Var done : moved != groups.end() ? *moved : groups.front())
      std::erase(left, done);
  }
}

Lead Search::leadOf(const Candidate &candidate) {
  const Suspect &suspect = *candidate.suspect;
  Candidate spread = candidate;
  spreadPointers(spread);
  const Valuation &point = spread.point;
  Lead lead{.fault = {suspect.kind, suspect.block, candidate.iteration(), false},
            .exact = suspect.doubt.empty()};
  for (const ValueId id : space.symbols.values()) {
    const rows::Var var = space.symbols.of(id);
    lead.hints[id] = point.of(var).toInteger();
    if (point.has(var) || space.program.value(id).op == Op::Argument)
      lead.bounded[id] = lead.hints[id];
  }
  std::vector<rows::Var> inputs = inputsOf(suspect);
  if (suspect.isStretch)
    inputs.insert(inputs.end(), suspect.iteration.begin(), suspect.iteration.end());
  for (const rows::Var var : inputs)
    if (const LoopId loop = space.symbols.loopOf(var); loop != none)
      lead.counters[loop] = point.of(var).toInteger();
    else
      lead.inputs[space.symbols.valueOf(var)] = point.of(var).toInteger();
  return lead;
}

} // namespace polydom::verification
