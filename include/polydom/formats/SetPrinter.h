/// Prints sets in full and in their simplified form, within the limits of their context.
///
///   SetPrinter print;
///   const std::optional<Error> limit = limitReachedBy([&] { std::cout << print(domain); },
///   domain.context());
#pragma once

#include "polydom/sets/Set.h"

#include <functional>
#include <unordered_map>

namespace polydom {

/// Simplifies each distinct set once. From the first limit that it reaches, it prints sets as they are.
class SetPrinter {
public:
  const std::string &operator()(const Set &set);

private:
  std::unordered_map<std::string, std::string> simplified;
  std::uint64_t polished = 0; ///< The work that simplifying them has taken.
  bool reachedLimit = false;
};

/// Runs `printing` on one budget. A set that is printed past a limit is right but not simplified, and this
/// gives that limit.
std::optional<Error> limitReachedBy(const std::function<void()> &printing,
                                    const Context &context = Context::ofThisThread());

} // namespace polydom
