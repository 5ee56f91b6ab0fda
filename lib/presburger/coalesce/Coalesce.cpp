#include "presburger/Audit.h"
#include "presburger/coalesce/Merge.h"
#include "presburger/coalesce/Reduce.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

namespace polydom::presburger {
namespace {

/// Up to this many disjuncts, trying every pair costs less than sorting them.
constexpr std::size_t fewDisjuncts = 8;

/// The form whose bounds tell the most disjuncts apart, or null.
const Form *sweepAxis(const Union &set) {
  struct Tally {
    const Interval *last = nullptr;
    std::size_t changes = 0;
  };
  std::unordered_map<const Form *, Tally> tallies;
  const Form *best = nullptr;
  std::size_t most = 0;
  for (const Disjunct &disjunct : set) {
    for (const Bound &bound : disjunct.bounds()) {
      Tally &tally = tallies[bound.form];
      if (tally.last != nullptr && meet(*tally.last, bound.interval).empty() && ++tally.changes > most) {
        most = tally.changes;
        best = bound.form;
      }
      tally.last = &bound.interval;
    }
  }
  return best;
}

/// Merges pairs until none is left. Disjuncts are sorted along one form, and only those that touch there
/// meet.
class Coalescer {
public:
  Coalescer(Table &table, Union &set, const Disjunct &context) : table(table), set(set), context(context) {}

  void run(Effort effort) {
    if (set.size() < 2)
      return;
    axis = set.size() > fewDisjuncts ? sweepAxis(set) : nullptr;
    items.clear();
    items.reserve(set.size());
    for (Disjunct &disjunct : set)
      items.push_back({.disjunct = &disjunct, .extent = extentOf(disjunct)});
    round = lastMerge = 0;
    while (round++ == lastMerge)
      sweep(effort);
    if (items.size() == set.size())
      return;
    if (axis != nullptr)
      std::ranges::sort(items, {}, &Item::disjunct);
    for (std::size_t i = 0; i < items.size(); ++i)
      if (items[i].disjunct != &set[i])
        set[i] = std::move(*items[i].disjunct);
    set.resize(items.size());
  }

private:
  /// A disjunct within the context, and its solver.
  struct Analysis {
    static void *operator new(std::size_t bytes) { return Blocks::take(bytes); }
    static void operator delete(void *block, std::size_t bytes) { Blocks::give(block, bytes); }
    Disjunct within;
    std::optional<Solver> solver;
    RecessionCone cone;
  };
  struct Item {
    Disjunct *disjunct; ///< Null once it is merged into another.
    Interval extent;
    unsigned changed = 0; ///< The last round that changed it.
    std::unique_ptr<Analysis> analysis;
  };

  Interval extentOf(const Disjunct &disjunct) const {
    const Bound *bound = disjunct.find(axis);
    return bound != nullptr ? bound->interval : Interval{};
  }

  void sweep(Effort effort) {
    if (axis != nullptr)
      std::ranges::sort(items, [](const Item &a, const Item &b) {
        return a.extent.lo != b.extent.lo ? a.extent.lo < b.extent.lo : a.disjunct < b.disjunct;
      });
    for (auto first = items.begin(); first != items.end(); ++first) {
      for (auto second = first + 1; second != items.end() && first->disjunct != nullptr; ++second) {
        if (axis != nullptr && second->extent.lo > first->extent.hi + 1)
          break;
        table.budget().spend(1);
        if (second->disjunct != nullptr && std::max(first->changed, second->changed) + 1 >= round)
          tryPair(*first, *second, effort);
      }
    }
    std::erase_if(items, [](const Item &item) { return item.disjunct == nullptr; });
  }

  Operand operand(Item &item) {
    if (!item.analysis) {
      Analysis &analysis = *(item.analysis = std::make_unique<Analysis>());
      const bool narrowed = !context.bounds().empty() && (analysis.within = context).add(*item.disjunct);
      analysis.solver.emplace(table, narrowed ? analysis.within : *item.disjunct);
      analysis.cone = RecessionCone(narrowed ? analysis.within : *item.disjunct);
    }
    return {*item.disjunct, *item.analysis->solver, item.analysis->cone};
  }

  void tryPair(Item &a, Item &b, Effort effort) {
    table.budget().spend(a.disjunct->bounds().size());
    Merger merger = mergePlainly(*a.disjunct, *b.disjunct, merged);
    if (merger == Merger::None && effort != Effort::Plain)
      merger = merge(table, operand(a), operand(b), context, effort, merged);
    if (merger == Merger::First || merger == Merger::New)
      b.disjunct = nullptr;
    if (merger == Merger::Second ||
        (merger == Merger::New && effort != Effort::Plain && !reduce(table, merged, context))) {
      a.disjunct = nullptr;
    } else if (merger == Merger::New) {
      std::swap(*a.disjunct, merged);
      a = {a.disjunct, extentOf(*a.disjunct), round, nullptr};
      lastMerge = round;
    }
  }

  Table &table;
  Union &set;
  const Disjunct &context;
  const Form *axis = nullptr;
  ShortVector<Item> items;
  Disjunct merged;
  unsigned round = 0, lastMerge = 0;
};

} // namespace

void coalesce(Table &table, Union &set, Effort effort, const Disjunct &context) {
  if (table.isAudited()) [[unlikely]] {
    const Audit audit(table);
    const Union before = set;
    coalesce(table, set, effort, context);
    return audit.keepsPoints("coalesce", before, set, {&context, 1});
  }
  Coalescer coalescer(table, set, context);
  coalescer.run(Effort::Plain);
  if (effort == Effort::Plain)
    return;
  std::size_t kept = 0;
  for (Disjunct &disjunct : set)
    if (reduce(table, disjunct, context) && &set[kept++] != &disjunct)
      set[kept - 1] = std::move(disjunct);
  set.resize(kept);
  coalescer.run(effort);
}

} // namespace polydom::presburger
