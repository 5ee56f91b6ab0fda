#include "presburger/Audit.h"
#include "presburger/coalesce/Merge.h"
#include "presburger/coalesce/Reduce.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

namespace polydom::rows {
namespace {

/// Up to this many pieces, trying every pair costs less than sorting them.
constexpr std::size_t fewPieces = 8;

/// The form whose bounds tell the most pieces apart, or null.
const Form *sweepAxis(const Union &set) {
  struct Tally {
    const Interval *last = nullptr;
    std::size_t changes = 0;
  };
  std::unordered_map<const Form *, Tally> tallies;
  const Form *best = nullptr;
  std::size_t most = 0;
  for (const Piece &piece : set) {
    for (const Bound &bound : piece.bounds()) {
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

/// Merges pairs until none is left. Pieces are sorted along one form, and only those that touch there meet.
class Coalescer {
public:
  Coalescer(Table &table, Union &set, const Piece &context) : table(table), set(set), context(context) {}

  void run(Effort effort) {
    if (set.size() < 2)
      return;
    axis = set.size() > fewPieces ? sweepAxis(set) : nullptr;
    items.clear();
    items.reserve(set.size());
    for (Piece &piece : set)
      items.push_back({.piece = &piece, .extent = extentOf(piece)});
    round = lastMerge = 0;
    while (round++ == lastMerge)
      sweep(effort);
    if (items.size() == set.size())
      return;
    if (axis != nullptr)
      std::ranges::sort(items, {}, &Item::piece);
    for (std::size_t i = 0; i < items.size(); ++i)
      if (items[i].piece != &set[i])
        set[i] = std::move(*items[i].piece);
    set.resize(items.size());
  }

private:
  /// A piece within the context, and its solver.
  struct Analysis {
    static void *operator new(std::size_t bytes) { return Blocks::take(bytes); }
    static void operator delete(void *block, std::size_t bytes) { Blocks::give(block, bytes); }
    Piece within;
    std::optional<Solver> solver;
    Outline outline;
  };
  struct Item {
    Piece *piece; ///< Null once it is merged into another.
    Interval extent;
    unsigned changed = 0; ///< The last round that changed it.
    std::unique_ptr<Analysis> analysis;
  };

  Interval extentOf(const Piece &piece) const {
    const Bound *bound = piece.find(axis);
    return bound != nullptr ? bound->interval : Interval{};
  }

  void sweep(Effort effort) {
    if (axis != nullptr)
      std::ranges::sort(items, [](const Item &a, const Item &b) {
        return a.extent.lo != b.extent.lo ? a.extent.lo < b.extent.lo : a.piece < b.piece;
      });
    for (auto first = items.begin(); first != items.end(); ++first) {
      for (auto second = first + 1; second != items.end() && first->piece != nullptr; ++second) {
        if (axis != nullptr && second->extent.lo > first->extent.hi + 1)
          break;
        table.budget().spend(1);
        if (second->piece != nullptr && std::max(first->changed, second->changed) + 1 >= round)
          tryPair(*first, *second, effort);
      }
    }
    std::erase_if(items, [](const Item &item) { return item.piece == nullptr; });
  }

  Operand operand(Item &item) {
    if (!item.analysis) {
      Analysis &analysis = *(item.analysis = std::make_unique<Analysis>());
      const bool narrowed = !context.bounds().empty() && (analysis.within = context).add(*item.piece);
      analysis.solver.emplace(table, narrowed ? analysis.within : *item.piece);
      analysis.outline = Outline(narrowed ? analysis.within : *item.piece);
    }
    return {*item.piece, *item.analysis->solver, item.analysis->outline};
  }

  void tryPair(Item &a, Item &b, Effort effort) {
    table.budget().spend(a.piece->bounds().size());
    Merger merger = mergePlainly(*a.piece, *b.piece, merged);
    if (merger == Merger::None && effort != Effort::Plain)
      merger = merge(table, operand(a), operand(b), context, effort, merged);
    if (merger == Merger::First || merger == Merger::New)
      b.piece = nullptr;
    if (merger == Merger::Second ||
        (merger == Merger::New && effort != Effort::Plain && !reduce(table, merged, context))) {
      a.piece = nullptr;
    } else if (merger == Merger::New) {
      std::swap(*a.piece, merged);
      a = {a.piece, extentOf(*a.piece), round, nullptr};
      lastMerge = round;
    }
  }

  Table &table;
  Union &set;
  const Piece &context;
  const Form *axis = nullptr;
  ShortVector<Item> items;
  Piece merged;
  unsigned round = 0, lastMerge = 0;
};

} // namespace

void coalesce(Table &table, Union &set, Effort effort, const Piece &context) {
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
  for (Piece &piece : set)
    if (reduce(table, piece, context) && &set[kept++] != &piece)
      set[kept - 1] = std::move(piece);
  set.resize(kept);
  coalescer.run(effort);
}

} // namespace polydom::rows
