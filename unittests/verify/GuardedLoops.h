/// The four model cases of the after-loop check: if (count > 0) { i = 0; do ++i; while (i != limit); }
#pragma once

#include "polydom/program/Builder.h"
#include "polydom/verify/AfterLoop.h"

#include <gtest/gtest.h>

#include <array>

namespace polydom::tests {

struct GuardedLoop {
  const char *name; ///< Of its file in examples/ir.
  bool sameBound;
  Wrap wrap;
  Predicate exit;
  Assumptions needs;
};

inline const std::array<GuardedLoop, 4> guardedLoops{{
    {"same_bound", true, Wrap::Nsw, Predicate::Eq, {}},
    {"overflow", false, Wrap::Nsw, Predicate::Eq, {.nsw = true}},
    {"wrapping", false, Wrap::Wraps, Predicate::Eq, {.finite = true}},
    {"ordered_exit", false, Wrap::Wraps, Predicate::Sge, {}},
}};

inline void expectTableRow(const GuardedLoop &row, const Program &program) {
  SCOPED_TRACE(row.name);
  const bool hasGap = row.needs != Assumptions{};
  const auto check = [&](Assumptions assumed, bool exact = false) {
    return checkLoops(program, {.exact = exact}, assumed)->loops.at(0);
  };
  const LoopCheck usual = check({.nsw = true, .finite = true});
  EXPECT_EQ(usual.after, program.findBlock("after"));
  EXPECT_EQ(usual.expected, *Set::parse("{ [] }"));
  EXPECT_EQ(usual.projected,
            *Set::parse(hasGap ? "[count, limit] -> { [] : count <= 0 or limit > 0 }" : "{ [] }"));
  EXPECT_EQ(usual.gap,
            *Set::parse(hasGap ? "[count, limit] -> { [] : count > 0 and limit <= 0 }" : "{ [] : false }"));
  EXPECT_EQ(usual.needs, row.needs);
  EXPECT_EQ(usual.causes.size(), row.needs.nsw ? 1U : 0U);
  EXPECT_EQ(usual.endsByWrapping, row.needs.finite);
  EXPECT_EQ(check({.finite = true}).verdict, Verdict::Proved);
  EXPECT_EQ(check({.nsw = true}).verdict, row.needs.finite ? Verdict::Refuted : Verdict::Proved);
  EXPECT_EQ(check({.nsw = true}, true).needs, Assumptions{.nsw = row.needs.nsw});
  EXPECT_EQ(check({.nsw = true}, true).verdict, Verdict::Proved);
  const LoopCheck strict = check({});
  EXPECT_EQ(strict.verdict, hasGap ? Verdict::Refuted : Verdict::Proved);
  ASSERT_EQ(strict.witness.has_value(), hasGap);
  if (strict.witness) {
    EXPECT_EQ(strict.witness->parameters.at(0).number, 1);
    EXPECT_EQ(strict.witness->parameters.at(1).number, 0);
  }
}

} // namespace polydom::tests
