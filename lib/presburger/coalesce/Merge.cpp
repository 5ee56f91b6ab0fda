/// The candidate for a union is the envelope (Bemporad, Fukuda and Torrisi): the ends of each disjunct that
/// hold on the other too. It contains both by construction, and it is accepted only once it is shown to have
/// no point that breaks an end of each. So a merge is exact however the candidate was guessed.
#include "presburger/coalesce/Merge.h"

#include "presburger/Structure.h"

#include <algorithm>

namespace polydom::presburger {
namespace {

/// One end of a bound: sign * form <= limit.
struct End {
  const Form *form;
  int sign;
  Int limit;

  Bound holds() const { return boundOn(form, Interval{.hi = limit} * sign); }
  Bound breaks() const { return boundOn(form, Interval{.lo = limit + 1} * sign); }
  Directions rising() const { return sign > 0 ? form->rising : reversed(form->rising); }
  /// By how much the end is broken.
  Affine excess(Table &table) const { return table.add({nullptr, -limit}, {form, 0}, sign); }
};

using Ends = ShortVector<End>;

/// Whether a move along one of `aFree` breaks one end, and one along `bFree` another, and one of these moves
/// does not mend the other's end.
bool areBrokenTogether(Directions aFree, Directions aRising, Directions bFree, Directions bRising) {
  return aFree != 0 && bFree != 0 && ((aFree & ~reversed(bRising)) | (bFree & ~reversed(aRising))) != 0;
}

/// The directions in which `other` runs out through an end of the disjunct.
Directions exits(const Disjunct &disjunct, const RecessionCone &other) {
  Directions found = 0;
  for (const auto &[form, interval] : disjunct.bounds())
    found |= (interval.lo.isFinite() ? other.escapes(form, -1, interval.lo) : 0) |
             (interval.hi.isFinite() ? other.escapes(form, 1, interval.hi) : 0);
  return found;
}

/// A convex union has each ray of a disjunct at all of its points. Say that one of `rays` leaves the other
/// disjunct and does not mend a cut. Then from a point of the other that breaks the cut, it leaves both.
bool isBent(Directions rays, Directions cutRising) { return (rays & ~reversed(cutRising)) != 0; }

/// The same for the cuts that the other disjunct runs out through.
bool isPlainlyBent(const Disjunct &disjunct, Directions rays, const RecessionCone &other) {
  return rays != 0 && std::ranges::any_of(disjunct.bounds(), [&](const Bound &bound) {
           const auto &[form, interval] = bound;
           return (interval.lo.isFinite() && isBent(rays, reversed(form->rising)) &&
                   other.escapes(form, -1, interval.lo) != 0) ||
                  (interval.hi.isFinite() && isBent(rays, form->rising) &&
                   other.escapes(form, 1, interval.hi) != 0);
         });
}

class Envelope {
public:
  Envelope(Table &table, const Disjunct &context, bool utmost)
      : table(table), context(context), utmost(utmost) {}

  /// Sorts the ends of `disjunct` into the envelope and `cuts`. False if a cut shows the union to be bent.
  bool classify(const Disjunct &disjunct, Directions rays, const Operand &other, Ends &cuts) {
    cuts.reserve(2 * disjunct.bounds().size());
    for (const Bound &bound : disjunct.bounds()) {
      const Bound *parallel = other.disjunct.find(bound.form);
      if (parallel != nullptr && bound.interval.contains(parallel->interval)) {
        keep(bound);
        continue;
      }
      for (const int sign : {-1, 1}) {
        const End end{bound.form, sign, sign > 0 ? bound.interval.hi : -bound.interval.lo};
        if (!end.limit.isFinite())
          continue;
        // The other disjunct is reduced, so it reaches its own ends.
        const Int theirs = parallel == nullptr ? Int::infinity()
                           : sign > 0          ? parallel->interval.hi
                                               : -parallel->interval.lo;
        if (theirs.isFinite()
                ? theirs <= end.limit
                : other.cone.escapes(end.form, sign, end.limit) == 0 && holdsOn(other, end.holds()))
          keep(end.holds());
        else if (isBent(rays, end.rising()))
          return false;
        else
          cuts.push_back(end);
      }
    }
    return true;
  }

  /// Whether no point of the envelope breaks both a cut of the one disjunct and a cut of the other.
  bool isExact(const Ends &first, const Ends &second) {
    const RecessionCone cone(disjunct);
    for (const End &a : first)
      for (const End &b : second)
        if (areBrokenTogether(cone.escapes(a.form, a.sign, a.limit), a.rising(),
                              cone.escapes(b.form, b.sign, b.limit), b.rising()))
          return false;
    Disjunct outside;
    for (const End &a : first)
      for (const End &b : second)
        if (outside = disjunct; outside.add(a.breaks()) && outside.add(b.breaks()) && outside.add(context) &&
                                Solver(table, outside).feasible())
          return false;
    return true;
  }

