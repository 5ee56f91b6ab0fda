#include "presburger/Table.h"

#include "presburger/Audit.h"

#include <algorithm>
#include <cassert>
#include <memory>
#include <utility>

namespace polydom::presburger {

/// A quotient, in the list of those with one numerator form.
struct Table::Division {
  Quotient quotient;
  Var var;
  const Division *next;
};

struct Table::Entry : Form {
  const Division *divisions;
};

namespace {

std::uint64_t bitOf(Var var) { return std::uint64_t{1} << (var % 64); }

std::uint64_t hashOf(std::span<const Term> terms) {
  std::uint64_t hash = 0;
  for (const Term &term : terms)
    hash =
        (hash + (std::uint64_t{term.var + 1} * 0x1000193U) + term.coefficient.hash()) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32U);
}

bool sameTerm(const Term &a, const Term &b) { return a.var == b.var && a.coefficient == b.coefficient; }

std::span<const Term> termsOf(const Affine &value) {
  return value.form != nullptr ? value.form->terms : std::span<const Term>();
}

bool hasTerm(const Form *form, Var var) {
  return std::ranges::binary_search(form->terms, var, {}, &Term::var);
}

} // namespace

Bound boundOn(const Form *form, const Interval &interval) {
  assert(form->primitive == form);
  if (form->table->isAudited()) [[unlikely]]
    return Audit(*form->table).bound({form}, interval, boundOn(form, interval));
  const Interval &range = form->range;
  const bool cutsLow = range.lo < interval.lo, cutsHigh = interval.hi < range.hi;
  if (!cutsLow && !cutsHigh)
    return {};
  Interval kept{cutsLow ? interval.lo : range.lo, cutsHigh ? interval.hi : range.hi};
  if (kept.empty())
    return {nullptr, {1, 0}};
  if (!kept.isPoint())
    kept = {cutsLow ? kept.lo : -Int::infinity(), cutsHigh ? kept.hi : Int::infinity()};
  return {form, kept};
}

Table::Table(Budget &budget) : account(budget), audited(budget.context().limits().audit) {
  variables.reserve(16);
  slots.resize(64);
  scratch.reserve(16);
}

Table::~Table() = default;

Var Table::addVariable(const Interval &range) {
  const Directions rising = Directions{1} << (2 * (variables.size() % 32)), falling = rising << 1U;
  const Int far = std::int64_t{1} << 30;
  variables.push_back({.range = range,
                       .rising = rising,
                       .stops = (range.hi.isFinite() ? rising : 0) | (range.lo.isFinite() ? falling : 0),
                       .nearStops = (range.hi < far ? rising : 0) | (-far < range.lo ? falling : 0)});
  return static_cast<Var>(variables.size() - 1);
}

Interval Table::range(const Affine &value) const {
  const Interval constant{value.constant, value.constant};
  return value.form != nullptr ? value.form->range + constant : constant;
}

Table::Entry *Table::intern(std::span<const Term> terms) {
  account.spend(terms.size());
  const std::uint64_t hash = hashOf(terms);
  const std::size_t last = slots.size() - 1;
  for (std::size_t at = hash & last; slots[at] != nullptr; at = (at + 1) & last)
    if (slots[at]->hash == hash && std::ranges::equal(slots[at]->terms, terms, sameTerm))
      return slots[at];
  return create(terms, hash);
}

