#include "polydom/simplify/Simplify.h"

#include "presburger/Audit.h"
#include "presburger/Convert.h"
#include "presburger/Structure.h"
#include "presburger/coalesce/Minimize.h"
#include "presburger/project/Existentials.h"
#include "presburger/project/Quotients.h"

#include <algorithm>

namespace polydom {
namespace {

using namespace presburger;

/// Converting costs more than simplifying most sets. So disjuncts that stay as they are go back unconverted,
/// and a context of plain ranges, the usual kind, becomes the ranges of the table's variables.
///
/// Existential variables that do not go are treated as dimensions. What keeps each point in that larger space
/// keeps its projection too. Those of the context are others, and never enter a bound of the set.
class Simplifier {
public:
  Simplifier(Budget &budget, const Set &set, DisjunctReader &disjuncts, const Set *context)
      : set(set), budget(budget), table(budget), disjuncts(disjuncts), parameterCount(set.parameterCount()),
        reader(table, parameterCount + set.dimensions()) {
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
    Union parts = readDisjuncts();
    const Disjunct everything;
    do
      minimize(table, parts, known ? std::span<const Disjunct>(*known) : std::span(&everything, 1));
    while (dropMoreExistentials(parts));

    const std::size_t unchanged = takeUnchanged(parts);
    if (parts.empty() && unchanged == disjuncts.size())
      return set;
    const Set result = write(parts);
    // A merged disjunct may need more definitions of quotients than its two parts, and isl may add some.
    return result.constraints() <= givenConstraints ? result : set;
  }

private:
  struct Original {
    Disjunct disjunct;
    std::size_t index;
    bool kept = false;
  };

  Union readDisjuncts() {
    Union parts;
    parts.reserve(disjuncts.size());
    originals.reserve(disjuncts.size());
    for (std::size_t index = 0; index < disjuncts.size(); ++index) {
      Disjunct disjunct;
      if (!readDisjunct(index, disjunct))
        continue;
      if (disjunct.bounds().empty())
        return Union(1); // It covers the others.
      parts.push_back(std::move(disjunct));
    }
    return parts;
  }

  /// False if it is plainly empty. It counts as an original if reading changed no more than its notation.
  bool readDisjunct(std::size_t index, Disjunct &disjunct) {
    const Matrix &matrix = disjuncts.read(index);
    const bool quantified = isQuantified(matrix);
    const std::size_t quotients = quantified ? 0 : matrix.locals,
                      constraints = matrix.rows.size() - quotients;
    givenConstraints += constraints;
    if (!reader.read(matrix, disjunct) || (quotients != 0 && !normalizeQuotients(table, disjunct)))
      return false;
    if (constraints == constraintCount(table, disjunct))
      originals.push_back({disjunct, index});
    if (!quantified)
      return true;
    if (!dropExistentials(table, disjunct, reader.existentials()))
      return false;
    if (hasExistentials(disjunct))
      settled.push_back(disjunct);
    return true;
  }

  bool hasExistentials(const Disjunct &disjunct) const {
    return std::ranges::any_of(disjunct.bounds(), [&](const Bound &bound) {
      return std::ranges::any_of(bound.form->terms, [&](const Term &term) {
        return std::ranges::binary_search(reader.existentials(), term.var);
      });
    });
  }

  /// A variable may go once a redundant bound has gone, or an equality was found. True if a disjunct lost
  /// its last one.
  bool dropMoreExistentials(Union &parts) {
    if (settled.empty())
      return false;
    bool freed = false;
    std::erase_if(parts, [&](Disjunct &disjunct) {
      if (!hasExistentials(disjunct))
        return false;
      budget.spend(settled.size());
      if (std::ranges::find(settled, disjunct) != settled.end())
        return false;
      if (!dropExistentials(table, disjunct, reader.existentials()))
        return true;
      freed |= !hasExistentials(disjunct);
      return false;
    });
    return freed;
  }

  Set write(const Union &changed) {
    SetWriter writer(set, table, std::span(vars).first(parameterCount));
    for (const Original &original : originals)
      if (original.kept)
        writer.share(disjuncts, original.index);
    return set.isParameterSet() ? writer.writeParameters(changed)
                                : writer.write(changed, std::span(vars).subspan(parameterCount));
  }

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
    DisjunctReader source(context);
    const Matrix &disjunct = source.read(0);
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
    ShortVector<Affine> columns;
    for (const std::size_t place : places)
      columns.push_back(table.variable(place < parameterCount ? vars[place] : table.addVariable()));
    for (std::size_t k = 0; k < context.dimensions(); ++k)
      columns.push_back(table.variable(vars[parameterCount + k]));
    DisjunctReader source(context);
    PieceReader own(table, columns, {});
    Union parts;
    for (std::size_t index = 0; index < source.size(); ++index) {
      const Matrix &matrix = source.read(index);
      if (Disjunct disjunct; own.read(matrix, disjunct) &&
                             (!isQuantified(matrix) || dropExistentials(table, disjunct, own.existentials())))
        parts.push_back(std::move(disjunct));
    }
    return parts;
  }

  /// Removes the disjuncts that are originals, and returns their number. Most stand in their old order.
  std::size_t takeUnchanged(Union &parts) {
    std::size_t next = 0;
    return std::erase_if(parts, [&](const Disjunct &disjunct) {
      for (std::size_t tried = 0; tried < originals.size(); ++tried) {
        budget.spend(1);
        Original &original = originals[next++ % originals.size()];
        if (!original.kept && original.disjunct == disjunct)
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
  PieceReader reader;
  ShortVector<Var> vars; ///< The parameters, then the dimensions.

  std::optional<Union> known;
  ShortVector<Original> originals;
  Union settled; ///< Disjuncts whose existential variables are known to stay.
  std::size_t givenConstraints = 0;
};

/// Throws Abandoned past a limit.
Set simplifyWithin(const Set &set, const Set *context) {
  if (set.disjuncts() == 0)
    return set;
  Budget budget(set.context());
  DisjunctReader disjuncts(set);
  if (context != nullptr &&
      (context->dimensions() == 0 ? !disjuncts.usesParameters() : context->dimensions() != set.dimensions()))
    context = nullptr;
  if (context == nullptr && disjuncts.isHalfSpace())
    return set;
  Set result = Simplifier(budget, set, disjuncts, context).run();
  if (budget.context().limits().audit)
    auditSimplified(set, context, result);
  return result;
}

Set simplifyOrKeep(const Set &set, const Set *context) {
  try {
    return simplifyWithin(set, context);
  } catch (const Abandoned &) {
    return set;
  }
}

} // namespace

[[gnu::noinline]] Result<Set> simplify(const Set &set, const SimplifyOptions &options) {
  return orError([&] { return simplifyWithin(set, options.context ? &*options.context : nullptr); });
}

[[gnu::noinline]] Set simplify(const Set &set) { return simplifyOrKeep(set, nullptr); }

[[gnu::noinline]] Set simplify(const Set &set, const Set &context) { return simplifyOrKeep(set, &context); }

} // namespace polydom
