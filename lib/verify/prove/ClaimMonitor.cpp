#include "verify/prove/ClaimMonitor.h"

#include "presburger/Algebra.h"
#include "presburger/ReadByName.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"
#include "program/Instructions.h"
#include "verify/witness/PointSearch.h"

namespace polydom::verification {

namespace {

/// Fewer instances than this are tried one by one.
constexpr std::int64_t fewInstances = 64;

/// Adds a number to intervals in no order. A neighbour of the last interval extends that.
void keep(std::vector<Interval> &intervals, Int number) {
  if (!intervals.empty() && (intervals.back() + Interval{-1, 1}).holds(number))
    intervals.back() = hull(intervals.back(), {number, number});
  else
    intervals.push_back({number, number});
}

std::vector<Integer> toIntegers(std::span<const Int> tuple) {
  std::vector<Integer> numbers;
  for (const Int number : tuple)
    numbers.push_back(number.toInteger());
  return numbers;
}

} // namespace

ClaimMonitor::ClaimMonitor(const Subject &subject, Table &table, std::vector<ValueId> sources)
    : Monitor(subject.claim.region.entry), subject(subject), table(table), sources(std::move(sources)),
      claimsOf(subject.program.graph().blocks.size()), latest(subject.program.loops().size()), point(table) {
  const Claim &claim = subject.claim;
  const std::vector<Affine> terms = firstVariables(table, parameters, subject.parameters.size());
  if (claim.context)
    context = subject.read(table, *claim.context, terms);
  if (claim.promised)
    promised = subject.read(table, *claim.promised, terms);
  for (const Set &set : claim.excluded)
    std::ranges::move(subject.read(table, set, terms), std::back_inserter(excluded));
  for (const BlockDomain &entry : claim.blocks) {
    const std::vector<Affine> own = firstVariables(table, dimensions, entry.domain.dimensions());
    const Union set = subject.read(table, entry.domain, terms, own);
    claimsOf[entry.block].push_back(claims.size());
    claims.push_back({&entry, set, claim.variables ? Union() : negativePart(table, set, own),
                      subject.scope.loopsAround(entry.block)});
  }
  if (!claim.variables)
    return;
  const Program &program = subject.program;
  std::vector<ValueId> variables;
  for (LoopId loop = 0; loop < program.loops().size(); ++loop)
    if (subject.variableOf(loop) != none)
      variables.push_back(subject.variableOf(loop));
  const std::vector<bool> behind = sourcesOf(program, std::move(variables));
  for (ValueId id = 0; id < behind.size(); ++id)
    if (const Value &value = program.value(id); behind[id] && value.op == Op::Phi)
      startsAfterJoin |=
          program.predecessors(value.block).size() > (headsLoop(program, value.block) ? 2U : 1U);
}

void ClaimMonitor::restart() {
  Monitor::restart();
  entries = watchedEntry = 0;
  guessed = none;
  skipped = enteredErrorBlock = false;
}

bool ClaimMonitor::enters(const Instance &at) const {
  return at.block() == target && (!subject.scope.isHeader(target) || at.counters().back() == 0);
}

void ClaimMonitor::arrive(const Instance &at) {
  if (watching && (enters(at) || !subject.scope.contains(at.block())))
    leave();
}

bool ClaimMonitor::see(const Instance &at) {
  const bool begins = enters(at) && !found;
  if (begins)
    enter(at);
  if (!watching)
    return false;
  if (subject.scope.isHeader(at.block()))
    readDimension(subject.scope.loopOf(at.block()), at);
  for (const std::size_t index : claimsOf[at.block()])
    run(claims[index]);
  enteredErrorBlock |= std::ranges::count(subject.premises.errorBlocks, at.block()) > 0;
  return begins;
}

std::optional<Objection> ClaimMonitor::objection(const Execution &execution, bool modelled) const {
  if (guessed != none && !found) {
    const std::string &name = subject.program.value(guessed).name;
    return Objection{Why::NotModelled, (name.empty() ? "a parameter" : "the parameter %" + name) +
                                           " rests on something that is not modelled"};
  }
  // A guessed branch that changes no counter may still change a variable.
  if (startsAfterJoin && execution.guess)
    return Objection{Why::NotModelled, "a loop's variable may rest on something that is not modelled"};
  if (enteredErrorBlock)
    return Objection{
        .reason =
            "jscop lacks Polly's run-time check, and the mismatch is in an execution that enters what may be "
            "an error block"};
  // Over the integers, a loop that wraps may never end. The model has taken those away only in the region,
  // and only where it is exact.
  if (subject.assumed.finite && execution.wrapped != none && (!modelled || subject.hasOtherLoops()))
    return Objection{
        .reason = "the mismatch is in an execution that wraps, and that may never end over the integers"};
  return std::nullopt;
}

Verification ClaimMonitor::refutation(Witness witness) const {
  Verification result{.verdict = Verdict::Refuted,
                      .witness = std::move(witness),
                      .earlierEntries = watchedAny() ? watchedEntry - 1 : 0};
  for (std::size_t index = 0; index < watchedValues.size(); ++index)
    result.values.push_back(
        {subject.parameters[index].name, subject.parameters[index].value, watchedValues[index]});
  return result;
}

void ClaimMonitor::enter(const Instance &at) {
  ++entries;
  std::vector<Integer> values;
  std::vector<Var> poison;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const std::optional<Integer> number = at.value(sources[index]);
    if (at.isGuess(sources[index]))
      guessed = subject.parameters[index].value;
    if (!number || at.isGuess(sources[index]))
      poison.push_back(parameters[index]);
    values.push_back(subject.reading(subject.parameters[index].value, number.value_or(0)));
    point.set(parameters[index], Int(values.back()));
  }
  // A set that rests on a parameter that is poison, or a guess, cannot be judged.
  const auto isOpen = [&](const Union &set) {
    return !poison.empty() && (subject.premises.parametersAreNotPoison ||
                               std::ranges::any_of(set, [&](const Disjunct &disjunct) {
                                 const std::vector<Var> used = freeVariables(table, disjunct);
                                 return std::ranges::find_first_of(used, poison) != used.end();
                               }));
  };
  skipped |= !poison.empty();
  if ((context && isOpen(*context)) || isOpen(excluded))
    return;
  if ((context && !point.holds(*context)) || point.holds(excluded))
    return;
  watching = true;
  watchedValues = std::move(values);
  watchedEntry = entries;
  enteredErrorBlock = false;
  fixed = point.fixing(table, parameters);
  if (promised && !isOpen(*promised) && !point.holds(*promised))
    report({Witness::Kind::OutsideContext, subject.claim.region.entry});
  for (Claimed &claimed : claims) {
    claimed.last.reset();
    claimed.ran.clear();
    claimed.contradicted = isOpen(claimed.set);
    if (!claimed.contradicted && claimed.claim->exact && !claimed.negative.empty())
      checkExtra(claimed, claimed.negative, {}, true);
  }
}