Table::Entry *Table::create(std::span<const Term> terms, std::uint64_t hash) {
  assert(std::ranges::adjacent_find(terms, std::greater_equal(), &Term::var) == terms.end());
  assert(std::ranges::count(terms, Int(0), &Term::coefficient) == 0);
  void *block = memory.allocate(sizeof(Entry) + terms.size_bytes(), alignof(Entry));
  auto *entry = new (block) Entry;
  auto *copy = reinterpret_cast<Term *>(entry + 1);
  std::uninitialized_copy(terms.begin(), terms.end(), copy);
  entry->terms = {copy, terms.size()};
  entry->hash = hash;
  entry->table = this;
  entry->divisions = nullptr;

  Int scale = abs(terms.back().coefficient);
  for (std::size_t i = 0; scale != 1 && i + 1 < terms.size(); ++i)
    scale = gcd(scale, terms[i].coefficient);
  entry->scale = terms.back().coefficient.sign() < 0 ? -scale : scale;
  if (entry->scale == 1) {
    entry->primitive = entry;
    entry->range = {0, 0};
    entry->mask = entry->rising = entry->stops = entry->nearStops = 0;
    entry->hasQuotients = false;
    entry->isUnit = true;
    for (const auto &[var, coefficient] : terms) {
      const Variable &variable = variables[var];
      entry->range = variable.stops == 0 && variable.quotient == nullptr
                         ? Interval{}
                         : entry->range + (variable.range * coefficient);
      entry->mask |=
          bitOf(var) | (variable.quotient != nullptr ? variable.quotient->numerator.form->mask : 0);
      entry->rising |= coefficient.sign() > 0 ? variable.rising : reversed(variable.rising);
      entry->stops |= variable.stops;
      entry->nearStops |= variable.nearStops;
      entry->hasQuotients |= variable.quotient != nullptr;
      entry->isUnit &= variable.quotient == nullptr && (coefficient == 1 || coefficient == -1);
    }
  } else {
    scratch.assign(entry->terms.begin(), entry->terms.end());
    for (Term &term : scratch)
      term.coefficient = presburger::floorDiv(term.coefficient, entry->scale);
    const Form *primitive = entry->primitive = intern(scratch);
    entry->range = primitive->range * entry->scale;
    entry->mask = primitive->mask;
    entry->hasQuotients = primitive->hasQuotients;
    entry->isUnit = primitive->isUnit && scale == 1;
  }

  entry->id = formCount++;
  if (std::size_t{formCount} * 2 > slots.size()) {
    std::pmr::vector<Entry *> old(slots.size() * 4, &memory);
    slots.swap(old);
    for (Entry *known : old)
      if (known != nullptr)
        insert(known);
  }
  insert(entry);
  return entry;
}

void Table::insert(Entry *entry) {
  const std::size_t last = slots.size() - 1;
  std::size_t at = entry->hash & last;
  while (slots[at] != nullptr)
    at = (at + 1) & last;
  slots[at] = entry;
}

Affine Table::ofScratch(Int constant) { return {scratch.empty() ? nullptr : intern(scratch), constant}; }

Affine Table::variable(Var var) {
  if (variables[var].form == nullptr) {
    const Term term{var, 1};
    variables[var].form = intern({&term, 1});
  }
  return {variables[var].form, 0};
}

Affine Table::affine(std::span<const Term> terms, Int constant) {
  bool normal = true;
  for (std::size_t i = 0; normal && i < terms.size(); ++i)
    normal = terms[i].coefficient != 0 && (i == 0 || terms[i - 1].var < terms[i].var);
  if (normal)
    return {terms.empty() ? nullptr : intern(terms), constant};

  scratch.assign(terms.begin(), terms.end());
  std::ranges::sort(scratch, {}, &Term::var);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < scratch.size();) {
    Term sum = scratch[i];
    while (++i < scratch.size() && scratch[i].var == sum.var)
      sum.coefficient += scratch[i].coefficient;
    if (sum.coefficient != 0)
      scratch[kept++] = sum;
  }
  scratch.resize(kept);
  return ofScratch(constant);
}

