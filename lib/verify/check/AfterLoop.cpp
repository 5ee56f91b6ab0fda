#include "polydom/verify/AfterLoop.h"

#include "domains/Parameters.h"
#include "domains/Variables.h"
#include "presburger/Algebra.h"
#include "presburger/solve/Decide.h"
#include "verify/check/Gap.h"
#include "verify/check/LoopMonitor.h"
#include "verify/check/Stuck.h"
#include "verify/witness/WitnessSearch.h"

namespace polydom {

using domains::Analysis;
using domains::Event;
using verification::excuse;
using verification::joined;
using verification::less;

namespace {

/// The entries into a loop that may not leave it, by the reason.
struct Gap {
  LoopId loop = none;
  Union staying;   ///< No iteration takes an exit, over the integers.
  Union endless;   ///< None does on the machine, where that differs.
  Union overflows; ///< A variable that steers the loop overflows first.
  Union cutShort;  ///< None would on the machine, but something else is undefined sooner or later.
  Union whole;     ///< All four.
  std::vector<ValueId> overflowing{};
  /// Given that such an entry happens, it really is not left.
  bool certain = false;
};

/// What the assumptions make of a gap.
struct Closure {
  Union rest{}; ///< The entries that they do not excuse.
  Assumptions needs{};
  std::vector<ValueId> causes{};
};

struct Examined {
  LoopCheck check;
  Gap gap;
  Union expected{}, projected{};
  Union open{}, stuck{}; ///< The entries for which a witness is wanted.
};

struct Effort {
  /// Otherwise any loop may be endless wherever something wraps.
  bool followsWraps = true;
  bool addresses = false; ///< As in domains::Settings.
  /// Shift axes, which keeps a tiled nest convex. Wraps and witnesses need counters from 0, and then the
  /// checker gives up.
  bool shifts = false;
};

struct NeedsCounters {};

class Checker {
public:
  Checker(const Program &program, const DomainOptions &options, Assumptions assumed, Effort effort)
      : program(program), options(options), assumed(assumed), space(program, options.context),
        table(space.table), integers(space, settings(options.exact, effort)) {
    const Union known = readKnown(integers, options.known);
    integers.run(known);
    const bool wraps = std::ranges::count(integers.events(), Reason::Wraps, &Event::reason) > 0;
    if (wraps && effort.followsWraps && !space.shifted.empty())
      throw NeedsCounters{};
    if (wraps && effort.followsWraps) {
      effort.shifts = false;
      wrapping.emplace(space, settings(/*exact=*/true, effort)).run(known);
    } else if (wraps) {
      for (const Event &event : integers.events())
        if (event.reason == Reason::Wraps)
          unmodelled = joined(std::move(unmodelled), integers.symbolsOf(event));
      coalesce(table, unmodelled, presburger::Effort::Plain);
    }
  }

  LoopChecks run() {
    std::vector<Examined> loops;
    for (const BlockId block : integers.scope().blocks())
      if (integers.scope().isHeader(block))
        loops.push_back(examine(program.loopOf(block)));
    for (Examined &loop : loops)
      if (!space.shifted.empty() && !(loop.open.empty() && loop.stuck.empty()))
        throw NeedsCounters{};
    for (Examined &loop : loops)
      for (Union *set : {&loop.expected, &loop.projected, &loop.gap.whole})
        *set =
            dimensions.rewrite(std::move(*set), integers.scope().parentOf(loop.gap.loop), loop.check.exact);
    return write(loops);
  }

private:
  /// Forward progress is the assumption `finite`, so here an endless loop is never undefined.
  domains::Settings settings(bool exact, Effort effort) const {
    return {.region = options.region,
            .exact = exact,
            .addresses = effort.addresses,
            .progress = false,
            .shifts = effort.shifts};
  }
  Analysis &machine() { return wrapping ? *wrapping : integers; }

  Union withoutEmpty(Union set) {
    std::erase_if(set, [&](const Disjunct &disjunct) { return isEmpty(table, disjunct); });
    return set;
  }

