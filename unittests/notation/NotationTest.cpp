/// Holds the parser and the printer against isl's parser, on random text.
#include "notation/RandomText.h"
#include "polydom/sets/Set.h"
#include "sets/Isl.h"

#include <regex>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace polydom {
namespace {

/// An error where isl refuses the text, or passes the context's limits.
Result<Set> readByIsl(const std::string &text, const Context &context) {
  return askIsl(context, [&](const IslQuestion &question) {
    return question.set(isl_set_read_from_str(question.ctx(), text.c_str()));
  });
}

/// Unlike Set::isEqual, isl tells tuples apart.
Result<bool> equalForIsl(const Set &a, const Set &b) {
  return askIsl(a.context(), [&](const IslQuestion &question) {
    return question.answer(isl_set_is_equal(SetAccess::raw(a), SetAccess::raw(b)));
  });
}

TEST(Notation, MeansWhatItMeansToIsl) {
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler islLeaksOnSyntaxErrors;
#endif
  Context context;
  context.setLimits({.work = 30'000, .timeout = std::chrono::seconds(2)});
  RandomText random;
  const std::regex divisionByZero("// *0+[^0-9]");
  constexpr int rounds = 600;
  int compared = 0, refused = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string text = round % 3 == 0 ? random.mutated(random.set()) : random.set();
    if (std::regex_search(text, divisionByZero))
      continue; // isl dies of SIGFPE on 2 // 0.
    const Result<Set> ours = Set::parse(text, context), theirs = readByIsl(text, context);
    if (!ours) {
      refused += theirs && ours.error().kind != Error::Kind::Limit ? 1 : 0;
      continue;
    }
    const std::string printed = ours->str();
    if (const Result<Set> back = readByIsl(printed, context); !back) {
      EXPECT_EQ(back.error().kind, Error::Kind::Limit) << printed << ": " << back;
    } else if (const Result<bool> equal = equalForIsl(*ours, *back); equal.ok()) {
      EXPECT_TRUE(*equal) << text << " is printed as " << printed;
    }
    if (const Result<bool> equal = theirs ? equalForIsl(*ours, *theirs) : theirs.error(); equal.ok()) {
      EXPECT_TRUE(*equal) << text << " is read as " << printed << ", and by isl as " << theirs;
      ++compared;
    }
  }
  EXPECT_GT(compared, rounds / 4);
  EXPECT_LT(refused, rounds / 10);
}

} // namespace
} // namespace polydom
