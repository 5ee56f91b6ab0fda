/// Holds the parser and the printer against isl's parser, on random text.
#include "notation/RandomText.h"
#include "polydom/sets/UnionRelation.h"
#include "sets/Isl.h"

#include <isl/union_map.h>
#include <isl/union_set.h>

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

template <class Value, class Raw>
void holdUnionsAgainstIsl(Raw *(*read)(isl_ctx *, const char *), Raw *(*free)(Raw *)) {
#ifdef __SANITIZE_ADDRESS__
  const __lsan::ScopedDisabler islLeaksOnSyntaxErrors;
#endif
  Context context;
  context.setLimits({.work = 30'000, .timeout = std::chrono::seconds(2)});
  const auto unionByIsl = [&](const std::string &text) {
    return askIsl(context, [&](const IslQuestion &question) {
      const std::unique_ptr<Raw, decltype(free)> raw(read(question.ctx(), text.c_str()), free);
      question.answer(raw ? isl_bool_true : isl_bool_error);
      return orAbandon(Value::fromIsl(raw.get()));
    });
  };
  RandomText random;
  constexpr int rounds = 200;
  int compared = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string text = random.severalParts(std::is_same_v<Value, UnionRelation>);
    const Result<Value> ours = Value::parse(text, context);
    if (!ours)
      continue;
    const std::string printed = ours->str();
    for (const Result<Value> &back : {unionByIsl(printed), Value::parse(printed, context)}) {
      const Result<bool> equal = back ? ours->isEqual(*back) : back.error();
      EXPECT_TRUE(equal.ok() ? *equal : equal.error().kind == Error::Kind::Limit) << printed << ": " << back;
    }
    const Result<Value> theirs = unionByIsl(text);
    if (const Result<bool> equal = theirs ? ours->isEqual(*theirs) : theirs.error(); equal.ok()) {
      EXPECT_TRUE(*equal) << text << " is read as " << printed << ", and by isl as " << theirs;
      ++compared;
    }
  }
  EXPECT_GT(compared, rounds / 8);
}

TEST(Notation, UnionsOfSetsMeanWhatTheyMeanToIsl) {
  holdUnionsAgainstIsl<UnionSet>(isl_union_set_read_from_str, isl_union_set_free);
}

TEST(Notation, RelationsMeanWhatTheyMeanToIsl) {
  holdUnionsAgainstIsl<UnionRelation>(isl_union_map_read_from_str, isl_union_map_free);
}

} // namespace
} // namespace polydom
