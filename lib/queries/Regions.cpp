#include "polydom/domains/Regions.h"

#include "domains/Scope.h"
#include "program/Instructions.h"
#include "queries/Obstacles.h"
#include "queries/WithinBudget.h"

#include <algorithm>

namespace polydom {
namespace {

using domains::Scope;

/// Grows a region from each loop that is exact alone. A part of an exact region is exact, since whatever is
/// left out only turns into parameters. So the first candidate that fails ends the growth in its direction.
class RegionGrower {
public:
  RegionGrower(const Program &program, DomainOptions options)
      : program(program), options(std::move(options)), whole(program, {}), obstacles(program.loops().size()),
        covered(obstacles.size()) {}

  ExactRegions run() && {
    if (program.loops().empty())
      return {};
    if (!attempt(Region{}))
      return {.exact = {current}};
    for (LoopId loop = 0; loop < program.loops().size(); ++loop) {
      if (covered[loop])
        continue;
      if ((obstacles[loop] = attempt(Region::ofLoop(program, loop))))
        result.rejected.push_back({loop, *obstacles[loop]});
      else
        growFrom(loop);
    }
    return std::move(result);
  }

private:
  /// From `entry` to a join of Scope, on the level of one loop's body. With `loopOnly`, it stops short of it.
  struct Span {
    BlockId entry, join;
    bool loopOnly = false;
  };
  using Step = std::optional<Span> (RegionGrower::*)(Span) const;

  /// Makes the region the current one, unless there is an obstacle.
  std::optional<Obstacle> attempt(const Region &region) {
    options.region = region;
    std::variant<ExactRegion, Obstacle> verdict = domains::judgeRegion(program, options);
    if (const Obstacle *obstacle = std::get_if<Obstacle>(&verdict))
      return *obstacle;
    current = std::get<ExactRegion>(std::move(verdict));
    return {};
  }

  std::optional<Span> later(Span from) const {
    if (from.loopOnly)
      return Span{from.entry, from.join};
    if (from.join >= Scope::nextIteration)
      return {};
    return Span{from.entry, whole.joinOnLevel(from.join)};
  }

  std::optional<Span> earlier(Span from) const {
    BlockId entry = program.dominator(from.entry);
    if (entry == none || (level != none && entry == program.loop(level).header))
      return {};
    for (LoopId loop = program.loopOf(entry); loop != level; loop = program.loop(loop).parent)
      entry = program.loop(loop).header;
    BlockId join = whole.joinOnLevel(entry);
    while (whole.rank(join) < whole.rank(from.join))
      join = join == from.entry ? from.join : whole.joinOnLevel(join);
    return Span{entry, join};
  }

  /// Nothing if it has a second entry, or if paths leave the loop around it.
  std::optional<Region> regionOf(Span candidate) const {
    const Region region{candidate.entry,
                        candidate.join == Scope::nextIteration ? program.loop(level).header : candidate.join};
    const bool hasNames =
        isWritten(program, region.entry) && (region.exit == none || isWritten(program, region.exit));
    return hasNames && (candidate.join != none || level == none) && region.blocks(program)
               ? std::optional(region)
               : std::nullopt;
  }

  /// Takes twice as many steps after each success, so that a long region is built only a few times.
  std::optional<Obstacle> grow(Step step) {
    for (std::size_t stride = 1;;) {
      std::optional<Span> candidate = span;
      std::optional<Region> region;
      for (std::size_t taken = 1; !region && (candidate = (this->*step)(*candidate)); ++taken)
        if (taken >= stride)
          region = regionOf(*candidate);
      const std::optional<Obstacle> obstacle = region ? attempt(*region) : std::nullopt;
      if (region && !obstacle) {
        span = *candidate;
        stride *= 2;
      } else if (stride > 1) {
        stride = 1;
      } else {
        return region ? obstacle : boundary(step);
      }
    }
  }

  /// What stops a region that has no larger candidate on its level.
  std::optional<Obstacle> boundary(Step step) const {
    if (level != none)
      return obstacles[level];
    const bool atEnd = step == &RegionGrower::earlier ? span.entry == 0 : span.join == none && !span.loopOnly;
    return atEnd ? std::nullopt : std::optional(Obstacle{});
  }

  void growFrom(LoopId loop) {
    level = program.loop(loop).parent;
    span = {program.loop(loop).header, whole.joinAfterLoop(loop), true};
    std::optional<Obstacle> before, after;
    // An earlier entry can open the way to a later exit, by taking in the other arm of a branch.
    for (BlockId entry = none; entry != span.entry;) {
      entry = span.entry;
      after = grow(&RegionGrower::later);
      before = grow(&RegionGrower::earlier);
    }
    for (const LoopId inside : current.loops)
      covered[inside] = true;
    current.before = before;
    current.after = after;
    while (!result.exact.empty() && std::ranges::includes(current.loops, result.exact.back().loops))
      result.exact.pop_back();
    result.exact.push_back(current);
  }

  const Program &program;
  DomainOptions options;
  const Scope whole;
  std::vector<std::optional<Obstacle>> obstacles; ///< Of each loop that is not exact alone.
  std::vector<bool> covered;
  ExactRegions result;
  ExactRegion current;
  Span span{};
  LoopId level = none;
};

} // namespace

std::string_view nameOf(Obstacle::Kind kind) {
  constexpr std::string_view names[] = {"load", "call", "opaque", "not-affine", "base-pointer", "shape"};
  return names[static_cast<std::size_t>(kind)];
}

Result<ExactRegions> findExactRegions(const Program &program, const DomainOptions &options) {
  return withinBudget(options.context, [&] { return RegionGrower(program, options).run(); });
}

} // namespace polydom