void ClaimMonitor::leave() {
  for (Claimed &claimed : claims) {
    checkKept(claimed);
    checkSkipped(claimed, nullptr);
  }
  watching = false;
}

void ClaimMonitor::finish(const Execution &execution) {
  if (watching && execution.outcome == Outcome::Returns)
    leave();
  if (!watching || execution.outcome != Outcome::Infinite || !subject.scope.containsLoop(execution.loop))
    return;
  if (subject.takesToEnd(execution.loop))
    return;
  const BlockId header = subject.program.loop(execution.loop).header;
  const std::vector<LoopId> loops = subject.scope.loopsAround(header);
  if (readPresent(std::span(loops).first(loops.size() - 1)))
    report({Witness::Kind::NeverEnds, header, toIntegers(present)});
}

void ClaimMonitor::readDimension(LoopId loop, const Instance &at) {
  const ValueId variable = subject.variableOf(loop);
  if (variable == none)
    latest[loop] = static_cast<std::int64_t>(at.counters().back());
  else if (const std::optional<Integer> number = at.value(variable); number && !at.isGuess(variable))
    latest[loop] = Int(subject.reading(variable, *number));
  else
    latest[loop].reset();
}

bool ClaimMonitor::readPresent(std::span<const LoopId> loops) {
  present.clear();
  for (const LoopId loop : loops)
    if (const std::optional<Int> &number = latest[loop])
      present.push_back(*number);
  skipped |= present.size() < loops.size();
  return present.size() == loops.size();
}

void ClaimMonitor::run(Claimed &claimed) {
  // After an instance without a tuple, no claimed one is known to be extra.
  claimed.contradicted = claimed.contradicted || !readPresent(claimed.loops);
  const Tuple tuple = present;
  const bool inOrder = !subject.claim.variables || claimed.loops.empty();
  if (inOrder)
    checkSkipped(claimed, &tuple);
  if (claimed.contradicted)
    return;
  for (std::size_t depth = 0; depth < tuple.size(); ++depth)
    point.set(dimensions[depth], tuple[depth]);
  table.budget().spend(claimed.set.size());
  if (claimed.contradicted = !point.holds(claimed.set); claimed.contradicted)
    report({Witness::Kind::Missing, claimed.claim->block, toIntegers(tuple)});
  if (inOrder)
    claimed.last = present;
  else if (claimed.claim->exact)
    keep(claimed.ran[{tuple.begin(), tuple.end() - 1}], tuple.back());
}

