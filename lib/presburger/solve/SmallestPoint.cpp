/// The least point of a set, by a few tests of emptiness near the rational optimum.
#include "presburger/Audit.h"
#include "presburger/Structure.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"
#include "presburger/solve/Solver.h"

#include <algorithm>

namespace polydom::presburger {
namespace {

Int sumOfMagnitudes(std::span<const Int> values) {
  Int sum;
  for (const Int value : values)
    sum += abs(value);
  return sum;
}

/// Narrows one disjunct, which has a point throughout, down to its least one.
class Minimizer {
public:
  Minimizer(Table &table, const Disjunct &disjunct, std::span<const Var> small)
      : table(table), disjunct(disjunct), small(small), used(freeVariables(table, disjunct)) {}

  /// For each small variable, the value nearest to zero that it might take on its own.
  std::vector<Int> ideal(Interval (Solver::*range)(const Form *)) {
    Solver solver(table, disjunct);
    std::vector<Int> values;
    for (const Var var : small)
      values.push_back(
          nearestToZero(isUsed(var) ? (solver.*range)(table.variable(var).form) : table.range(var)));
    return values;
  }

  /// Nothing if no point has a sum of magnitudes of at most `most`.
  std::optional<std::vector<Int>> run(Int most, std::span<const Var> early) {
    std::optional<std::vector<Int>> values = smallValues(most);
    if (values)
      for (const Var var : early)
        values->push_back(minimize(table.variable(var)));
    return values;
  }

private:
  bool isUsed(Var var) const { return std::ranges::binary_search(used, var); }

  /// Keeps the part of the disjunct within `part`, if that has a point.
  bool narrow(const Disjunct &part) {
    Disjunct next = disjunct;
    if (!next.add(part) || isEmpty(table, next))
      return false;
    disjunct = std::move(next);
    return true;
  }

  bool narrow(const Affine &value, const Interval &interval) {
    Disjunct part;
    return part.add(table.bound(value, interval)) && narrow(part);
  }

  void impose(const Affine &value, const Interval &interval) {
    if (!disjunct.add(table.bound(value, interval)))
      throw Abandoned{{"the search for the smallest point lost its point", Error::Kind::Unsupported}};
  }

  /// Fixes the value at its least. The reach of each try is the square of the last, and then it bisects.
  Int minimize(const Affine &value) {
    if (value.form == nullptr)
      return value.constant;
    auto [lo, hi] = Solver(table, disjunct).range(value.form) + Interval{value.constant, value.constant};
    if (!lo.isFinite())
      throw Abandoned{{"the set has no least point", Error::Kind::Unsupported}};
    for (Int reach = 1; lo < hi; reach = hi.isFinite() && reach > hi - lo ? reach : (reach * reach) + 1) {
      const Int middle = hi.isFinite() ? std::min(lo + reach - 1, floorDiv(lo + hi, 2)) : lo + reach - 1;
      if (narrow(value, {lo, middle}))
        hi = middle;
      else
        lo = middle + 1;
    }
    impose(value, {lo, lo});
    return lo;
  }

  /// Where the sign is open, a new variable t >= |x| stands in. The least sum makes it equal.
  std::vector<Affine> magnitudes(std::span<const Int> nearest) {
    std::vector<Affine> result;
    std::size_t scratch = 0;
    for (std::size_t k = 0; k < small.size(); ++k) {
      if (!isUsed(small[k])) {
        result.push_back({nullptr, abs(nearest[k])});
      } else if (nearest[k] != 0) {
        result.push_back(table.scale(table.variable(small[k]), nearest[k].sign()));
      } else {
        result.push_back(table.variable(table.scratchVariable(scratch++)));
        for (const Int sign : {1, -1})
          impose(table.add(result.back(), table.variable(small[k]), sign), {.lo = 0});
      }
    }
    return result;
  }

  std::optional<std::vector<Int>> smallValues(Int most) {
    if (isEmpty(table, disjunct))
      return std::nullopt;
    std::vector<Int> values;
    for (const auto range : {&Solver::roughRange, &Solver::range}) {
      values = ideal(range);
      if (sumOfMagnitudes(values) > most)
        return std::nullopt;
      Disjunct point;
      bool possible = true;
      for (std::size_t k = 0; possible && k < small.size(); ++k)
        possible =
            !isUsed(small[k]) || point.add(table.bound(table.variable(small[k]), {values[k], values[k]}));
      if (possible && narrow(point))
        return values;
    }

    const std::vector<Affine> sizes = magnitudes(values);
    Affine sum;
    for (const Affine &size : sizes)
      sum = table.add(sum, size);
    if (most.isFinite() && !narrow(sum, {.hi = most}))
      return std::nullopt;
    minimize(sum);
    for (std::size_t k = 0; k < small.size(); ++k) {
      if (!isUsed(small[k]))
        continue;
      const Int size = minimize(sizes[k]);
      const Affine value = table.variable(small[k]);
      const bool positive = values[k] != 0 ? values[k] > 0 : size == 0 || narrow(value, {size, size});
      values[k] = positive ? size : -size;
      impose(value, {values[k], values[k]});
    }
    return values;
  }

  Table &table;
  Disjunct disjunct;
  std::span<const Var> small;
  std::vector<Var> used;
};

/// Compares lexicographically as smallestPoint orders points.
std::vector<Int> rankOf(std::span<const Int> point, std::size_t smallCount) {
  std::vector<Int> rank{sumOfMagnitudes(point.first(smallCount))};
  for (std::size_t k = 0; k < point.size(); ++k)
    rank.push_back(k < smallCount ? (abs(point[k]) * 2) - (point[k] > 0 ? 1 : 0) : point[k]);
  return rank;
}

} // namespace

std::optional<std::vector<Int>> smallestPoint(Table &table, const Union &set, std::span<const Var> small,
                                              std::span<const Var> early) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).smallestPoint(set, small, early, smallestPoint(table, set, small, early));
  // No point of a disjunct ranks before its ideal one, so most disjuncts need no search.
  std::vector<std::pair<std::vector<Int>, const Disjunct *>> hopes;
  for (const Disjunct &disjunct : set)
    if (Solver(table, disjunct).feasible())
      hopes.emplace_back(rankOf(Minimizer(table, disjunct, small).ideal(&Solver::roughRange), small.size()),
                         &disjunct);
  std::ranges::sort(hopes);

  std::optional<std::vector<Int>> best;
  std::vector<Int> bestRank{Int::infinity()};
  for (const auto &[hope, disjunct] : hopes) {
    if (bestRank <= hope)
      break;
    std::optional<std::vector<Int>> point = Minimizer(table, *disjunct, small).run(bestRank.front(), early);
    if (point && rankOf(*point, small.size()) < bestRank) {
      bestRank = rankOf(*point, small.size());
      best = std::move(point);
    }
  }
  return best;
}

} // namespace polydom::presburger
