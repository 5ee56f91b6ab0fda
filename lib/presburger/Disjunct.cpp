#include "presburger/Disjunct.h"

#include "presburger/Audit.h"

#include <algorithm>
#include <cassert>

namespace polydom::presburger {
namespace {

constexpr std::size_t spareRows = 4;

/// The place of the form's bound, or where it would go.
template <class Rows> auto placeOf(Rows &rows, const Form *form) {
  return std::ranges::lower_bound(rows, form->id, {}, [](const Bound &bound) { return bound.form->id; });
}

/// True, unless an audit finds that the bound does not imply the parallel one.
bool confirmed(const Bound &tight, const Bound &loose) {
  if (loose.form->table->isAudited()) [[unlikely]]
    return Audit(*loose.form->table).implies({&tight, 1}, loose, true);
  return true;
}

} // namespace

Disjunct::Disjunct(const Disjunct &other) {
  if (other.rows.empty())
    return;
  rows.reserve(other.rows.size() + (spareRows / 2));
  rows.assign(other.rows.begin(), other.rows.end());
}

const Bound *Disjunct::search(const Form *form) const {
  if (form == nullptr)
    return nullptr;
  const auto place = placeOf(rows, form);
  return place != rows.end() && place->form == form ? &*place : nullptr;
}

bool Disjunct::add(const Bound &bound) {
  if (bound.form == nullptr)
    return !bound.interval.empty();
  assert(bound.form->primitive == bound.form);
  if (rows.empty() || rows.back().form->id < bound.form->id) {
    rows.reserve(spareRows);
    rows.push_back(bound);
    return true;
  }
  const auto place = placeOf(rows, bound.form);
  if (place->form != bound.form) {
    rows.insert(place, bound);
    return true;
  }
  const Interval both = meet(place->interval, bound.interval);
  if (bound.form->table->isAudited()) [[unlikely]]
    Audit(*bound.form->table).add(*place, bound, {bound.form, both});
  place->interval = both;
  return !place->interval.empty();
}

bool Disjunct::add(const Disjunct &other) {
  return std::ranges::all_of(other.rows, [&](const Bound &bound) { return add(bound); });
}

void Disjunct::remove(const Form *form) {
  if (const Bound *bound = find(form))
    rows.erase(rows.begin() + (bound - rows.data()));
}

void Disjunct::set(const Form *form, const Interval &interval) {
  const Bound bound = boundOn(form, interval);
  assert(!bound.isFalse());
  const auto place = placeOf(rows, form);
  const bool present = place != rows.end() && place->form == form;
  if (bound.form == nullptr) {
    if (present)
      rows.erase(place);
  } else if (present) {
    *place = bound;
  } else {
    rows.insert(place, bound);
  }
}

bool Disjunct::plainlyImplies(const Bound &bound) const {
  const Bound *mine = find(bound.form);
  if (mine == nullptr)
    return bound.isTrue();
  return bound.interval.contains(mine->interval) && confirmed(*mine, bound);
}

bool Disjunct::plainlyImplies(const Disjunct &other) const {
  if (other.rows.size() > rows.size())
    return false;
  auto mine = rows.begin();
  for (const Bound &bound : other.rows) {
    while (mine != rows.end() && mine->form->id < bound.form->id)
      ++mine;
    if (mine == rows.end() || mine->form != bound.form || !bound.interval.contains(mine->interval) ||
        !confirmed(*mine, bound))
      return false;
  }
  return true;
}

bool Disjunct::plainlyExcludes(const Disjunct &other) const {
  auto mine = rows.begin();
  for (const Bound &bound : other.rows) {
    while (mine != rows.end() && mine->form->id < bound.form->id)
      ++mine;
    if (mine == rows.end())
      return false;
    if (mine->form == bound.form &&
        (mine->interval.hi < bound.interval.lo || bound.interval.hi < mine->interval.lo))
      return true;
  }
  return false;
}

} // namespace polydom::presburger
