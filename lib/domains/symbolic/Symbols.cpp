#include "domains/symbolic/Symbols.h"

namespace polydom::domains {

Symbols::Symbols(const Program &program, Table &table, std::pmr::memory_resource &memory)
    : program(program), table(table), byValue(program.graph().values.size(), none, &memory),
      byLoop(program.loops().size(), none, &memory), owners(&memory), named(&memory) {
  owners.reserve(16);
  named.reserve(8);
}

Var Symbols::add(const Interval &range, Owner owner) {
  const Var var = table.addVariable(range);
  while (owners.size() < var)
    owners.emplace_back();
  owners.push_back(owner);
  return var;
}

Var Symbols::of(ValueId value) {
  if (byValue[value] == none) {
    byValue[value] = add(rangeOf(program.value(value)), {.value = value});
    named.push_back(value);
  }
  return byValue[value];
}

Var Symbols::counter(LoopId loop) {
  if (byLoop[loop] == none)
    byLoop[loop] = add({.lo = 0}, {.loop = loop});
  return byLoop[loop];
}

Var Symbols::scratch() {
  if (spare == none)
    spare = add({}, {});
  return spare;
}

} // namespace polydom::domains