Affine Table::add(const Affine &a, const Affine &b, Int factor) {
  const Int constant = a.constant + (b.constant * factor);
  if (b.form == nullptr || factor == 0)
    return {a.form, constant};
  if (a.form == nullptr && factor == 1)
    return {b.form, constant};
  scratch.clear();
  const std::span<const Term> left = termsOf(a);
  auto next = left.begin();
  for (const Term &term : b.form->terms) {
    while (next != left.end() && next->var < term.var)
      scratch.push_back(*next++);
    Int sum = term.coefficient * factor;
    if (next != left.end() && next->var == term.var)
      sum += (next++)->coefficient;
    if (sum != 0)
      scratch.push_back({term.var, sum});
  }
  while (next != left.end())
    scratch.push_back(*next++);
  return ofScratch(constant);
}

Affine Table::scale(const Affine &a, Int factor) { return add({}, a, factor); }

/// Each step rewrites `whole + sign * floor(rest / divisor)` by an identity, until `rest` is normal.
Affine Table::floorDiv(const Affine &a, Int divisor) {
  assert(divisor > 0 && divisor.isFinite());
  if (audited) [[unlikely]]
    return Audit(*this).floorDiv(a, divisor, floorDiv(a, divisor));
  Affine whole, rest = a;
  Int sign = 1;
  while (divisor != 1) {
    const Interval values = range(rest);
    if (const Int least = presburger::floorDiv(values.lo, divisor);
        least == presburger::floorDiv(values.hi, divisor))
      return add(whole, {nullptr, least}, sign);

    // floor((d m + r) / d) = m + floor(r / d), with the coefficients of r in (-d/2, d/2].
    const Int half = presburger::floorDiv(divisor - 1, 2);
    scratch.clear();
    for (const auto &[var, coefficient] : rest.form->terms)
      if (const Int multiple = presburger::floorDiv(coefficient + half, divisor); multiple != 0)
        scratch.push_back({var, multiple});
    if (const Affine moved = ofScratch(presburger::floorDiv(rest.constant, divisor)); moved != Affine{}) {
      whole = add(whole, moved, sign);
      rest = add(rest, moved, -divisor);
      continue;
    }

    const std::span<const Term> terms = rest.form->terms;
    const auto leading = std::find_if(terms.rbegin(), terms.rend(),
                                      [&](const Term &term) { return term.coefficient * 2 != divisor; });
    const Quotient *inner = terms.size() == 1 ? quotient(terms[0].var) : nullptr;
    if (const Int common = gcd(rest.form->scale, divisor); common != 1) {
      // floor((g e + c) / (g d)) = floor((e + floor(c / g)) / d).
      rest = add({nullptr, presburger::floorDiv(rest.constant, common)}, {rest.form->primitive, 0},
                 presburger::floorDiv(rest.form->scale, common));
      divisor = presburger::floorDiv(divisor, common);
    } else if (leading != terms.rend() && leading->coefficient.sign() < 0) {
      // floor(e / d) = -floor((d - 1 - e) / d).
      rest = add({nullptr, divisor - 1}, rest, -1);
      sign = -sign;
    } else if (inner != nullptr && terms[0].coefficient == 1) {
      // floor((floor(e / m) + c) / d) = floor((e + m c) / (m d)).
      rest = add(inner->numerator, {nullptr, rest.constant}, inner->divisor);
      divisor *= inner->divisor;
    } else {
      return add(whole, quotientOf(rest, divisor), sign);
    }
  }
  return add(whole, rest, sign);
}

Affine Table::quotientOf(const Affine &numerator, Int divisor) {
  assert(divisor > 1 && gcd(numerator.form->scale, divisor) == 1);
  Entry *entry = intern(numerator.form->terms);
  for (const Division *known = entry->divisions; known != nullptr; known = known->next) {
    account.spend(1);
    if (known->quotient.divisor == divisor && known->quotient.numerator == numerator)
      return variable(known->var);
  }
  const Interval values = range(numerator);
  const Var var =
      addVariable({presburger::floorDiv(values.lo, divisor), presburger::floorDiv(values.hi, divisor)});
  auto *division = new (memory.allocate(sizeof(Division), alignof(Division)))
      Division{{numerator, divisor}, var, entry->divisions};
  entry->divisions = division;
  const Form *inside = numerator.form->primitive;
  variables[var].quotient = &division->quotient;
  variables[var].rising = inside->rising | reversed(inside->rising);
  variables[var].stops = inside->stops;
  variables[var].nearStops = inside->nearStops;

  // The remainder is primitive, since the numerator shares no factor with the divisor, and it is new.
  scratch.clear();
  for (const Term &term : numerator.form->terms)
    scratch.push_back({term.var, -term.coefficient});
  scratch.push_back({var, divisor});
  Entry *remainder = intern(scratch);
  remainder->range = meet(remainder->range, {numerator.constant - divisor + 1, numerator.constant});
  division->quotient.remainder = remainder;
  return variable(var);
}

