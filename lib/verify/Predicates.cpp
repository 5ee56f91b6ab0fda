#include "polydom/verify/Predicates.h"

#include "simplify/Algebra.h"
#include "simplify/Decide.h"
#include "verify/Instances.h"

namespace polydom {

using domains::Analysis;
using domains::Event;
using rows::Union;

namespace {

struct Question {
  BlockId block;
  Predicate predicate;
  ValueId a, b;
};

/// The instances in which the predicate may be false, and that no undefined behaviour excuses.
struct Doubtful {
  Union instances;
  bool exact = true;
};

Doubtful findDoubtful(Analysis &analysis, const Question &question) {
  domains::Workspace &space = analysis.workspace();
  domains::Evaluator &values = analysis.evaluator();
  const domains::Symbolic &a = values.value(question.a), &b = values.value(question.b);
  const domains::Formula holds =
      values.machine().compare(question.predicate, a, b, space.program.value(question.a).bits);
  const domains::Domain &domain = analysis.domain(question.block);
  const LoopId level = analysis.scope().loopOf(question.block);
  const domains::Cutter::Cut cut =
      analysis.cut(domain.cells, !space.logic.either(holds, space.logic.either(a.poison, b.poison)), level);
  Doubtful found{toUnion(cut.cells), cut.exact && domain.exact()};

  // An endless execution is not excused by what seems to follow its loop, but that does not run either.
  Union endless;
  for (const Event &event : analysis.events())
    if (event.neverLeft && !found.instances.empty()) {
      const LoopId loop = analysis.scope().loopOf(event.block);
      std::ranges::move(analysis.project(analysis.unending(loop), analysis.scope().parentOf(loop), none),
                        std::back_inserter(endless));
    }
  Union kept = rows::intersect(space.table, found.instances, endless);
  for (const Event &event : analysis.events()) {
    found.exact &= event.exact() && !event.afterCall;
    if (event.exact())
      kept = analysis.withoutLater(question.block, level, kept, event);
    if (event.exact() && event.reason == Reason::Undefined && !found.instances.empty())
      found.instances = event.afterCall
                            ? analysis.withoutLater(question.block, level, found.instances, event)
                            : rows::subtract(space.table, found.instances, analysis.symbolsOf(event));
  }
  found.instances = rows::subtract(space.table, std::move(found.instances), endless);
  found.instances.insert(found.instances.end(), kept.begin(), kept.end());
  return found;
}

bool isTrue(Predicate predicate, const Integer &a, const Integer &b) {
  // Read as unsigned, negative values keep their order and come after all others.
  const bool flips = predicate >= Predicate::Ult && (a < 0) != (b < 0);
  const int order = flips ? cmp(b, a) : cmp(a, b);
  switch (predicate) {
  case Predicate::Eq:
    return order == 0;
  case Predicate::Ne:
    return order != 0;
  case Predicate::Slt:
  case Predicate::Ult:
    return order < 0;
  case Predicate::Sle:
  case Predicate::Ule:
    return order <= 0;
  case Predicate::Sgt:
  case Predicate::Ugt:
    return order > 0;
  default:
    return order >= 0;
  }
}

PredicateAnswer answer(const Program &program, const DomainOptions &options, const Question &question) {
  using verification::Ruling;
  domains::Workspace space(program, options.context);
  Analysis analysis(space, {.region = options.region, .exact = true, .asked = {question.a, question.b}});
  analysis.scope().requireAvailable(question.a, question.block);
  analysis.scope().requireAvailable(question.b, question.block);
  const unsigned bits = program.value(question.a).bits;
  if (bits != program.value(question.b).bits || (bits == unbounded && question.predicate >= Predicate::Ult))
    throw Abandoned{{"the operands of a comparison need one width, and a bounded one if it is unsigned"}};
  analysis.run(readKnown(analysis, options.known));
  const Doubtful doubtful = findDoubtful(analysis, question);
  if (isEmpty(space.table, doubtful.instances))
    return {Verdict::Proved};

  bool fails = false;
  const auto watch = [&](const Instance &at, bool first) {
    if (!first)
      return;
    const std::optional<Integer> a = at.value(question.a), b = at.value(question.b);
    fails = a && b && !isTrue(question.predicate, *a, *b);
  };
  const auto judge = [&](const verification::Sighting &seen, Witness &) {
    if (!seen.reached)
      return Ruling::Misses;
    if (!fails || seen.execution.outcome == Outcome::Undefined)
      return Ruling::Contradicts;
    return seen.execution.outcome == Outcome::TooLong ? Ruling::Misses : Ruling::Confirms;
  };
  const std::array sets{&doubtful.instances};
  const domains::ParameterList list = listParameters(analysis, sets);
  std::optional<Witness> witness =
      verification::InstanceSearch(analysis, list, {question.a, question.b})
          .find({Witness::Kind::Missing, question.block, doubtful.instances, doubtful.exact, watch, judge});
  if (witness)
    return {.verdict = Verdict::Refuted, .witness = std::move(witness)};
  return {.reason = "it depends on values that are not affine, and no execution was found in which it fails"};
}

} // namespace

Result<PredicateAnswer> KnownPredicates::holds(BlockId block, Predicate predicate, ValueId a, ValueId b) {
  const std::tuple key{block, predicate, a, b};
  if (const auto known = answers.find(key); known != answers.end())
    return known->second;
  Result<PredicateAnswer> made = orError([&] { return answer(program, options, {block, predicate, a, b}); });
  if (!made && made.error().kind == Error::Kind::Limit)
    made = PredicateAnswer{.reason = made.error().message};
  return answers.emplace(key, std::move(made)).first->second;
}

} // namespace polydom