  Gap gapOf(LoopId loop) {
    const domains::LoopDomain &domain = integers.loop(loop);
    Gap gap{loop, verification::withoutExit(integers, loop)};
    // After a wrap, the loop may only seem to be entered.
    if (wrapping && !gap.staying.empty())
      if (const Union entered = wrapping->loop(loop).entry.allInstances();
          !isSubset(table, gap.staying, entered))
        gap.staying = withoutEmpty(presburger::intersect(table, gap.staying, entered));
    gap.endless =
        withoutEmpty(wrapping ? wrapping->unending(loop)
                              : presburger::intersect(table, domain.entry.allInstances(), unmodelled));
    gap.whole = joined(gap.staying, gap.endless);
    verification::Overflows overflows = verification::findOverflows(machine(), loop);
    gap.overflows = withoutEmpty(less(table, overflows.entries, gap.whole));
    gap.whole = joined(std::move(gap.whole), gap.overflows);
    if (wrapping && !isSubset(table, wrapping->loop(loop).infinite, gap.whole))
      gap.cutShort = withoutEmpty(less(table, verification::neverLeft(*wrapping, loop), gap.whole));
    gap.whole = joined(std::move(gap.whole), gap.cutShort);
    gap.overflowing = std::move(overflows.causes);
    gap.certain = domain.exact && machine().loop(loop).exact && unmodelled.empty() && overflows.exact;
    return gap;
  }

  /// The part of the gap without undefined behaviour. That is looked for on the machine, since what only
  /// seems to follow a wrap or an endless loop excuses nothing.
  Closure withoutUndefined(const Gap &gap) {
    Closure closure{.needs = {.nsw = true}, .causes = gap.overflowing};
    // The rest of this part is in `endless`, so only the causes are wanted.
    excuse(machine(), gap.loop, gap.cutShort, Reason::Undefined, closure.causes);
    closure.rest = joined(excuse(machine(), gap.loop, gap.staying, Reason::Undefined, closure.causes),
                          wrapping || !unmodelled.empty() ? gap.endless : integers.unending(gap.loop));
    return closure;
  }

  Union withoutWraps(LoopId loop, const Union &entries) {
    std::vector<ValueId> causes;
    return excuse(integers, loop, entries, Reason::Wraps, causes);
  }

  /// Tries the assumptions singly, `nsw` before `finite`, and then together. `finite` excuses all of the gap
  /// but its overflows, which `nsw` excuses.
  Closure close(const Gap &gap) {
    Closure closure = assumed.nsw ? withoutUndefined(gap) : Closure{gap.whole};
    if (isEmpty(table, closure.rest))
      return closure;
    if (assumed.finite && gap.overflows.empty())
      return {.needs = {.finite = true}};
    if (assumed.finite && assumed.nsw)
      return {.needs = {.nsw = true, .finite = true}, .causes = closure.causes};
    if (assumed.finite)
      closure = {gap.overflows, {.finite = true}};
    if (!assumed.nowrap)
      return closure;
    if (isEmpty(table, withoutWraps(gap.loop, gap.whole)))
      return {.needs = {.nowrap = true}};
    closure.needs.nowrap = true;
    closure.rest = withoutWraps(gap.loop, closure.rest);
    return closure;
  }

  /// This is where a loop is proved. Each entry that is not left lies in the gap, so it is enough that the
  /// gap is empty or excused; but not for a stuck loop, of whose executions that would leave none.
  Examined examine(LoopId loop) {
    const domains::LoopDomain &domain = integers.loop(loop);
    const BlockId after = integers.scope().joinAfterLoop(loop);
    Examined made{
        {.header = program.loop(loop).header, .after = after < domains::Scope::nextIteration ? after : none},
        gapOf(loop)};
    LoopCheck &check = made.check;
    const Gap &gap = made.gap;
    made.expected = (check.after != none ? integers.domain(after) : domain.entry).instances();
    made.projected = less(table, made.expected, gap.staying);
    if (!isSubset(table, gap.staying, made.expected))
      made.expected = joined(std::move(made.expected), gap.staying);
    if (unmodelled.empty() && !integers.scope().cleansUp(check.header))
      made.stuck = verification::stuckEntries(machine(), loop);
    if (gap.whole.empty() && made.stuck.empty()) {
      check.verdict = Verdict::Proved;
      return made;
    }

    check.exact = gap.certain && domain.entry.exact() && machine().loop(loop).entry.exact();
    check.endsByWrapping =
        wrapping && gap.certain && gap.overflows.empty() && isEmpty(table, wrapping->loop(loop).infinite);
    if (!isSubset(table, gap.staying, domain.infinite)) {
      check.reason = "the gap and the exclusions disagree, which is a fault in polydom";
      check.why = Why::Unsupported;
      return made;
    }
    Closure closure = close(gap);
    made.open = withoutEmpty(std::move(closure.rest));
    if (made.open.empty() && made.stuck.empty()) {
      check.verdict = Verdict::Proved;
      check.needs = closure.needs;
      if (closure.needs.nsw)
        check.causes = std::move(closure.causes);
    }
    return made;
  }

