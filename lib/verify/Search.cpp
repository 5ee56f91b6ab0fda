#include "verify/Search.h"

#include "simplify/Algebra.h"
#include "simplify/Decide.h"
#include "simplify/Eliminate.h"

namespace polydom::verification {
namespace {

/// A search may use this part of the work budget. One that needs more rarely ends.
constexpr unsigned share = 32;
constexpr std::uint64_t stepWork = 2000;
/// A larger fact is not cut whole, which could give too many pieces, but only around the point.
constexpr std::size_t maxWholeNodes = 24;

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

Search::Search(Model &model, std::span<const Suspect> suspects, bool deep)
    : model(model), table(model.space.table), deep(deep), start(model.space.budget.spent()) {
  const Program &program = model.subject.program;
  std::vector<ValueId> chosen(program.arguments().begin(), program.arguments().end());
  for (const Parameter &parameter : model.subject.parameters)
    if (const Op op = program.value(parameter.value).op;
        (op == Op::Load || op == Op::Call) && std::ranges::count(chosen, parameter.value) == 0)
      chosen.push_back(parameter.value);
  for (const ValueId id : suspects.empty() ? std::span<const ValueId>() : chosen)
    if (!program.value(id).flags.pointer)
      small.push_back(model.space.symbols.of(id));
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
    const LoopId loop = model.space.symbols.loopOf(var);
    if (std::ranges::count(own, var) + std::ranges::count(suspect.iteration, var) == 0)
      (loop != none && model.subject.program.contains(loop, model.subject.claim.region.entry) ? early : rest)
          .push_back(var);
  }
  std::ranges::sort(early, {}, [&](rows::Var var) { return model.space.symbols.loopOf(var); });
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
    std::ranges::move(model.subject.scheduleOf(suspect.block, candidate.iteration()),
                      std::back_inserter(candidate.rank));
  open.push_front(std::move(candidate));
}

std::optional<Candidate> Search::next() {
  while (!open.empty()) {
    if (++steps > orderedSteps / 4 &&
        model.space.budget.spent() - start > model.subject.context.limits().work / share)
      throw Abandoned{
          {"the facts about the region's surroundings give too many cases", Error::Kind::Unsupported}};
    model.space.budget.spend(stepWork + (inOrder() ? open.size() : 0));
    const auto best = inOrder() ? std::ranges::min_element(open, {}, &Candidate::rank) : open.begin();
    Candidate candidate = std::move(*best);
    open.erase(best);
    const Fact *fact =
        model.broken(candidate.point, freeVariables(table, candidate.piece), candidate.suspect->reach, deep);
    if (fact == nullptr) {
      if (deep)
        spreadPointers(candidate);
      return candidate;
    }
    used = {used.nsw || fact->needs.nsw, used.finite || fact->needs.finite,
            used.nowrap || fact->needs.nowrap};
    // A cut would keep the points at which a part of the fact may go either way.
    const bool whole =
        fact->nodes.size() <= maxWholeNodes && !model.space.logic.node(fact->formula).hasUnknown;
    rows::Union pieces =
        whole ? domains::toUnion(
                    model.cutter.cut(domains::toCells({candidate.piece}), fact->formula, none).cells)
              : subtract(table, {candidate.piece}, {model.facts.explain(*fact, candidate.point)});
    for (rows::Piece &piece : pieces)
      push(*candidate.suspect, std::move(piece), &candidate.point);
  }
  return std::nullopt;
}

void Search::setAside(const Candidate &candidate) {
  std::vector<rows::Var> inputs = small;
  std::ranges::copy(model.inputsOf(*candidate.suspect), std::back_inserter(inputs));
  for (rows::Piece &piece : subtract(table, {candidate.piece}, {candidate.point.fixing(table, inputs)}))
    push(*candidate.suspect, std::move(piece));
}

/// The smallest addresses overlap, which ties together loads that the model chooses freely.
void Search::spreadPointers(Candidate &candidate) {
  std::int64_t count = 0;
  const std::span<const ValueId> symbols = model.space.symbols.values();
  for (const ValueId id : std::vector(symbols.begin(), symbols.end())) {
    const Value &value = model.subject.program.value(id);
    if (!value.flags.pointer || value.bits < 32)
      continue;
    Valuation moved = candidate.point;
    moved.set(model.space.symbols.of(id),
              rows::Int(++count) * rows::Int::powerOfTwo(value.bits < 64 ? 24 : 48));
    if (moved.holds(candidate.piece) &&
        model.broken(moved, freeVariables(table, candidate.piece), candidate.suspect->reach, true) == nullptr)
      candidate.point = std::move(moved);
  }
}

} // namespace polydom::verification
