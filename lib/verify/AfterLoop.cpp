#include "polydom/verify/AfterLoop.h"

#include "simplify/Algebra.h"
#include "simplify/Decide.h"
#include "verify/Gap.h"
#include "verify/Instances.h"

namespace polydom {

using domains::Analysis;
using domains::Event;
using rows::Union;
using verification::excuse;
using verification::joined;
using verification::less;

namespace {

/// The entries into a loop that no assumption excuses, or more.
struct Suspects {
  LoopId loop = none;
  Union entries;
  /// Given that such an entry happens, it is not left, over the integers or on the machine.
  bool stays = false;
  bool happens = false; ///< Each of them happens, in an execution that is not excused.
};

struct LoopRows {
  LoopCheck check;
  Union expected, projected, gap;
  Suspects suspects;
};

class Checker {
public:
  /// Without `followWraps`, any loop may be endless wherever something wraps.
  Checker(const Program &program, const DomainOptions &options, Assumptions assumed, bool followWraps)
      : program(program), assumed(assumed), space(program, options.context), table(space.table),
        integers(space, {.region = options.region, .exact = options.exact}) {
    const Union known = readKnown(integers, options.known);
    integers.run(known);
    const bool wraps =
        std::ranges::any_of(integers.events(), [](const Event &e) { return e.reason == Reason::Wraps; });
    if (wraps && followWraps) {
      wrapping.emplace(space, domains::Settings{.region = options.region, .exact = true}).run(known);
    } else if (wraps) {
      for (const Event &event : integers.events())
        if (event.reason == Reason::Wraps)
          unmodelled = joined(std::move(unmodelled), integers.symbolsOf(event));
      coalesce(table, unmodelled, rows::Effort::Plain);
    }
  }

  LoopChecks run() {
    std::vector<LoopRows> loops;
    for (const BlockId block : integers.scope().blocks())
      if (integers.scope().isHeader(block))
        loops.push_back(examine(program.loopOf(block)));
    return write(loops);
  }

private:
  Analysis &machine() { return wrapping ? *wrapping : integers; }

  LoopRows examine(LoopId loop) {
    const domains::LoopDomain &domain = integers.loop(loop);
    const BlockId after = integers.scope().joinAfterLoop(loop);
    LoopRows made;
    made.check.header = program.loop(loop).header;
    made.check.after = after < domains::Scope::nextIteration ? after : none;

    const Union staying = verification::withoutExit(integers, loop);
    made.expected = (made.check.after != none ? integers.domain(after) : domain.entry).instances();
    made.projected = less(table, made.expected, staying);
    if (!isSubset(table, staying, made.expected))
      made.expected = joined(std::move(made.expected), staying);
    Union endless =
        wrapping ? wrapping->unending(loop) : rows::intersect(table, domain.entry.allInstances(), unmodelled);
    std::erase_if(endless, [&](const rows::Piece &piece) { return isEmpty(table, piece); });
    made.suspects = {.loop = loop, .stays = domain.exact && machine().loop(loop).exact && unmodelled.empty()};
    made.gap = joined(staying, endless);
    const verification::Overflows overflowing = verification::findOverflows(machine(), loop);
    made.suspects.stays &= overflowing.exact;
    made.check.causes = overflowing.causes;
    Union overflows = less(table, overflowing.entries, made.gap);
    std::erase_if(overflows, [&](const rows::Piece &piece) { return isEmpty(table, piece); });
    made.gap = joined(std::move(made.gap), overflows);
    if (made.gap.empty())
      return made;
    const bool known = made.suspects.stays;
    made.check.exact = known && domain.entry.exact() && machine().loop(loop).entry.exact();
    made.check.endsByWrapping =
        wrapping && known && overflows.empty() && isEmpty(table, wrapping->loop(loop).infinite);
    made.suspects.happens = made.check.exact;
    if (isSubset(table, staying, domain.infinite)) {
      judge(made, staying, endless, overflows);
    } else {
      made.check.verdict = Verdict::Unknown;
      made.check.reason = "the gap and the exclusions disagree, which is a fault in polydom";
    }
    return made;
  }

  /// Undefined behaviour is looked for on the machine. What only seems to follow an endless loop excuses
  /// nothing.
  Union defined(LoopRows &made, const Union &staying, const Union &endless) {
    const LoopId loop = made.suspects.loop;
    const Union rest = excuse(machine(), loop, staying, Reason::Undefined, made.check.causes);
    if (!unmodelled.empty())
      return joined(rest, program.loop(loop).mustEnd ? rows::intersect(table, staying, unmodelled) : endless);
    if (program.loop(loop).mustEnd)
      return rest;
    return joined(rest, wrapping ? endless : integers.unending(loop));
  }

