/// Random C from a grammar. In a rule's text:
///
///   `rule`   is one of that rule's alternatives. One that is listed twice comes twice as often.
///   $name    is a variable or helper, which is declared once if the program mentions it.
///   @        is the seed, which keeps apart the names of the programs in one file.
#pragma once

#include "Campaign.h"

#include <random>

namespace polydom::campaign {

/// The same numbers for a seed with every compiler and library.
class Dice {
public:
  explicit Dice(Seed seed) : engine(seed) {}
  std::uint64_t below(std::uint64_t end) { return engine() % end; }
  template <class Range> auto pick(const Range &range) { return std::data(range)[below(std::size(range))]; }
  /// A number to run a program on: mostly small, and sometimes near the end of an integer type.
  std::uint64_t input();

private:
  std::mt19937_64 engine;
};

struct Grammar {
  using Table = std::map<std::string_view, std::vector<std::string_view>>;

  /// What all programs of a file share.
  std::string_view prelude;
  /// The function, which is called `f@`, is "head { body }".
  Table rules;
  /// The declarations of each $name, before the function or at its start. A global's name ends in the seed.
  Table globals, locals;

  /// The prelude and the programs of these seeds.
  std::string file(std::span<const Seed> seeds) const;
  /// One program as a file of its own, under a comment.
  std::string keep(Seed seed, std::string_view comment) const;
};

inline std::string functionOf(Seed seed) { return "f" + std::to_string(seed); }

} // namespace polydom::campaign