std::vector<Var> Table::quotientsOf(const Form *form) const {
  std::vector<Var> found;
  ++walks;
  for (std::size_t next = 0; form != nullptr; ++next) {
    account.spend(form->terms.size());
    for (const Term &term : form->terms)
      if (quotient(term.var) != nullptr && std::exchange(variables[term.var].visit, walks) != walks)
        found.push_back(term.var);
    form = next < found.size() ? quotient(found[next])->numerator.form : nullptr;
  }
  std::ranges::sort(found);
  return found;
}

Affine Table::substitute(const Affine &a, Var var, const Affine &replacement) {
  if (audited) [[unlikely]]
    return Audit(*this).substitute(a, var, replacement, substitute(a, var, replacement));
  if (a.form == nullptr || (a.form->mask & bitOf(var)) == 0)
    return a;
  std::vector<std::pair<Var, Affine>> changed; // Quotients, in rising order.
  const auto rewrite = [&](const Affine &value) {
    Affine result = value;
    for (const auto &[used, coefficient] : value.form->terms) {
      const auto known = std::ranges::lower_bound(changed, used, {}, &std::pair<Var, Affine>::first);
      if (used == var || (known != changed.end() && known->first == used))
        result = add(result, add(used == var ? replacement : known->second, variable(used), -1), coefficient);
    }
    return result;
  };
  if (a.form->hasQuotients) {
    for (const Var inner : quotientsOf(a.form)) {
      const Quotient &old = *quotient(inner);
      if (const Affine numerator = rewrite(old.numerator); numerator != old.numerator)
        changed.emplace_back(inner, floorDiv(numerator, old.divisor));
    }
  }
  return rewrite(a);
}

bool Table::dependsOn(const Form *form, Var var) const {
  if (form == nullptr || (form->mask & bitOf(var)) == 0)
    return false;
  if (variables.size() <= 64 || hasTerm(form, var))
    return true;
  return form->hasQuotients && std::ranges::any_of(quotientsOf(form), [&](Var inner) {
           return hasTerm(quotient(inner)->numerator.form, var);
         });
}

void Table::collectFree(const Form *form, std::vector<Var> &vars) const {
  if (form == nullptr)
    return;
  const auto collect = [&](const Form *from) {
    account.spend(from->terms.size() + vars.size());
    for (const Term &term : from->terms)
      if (quotient(term.var) == nullptr && std::ranges::find(vars, term.var) == vars.end())
        vars.push_back(term.var);
  };
  collect(form);
  if (form->hasQuotients)
    for (const Var inner : quotientsOf(form))
      collect(quotient(inner)->numerator.form);
}

Bound Table::bound(const Affine &value, const Interval &interval) {
  if (audited) [[unlikely]]
    return Audit(*this).bound(value, interval, bound(value, interval));
  account.spend(1);
  if (value.form == nullptr)
    return interval.holds(value.constant) ? Bound{} : Bound{nullptr, {1, 0}};
  if (value.constant == 0 && value.form->primitive == value.form)
    return boundOn(value.form, interval);
  return boundOn(value.form->primitive,
                 Interval{interval.lo - value.constant, interval.hi - value.constant} / value.form->scale);
}

} // namespace polydom::presburger