  void judge(LoopRows &made, const Union &staying, const Union &endless, const Union &overflows) {
    LoopCheck &check = made.check;
    const auto closes = [&](const Union &rest, Assumptions needs) {
      const bool closed = isEmpty(table, rest);
      if (closed)
        check.needs = needs;
      return closed;
    };
    std::vector<ValueId> wrapCauses;
    const auto unwrapped = [&](const Union &set) {
      return excuse(integers, made.suspects.loop, set, Reason::Wraps, wrapCauses);
    };
    Union rest = assumed.nsw ? defined(made, staying, endless) : made.gap;
    if (assumed.nsw && closes(rest, {.nsw = true}))
      return;
    const std::vector<ValueId> causes = std::exchange(check.causes, {});
    if (assumed.finite) {
      // An overflow is no endless loop.
      if (closes(overflows, {.finite = true}))
        return;
      if (assumed.nsw && closes({}, {.nsw = true, .finite = true})) {
        check.causes = causes;
        return;
      }
      rest = overflows;
    }
    if (assumed.nowrap) {
      if (closes(unwrapped(made.gap), {.nowrap = true}))
        return;
      rest = unwrapped(rest);
      if (closes(rest, {.nsw = true, .nowrap = true})) {
        check.causes = causes;
        return;
      }
    }
    const auto mayExcuse = [&](const Event &event) {
      return !event.exact() &&
             (event.reason == Reason::Wraps ? assumed.nowrap : assumed.nsw && machine().isUndefined(event));
    };
    made.suspects.happens &= std::ranges::none_of(machine().events(), mayExcuse) &&
                             !(assumed.nowrap && std::ranges::any_of(integers.events(), mayExcuse));
    made.suspects.entries = std::move(rest);
    check.verdict = Verdict::Unknown;
    check.reason = !unmodelled.empty()    ? "following the values that wrap takes too much work"
                   : !made.suspects.stays ? "an exit depends on data, or on arithmetic that is not affine"
                                          : "no execution was found that enters the loop in its gap";
  }

  std::optional<Witness> findWitness(verification::InstanceSearch &search, const Suspects &suspects) {
    using verification::Ruling;
    bool left = false;
    const auto watch = [&](const Instance &at, bool first) {
      left = (left && !first) || !program.contains(suspects.loop, at.block());
    };
    const auto judge = [&](const verification::Sighting &seen, Witness &witness) {
      const Execution &run = seen.execution;
      const bool undefined = run.outcome == Outcome::Undefined;
      if (undefined && assumed.nsw)
        return seen.reached ? Ruling::Contradicts : Ruling::Misses;
      if (run.loop == suspects.loop && !seen.reached) {
        // Another entry into the loop came first, and it is the one that never ends.
        const auto outer = std::span(run.counters).last(witness.iteration.size());
        witness.iteration.assign(outer.begin(), outer.end());
        std::erase_if(witness.parameters,
                      [&](const Binding &b) { return program.value(b.value).op != Op::Argument; });
      }
      if (run.loop == suspects.loop || (undefined && seen.reached && !left))
        return Ruling::Confirms;
      if (!seen.reached || !suspects.stays)
        return Ruling::Misses;
      return left && run.wrapped == none ? Ruling::Contradicts : Ruling::Agrees;
    };
    return search.find({Witness::Kind::NeverEnds, program.loop(suspects.loop).header, suspects.entries,
                        suspects.stays && suspects.happens, watch, judge});
  }

  /// Whether the witness is one that the machine's loop leaves.
  bool endsByWrapping(LoopId loop, const Witness &witness) {
    if (!wrapping || witness.replayed)
      return false;
    rows::Piece point;
    const auto fix = [&](rows::Var var, const Integer &number) {
      static_cast<void>(point.add(table.bound(table.variable(var), {rows::Int(number), rows::Int(number)})));
    };
    for (const Binding &binding : witness.parameters)
      fix(space.symbols.of(binding.value), binding.number);
    const std::vector<rows::Var> counters = integers.counters(witness.block);
    for (std::size_t depth = 0; depth < witness.iteration.size(); ++depth)
      fix(counters[depth], witness.iteration[depth]);
    return isEmpty(table, rows::intersect(table, {point}, wrapping->loop(loop).infinite)) &&
           !isEmpty(table, rows::intersect(table, {point}, integers.loop(loop).infinite));
  }

  LoopChecks write(std::vector<LoopRows> &loops) {
    std::vector<const Union *> sets;
    for (const LoopRows &loop : loops)
      sets.insert(sets.end(), {&loop.gap, &loop.suspects.entries});
    const domains::ParameterList list = listParameters(integers, sets);
    rows::SetWriter writer(table, list.vars, list.names);
    verification::InstanceSearch search(integers, list);
    LoopChecks result{.parameters = list.parameters};
    for (auto &[check, expected, projected, gap, suspects] : loops) {
      std::vector<rows::Var> outer = integers.counters(check.header);
      outer.pop_back();
      check.expected = writer.write(expected, outer);
      check.projected = writer.write(projected, outer);
      check.gap = writer.write(gap, outer);
      if (!suspects.entries.empty())
        check.witness = findWitness(search, suspects);
      if (check.witness) {
        check.verdict = Verdict::Refuted;
        check.reason.clear();
        check.endsByWrapping = endsByWrapping(suspects.loop, *check.witness);
      }
      if (check.verdict != Verdict::Proved && result.verdict != Verdict::Refuted)
        result.verdict = check.verdict;
      result.loops.push_back(std::move(check));
    }
    return result;
  }

  const Program &program;
  Assumptions assumed;
  domains::Workspace space;
  rows::Table &table;
  Analysis integers;
  std::optional<Analysis> wrapping; ///< With the machine's arithmetic, where that makes a difference.
  Union unmodelled;                 ///< Where it would, but is not followed.
};

Result<LoopChecks> attempt(const Program &program, const DomainOptions &options, Assumptions assumed,
                           bool followWraps) {
  return orError([&] {
    // A quarter of the work is kept back for the attempt without wraps.
    const Budget share(options.context,
                       options.context.limits().work / 4 * (followWraps && !options.exact ? 3 : 4));
    return Checker(program, options, assumed, followWraps).run();
  });
}

} // namespace

Result<LoopChecks> checkLoops(const Program &program, const DomainOptions &options, Assumptions assumed) {
  Result<LoopChecks> checks = attempt(program, options, assumed, true);
  const bool retry = !checks && checks.error().kind == Error::Kind::Limit && !options.exact;
  return retry ? attempt(program, options, assumed, false) : checks;
}

} // namespace polydom
