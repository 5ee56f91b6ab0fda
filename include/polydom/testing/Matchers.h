/// GoogleTest matchers that judge sets by what they mean, and print a witness when they fail.
///
///   EXPECT_THAT("[n] -> { [i] : 0 <= i < n }", IsDomainOf(program, "for.body"));
///   EXPECT_THAT(mySet, EqualsSet("[n] -> { [i] : 0 <= i < n }"));
///   EXPECT_THAT(program, PassesAfterLoopCheck({.nsw = true}));
///
/// An unknown verdict or a malformed input does not match. It also fails the
/// test, so that `Not(...)` cannot pass by it.
#pragma once

#include "polydom/program/Print.h"
#include "polydom/verify/Verify.h"

#include <gmock/gmock.h>

namespace polydom::testing {

/// A set in isl's notation, one of ours, or an isl_set, which stays the caller's.
struct AnySet {
  AnySet(const char *text) : set(Set::parse(text)) {}
  AnySet(const std::string &text) : set(Set::parse(text)) {}
  AnySet(std::string_view text) : set(Set::parse(text)) {}
  AnySet(Set set) : set(std::move(set)) {}
  AnySet(Result<Set> set) : set(std::move(set)) {}
  AnySet(isl_set *set);
  /// In this thread's context, or why not.
  Result<Set> set;
};

/// A program, or LLVM IR, of which the first function counts. IR needs polydom::llvm.
struct AnyProgram {
  AnyProgram(Program program) : program(std::move(program)) {}
  AnyProgram(Result<Program> program) : program(std::move(program)) {}
  AnyProgram(std::string_view ir);
  AnyProgram(const char *ir) : AnyProgram(std::string_view(ir)) {}
  AnyProgram(const std::string &ir) : AnyProgram(std::string_view(ir)) {}
  Result<Program> program;
};

/// Matches whatever converts to `Subject`.
template <class Subject> class Matcher {
public:
  using is_gtest_matcher = void; // NOLINT(readability-identifier-naming): GoogleTest's name.
  struct Judgement {
    Verdict verdict;
    std::string explanation;
  };

  Matcher(std::string property, std::function<Judgement(const Subject &)> judge)
      : property(std::move(property)), judge(std::move(judge)) {}

  template <class T> bool MatchAndExplain(const T &subject, std::ostream *out) const {
    const auto [verdict, explanation] = judge(Subject(subject));
    if (verdict == Verdict::Unknown)
      ADD_FAILURE() << "cannot tell whether it " << property << ": " << explanation;
    if (out != nullptr)
      *out << explanation;
    return verdict == Verdict::Proved;
  }
  void DescribeTo(std::ostream *out) const { *out << property; }
  void DescribeNegationTo(std::ostream *out) const { *out << "is refuted to be what " << property; }

private:
  std::string property;
  std::function<Judgement(const Subject &)> judge;
};

/// What a domain is claimed under.
struct Conditions {
  std::string entry{}, exit{};      ///< The region; by default the whole program.
  std::optional<AnySet> context{};  ///< The parameter values that it speaks of.
  std::optional<AnySet> excluded{}; ///< Those that it does not.
  Assumptions assumed{};            ///< Executions to excuse besides the undefined ones.
  bool variables = false;           ///< The set is in the loops' variables, as with Claim::variables.
};

/// The block runs exactly these instances, for all parameter values and on the machine's arithmetic.
Matcher<AnySet> IsDomainOf(const AnyProgram &program, const std::string &block,
                           const Conditions &conditions = {});
/// The block runs at most these instances.
Matcher<AnySet> IsUpperBoundOf(const AnyProgram &program, const std::string &block,
                               const Conditions &conditions = {});
/// The two sets have the same points. Parameters match by name.
Matcher<AnySet> EqualsSet(const AnySet &expected);
/// What enters each loop leaves it, in all executions that are not assumed away.
Matcher<AnyProgram> PassesAfterLoopCheck(Assumptions assumed = {.nsw = true, .finite = true},
                                         bool exact = false);

} // namespace polydom::testing
