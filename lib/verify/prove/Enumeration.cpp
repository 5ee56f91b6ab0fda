#include "verify/prove/Enumeration.h"

#include "verify/prove/ClaimMonitor.h"
#include "verify/witness/WitnessSearch.h"

namespace polydom::verification {
namespace {

/// All values of the arguments are run if they have no more bits than this together.
constexpr unsigned exhaustiveBits = 16;
constexpr std::uint64_t sampledRuns = 1500, sampledSteps = 1'000'000, exhaustiveSteps = 60'000'000;
/// Other choices are tried so often for each value of the arguments, or if there is only one.
constexpr unsigned seedsEach = 6, seedsAlone = 300;

class Enumeration {
public:
  explicit Enumeration(const Subject &subject)
      : subject(subject), budget(subject.context), table(budget), search(subject.question),
        replayer(search.replayer()), monitor(subject, table, replayer.observable().sources) {
    const Observable &observed = replayer.observable();
    const Program &program = observed.program;
    unsigned bits = 0;
    for (const ValueId id : program.arguments()) {
      if (program.value(id).flags.floating)
        conclusive &= !replayer.matters(id);
      else if (program.value(id).flags.pointer)
        conclusive &= !observed.decisive[id];
      else if (varied.push_back(id); program.value(id).bits == unbounded)
        bits += exhaustiveBits + 1;
      else
        bits += program.value(id).bits;
    }
    for (ValueId id = 0; id < program.graph().values.size(); ++id)
      conclusive &= !observed.isChosen(id) || program.value(id).op == Op::Freeze;
    exhaustive = conclusive && bits <= exhaustiveBits;
    if (!exhaustive)
      std::erase_if(varied, [&](ValueId id) { return !replayer.matters(id); });
    varied.resize(std::min<std::size_t>(varied.size(), 64));
  }

  std::optional<Verification> run() {
    long largest = 0;
    for (const ValueId id : varied)
      largest += limitOf(id);
    for (long sum = 0; sum <= largest; ++sum)
      if (!visit(0, sum))
        return result;
    if (exhaustive && conclusive && spoken)
      return Verification{.verdict = Verdict::Proved, .needs = needs};
    return std::nullopt;
  }

private:
  /// The greatest magnitude that is tried.
  long limitOf(ValueId id) const {
    const unsigned bits = subject.program.value(id).bits;
    return 1L << (bits == unbounded ? exhaustiveBits : std::min(bits - 1, exhaustiveBits));
  }

  /// Spreads `sum` over the arguments from `index` on, in the order of witnesses. False to stop.
  bool visit(std::size_t index, long sum) {
    if (index == varied.size())
      return sum > 0 || tryArguments();
    const long limit = limitOf(varied[index]);
    for (long size = index + 1 == varied.size() ? sum : 0; size <= std::min(sum, limit); ++size)
      for (const long sign : {1, -1}) {
        if (sign > 0 ? size == limit : size == 0)
          continue;
        budget.spend(1);
        arguments[varied[index]] = sign * size;
        if (!visit(index + 1, sum - size))
          return false;
      }
    return true;
  }

  bool tryArguments() {
    const bool samples = !(exhaustive && conclusive);
    for (unsigned seed = 0; seed < (varied.empty() ? seedsAlone : seedsEach); ++seed) {
      if (samples ? ++runs > sampledRuns || steps > sampledSteps : steps > exhaustiveSteps)
        return false;
      const Replayed run =
          replayer.run(monitor, {arguments, seed <= 2 ? seed : static_cast<unsigned>(runs) + 3,
                                 samples ? 20'000U : 500'000U});
      const Execution &execution = run.execution;
      steps += execution.steps;
      budget.spend(execution.steps);
      spoken |= monitor.watchedAny();
      if (!search.objectionTo(run, monitor, nullptr)) {
        result = monitor.refutation(witnessOf(run, *monitor.found));
        result->witness->smallest = conclusive;
        return false;
      }
      needs.nsw |= execution.outcome == Outcome::Undefined;
      conclusive &= execution.outcome != Outcome::TooLong && isSettled(run);
      if (!run.mayVary || conclusive)
        break;
    }
    return true;
  }

  /// Whether no other choices could make a witness of these arguments.
  bool isSettled(const Replayed &run) const {
    // A callee, or the contents of a private global, may go another way another time.
    if ((run.execution.choiceCount > 0 && !run.choices.empty()) || run.execution.guess ||
        run.execution.outcome == Outcome::EndsInACall ||
        (run.execution.outcome == Outcome::Undefined && replayer.readsMemory()))
      return false;
    if (run.execution.outcome != Outcome::Undefined)
      return !monitor.found && !monitor.skippedAny();
    const auto mayStop = [](const Value &value) { return value.flags.mayNotReturn; };
    return run.execution.choiceCount == 0 &&
           (!monitor.found || std::ranges::none_of(subject.program.graph().values, mayStop));
  }

  const Subject &subject;
  Budget budget;
  Table table;
  WitnessSearch search;
  Replayer &replayer;
  ClaimMonitor monitor;
  std::vector<ValueId> varied;
  Numbers arguments;
  std::optional<Verification> result;
  Assumptions needs;
  std::uint64_t runs = 0, steps = 0;
  bool exhaustive = false, spoken = false;
  bool conclusive = true; ///< No arguments so far can be those of a witness.
};

} // namespace

std::optional<Verification> enumerate(const Subject &subject) { return Enumeration(subject).run(); }

} // namespace polydom::verification
