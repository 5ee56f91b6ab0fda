#include "domains/Analysis.h"

#include "domains/Events.h"
#include "domains/Iterations.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"

namespace polydom::domains {

using rows::Effort;
using rows::Piece;
using rows::Union;

namespace {

/// An upper bound with more cells than this gives way to a coarser one.
constexpr std::size_t mostLooseCells = 24;
/// How many loops may wait for one another's last iterations.
constexpr unsigned mostNesting = 64;

/// One piece around all the cells, from the forms that each of them bounds.
Piece plainHull(rows::Table &table, const Cells &cells) {
  Piece around;
  for (const rows::Bound &bound : cells.front()->piece.bounds()) {
    rows::Interval interval = bound.interval;
    for (const std::shared_ptr<Cell> &cell : cells) {
      const rows::Bound *parallel = cell->piece.find(bound.form);
      interval = hull(interval, parallel != nullptr ? parallel->interval : rows::Interval());
    }
    static_cast<void>(around.add(table.bound({bound.form}, interval)));
  }
  return around;
}

/// Nothing if that is all of them.
std::optional<Cells> withoutEndless(const Cells &cells) {
  const auto isEndless = [](const std::shared_ptr<Cell> &cell) { return cell->endless; };
  if (std::ranges::none_of(cells, isEndless))
    return std::nullopt;
  Cells rest = cells;
  std::erase_if(rest, isEndless);
  return rest;
}

} // namespace

Union Domain::instances() const {
  Union set;
  set.reserve(cells.size());
  for (const std::shared_ptr<Cell> &cell : cells)
    if (!cell->endless)
      set.push_back(cell->piece);
  return set;
}

Analysis::Analysis(Workspace &space, const Settings &settings)
    : space(space), exact(settings.exact), complete(settings.complete), addresses(settings.addresses),
      progress(settings.progress),
      region(space.program, settings.region, settings.assumedFixed, settings.asked, &space.memory),
      values(space, region, settings),
      cutter(space, region, [this](LoopId loop) { return lastIteration(loop); }), domains(&space.memory),
      entries(&space.memory), loops(&space.memory), projections(&space.memory) {}

std::vector<rows::Var> Analysis::counters(BlockId block) const {
  std::vector<rows::Var> vars = region.loopsAround(block);
  for (rows::Var &var : vars)
    var = space.symbols.counter(var);
  return vars;
}

Union Analysis::project(const Union &set, LoopId inner, LoopId outer) {
  std::vector<rows::Var> vars;
  for (; inner != outer; inner = region.parentOf(inner))
    vars.push_back(space.symbols.counter(inner));
  return vars.empty() ? set : rows::eliminate(space.table, set, vars);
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
      domains[index] = share({toCells(context), index == 0 ? 0 : space.program.position(block)});
    else
      domains[index] = arrivals(block);
    if (region.isHeader(block)) {
      const LoopId id = region.loopOf(block);
      entries[index] = domains[index];
      domains[index] = enterLoop(id, entries[index]);
      if (const LoopDomain &made = loops.at(id); !made.infinite.empty() && !region.cleansUp(block)) {
        const Reason reason = exact && mustEnd(id) ? Reason::Undefined : Reason::Infinite;
        found.push_back({reason, block, none, made.infinite, domains[index]->doubt, made.exact,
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
  const std::optional<Cells> ending =
      complete || inEveryIteration ? std::nullopt : withoutEndless(before->cells);
  Cutter::Cut taken = cutter.cut(ending ? *ending : before->cells, values.edge(from, to), inner);
  const Doubt doubt = taken.cells.empty() ? 0
                      : taken.exact       ? before->doubt
                                          : space.program.position(from) + 1;
  if (inner == level && taken.cells == before->cells && doubt == before->doubt)
    return before;
  Domain domain{.doubt = doubt};
  if (inner == level)
    domain.cells = std::move(taken.cells);
  else
    for (const std::shared_ptr<Cell> &cell : taken.cells)
      append(domain.cells, toCells(project({cell->piece}, inner, level), cell->endless));
  if (inner != level || domain.cells.size() > before->cells.size() + 1)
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
    append(domain.cells, way->cells);
    domain.doubt = std::max(domain.doubt, way->doubt);
  }
  tidy(domain, block, Effort::Full);
  return share(std::move(domain));
}

void Analysis::tidy(Domain &domain, BlockId block, Effort effort) {
  if (!domain.exact() && domain.cells.size() > mostLooseCells) {
    coalesce(space.table, domain.cells, Effort::Plain);
    if (domain.cells.size() > mostLooseCells)
      domain = {toCells({plainHull(space.table, domain.cells)}), space.program.position(block) + 1};
  }
  coalesce(space.table, domain.cells, effort);
}

Analysis::Shared Analysis::enterLoop(LoopId id, const Shared &entry) {
  const BlockId header = space.program.loop(id).header;
  const std::optional<Cells> ending = complete ? std::nullopt : withoutEndless(entry->cells);
  Cutter::Cut started = startedIterations(space, cutter, id, ending ? *ending : entry->cells,
                                          values.leaves(id), values.exitPeriod(id));

  const LoopDomain &made =
      loops.emplace(id, LoopDomain{*entry, started.exact, unboundedEntries(space, started.cells, id)})
          .first->second;
  if (started.exact && !made.infinite.empty()) {
    // Within one period all poison has arisen, and within another every state has been seen with it.
    const rows::Bound horizon = space.table.bound(space.counter(id), {.hi = values.statePeriod(id) * 2});
    for (std::shared_ptr<Cell> &cell : started.cells)
      if (isUnbounded(space.table, cell->piece, space.symbols.counter(id))) {
        Piece piece = cell->piece;
        cell = piece.add(horizon) ? makeCell(std::move(piece), true) : nullptr;
      }
    std::erase(started.cells, nullptr);
  }
  Domain domain{std::move(started.cells), started.exact ? entry->doubt : space.program.position(header) + 1};
  tidy(domain, header, domain.cells.size() > 2 ? Effort::Full : Effort::Plain);
  return share(std::move(domain));
}

/// So that every entry has a last iteration, an endless one is given its first. What follows it is not real
/// anyway.
std::optional<Union> Analysis::findLastIteration(LoopId id) {
  // The exit of a loop around this one may ask before this one's entries are known. Then any entry counts.
  const BlockId header = space.program.loop(id).header;
  const bool built = loops.contains(id) && domain(header).doubt <= space.program.position(header);
  const Formula leaves = values.leaves(id);
  const rows::Int period = values.exitPeriod(id);
  const Cutter::Cut started = built
                                  ? Cutter::Cut{domain(header).cells}
                                  : startedIterations(space, cutter, id, toCells({Piece()}), leaves, period);
  if (!started.exact)
    return std::nullopt;
  const Cutter::Cut leaving = cutter.cut(started.cells, leaves, id);
  if (!leaving.exact)
    return std::nullopt;
  Union endless = built ? loops.at(id).infinite : unboundedEntries(space, started.cells, id);
  // Past its period an endless loop may seem to leave, by a value that is poison.
  Union last = rows::subtract(space.table, toUnion(leaving.cells), period.isFinite() ? endless : Union());
  for (Piece &entry : endless)
    if (entry.add(space.table.bound(space.counter(id), {0, 0})))
      last.push_back(std::move(entry));
  rows::coalesce(space.table, last, Effort::Full);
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
