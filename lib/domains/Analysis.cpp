#include "domains/Analysis.h"

#include "domains/Events.h"
#include "domains/Iterations.h"
#include "presburger/Algebra.h"
#include "presburger/Structure.h"
#include "presburger/project/Eliminate.h"

namespace polydom::domains {

using presburger::Effort;

namespace {

/// An upper bound with more disjuncts than this gives way to a coarser one.
constexpr std::size_t mostLooseDisjuncts = 24;
/// How many loops may wait for one another's last iterations.
constexpr unsigned mostNesting = 64;

/// Nothing if that is all of them.
std::optional<SharedUnion> withoutEndless(const SharedUnion &disjuncts) {
  const auto isEndless = [](const std::shared_ptr<SharedDisjunct> &part) { return part->endless; };
  if (std::ranges::none_of(disjuncts, isEndless))
    return std::nullopt;
  SharedUnion rest = disjuncts;
  std::erase_if(rest, isEndless);
  return rest;
}

} // namespace

Union Domain::instances() const {
  Union set;
  set.reserve(disjuncts.size());
  for (const std::shared_ptr<SharedDisjunct> &part : disjuncts)
    if (!part->endless)
      set.push_back(part->disjunct);
  return set;
}

Analysis::Analysis(Workspace &space, const Settings &settings)
    : space(space), exact(settings.exact), complete(settings.complete), addresses(settings.addresses),
      progress(settings.progress), region(space.program, settings.region, settings.asked, &space.memory),
      values(space, region, settings),
      cutter(space, region, [this](LoopId loop) { return lastIteration(loop); }), domains(&space.memory),
      entries(&space.memory), loops(&space.memory), projections(&space.memory) {
  cutter.lastPlace = [this](LoopId loop) { return values.lastPlace(loop); };
}

std::vector<Var> Analysis::counters(BlockId block) const {
  std::vector<Var> vars = region.loopsAround(block);
  for (Var &var : vars)
    var = space.symbols.counter(var);
  return vars;
}

Union Analysis::project(const Union &set, LoopId inner, LoopId outer) {
  std::vector<Var> vars;
  for (; inner != outer; inner = region.parentOf(inner))
    vars.push_back(space.symbols.counter(inner));
  return vars.empty() ? set : presburger::eliminate(space.table, set, vars);
}

void Analysis::run(const Union &context) {
  const std::span<const BlockId> blocks = region.blocks();
  domains.assign(blocks.size(), nullptr);
  entries.assign(blocks.size(), nullptr);
  loops.clear();
  lastIterations.clear();
  found.clear();
  projections.clear();
  EventFinder finder(*this, found, addresses);
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    const BlockId block = blocks[index];
    if (index == 0 || region.cleansUp(block))
      domains[index] = share({toShared(context), index == 0 ? 0 : space.program.position(block)});
    else
      domains[index] = arrivals(block);
    if (region.isHeader(block)) {
      const LoopId id = region.loopOf(block);
      entries[index] = domains[index];
      domains[index] = enterLoop(id, entries[index]);
      if (const LoopDomain &made = loops.at(id); !made.infinite.empty() && !region.cleansUp(block)) {
        const Reason reason = exact && mustEnd(id) ? Reason::Undefined : Reason::Infinite;
        found.push_back({reason, block, none, made.infinite, domains[index]->approximation, made.exact,
                         finder.followsCall(block), true});
      }
    }
    finder.scan(block);
  }
}

/// The block itself if it lies directly in `level`, or else the header of the loop on that level that holds
/// it.
BlockId Analysis::liftTo(LoopId level, BlockId block) const {
  for (LoopId loop = region.loopOf(block); loop != level; loop = region.parentOf(loop))
    block = space.program.loop(loop).header;
  return block;
}

/// Whether every path from `from` reaches `block` in the same iteration. Those from `via` are known to.
bool Analysis::alwaysReaches(BlockId from, BlockId via, BlockId block) const {
  const bool ownHeader = region.isHeader(from) && region.loopOf(from) == region.levelOf(block);
  BlockId join = ownHeader ? region.joinAfter(from) : region.joinOnLevel(from);
  while (join != via && region.rank(join) < region.rank(block))
    join = region.joinOnLevel(join);
  return join == via || join == block;
}

Analysis::Shared Analysis::arrivalsFrom(BlockId source, LoopId level) const {
  const std::uint32_t index = region.indexOf(source);
  return region.loopOf(source) == level ? domains[index] : entries[index];
}

Analysis::Shared Analysis::arrivalsOver(BlockId from, BlockId to) {
  const Shared &before = domains[region.indexOf(from)];
  const LoopId inner = region.loopOf(from), level = region.levelOf(to);
  const bool inEveryIteration =
      inner != none && space.program.dominates(to, space.program.loop(inner).latches.front());
  const std::optional<SharedUnion> ending =
      complete || inEveryIteration ? std::nullopt : withoutEndless(before->disjuncts);
  Cutter::Cut taken = cutter.cut(ending ? *ending : before->disjuncts, values.edge(from, to), inner);
  const Approximation approximation = taken.disjuncts.empty() ? 0
                                      : taken.exact           ? before->approximation
                                                              : space.program.position(from) + 1;
  if (inner == level && taken.disjuncts == before->disjuncts && approximation == before->approximation)
    return before;
  Domain domain{.approximation = approximation};
  if (inner == level)
    domain.disjuncts = std::move(taken.disjuncts);
  else
    for (const std::shared_ptr<SharedDisjunct> &part : taken.disjuncts)
      append(domain.disjuncts, toShared(project({part->disjunct}, inner, level), part->endless));
  // Past the test of a shifted loop, the cases of its first iteration lie within the others.
  const bool passesTest = inner != none && space.isShifted(inner) && domain.disjuncts.size() > 1 &&
                          region.joinAfter(from) == none;
  if (inner != level || passesTest || domain.disjuncts.size() > before->disjuncts.size() + 1)
    tidy(domain, from, Effort::Full);
  return share(std::move(domain));
}

