#include "polydom/formats/SetPrinter.h"

#include "polydom/simplify/Simplify.h"
#include "queries/WithinBudget.h"

namespace polydom {

/// In steps of work: a few tenths of a second. Later sets are printed as they are.
constexpr std::uint64_t mostPolish = 10'000'000;

const std::string &SetPrinter::operator()(const Set &set) {
  const auto [entry, isNew] = simplified.try_emplace(set.str());
  const std::string &plain = entry->first;
  std::string &text = entry->second;
  if (isNew)
    text = plain;
  const auto print = [&, isNew = isNew] {
    Budget budget(set.context());
    budget.spend(plain.size());
    if (!isNew || polished > mostPolish)
      return;
    const Budget share(set.context(), mostPolish / 2);
    text = simplify(set).str();
    polished += share.spent();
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
