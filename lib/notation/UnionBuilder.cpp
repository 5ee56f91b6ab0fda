#include "notation/UnionBuilder.h"

#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"

#include <algorithm>

namespace polydom {
namespace {

/// Multiplying out `and` over `or` can take exponential room. A plain union never comes near this.
constexpr std::size_t roomForAnyText = 2'000'000, roomForEachToken = 4;
/// isl keeps a number of 16 bytes for each variable of each constraint.
constexpr std::size_t mostCells = 50'000'000;

Abandoned tooLarge(const std::string &cause) {
  return {{"the set is too large: " + cause, Error::Kind::Limit}};
}

std::vector<Var> existentialsOf(const Table &table, const Disjunct &disjunct, std::span<const Var> free) {
  std::vector<Var> vars = freeVariables(table, disjunct);
  std::erase_if(vars, [&](Var var) { return std::ranges::binary_search(free, var); });
  return vars;
}

} // namespace

UnionBuilder::UnionBuilder(Budget &budget, std::size_t tokens)
    : table(budget), roomLeft(roomForAnyText + (roomForEachToken * tokens)) {}

void UnionBuilder::spend(std::size_t size) {
  if (size > roomLeft)
    throw tooLarge("it multiplies out to millions of constraints");
  roomLeft -= size;
  table.budget().spend(size);
}

Affine UnionBuilder::add(const Affine &a, const Affine &b, Int factor) {
  const Affine sum = table.add(a, b, factor);
  spend(sum.form != nullptr && b.form != nullptr ? sum.form->terms.size() : 0);
  return sum;
}

Union UnionBuilder::within(const Affine &value, const Interval &interval) {
  spend(1);
  Union set = always();
  return set[0].add(table.bound(value, interval)) ? std::move(set) : Union();
}

/// Unlike `intersect`, it asks no solver, so a long conjunction is read in linear time.
Union UnionBuilder::both(Union a, const Union &b) {
  Union result;
  for (Disjunct &left : a)
    for (const Disjunct &right : b) {
      const bool last = &right == &b.back();
      spend(1 + right.bounds().size() + (last ? 0 : left.bounds().size()));
      if (Disjunct joined = last ? std::exchange(left, {}) : left; joined.add(right))
        result.push_back(std::move(joined));
    }
  return result;
}

Union UnionBuilder::either(Union a, Union b) {
  std::ranges::move(b, std::back_inserter(a));
  return a;
}

/// `subtract` takes every variable as free, so the existential ones are eliminated first.
Union UnionBuilder::opposite(const Union &set, std::span<const Var> free) {
  pausedAudit.reset();
  Union outside = always();
  for (const Disjunct &disjunct : set)
    for (const Disjunct &hole : eliminate(table, disjunct, existentialsOf(table, disjunct, free))) {
      const std::size_t before = outside.size();
      outside = subtract(table, std::move(outside), {hole});
      for (std::size_t added = before; added < outside.size(); ++added)
        spend(1 + outside[added].bounds().size());
    }
  pausedAudit.emplace(table);
  return outside;
}

/// Each bound and each quotient may take two rows, and isl keeps a few more for each disjunct.
void UnionBuilder::reserveForIsl(const Union &set, std::span<const Var> free) {
  cells += free.size();
  for (const Disjunct &disjunct : set) {
    std::vector<Var> locals = existentialsOf(table, disjunct, free);
    for (const Bound &bound : disjunct.bounds())
      if (bound.form->hasQuotients)
        std::ranges::copy(table.quotientsOf(bound.form), std::back_inserter(locals));
    std::ranges::sort(locals);
    const std::size_t count = std::unique(locals.begin(), locals.end()) - locals.begin();
    if (count > Set::maxVariables)
      throw tooLarge("a disjunct has more than " + std::to_string(Set::maxVariables) + " local variables");
    cells += 2 * (1 + disjunct.bounds().size() + count) * (1 + free.size() + count);
  }
  if (cells > mostCells)
    throw tooLarge("its constraints have more than " + std::to_string(mostCells) + " coefficients");
}

} // namespace polydom