/// A block that always follows another runs whenever that one does, as loops in between either end or are
/// excluded. So each way in is traced back as far as that holds, and most blocks share a dominator's domain.
Analysis::Shared Analysis::arrivals(BlockId block) {
  const Program &program = space.program;
  const LoopId level = region.levelOf(block);
  if (const BlockId anchor = liftTo(level, program.dominator(block)); alwaysReaches(anchor, block, block))
    return arrivalsFrom(anchor, level);

  if (const std::span<const BlockId> from = program.predecessors(block); from.size() == 1)
    return arrivalsOver(from[0], block);
  std::vector<Shared> ways;
  std::vector<BlockId> sources;
  for (const BlockId from : program.predecessors(block)) {
    if (program.position(from) >= program.position(block))
      continue;
    BlockId source = block;
    for (BlockId up = liftTo(level, from); alwaysReaches(up, source, block);
         up = liftTo(level, program.dominator(up)))
      source = up;
    if (source == block)
      ways.push_back(arrivalsOver(from, block));
    else
      sources.push_back(source);
  }
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  for (const BlockId source : sources)
    ways.push_back(arrivalsFrom(source, level));
  if (ways.size() == 1)
    return ways.front();
  Domain domain;
  for (const Shared &way : ways) {
    append(domain.disjuncts, way->disjuncts);
    domain.approximation = std::max(domain.approximation, way->approximation);
  }
  tidy(domain, block, Effort::Full);
  return share(std::move(domain));
}

void Analysis::tidy(Domain &domain, BlockId block, Effort effort) {
  if (!domain.exact() && domain.disjuncts.size() > mostLooseDisjuncts) {
    coalesce(space.table, domain.disjuncts, Effort::Plain);
    if (domain.disjuncts.size() > mostLooseDisjuncts) {
      Disjunct around = domain.disjuncts.front()->disjunct;
      for (const std::shared_ptr<SharedDisjunct> &part : domain.disjuncts)
        presburger::loosenAround(around, part->disjunct);
      domain = {toShared({around}), space.program.position(block) + 1};
    }
  }
  coalesce(space.table, domain.disjuncts, effort);
}

Analysis::Shared Analysis::enterLoop(LoopId id, const Shared &entry) {
  const BlockId header = space.program.loop(id).header;
  const std::optional<SharedUnion> ending = complete ? std::nullopt : withoutEndless(entry->disjuncts);
  Cutter::Cut started = startedIterations(space, cutter, id, ending ? *ending : entry->disjuncts,
                                          values.leaves(id), values.exitPeriod(id));

  const LoopDomain &made =
      loops.emplace(id, LoopDomain{*entry, started.exact, unboundedEntries(space, started.disjuncts, id)})
          .first->second;
  if (started.exact && !made.infinite.empty()) {
    // Within one period all poison has arisen, and within another every state has been seen with it.
    const Bound horizon =
        space.table.bound(space.counter(id), {.hi = space.placesUpTo(id, values.statePeriod(id) * 2).hi});
    for (std::shared_ptr<SharedDisjunct> &part : started.disjuncts)
      if (isUnbounded(space.table, part->disjunct, space.symbols.counter(id))) {
        Disjunct disjunct = part->disjunct;
        part = disjunct.add(horizon) ? makeShared(std::move(disjunct), true) : nullptr;
      }
    std::erase(started.disjuncts, nullptr);
  }
  Domain domain{std::move(started.disjuncts),
                started.exact ? entry->approximation : space.program.position(header) + 1};
  tidy(domain, header, domain.disjuncts.size() > 2 && !space.isShifted(id) ? Effort::Full : Effort::Plain);
  return share(std::move(domain));
}

/// So that every entry has a last iteration, an endless one is given its first. What follows it is not real
/// anyway.
std::optional<Union> Analysis::findLastIteration(LoopId id) {
  // The exit of a loop around this one may ask before this one's entries are known. Then any entry counts.
  const BlockId header = space.program.loop(id).header;
  const bool built = loops.contains(id) && domain(header).approximation <= space.program.position(header);
  const Formula leaves = values.leaves(id);
  const Int period = values.exitPeriod(id);
  const Cutter::Cut started =
      built ? Cutter::Cut{domain(header).disjuncts}
            : startedIterations(space, cutter, id, toShared({Disjunct()}), leaves, period);
  if (!started.exact)
    return std::nullopt;
  const Cutter::Cut leaving = cutter.cut(started.disjuncts, leaves, id);
  if (!leaving.exact)
    return std::nullopt;
  Union endless = built ? loops.at(id).infinite : unboundedEntries(space, started.disjuncts, id);
  // Past its period an endless loop may seem to leave, by a value that is poison.
  Union last =
      presburger::subtract(space.table, toUnion(leaving.disjuncts), period.isFinite() ? endless : Union());
  std::ranges::move(
      toUnion(cutter.cut(toShared(std::move(endless)), space.inIterations(id, {0, 0}), id).disjuncts),
      std::back_inserter(last));
  presburger::coalesce(space.table, last, Effort::Full);
  return last;
}

const Union *Analysis::lastIteration(LoopId id) {
  auto known = lastIterations.find(id);
  if (known == lastIterations.end()) {
    if (nesting >= mostNesting)
      return nullptr;
    ++nesting;
    std::optional<Union> last = findLastIteration(id);
    --nesting;
    known = lastIterations.emplace(id, std::move(last)).first;
  }
  const std::optional<Union> &last = known->second;
  return last ? &*last : nullptr;
}

} // namespace polydom::domains
