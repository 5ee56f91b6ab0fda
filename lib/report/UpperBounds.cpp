#include "report/UpperBounds.h"

#include "polydom/formats/SourceTerms.h"
#include "program/Instructions.h"

#include <algorithm>

namespace polydom {

using domains::Scope;

UpperBounds::Kind UpperBounds::kindOf(const Program &program, ValueId id) {
  const Value &value = program.value(id);
  const auto isConstant = [&](ValueId operand) { return program.value(operand).op == Op::Constant; };
  if (!isComputed(value) || value.op == Op::Opaque)
    return Kind::Unknowable;
  if (isOnBits(value.op))
    return Kind::NotAffine;
  if (isBinaryOperator(value.op) && !isOneOf(value.op, Op::Add, Op::Sub) && value.bits != 1 &&
      !isConstant(value.operands[1]) &&
      (isShift(value.op) || isDivision(value.op) || !isConstant(value.operands[0])))
    return Kind::NotAffine;
  if (value.op != Op::Phi || !headsLoop(program, value.block))
    return Kind::None;
  for (std::size_t k = 0; k < value.operands.size(); ++k)
    if (const Value &next = program.value(value.operands[k]);
        program.contains(program.loopOf(value.block), value.incoming[k]) &&
        !(isOneOf(next.op, Op::Add, Op::Sub) && next.operands[0] == id && isConstant(next.operands[1])))
      return Kind::Recurrence;
  return Kind::None;
}

UpperBounds::UpperBounds(Scope &scope) : scope(scope) {
  const Program &program = scope.program();
  std::vector<Culprit> culprits(program.graph().values.size());
  // The second round brings what comes over a back edge.
  for (int round = 0; round < 2; ++round)
    for (const BlockId block : scope.blocks())
      for (const ValueId id : program.block(block).instructions) {
        const Value &value = program.value(id);
        if (!hasResult(value) || scope.isFixed(id))
          continue;
        Culprit &culprit = culprits[id] = {kindOf(program, id), id};
        for (const ValueId operand : value.operands)
          if (program.value(operand).op == Op::Undef && culprit.kind == Kind::None)
            culprit = {Kind::Recurrence, operand};
          else if (culprits[operand].kind > culprit.kind ||
                   (culprits[operand].kind == culprit.kind && isOneOf(value.op, Op::Float, Op::Opaque)))
            culprit = culprits[operand];
      }
  for (const BlockId block : scope.blocks()) {
    const BasicBlock &code = program.block(block);
    if (code.terminator == Terminator::Choice)
      addBranch(block,
                {code.chooser < Chooser::Caught || scope.catches(block) ? Kind::Unknowable : Kind::None});
    else if (code.condition != none && culprits[code.condition].kind != Kind::None)
      addBranch(block, culprits[code.condition]);
  }
}

/// A branch decides on the blocks up to its join. One that may leave a loop decides on the whole loop.
void UpperBounds::addBranch(BlockId block, Culprit culprit) {
  const Program &program = scope.program();
  std::uint32_t begin = program.position(block) + 1;
  BlockId join = scope.joinAfter(block);
  LoopId loop = scope.loopOf(block);
  for (; join == none && loop != none; loop = scope.parentOf(loop)) {
    begin = program.loop(loop).begin;
    join = scope.joinAfterLoop(loop);
  }
  branches.push_back(
      {block, culprit, begin,
       join == Scope::nextIteration && loop != none ? program.loop(loop).end : scope.rank(join)});
}

std::string UpperBounds::reasonFor(BlockId block) const {
  const Program &program = scope.program();
  if (scope.cleansUp(block))
    return "it runs after an exception";
  // A branch that is past may still have decided a value.
  const std::uint32_t position = program.position(block);
  const auto blame = [&](const Branch &branch) {
    const Kind kind = position < branch.begin ? Kind::None : branch.culprit.kind;
    return std::tuple(kind != Kind::None, position < branch.end, kind, branch.begin);
  };
  const auto branch = std::ranges::max_element(branches, {}, blame);
  if (branch == branches.end() || !std::get<0>(blame(*branch)))
    return "its conditions pass the size limit on cases, or are not affine";
  const auto [kind, id] = branch->culprit;
  if (id == none)
    return "it depends on the jump or exception at " + lineText(program, branch->block);
  const Value &value = program.value(id);
  if (value.op == Op::Phi && program.block(program.loop(program.loopOf(value.block)).header).partOf != none)
    return "it depends on the cycle with several entries at " + lineText(program, value.block);
  if (value.op == Op::Phi)
    return "it depends on " + (value.sourceName.empty() ? '%' + value.name : value.sourceName) +
           ", which has no constant step in the loop at " + lineText(program, value.block);
  return "it depends on " + operationText(program, id) +
         (kind == Kind::NotAffine ? ", which is not affine" : "");
}

} // namespace polydom
