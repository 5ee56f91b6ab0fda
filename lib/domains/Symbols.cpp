#include "domains/Symbols.h"

namespace polydom::domains {

using rows::Int;

rows::Interval typeRange(unsigned bits) {
  if (bits == unbounded)
    return {};
  const Int half = Int::powerOfTwo(bits - 1);
  return {-half, half - 1};
}

Symbols::Symbols(const Program &program, rows::Table &table)
    : program(program), table(table), byValue(program.graph().values.size(), none),
      byLoop(program.loops().size(), none) {
  owners.reserve(16);
}

rows::Var Symbols::add(const rows::Interval &range, Owner owner) {
  const rows::Var var = table.addVariable(range);
  owners.resize(var + 1);
  owners[var] = owner;
  return var;
}

rows::Var Symbols::of(ValueId value) {
  if (byValue[value] == none) {
    byValue[value] = add(typeRange(program.value(value).bits), {.value = value});
    named.push_back(value);
  }
  return byValue[value];
}

rows::Var Symbols::counter(LoopId loop) {
  if (byLoop[loop] == none)
    byLoop[loop] = add({.lo = 0}, {.loop = loop});
  return byLoop[loop];
}

rows::Var Symbols::scratch() {
  if (spare == none)
    spare = add({.lo = 0}, {});
  return spare;
}

} // namespace polydom::domains