/// Goes through the tuples that ran as if they had done so in lexicographic order.
void ClaimMonitor::checkKept(Claimed &claimed) {
  for (auto &[outer, intervals] : claimed.ran) {
    std::ranges::sort(intervals, {}, &Interval::lo);
    Int reached = -Int::infinity();
    for (const Interval &interval : intervals) {
      present = outer;
      present.push_back(interval.lo);
      if (const Tuple tuple = present; interval.lo > reached)
        checkSkipped(claimed, &tuple);
      present.back() = reached = std::max(reached, interval.hi);
      claimed.last = present;
    }
  }
}

/// In lexicographic order, between two instances lie the rest of each loop that the
/// first one is in, some whole iterations of the loop that they share, and the start of each loop that the
/// second is in.
void ClaimMonitor::checkSkipped(Claimed &claimed, const Tuple *next) {
  if (claimed.contradicted || !claimed.claim->exact || claimed.set.empty())
    return;
  const std::size_t depth = claimed.claim->domain.dimensions();
  if (depth == 0) {
    if (!claimed.last && next == nullptr)
      checkExtra(claimed, claimed.set, {}, false);
    return;
  }
  const Tuple last = claimed.last ? Tuple(*claimed.last) : Tuple();
  const Int least = subject.claim.variables ? -Int::infinity() : 0;
  const std::size_t shared =
      claimed.last && next != nullptr ? std::ranges::mismatch(last, *next).in1 - last.begin() : 0;
  for (std::size_t level = last.size(); level-- > shared + 1;)
    checkBox(claimed, last.first(level), {.lo = last[level] + 1});
  checkBox(
      claimed, last.first(shared),
      {claimed.last ? last[shared] + 1 : least, next != nullptr ? (*next)[shared] - 1 : Int::infinity()});
  for (std::size_t level = shared + 1; next != nullptr && level < depth; ++level)
    checkBox(claimed, next->first(level), {least, (*next)[level] - 1});
}

void ClaimMonitor::checkBox(Claimed &claimed, Tuple prefix, const Interval &range) {
  if (claimed.contradicted || range.empty())
    return;
  for (std::size_t level = 0; level < prefix.size(); ++level)
    point.set(dimensions[level], prefix[level]);
  if (prefix.size() + 1 == claimed.claim->domain.dimensions() && range.hi < range.lo + fewInstances) {
    bool any = false;
    for (Int counter = range.lo; !any && counter <= range.hi; counter += 1) {
      point.set(dimensions[prefix.size()], counter);
      any = point.holds(claimed.set);
    }
    if (!any)
      return;
  }
  Disjunct box = point.fixing(table, std::span(dimensions).first(prefix.size()));
  static_cast<void>(box.add(table.bound(table.variable(dimensions[prefix.size()]), range)));
  checkExtra(claimed, claimed.set, box, subject.claim.variables);
}

/// A set whose dimensions may be `negative` need not have an earliest point, so it gives its smallest one.
void ClaimMonitor::checkExtra(Claimed &claimed, const Union &set, const Disjunct &box, bool negative) {
  Union within;
  for (Disjunct disjunct : set)
    if (disjunct.add(box) && disjunct.add(fixed) && !isEmpty(table, disjunct))
      within.push_back(std::move(disjunct));
  if (within.empty())
    return;
  const std::span<const Var> own = std::span(dimensions).first(claimed.claim->domain.dimensions());
  const std::vector<Int> extra =
      (negative ? smallestPoint(table, within, own) : smallestPoint(table, within, {}, own)).value();
  claimed.contradicted = true;
  report({Witness::Kind::Extra, claimed.claim->block, toIntegers(extra)});
}

void ClaimMonitor::report(Fault fault) {
  const auto when = [&](const Fault &one) {
    return one.kind == Witness::Kind::OutsideContext ? std::vector<Integer>()
                                                     : scheduleOf(subject.scope, one.block, one.iteration);
  };
  if (!found || (!subject.claim.variables && when(fault) < when(*found)))
    found = std::move(fault);
}

} // namespace polydom::verification
