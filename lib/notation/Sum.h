/// A linear sum with a constant, over numbered variables, for reading and printing sets.
#pragma once

#include "polydom/sets/Integer.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace polydom {

/// Its terms are sorted by variable, and none is zero.
struct Sum {
  using Term = std::pair<std::uint32_t, Integer>;
  std::vector<Term> terms;
  Integer constant;

  void add(std::uint32_t variable, const Integer &value) {
    if (value == 0)
      return;
    const auto place = std::ranges::lower_bound(terms, variable, {}, &Term::first);
    if (place == terms.end() || place->first != variable)
      terms.emplace(place, variable, value);
    else if ((place->second += value) == 0)
      terms.erase(place);
  }
  void add(const Sum &other, const Integer &factor) {
    for (const auto &[variable, value] : other.terms)
      add(variable, value * factor);
    constant += other.constant * factor;
  }
  void negate() {
    for (Term &term : terms)
      term.second = -term.second;
    constant = -constant;
  }
};

} // namespace polydom
