#include "polydom/formats/SetPrinter.h"

#include "polydom/simplify/Simplify.h"
#include "queries/WithinBudget.h"

namespace polydom {

const std::string &SetPrinter::operator()(const Set &set) {
  const auto [entry, isNew] = simplified.try_emplace(set.str());
  const std::string &plain = entry->first;
  std::string &text = entry->second;
  if (isNew)
    text = plain;
  const auto print = [&, isNew = isNew] {
    Budget budget(set.context());
    budget.spend(plain.size());
    if (isNew)
      text = simplify(set).str();
  };
  reachedLimit = reachedLimit || limitReachedBy(print, set.context());
  return text;
}

std::optional<Error> limitReachedBy(const std::function<void()> &printing, const Context &context) {
  const Result<bool> done = withinBudget(context, [&] {
    printing();
    return true;
  });
  return done.ok() ? std::nullopt : std::optional(done.error());
}

} // namespace polydom
