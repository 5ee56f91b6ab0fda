#include "verify/Search.h"

#include "simplify/Algebra.h"
#include "simplify/Decide.h"
#include "simplify/Eliminate.h"

namespace polydom::verification {
namespace {

constexpr unsigned maxSteps = 20'000;
/// A larger fact is not cut whole, which could give too many pieces, but only around the point.
constexpr std::size_t maxWholeNodes = 24;

} // namespace

std::vector<Integer> Candidate::iteration() const {
  std::vector<Integer> counters;
  for (const rows::Var var : suspect->iteration)
    counters.push_back(point.of(var).toInteger());
  return counters;
}

Search::Search(Model &model, std::span<const Suspect> suspects, bool deep)
    : model(model), table(model.space.table), deep(deep) {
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
void Search::push(const Suspect &suspect, rows::Piece piece) {
  std::vector<rows::Var> own, early, rest;
  const std::vector<rows::Var> variables = freeVariables(table, piece);
  std::ranges::copy_if(small, std::back_inserter(own),
                       [&](rows::Var var) { return std::ranges::binary_search(variables, var); });
  for (const rows::Var var : variables) {
    const LoopId loop = model.space.symbols.loopOf(var);
    if (std::ranges::count(own, var) + std::ranges::count(suspect.iteration, var) == 0)
      (loop != none && model.subject.program.contains(loop, model.subject.claim.region.entry) ? early : rest)
          .push_back(var);
  }
  std::ranges::sort(early, {}, [&](rows::Var var) { return model.space.symbols.loopOf(var); });
  for (const rows::Var var : suspect.iteration)
    (table.range(var).lo.isFinite() ? early : rest).push_back(var);

  const std::optional<std::vector<rows::Int>> first = smallestPoint(table, {piece}, own, early);
  if (!first)
    return;
  Candidate candidate{&suspect, std::move(piece), Valuation(table)};
  own.insert(own.end(), early.begin(), early.end());
  for (std::size_t index = 0; index < own.size(); ++index)
    candidate.point.set(own[index], (*first)[index]);
  if (rows::Piece fixed = candidate.piece; !rest.empty() && fixed.add(candidate.point.fixing(table, own))) {
    const std::vector<rows::Int> second = smallestPoint(table, {fixed}, rest).value();
    for (std::size_t index = 0; index < rest.size(); ++index)
      candidate.point.set(rest[index], second[index]);
  }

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
    if (++steps > maxSteps)
      throw Abandoned{{"the search for a witness has too many cases", Error::Kind::Limit}};
    model.space.budget.spend(inOrder() ? open.size() : 1);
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
      push(*candidate.suspect, std::move(piece));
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
