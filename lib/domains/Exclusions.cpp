#include "domains/Exclusions.h"

#include <ranges>

namespace polydom::domains {

namespace {

/// How many earlier exclusions a new one is compared with, which keeps the work linear.
constexpr std::size_t window = 48;

/// An upper bound that `warns` stays beside exact ones: it says that an endless loop may be cut short.
bool covers(const ExcludedRows &wide, const Event &event, bool exact, bool warns, const Disjunct &disjunct) {
  return wide.event->reason == event.reason && (wide.exact == exact || (wide.exact && !warns)) &&
         std::ranges::any_of(wide.symbols,
                             [&](const Disjunct &other) { return disjunct.plainlyImplies(other); });
}

/// For an event that may not even happen in its instances, the bounds on the symbols alone are tight enough.
Union withoutCounters(const Symbols &symbols, const Union &set) {
  Union result;
  for (const Disjunct &disjunct : set) {
    Disjunct &kept = result.emplace_back();
    for (const Bound &bound : disjunct.bounds()) {
      bool counts = false;
      symbols.forEachCounter(bound.form, [&](LoopId) { counts = true; });
      if (!counts)
        kept.set(bound.form, bound.interval);
    }
  }
  return result;
}

} // namespace

std::vector<ExcludedRows> findExclusions(Analysis &analysis, bool machine) {
  Workspace &space = analysis.workspace();
  std::vector<ExcludedRows> found;
  const bool warns = machine && std::ranges::count(analysis.events(), Reason::Infinite, &Event::reason) > 0;
  for (const Event &event : analysis.events()) {
    const bool exact = event.exact() && !event.afterCall;
    const auto recent = std::span(found).last(std::min(found.size(), window));
    const auto isCovered = [&](const Disjunct &disjunct) {
      space.budget.spend(recent.size());
      return std::ranges::any_of(
          recent, [&](const ExcludedRows &wide) { return covers(wide, event, exact, warns, disjunct); });
    };
    if (std::ranges::all_of(event.instances, isCovered))
      continue;
    ExcludedRows made{&event, exact, {}};
    if (!event.sure) {
      made.symbols = withoutCounters(space.symbols, event.instances);
      presburger::coalesce(space.table, made.symbols, presburger::Effort::Plain);
    } else if (machine && event.reason == Reason::Infinite) {
      const LoopId loop = analysis.scope().loopOf(event.block);
      made.symbols = analysis.project(analysis.endless(loop), analysis.scope().parentOf(loop), none);
    } else {
      made.symbols = analysis.symbolsOf(event);
    }
    std::erase_if(made.symbols, isCovered);
    if (made.symbols.empty())
      continue;
    for (ExcludedRows &narrow : recent)
      std::erase_if(narrow.symbols, [&](const Disjunct &disjunct) {
        return covers(made, *narrow.event, narrow.exact, warns, disjunct);
      });
    const auto emptied =
        std::ranges::remove_if(recent, [](const ExcludedRows &other) { return other.symbols.empty(); });
    found.resize(found.size() - emptied.size());
    found.push_back(std::move(made));
  }
  return found;
}

} // namespace polydom::domains