  /// Wrapping. Where `flat` lies in the hyperplane just beyond a cut of `body`, tilts the other cuts about
  /// that hyperplane until they hold on both: { i = 0, j = 0 } and { i = 1, j = 1 } give j <= i and j >= i.
  /// True if the envelope gained an end.
  bool wrap(const Operand &body, const Ends &bodyCuts, const Operand &flat, const Ends &flatCuts) {
    if (!hasEquality(flat.disjunct))
      return false;
    const auto ridge = std::ranges::find_if(bodyCuts, [&](const End &cut) {
      const Int beyond = (cut.limit + 1) * cut.sign;
      return (utmost || !cut.form->hasQuotients) && holdsOn(flat, boundOn(cut.form, {beyond, beyond}));
    });
    if (ridge == bodyCuts.end())
      return false;
    const Affine height = ridge->excess(table); // 1 on the flat disjunct, and at most 0 on the body.
    const Int steepest = std::max(largestCoefficient(body.disjunct), largestCoefficient(flat.disjunct));
    bool gained = false;
    const auto tilt = [&](const End &cut, Solver &other, const Affine &lever) {
      if (cut.form == ridge->form || (!utmost && cut.form->hasQuotients))
        return;
      const Int slope = (other.range(cut.form) * cut.sign).hi - cut.limit;
      if (abs(slope) > steepest)
        return;
      const Bound tilted = table.bound(table.add(cut.excess(table), lever, -slope), {.hi = 0});
      if (tilted.form != nullptr && holdsOn(body, tilted) && holdsOn(flat, tilted)) {
        keep(tilted);
        gained = true;
      }
    };
    for (const End &cut : bodyCuts)
      tilt(cut, flat.solver, height);
    Disjunct face = body.disjunct;
    if (face.add(table.bound(height, {0, 0})) && face.add(context)) {
      Solver onFace(table, face);
      for (const End &cut : flatCuts)
        tilt(cut, onFace, table.add({nullptr, 1}, height, -1));
    }
    const Bound top = table.bound(height, {.hi = 1});
    gained |= !disjunct.plainlyImplies(top);
    keep(top);
    return gained;
  }

  Disjunct disjunct;
  bool empty = false; ///< Then so are both disjuncts.

private:
  bool holdsOn(const Operand &operand, const Bound &bound) const {
    return utmost ? operand.solver.implies(bound) : operand.solver.soonImplies(bound);
  }
  void keep(const Bound &bound) { empty = empty || !disjunct.add(bound); }

  static Int largestCoefficient(const Disjunct &disjunct) {
    Int largest = 1;
    for (const Bound &bound : disjunct.bounds())
      for (const Term &term : bound.form->terms)
        largest = std::max(largest, abs(term.coefficient));
    return largest;
  }

  Table &table;
  const Disjunct &context;
  bool utmost;
};

} // namespace

Merger mergePlainly(const Disjunct &a, const Disjunct &b, Disjunct &merged) {
  bool aCovers = true, bCovers = true;
  std::size_t differences = 0;
  Bound joined;
  auto left = a.bounds().begin(), right = b.bounds().begin();
  while (left != a.bounds().end() && right != b.bounds().end()) {
    if (left->form != right->form) {
      const bool inA = left->form->id < right->form->id;
      (inA ? aCovers : bCovers) = false;
      ++(inA ? left : right);
      ++differences;
      continue;
    }
    const Interval &mine = left->interval, &theirs = right->interval;
    if (mine != theirs) {
      if ((mine.hi < theirs.lo && mine.hi + 1 != theirs.lo) ||
          (theirs.hi < mine.lo && theirs.hi + 1 != mine.lo))
        return Merger::Apart;
      aCovers = aCovers && mine.contains(theirs);
      bCovers = bCovers && theirs.contains(mine);
      joined = {left->form, hull(mine, theirs)};
      ++differences;
    }
    ++left;
    ++right;
  }
  const bool aEnded = left == a.bounds().end(), bEnded = right == b.bounds().end();
  if (aCovers && aEnded)
    return Merger::First;
  if (bCovers && bEnded)
    return Merger::Second;
  if (differences != 1 || joined.form == nullptr || !aEnded || !bEnded)
    return Merger::None;
  merged = a;
  merged.set(joined.form, joined.interval);
  return Merger::New;
}

Merger merge(Table &table, const Operand &a, const Operand &b, const Disjunct &context, Effort effort,
             Disjunct &merged) {
  const Directions aRays = exits(b.disjunct, a.cone), bRays = exits(a.disjunct, b.cone);
  if (isPlainlyBent(a.disjunct, aRays, b.cone) || isPlainlyBent(b.disjunct, bRays, a.cone))
    return Merger::None;
  if (aRays != 0 && bRays != 0 && a.disjunct.bounds().size() == 1 && b.disjunct.bounds().size() == 1)
    return Merger::None; // Two half-spaces that cross.
  Envelope envelope(table, context, effort == Effort::Utmost);
  Ends aCuts, bCuts;
  if (!envelope.classify(a.disjunct, aRays, b, aCuts))
    return Merger::None;
  if (aCuts.empty())
    return Merger::First;
  if (!envelope.classify(b.disjunct, bRays, a, bCuts))
    return Merger::None;
  if (bCuts.empty() || envelope.empty)
    return Merger::Second;
  if (!envelope.isExact(aCuts, bCuts)) {
    if (!envelope.wrap(a, aCuts, b, bCuts) && !envelope.wrap(b, bCuts, a, aCuts))
      return Merger::None;
    if (envelope.empty || !envelope.isExact(aCuts, bCuts))
      return Merger::None;
  }
  merged = std::move(envelope.disjunct);
  return Merger::New;
}

} // namespace polydom::presburger