  /// A stuck loop is refuted by any execution that takes its back edge, whatever is assumed.
  void refute(Examined &loop, Witness::Kind kind, const domains::ParameterList &list) {
    LoopCheck &check = loop.check;
    const bool stuck = kind == Witness::Kind::Stuck;
    std::string doubt =
        stuck ? "the loop is never left once it repeats, but no execution was found in which it does"
        : !unmodelled.empty() ? "following the values that wrap takes too much work"
        : !loop.gap.certain   ? "an exit depends on data, or on arithmetic that is not affine"
                              : "";
    const verification::Obligation obligation{.kind = kind,
                                              .block = check.header,
                                              .points = stuck ? loop.stuck : loop.open,
                                              .iteration = outerCounters(check.header),
                                              .doubt = {stuck                ? Why::NoExecution
                                                        : unmodelled.empty() ? Why::NotAffine
                                                                             : Why::Limit,
                                                        std::move(doubt)},
                                              .isStretch = true};
    question.excused = stuck ? Assumptions{} : assumed;
    verification::Guide nothing;
    verification::PointSearch points(space, integers.scope(), list.parameters, {&obligation, 1}, nothing);
    verification::LoopMonitor monitor(integers.scope(), loop.gap.loop, kind, loop.gap.overflowing,
                                      options.known.has_value());
    verification::Finding finding = search.find(points, monitor);
    if (!finding.witness) {
      if (check.reason.empty())
        std::tie(check.why, check.reason) = std::tie(finding.objection.why, finding.objection.reason);
      return;
    }
    check.verdict = Verdict::Refuted;
    check.reason.clear();
    check.why = Why::Decided;
    check.endsByWrapping = !finding.witness->replayed && endsByWrapping(loop.gap.loop, *finding.point);
    check.witness = std::move(finding.witness);
  }

  /// Whether the entry is one that the machine's loop leaves.
  bool endsByWrapping(LoopId loop, const verification::Candidate &entry) {
    return wrapping && !entry.point.holds(wrapping->loop(loop).infinite) &&
           entry.point.holds(integers.loop(loop).infinite);
  }

  std::vector<Var> outerCounters(BlockId header) { return dimensions.of(integers.scope().levelOf(header)); }

  /// It names only the parameters that the gap depends on.
  std::optional<LoopCheck::Example> exampleOf(const Examined &loop, const domains::ParameterList &list) {
    const std::vector<Var> counters = outerCounters(loop.check.header);
    std::vector<Var> used, vars;
    for (const Disjunct &disjunct : loop.gap.whole)
      for (const Bound &bound : disjunct.bounds())
        table.collectFree(bound.form, used);
    LoopCheck::Example example;
    for (std::size_t index = 0; index < list.vars.size(); ++index)
      if (std::ranges::count(used, list.vars[index]) > 0) {
        vars.push_back(list.vars[index]);
        example.parameters.push_back({list.names[index], list.parameters[index].value});
      }
    const std::optional<std::vector<Int>> point = smallestPoint(table, loop.gap.whole, vars, counters);
    if (!point)
      return std::nullopt;
    for (std::size_t index = 0; index < point->size(); ++index)
      (index < vars.size() ? example.parameters[index].number : example.iteration.emplace_back()) =
          (*point)[index].toInteger();
    return example;
  }

  LoopChecks write(std::vector<Examined> &loops) {
    std::vector<const Union *> sets;
    for (const Examined &loop : loops)
      sets.insert(sets.end(), {&loop.gap.whole, &loop.open});
    const domains::ParameterList list = listParameters(integers, sets);
    presburger::SetWriter writer(table, list.vars, list.names);
    LoopChecks result{.verdict = Verdict::Proved, .parameters = list.parameters};
    for (Examined &loop : loops) {
      LoopCheck &check = loop.check;
      const std::vector<Var> outer = outerCounters(check.header);
      check.expected = writer.write(loop.expected, outer);
      check.projected = writer.write(loop.projected, outer);
      check.gap = writer.write(loop.gap.whole, outer);
      if (!loop.stuck.empty())
        refute(loop, Witness::Kind::Stuck, list);
      if (!loop.open.empty() && !check.witness)
        refute(loop, Witness::Kind::NeverEnds, list);
      if (check.verdict != Verdict::Proved && result.verdict != Verdict::Refuted)
        result.verdict = check.verdict;
    }
    addExamples(loops, list);
    for (Examined &loop : loops)
      result.loops.push_back(std::move(loop.check));
    return result;
  }

