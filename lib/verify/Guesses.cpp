#include "verify/Guesses.h"

#include "verify/Subject.h"

namespace polydom::verification {

std::vector<bool> findGuesses(const Program &program, std::vector<ValueId> roots) {
  // From this position on, memory may hold bytes that are fixed but that the interpreter did not keep.
  std::uint32_t lossy = none;
  for (const BlockId block : program.order()) {
    if (program.block(block).condition != none)
      roots.push_back(program.block(block).condition);
    for (const ValueId id : program.block(block).instructions) {
      const Value &value = program.value(id);
      if (value.op == Op::Assume)
        roots.push_back(value.operands[0]);
      if (!value.flags.determined || (value.op != Op::Store && !value.flags.writes))
        continue;
      lossy = std::min(lossy, program.position(block));
      for (LoopId loop = program.loopOf(block); loop != none; loop = program.loop(loop).parent)
        lossy = std::min(lossy, program.loop(loop).begin);
    }
  }
  std::vector<bool> guesses = sourcesOf(program, std::move(roots));
  for (ValueId id = 0; id < guesses.size(); ++id) {
    const Value &value = program.value(id);
    const bool readsLost =
        value.op == Op::Load && value.lastWrite != none && program.position(value.block) >= lossy;
    guesses[id] = guesses[id] && (value.flags.determined || readsLost);
  }
  return guesses;
}

} // namespace polydom::verification
