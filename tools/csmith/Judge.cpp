#include "Subject.h"
#include "sets/Budget.h"

#include <algorithm>
#include <set>

namespace polydom::csmith {
namespace {

/// Each region is judged on this many different entries.
constexpr std::size_t maxEntries = 12;
/// Of the instances under an upper bound, about this many are looked up in it.
constexpr std::size_t maxLookups = 16;

using Counters = std::vector<unsigned long>;

/// Follows one prediction through the trace. Csmith's programs never recurse.
class Follower {
public:
  Follower(const Program &program, const Prediction &prediction, Tally &tally)
      : program(program), prediction(prediction), tally(tally),
        loop(prediction.region.loopOnly ? program.loopOf(prediction.region.entry) : none) {}

  void take(const Event &event) {
    if (judged.size() == maxEntries)
      return;
    if (event.kind == Event::Kind::Value)
      return takeValue(event.id, event.number);
    if (previous != none &&
        (event.kind == Event::Kind::Return || (loop != none && !program.contains(loop, event.id))))
      leave();
    if (event.kind == Event::Kind::Block && (previous != none || event.id == prediction.region.entry))
      takeBlock(event.id);
  }

private:
  void takeValue(ValueId id, std::int64_t number) {
    const std::vector<Parameter> &parameters = prediction.domains.parameters;
    if (std::ranges::find(parameters, id, &Parameter::value) == parameters.end())
      return;
    if (previous != none && !computed.insert(id).second && latest[id] != number)
      contradict("the parameter %" + program.value(id).name + " changes within the region");
    latest[id] = number;
  }

  void takeBlock(BlockId block) {
    const LoopId inner = program.loopOf(block);
    const unsigned outside = loop == none ? 0 : program.loop(loop).depth - 1;
    const bool isHeader = inner != none && program.loop(inner).header == block;
    counters.resize(inner == none ? 0 : program.loop(inner).depth - outside);
    if (isHeader)
      counters.back() = previous != none && program.contains(inner, previous) ? counters.back() + 1 : 0;
    ran[block].push_back(counters);
    path = path * 1'000'003 + block;
    previous = block;
  }

  void leave() {
    // A parameter that was never computed decided nothing, so any value of its range will do.
    ParameterValues values;
    for (const Parameter &parameter : prediction.domains.parameters) {
      const std::optional<Range> &range = program.value(parameter.value).range;
      values[parameter.name] = latest.contains(parameter.value) ? latest[parameter.value]
                               : range                          ? range->least
                                                                : 0;
    }
    if (judged.emplace(path, values).second) {
      ++tally.entries;
      if (isExcluded(values))
        ++tally.excluded;
      else
        for (const BlockDomain &entry : prediction.domains.blocks)
          compare(entry, values);
    }
    previous = none;
    path = 0;
    ran.clear();
    computed.clear();
  }

  /// The run has ended, and Csmith's programs have no undefined behaviour. So only a wrap can excuse it.
  bool isExcluded(const ParameterValues &values) {
    const Exclusion *certain = nullptr;
    bool mayWrap = false;
    for (const Exclusion &exclusion : prediction.domains.excluded) {
      if (!orAbandon(exclusion.set.contains(values)))
        continue;
      certain = exclusion.exact ? &exclusion : certain;
      mayWrap |= exclusion.reason == Reason::Wraps ||
                 (exclusion.reason == Reason::Infinite && exclusion.exact && !prediction.exact);
    }
    if (certain && (prediction.exact || !mayWrap))
      contradict("a run that ends is excluded as " + std::string(nameOf(certain->reason)) + " at %" +
                     program.block(certain->block).name,
                 values);
    return certain || mayWrap;
  }

  void compare(const BlockDomain &entry, const ParameterValues &values) {
    const std::vector<Counters> &instances = ran[entry.block];
    const auto pointOf = [&](std::size_t i) { return Point(instances[i].begin(), instances[i].end()); };
    bool agrees = true;
    if (entry.exact) {
      // Instances run in lexicographic order.
      const Result<std::vector<Point>> points = entry.domain.points(values, instances.size() + 1);
      agrees = points && points->size() == instances.size();
      for (std::size_t i = 0; agrees && i < instances.size(); ++i, ++tally.instances)
        agrees = (*points)[i] == pointOf(i);
    } else {
      for (std::size_t i = instances.size(); agrees && i > 0;
           i -= std::min(i, 1 + instances.size() / maxLookups), ++tally.instances)
        agrees = orAbandon(entry.domain.contains(values, pointOf(i - 1)));
    }
    ++(entry.exact ? tally.exactDomains : tally.upperBounds);
    if (!agrees)
      contradict("%" + program.block(entry.block).name + " ran " + std::to_string(instances.size()) +
                     " times, against " + (entry.exact ? "" : "at most ") + entry.domain.str(),
                 values);
  }

  void contradict(std::string text, const ParameterValues &values = {}) {
    for (const auto &[name, number] : values)
      text += ", " + name + " = " + number.get_str();
    tally.contradictions.push_back(
        program.name() + (loop == none ? "" : ", loop %" + program.block(prediction.region.entry).name) +
        (prediction.exact ? ", exact: " : ": ") + text);
  }

  const Program &program;
  const Prediction &prediction;
  Tally &tally;
  const LoopId loop; ///< `none` for the whole function.
  std::map<ValueId, long> latest;
  std::set<std::pair<std::uint64_t, ParameterValues>> judged;

  // The entry that is under way, if `previous` is a block.
  BlockId previous = none;
  Counters counters;
  std::map<BlockId, std::vector<Counters>> ran;
  std::set<ValueId> computed;
  std::uint64_t path = 0; ///< A hash of its blocks.
};

} // namespace

void judge(const std::vector<Subject> &subjects, std::span<const Event> trace, Tally &tally) {
  std::vector<std::vector<Follower>> followers(subjects.size());
  for (std::size_t i = 0; i < subjects.size(); ++i)
    for (const Prediction &prediction : subjects[i].predictions)
      followers[i].emplace_back(subjects[i].program, prediction, tally);
  for (const Event &event : trace)
    if (event.kind != Event::Kind::Tick)
      for (Follower &follower : followers.at(event.subject))
        follower.take(event);
}

} // namespace polydom::csmith
