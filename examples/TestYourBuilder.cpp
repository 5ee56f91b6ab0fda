// Tests a domain builder of one's own against polydom, and finds the mistake that is planted in it.
#include "polydom/testing/RandomPrograms.h"

#include <iostream>
#include <map>

namespace {

using namespace polydom;

/// A small builder for the blocks outside all loops. It follows signed comparisons of arguments and
/// constants, and gives an upper bound below any other branch.
class GuardBuilder {
public:
  GuardBuilder(const Program &program, bool mistaken) : program(program), mistaken(mistaken) {}

  Claim build() {
    Claim claim{.program = program};
    reaching[0] = {0, where("true")};
    for (const BlockId block : program.order()) {
      const LoopId loop = program.loopOf(block);
      if (loop == none) {
        claim.blocks.push_back(reaching[block]);
        for (const BlockId next : program.block(block).successors)
          flow(reaching[block], next, taken(block, next));
      } else if (program.loop(loop).header == block && program.loop(loop).parent == none) {
        leaveLoop(loop);
      }
    }
    return claim;
  }

private:
  /// What enters a loop leaves it, so a loop with one way out hands on all of it.
  void leaveLoop(LoopId id) {
    const Loop &loop = program.loop(id);
    std::vector<std::pair<BlockId, BlockId>> exits;
    for (const BlockId block : program.order().subspan(loop.begin, loop.end - loop.begin))
      for (const BlockId next : program.block(block).successors)
        if (!program.contains(id, next))
          exits.emplace_back(block, next);
    for (const auto &[from, to] : exits) {
      std::optional<Set> condition = exits.size() == 1 ? std::optional(where("true")) : std::nullopt;
      // The mistake: it keeps the exit's condition, as the first iteration has it.
      if (mistaken && from == loop.header)
        condition = taken(from, to);
      flow(reaching[loop.header], to, condition);
    }
  }

  void flow(const BlockDomain &from, BlockId to, const std::optional<Set> &condition) {
    BlockDomain &target = reaching.try_emplace(to, BlockDomain{to, where("false")}).first->second;
    target.domain = *target.domain.unite(condition ? *from.domain.intersect(*condition) : from.domain);
    target.exact = target.exact && from.exact && condition;
  }

  std::optional<Set> taken(BlockId from, BlockId to) const {
    const BasicBlock &block = program.block(from);
    if (block.terminator == Terminator::Jump)
      return where("true");
    if (block.terminator != Terminator::Branch || block.successors[0] == block.successors[1])
      return std::nullopt;
    const Value &test = program.value(block.condition);
    if (test.op != Op::Compare || test.predicate > Predicate::Sge)
      return std::nullopt;
    const std::string a = term(test.operands[0], from), b = term(test.operands[1], from);
    if (a.empty() || b.empty())
      return std::nullopt;
    constexpr const char *relations[] = {" = ", " != ", " < ", " <= ", " > ", " >= "};
    const Set holds = where(a + relations[static_cast<int>(test.predicate)] + b);
    return to == block.successors[0] ? holds : *holds.complement();
  }

  std::string term(ValueId id, BlockId block) const {
    const Value &value = program.value(id);
    if (value.op == Op::Phi && value.block == block && program.loopOf(block) != none)
      for (std::size_t index = 0; index < value.incoming.size(); ++index)
        if (program.loopOf(value.incoming[index]) == none)
          return term(value.operands[index], value.incoming[index]);
    return value.op == Op::Constant ? value.constant.get_str() : value.op == Op::Argument ? value.name : "";
  }

  static Set where(const std::string &condition) {
    return *Set::parse("[n, m] -> { [] : " + condition + " }");
  }

  const Program &program;
  bool mistaken;
  std::map<BlockId, BlockDomain> reaching;
};

const polydom::testing::Campaign campaign{
    .count = 60, .programs = {.plain = true}, .assumed = {.finite = true}};

TEST(GuardBuilder, IsRight) {
  const auto build = [](const Program &program) { return GuardBuilder(program, false).build(); };
  EXPECT_TRUE(polydom::testing::holdsForRandomPrograms(build, campaign));
}

TEST(GuardBuilder, IsCaughtWithTheMistake) {
  const auto build = [](const Program &program) { return GuardBuilder(program, true).build(); };
  const ::testing::AssertionResult result = polydom::testing::holdsForRandomPrograms(build, campaign);
  EXPECT_FALSE(result);
  EXPECT_NE(std::string_view(result.message()).find("refuted"), std::string_view::npos);
  std::cout << result.message();
}

} // namespace