  /// The verdicts stand without examples, which may cost far more. So they come last, and get little work.
  void addExamples(std::vector<Examined> &loops, const domains::ParameterList &list) {
    constexpr std::uint64_t mostWork = 50'000'000;
    const std::uint64_t before = space.budget.spent();
    space.budget.keepOnly(mostWork);
    try {
      for (Examined &loop : loops)
        if (loop.check.exact && !loop.gap.whole.empty())
          loop.check.example = exampleOf(loop, list);
    } catch (const Abandoned &) {
      if (space.budget.spent() - before <= mostWork)
        throw;
    }
  }

  const Program &program;
  const DomainOptions &options;
  Assumptions assumed;
  domains::Workspace space;
  Table &table;
  Analysis integers;
  domains::Dimensions dimensions{integers, /*variables=*/false};
  std::optional<Analysis> wrapping; ///< With the machine's arithmetic, where that makes a difference.
  Union unmodelled;                 ///< Where it would, but is not followed.
  verification::Question question{
      .scope = integers.scope(), .context = space.budget.context(), .progress = false};
  verification::WitnessSearch search{question};
};

/// Nothing if it needs counters.
std::optional<LoopChecks> onShiftedAxes(const Program &program, const DomainOptions &options,
                                        Assumptions assumed, Effort effort) {
  try {
    effort.shifts = !options.exact;
    return Checker(program, options, assumed, effort).run();
  } catch (const NeedsCounters &) {
    return std::nullopt;
  }
}

/// Counting from 0 may cost far more. If it does, a proof that does not follow wraps is enough, though its
/// gaps are only upper bounds.
LoopChecks withBestAxes(const Program &program, const DomainOptions &options, Assumptions assumed,
                        Effort effort) {
  constexpr std::uint64_t briefWork = 10'000'000;
  if (std::optional<LoopChecks> checks = onShiftedAxes(program, options, assumed, effort))
    return *std::move(checks);
  Result<LoopChecks> brief = orError([&] {
    const Budget share(options.context, briefWork);
    return Checker(program, options, assumed, effort).run();
  });
  if (brief)
    return *std::move(brief);
  std::optional<LoopChecks> coarse = onShiftedAxes(program, options, assumed, {false, effort.addresses});
  return coarse ? *std::move(coarse) : Checker(program, options, assumed, effort).run();
}

Result<LoopChecks> attempt(const Program &program, const DomainOptions &options, Assumptions assumed,
                           Effort effort) {
  return orError([&] {
    // A quarter of the work is kept back for the attempt without wraps.
    const Budget share(options.context,
                       options.context.limits().work / 4 * (effort.followsWraps && !options.exact ? 3 : 4));
    return withBestAxes(program, options, assumed, effort);
  });
}

/// An access outside its object may be what excuses a gap. The rules for addresses only decide loops that are
/// unknown without them, and leave their sets as they are.
void tryAddresses(const Program &program, const DomainOptions &options, Assumptions assumed,
                  LoopChecks &checks) {
  const Result<LoopChecks> closer = attempt(program, options, assumed, {.addresses = true});
  if (!closer)
    return;
  checks.verdict = Verdict::Proved;
  for (std::size_t index = 0; index < checks.loops.size(); ++index) {
    LoopCheck &loop = checks.loops[index];
    if (const LoopCheck &other = closer->loops[index];
        loop.verdict == Verdict::Unknown && other.verdict != Verdict::Unknown) {
      std::tie(loop.verdict, loop.needs, loop.causes, loop.why, loop.reason, loop.witness) =
          std::tie(other.verdict, other.needs, other.causes, other.why, other.reason, other.witness);
      loop.needs.nsw |= loop.verdict == Verdict::Proved;
    }
    if (loop.verdict != Verdict::Proved && checks.verdict != Verdict::Refuted)
      checks.verdict = loop.verdict;
  }
}

} // namespace

Result<LoopChecks> checkLoops(const Program &program, const DomainOptions &options, Assumptions assumed) {
  Result<LoopChecks> checks = attempt(program, options, assumed, {});
  if (!checks && checks.error().kind == Error::Kind::Limit && !options.exact)
    return attempt(program, options, assumed, {.followsWraps = false});
  if (checks && assumed.nsw && accessesMemory(program) &&
      std::ranges::count(checks->loops, Verdict::Unknown, &LoopCheck::verdict) > 0)
    tryAddresses(program, options, assumed, *checks);
  return checks;
}

} // namespace polydom
