#include "verify/witness/Observable.h"

#include "program/Extension.h"
#include "program/Slice.h"
#include "support/Budget.h"

#include <algorithm>
#include <utility>

namespace polydom::verification {
namespace {

/// Copies the fixed values that the region computes later, or not at all, to the end of its entry block.
Program withCopies(const Question &question, std::map<ValueId, ValueId> &originals,
                   std::vector<ValueId> &sources) {
  const Program program = withNamedChoices(question.program());
  const BlockId entry = question.entry();
  Extension extension(program);
  std::map<ValueId, ValueId> copies;
  const auto available = [&](ValueId id) {
    const BlockId home = program.value(id).block;
    return home == none || program.dominates(home, entry) ? id : copies.contains(id) ? copies[id] : none;
  };
  for (const ValueId parameter : question.parameters) {
    for (std::vector<ValueId> pending = {parameter}; !pending.empty();) {
      const ValueId id = pending.back();
      const std::size_t waiting = pending.size();
      Value copy = program.value(id);
      if (available(id) == none)
        for (ValueId &operand : copy.operands)
          if (const ValueId original = std::exchange(operand, available(operand)); operand == none)
            pending.push_back(original);
      if (pending.size() > waiting)
        continue;
      pending.pop_back();
      if (available(id) == none)
        originals[copies[id] = extension.speculate(std::move(copy), entry)] = id;
    }
    sources.push_back(available(parameter));
  }
  return extension.finish();
}

} // namespace

Program withNamedChoices(const Program &program, bool isInput) {
  const auto isUndef = [&](ValueId id) { return id != none && program.value(id).op == Op::Undef; };
  if (std::ranges::count(program.graph().values, Op::Undef, &Value::op) == 0)
    return program;
  Graph graph = program.graph();
  const auto choice = [&](ValueId undef, BlockId block, std::vector<ValueId> &instructions) {
    const auto id = static_cast<ValueId>(graph.values.size());
    Value value{.op = Op::Opaque, .bits = program.value(undef).bits, .block = block, .name = "undef"};
    value.flags.pointer = program.value(undef).flags.pointer;
    value.flags.floating = program.value(undef).flags.floating;
    value.flags.unmodelled = !isInput || value.flags.pointer;
    value.flags.synthetic = true;
    graph.values.push_back(std::move(value));
    instructions.push_back(id);
    return id;
  };
  for (const BlockId block : program.order()) {
    std::vector<ValueId> instructions;
    for (const ValueId id : program.block(block).instructions) {
      const Value &user = program.value(id);
      for (std::size_t i = 0; user.op != Op::Phi && i < user.operands.size(); ++i)
        if (isUndef(user.operands[i])) {
          const ValueId chosen = choice(user.operands[i], block, instructions);
          graph.values[id].operands[i] = chosen;
        }
      instructions.push_back(id);
    }
    if (isUndef(program.block(block).condition))
      graph.blocks[block].condition = choice(program.block(block).condition, block, instructions);
    graph.blocks[block].instructions = std::move(instructions);
  }
  for (ValueId id = 0; id < program.graph().values.size(); ++id)
    for (std::size_t i = 0; i < program.value(id).incoming.size(); ++i)
      if (const Value &phi = program.value(id); isUndef(phi.operands[i])) {
        const ValueId chosen =
            choice(phi.operands[i], phi.incoming[i], graph.blocks[phi.incoming[i]].instructions);
        graph.values[id].operands[i] = chosen;
      }
  return orAbandon(Program::create(std::move(graph)));
}

Observable::Observable(const Question &question)
    : program(withCopies(question, originals, sources)), wanted(sources) {
  wanted.insert(wanted.end(), question.watched.begin(), question.watched.end());
  std::vector<ValueId> roots = wanted;
  for (const BlockId block : program.order()) {
    if (program.block(block).condition != none)
      roots.push_back(program.block(block).condition);
    for (const ValueId id : program.block(block).instructions)
      if (const Value &value = program.value(id); preconditionOf(value).notZero != none)
        roots.push_back(value.operands.back());
  }
  decisive = sourcesOf(program, std::move(roots), [](const Value &value) {
    return value.op != Op::Load && value.op != Op::Call && value.op != Op::Opaque;
  });
}

bool Observable::isChosen(ValueId id) const {
  const Value &value = program.value(id);
  return decisive[id] && isOneOf(value.op, Op::Load, Op::Call, Op::Opaque, Op::Freeze) &&
         !value.flags.zeroIfPoison;
}

} // namespace polydom::verification
