#include "polydom/simplify/Simplify.h"

#include "presburger/Audit.h"
#include "presburger/Convert.h"
#include "presburger/coalesce/Minimize.h"

#include <algorithm>

namespace polydom {
namespace {

using namespace presburger;

std::size_t constraintCount(const Disjunct &piece) {
  std::size_t count = 0;
  for (const auto &[form, interval] : piece.bounds())
    count += interval.isPoint() || !interval.lo.isFinite() || !interval.hi.isFinite() ? 1 : 2;
  return count;
}

/// Converting costs more than simplifying most sets. So disjuncts that stay as they are go back unconverted,
/// and a context of plain ranges, the usual kind, becomes the ranges of the table's variables.
class Simplifier {
public:
  Simplifier(Budget &budget, const Set &set, DisjunctReader &disjuncts, const Set *context)
      : set(set), budget(budget), table(budget), disjuncts(disjuncts), parameterCount(set.parameterCount()) {
    const std::size_t count = parameterCount + set.dimensions();
    const bool fits = context != nullptr;
    ShortVector<Interval> ranges;
    const ShortVector<std::size_t> places = fits ? placesOfParameters(*context) : ShortVector<std::size_t>();
    const bool ranged = fits && readRanges(*context, places, ranges);
    vars.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
      vars.push_back(table.addVariable(ranged && i < parameterCount ? ranges[i] : Interval{}));
    if (fits && !ranged)
      known = readContext(*context, places);
  }

  Set run() {
    PieceReader reader(table, vars.size());
    Union rows;
    rows.reserve(disjuncts.size());
    originals.reserve(disjuncts.size());
    for (std::size_t index = 0; index < disjuncts.size(); ++index) {
      const Matrix &disjunct = disjuncts.read(index);
      Disjunct piece;
      if (!reader.read(disjunct, piece))
        continue;
      if (disjunct.locals == 0 && disjunct.rows.size() == constraintCount(piece))
        originals.push_back({piece, index});
      rows.push_back(std::move(piece));
    }
    const Disjunct everything;
    minimize(table, rows, known ? std::span<const Disjunct>(*known) : std::span(&everything, 1));

    const std::size_t unchanged = takeUnchanged(rows);
    if (rows.empty() && unchanged == set.disjuncts() && unchanged == disjuncts.size())
      return set;
    SetWriter writer(set, table, std::span(vars).first(parameterCount));
    for (const Original &original : originals)
      if (original.kept)
        writer.share(disjuncts, original.index);
    return set.isParameterSet() ? writer.writeParameters(rows)
                                : writer.write(rows, std::span(vars).subspan(parameterCount));
  }

private:
  struct Original {
    Disjunct piece;
    std::size_t index;
    bool kept = false;
  };

  /// For each parameter of the context, its place in the set, or the number of the set's parameters.
  ShortVector<std::size_t> placesOfParameters(const Set &context) const {
    const std::vector<std::string> mine = set.parameters(), theirs = context.parameters();
    ShortVector<std::size_t> places(theirs.size());
    for (std::size_t k = 0; k < theirs.size(); ++k)
      places[k] = std::ranges::find(mine, theirs[k]) - mine.begin();
    return places;
  }

  /// False if the context is more than a range for each parameter.
  bool readRanges(const Set &context, std::span<const std::size_t> places, ShortVector<Interval> &ranges) {
    if (context.dimensions() != 0 || context.disjuncts() != 1)
      return false;
    DisjunctReader reader(context);
    const Matrix &disjunct = reader.read(0);
    ranges.resize(parameterCount + 1); // The last is for those that the set lacks.
    return disjunct.locals == 0 && std::ranges::all_of(disjunct.rows, [&](const Matrix::Row &row) {
             const std::span<const Entry> entries = disjunct.entriesOf(row);
             const bool shifted = !entries.empty() && entries[0].column == 0;
             if (entries.size() != (shifted ? 2 : 1))
               return false;
             const std::size_t place = places[entries.back().column - 1];
             const Int least = shifted ? -valueOf(entries[0]) : 0;
             const Interval allowed{least, row.kind == Matrix::Kind::Equality ? least : Int::infinity()};
             if (place < parameterCount)
               ranges[place] = meet(ranges[place], allowed / valueOf(entries.back()));
             return !ranges[place].empty();
           });
  }

  Union readContext(const Set &context, std::span<const std::size_t> places) {
    ShortVector<Affine> parameters, dimensions;
    for (const std::size_t place : places)
      parameters.push_back(table.variable(place < parameterCount ? vars[place] : table.addVariable()));
    for (std::size_t k = 0; k < context.dimensions(); ++k)
      dimensions.push_back(table.variable(vars[parameterCount + k]));
    return readSet(table, context, parameters, dimensions);
  }

  /// Removes the pieces that are originals, and returns their number. Most stand in their old order.
  std::size_t takeUnchanged(Union &rows) {
    std::size_t next = 0;
    return std::erase_if(rows, [&](const Disjunct &piece) {
      for (std::size_t tried = 0; tried < originals.size(); ++tried) {
        budget.spend(1);
        Original &original = originals[next++ % originals.size()];
        if (!original.kept && original.piece == piece)
          return original.kept = true;
      }
      return false;
    });
  }

  const Set &set;
  Budget &budget;
  Table table;
  DisjunctReader &disjuncts;
  std::size_t parameterCount;
  ShortVector<Var> vars; ///< The parameters, then the dimensions.

  std::optional<Union> known;
  ShortVector<Original> originals;
};

Set simplifyWithin(const Set &set, const Set *context) {
  try {
    if (set.disjuncts() == 0)
      return set;
    Budget budget(set.context());
    DisjunctReader disjuncts(budget, set);
    if (context != nullptr && (context->dimensions() == 0 ? !disjuncts.usesParameters()
                                                          : context->dimensions() != set.dimensions()))
      context = nullptr;
    if (context == nullptr && disjuncts.isHalfSpace())
      return set;
    Set result = Simplifier(budget, set, disjuncts, context).run();
    if (budget.context().limits().audit)
      auditSimplified(set, context, result);
    return result;
  } catch (const Abandoned &) {
    return set;
  }
}

} // namespace

[[gnu::noinline]] Set simplify(const Set &set) { return simplifyWithin(set, nullptr); }

[[gnu::noinline]] Set simplify(const Set &set, const Set &context) { return simplifyWithin(set, &context); }

} // namespace polydom
