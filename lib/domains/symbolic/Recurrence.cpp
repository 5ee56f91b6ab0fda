#include "domains/symbolic/Recurrence.h"

#include "domains/symbolic/Symbols.h"
#include "program/Instructions.h"

#include <algorithm>

namespace polydom::domains {

namespace {

/// The search recurses along the chain, and gives up on longer ones.
constexpr unsigned maxChain = 256;

/// Finds by how much values of the loop exceed the phi. Casts keep that difference modulo 2^bits as long as
/// they keep the phi's bits.
class Offsets {
public:
  Offsets(const Program &program, ValueId phi, const std::function<std::optional<Int>(ValueId)> &constantOf)
      : program(program), phi(phi), loop(program.loopOf(program.value(phi).block)), constantOf(constantOf) {}

  /// The one offset of the operands that come from inside the loop.
  std::optional<Int> common(const Value &join) {
    std::optional<Int> offset;
    for (std::size_t index = 0; index < join.operands.size(); ++index) {
      if (!program.contains(loop, join.incoming[index]))
        continue;
      const std::optional<Int> next = of(join.operands[index]);
      if (!next || (offset && *offset != *next))
        return std::nullopt;
      offset = next;
    }
    return offset;
  }

  struct Link {
    ValueId value;
    Int offset;
  };
  std::vector<Link> links;
  Recurrence found;

private:
  std::optional<Int> of(ValueId id) {
    if (id == phi)
      return 0;
    if (const auto known = std::ranges::find(links, id, &Link::value); known != links.end())
      return known->offset;
    const Value &value = program.value(id);
    const unsigned bits = program.value(phi).bits;
    const bool keepsBits = value.bits == unbounded || (bits != unbounded && value.bits >= bits);
    if (value.block == none || !program.contains(loop, value.block) || !keepsBits || ++visited > maxChain)
      return std::nullopt;
    const std::optional<Int> offset = through(value);
    if (offset)
      links.push_back({id, *offset});
    return offset;
  }

  std::optional<Int> through(const Value &value) {
    switch (value.op) {
    case Op::Phi:
      return headsLoop(program, value.block) ? std::nullopt : common(value);
    case Op::Trunc:
    case Op::ZExt:
    case Op::SExt:
      found.neverWraps &=
          value.op == Op::SExt || (value.op == Op::Trunc ? value.flags.nsw : value.flags.nneg);
      return of(value.operands[0]);
    case Op::Or:
      return value.flags.disjoint ? added(value) : std::nullopt;
    case Op::Xor:
      found.neverWraps = false;
      return value.bits == 1 ? added(value) : std::nullopt;
    case Op::Add:
    case Op::Sub:
      found.neverWraps &= value.flags.nsw || value.bits == unbounded;
      return added(value);
    default:
      return std::nullopt;
    }
  }

  std::optional<Int> added(const Value &value) {
    const bool subtracts = value.op == Op::Sub;
    std::optional<Int> constant = constantOf(value.operands[1]);
    const ValueId other = value.operands[constant ? 0 : 1];
    if (!constant && !subtracts)
      constant = constantOf(value.operands[0]);
    const std::optional<Int> offset = constant ? of(other) : std::nullopt;
    if (!offset)
      return std::nullopt;
    return subtracts ? *offset - *constant : *offset + *constant;
  }

  const Program &program;
  ValueId phi;
  LoopId loop;
  const std::function<std::optional<Int>(ValueId)> &constantOf;
  unsigned visited = 0;
};

/// See Recurrence::heldBy. Only the header's test is looked at.
std::optional<Predicate> holdingTest(const Program &program, ValueId phi, bool rises) {
  const BlockId header = program.value(phi).block;
  const BasicBlock &block = program.block(header);
  const LoopId loop = program.loopOf(header);
  if (block.terminator != Terminator::Branch || !program.contains(loop, block.successors[0]) ||
      program.contains(loop, block.successors[1]))
    return std::nullopt;
  const Value &test = program.value(block.condition);
  if (test.op != Op::Compare || (test.operands[0] != phi && test.operands[1] != phi))
    return std::nullopt;
  const bool isLess = (test.operands[0] == phi) == rises;
  if (test.predicate == (isLess ? Predicate::Slt : Predicate::Sgt))
    return Predicate::Slt;
  return test.predicate == (isLess ? Predicate::Ult : Predicate::Ugt) ? std::optional(Predicate::Ult)
                                                                      : std::nullopt;
}

} // namespace

bool isClosed(const Program &program, ValueId id, unsigned depth) {
  const Value &value = program.value(id);
  if (value.op == Op::Constant)
    return true;
  return depth > 0 && value.op != Op::Phi && value.op != Op::Load && !value.operands.empty() &&
         std::ranges::all_of(value.operands,
                             [&](ValueId operand) { return isClosed(program, operand, depth - 1); });
}

ValueId carriedValue(const Program &program, ValueId id) {
  const Value &phi = program.value(id);
  ValueId carried = none;
  for (std::size_t index = 0; index < phi.operands.size(); ++index)
    if (program.contains(program.loopOf(phi.block), phi.incoming[index])) {
      const Value &next = program.value(phi.operands[index]),
                  &last = carried == none ? next : program.value(carried);
      if (&next != &last &&
          (next.op != Op::Constant || last.op != Op::Constant || next.constant != last.constant))
        return none;
      carried = phi.operands[index];
    }
  return carried;
}

std::optional<Recurrence> findRecurrence(const Program &program, ValueId phi,
                                         const std::function<std::optional<Int>(ValueId)> &constantOf) {
  const unsigned bits = program.value(phi).bits;
  Offsets offsets(program, phi, constantOf);
  const std::optional<Int> step = offsets.common(program.value(phi));
  if (!step)
    return std::nullopt;
  Recurrence &found = offsets.found;
  found.step = *step;
  const Value &first = program.value(offsets.links.empty() ? phi : offsets.links[0].value);
  if (offsets.links.size() == 1 && *step != 0 && (first.op == Op::Add || first.op == Op::Sub)) {
    found.increment = offsets.links[0].value;
    if (!found.neverWraps && !first.flags.nuw && abs(*step) == 1 && bits > 1)
      found.heldBy = holdingTest(program, phi, *step > 0);
    if (first.flags.nuw && bits != unbounded) {
      const Int modulus = Int::powerOfTwo(bits);
      found.unsignedStep =
          *step + (first.op == Op::Add ? (*step < 0 ? modulus : 0) : (*step > 0 ? -modulus : 0));
    }
  } else {
    std::ranges::transform(offsets.links, std::back_inserter(found.chain), &Offsets::Link::value);
  }
  if (!found.neverWraps)
    found.step = wrapped(*step, bits);
  return std::move(found);
}

} // namespace polydom::domains
