// The members of ProgramBuilder that make loads, stores and calls.
#include "polydom/program/Builder.h"

namespace polydom {
namespace {
constexpr unsigned addressBits = 64;
} // namespace

Array ProgramBuilder::array(std::string name, const ArraySpec &spec) {
  const unsigned bits = spec.bits.value_or(defaultBits);
  if (bits == unbounded)
    complain("the elements of the array '" + name + "' need a width");
  return {append({.op = Op::Argument,
                  .flags = {.pointer = true, .noAlias = spec.apart},
                  .bits = addressBits,
                  .name = std::move(name)}),
          bits};
}

/// An element takes whole bytes. An offset that overflows is poison, which makes the access undefined.
Value ProgramBuilder::access(Op op, const Array &array, const Expr &index) {
  const unsigned size = (array.bits + 7) / 8;
  Expr offset(this, idOf(index, addressBits));
  if (const unsigned bits = graph.values[offset.value].bits; bits != addressBits)
    offset = bits != unbounded && bits < addressBits ? sext(offset, addressBits)
                                                     : trunc(offset, addressBits, {.nsw = true});
  if (size > 1)
    offset = offset * size;
  return {.op = op, .operands = {idOf(array.base, addressBits), offset.value}, .constant = size};
}

Expr ProgramBuilder::load(Block block, const Array &array, const Expr &index, std::string name) {
  Value value = access(Op::Load, array, index);
  value.bits = array.bits;
  value.name = std::move(name);
  return appendTo(block, std::move(value));
}

void ProgramBuilder::store(Block block, const Array &array, const Expr &index, const Expr &value) {
  Value made = access(Op::Store, array, index);
  const ValueId stored = made.operands.emplace_back(idOf(value, array.bits));
  if (graph.values[stored].bits != array.bits)
    complain("block '" + at(block).name + "': a value stored in '" + graph.values[made.operands[0]].name +
             "' needs the " + std::to_string(array.bits) + " bits of its elements");
  appendTo(block, std::move(made));
}

Expr ProgramBuilder::call(Block block, std::string callee, const std::vector<Expr> &arguments,
                          const CallSpec &spec) {
  std::vector<ValueId> operands;
  operands.reserve(arguments.size());
  for (const Expr &argument : arguments)
    operands.push_back(idOf(argument, defaultBits));
  if (!operands.empty())
    appendTo(block, {.op = Op::Use, .operands = operands});
  graph.callSites.push_back({.callee = std::move(callee), .writesOthers = spec.writes});
  return appendTo(block,
                  {.op = Op::Call,
                   .flags = {.mayNotReturn = spec.mayNotReturn, .writes = spec.writes, .observable = true},
                   .bits = spec.resultBits,
                   .operands = std::move(operands),
                   .site = static_cast<std::uint32_t>(graph.callSites.size() - 1)});
}

} // namespace polydom
