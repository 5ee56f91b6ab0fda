#include "program/Validate.h"

#include "program/Instructions.h"

#include <algorithm>
#include <set>

namespace polydom {

namespace {

/// What is wrong, or null.
using Fault = const char *;

bool fits(const Integer &number, unsigned bits) {
  if (bits == unbounded || number == 0 || mpz_sizeinbase(number.get_mpz_t(), 2) < bits)
    return true;
  // Of the numbers with `bits` digits, only -2^(bits-1) fits.
  return number < 0 && mpz_sizeinbase(number.get_mpz_t(), 2) == bits &&
         mpz_scan1(number.get_mpz_t(), 0) == bits - 1;
}

bool needsWidth(const Value &value) {
  return isOneOf(value.op, Op::LShr, Op::UDiv, Op::URem, Op::UMin, Op::UMax, Op::ZExt) ||
         isOnBits(value.op) ||
         (value.op == Op::Compare ? isUnsigned(value.predicate) : value.flags.nuw && value.op != Op::Trunc);
}

class Validator {
public:
  Validator(Graph &graph, const ControlFlow &flow)
      : graph(graph), flow(flow), rank(graph.values.size(), none), marks(graph.blocks.size(), none) {}

  std::optional<Error> run() {
    for (BlockId block = 0; block < graph.blocks.size(); ++block)
      if (const Fault fault = rankInstructions(block))
        return Error{describeBlock(graph, block) + ": " + fault};
    for (ValueId id = 0; id < graph.values.size(); ++id)
      if (const Fault fault = checkValue(id))
        return Error{describeValue(id) + " " + fault};
    for (BlockId block = 0; block < graph.blocks.size(); ++block)
      if (const Fault fault = checkTerminator(block))
        return Error{describeBlock(graph, block) + ": " + fault};
    return {};
  }

private:
  std::string describeValue(ValueId id) const {
    const Value &value = graph.values[id];
    const std::string name = value.name.empty() ? "value " + std::to_string(id) : "'" + value.name + "'";
    return value.block < graph.blocks.size() ? describeBlock(graph, value.block) + ": " + name : name;
  }

  Fault rankInstructions(BlockId block) {
    std::uint32_t next = 0;
    bool pastPhis = false;
    for (const ValueId id : graph.blocks[block].instructions) {
      if (id >= graph.values.size() || graph.values[id].block != block || rank[id] != none)
        return "it lists an instruction that does not exist, belongs elsewhere or is listed twice";
      rank[id] = next++;
      if (graph.values[id].op == Op::Phi && pastPhis)
        return "a phi follows another instruction";
      pastPhis = graph.values[id].op != Op::Phi;
    }
    return nullptr;
  }

  /// Whether `id` has been computed by the time that `block` reaches the instruction of rank `before`.
  bool available(ValueId id, BlockId block, std::uint32_t before = none) const {
    const BlockId home = graph.values[id].block;
    if (home == none || !flow.reachable(block))
      return true;
    return home == block ? rank[id] < before : home < graph.blocks.size() && flow.dominates(home, block);
  }

  Fault checkValue(ValueId id) {
    Value &value = graph.values[id];
    if (belongsToNoBlock(value.op) ? value.block != none : rank[id] == none)
      return belongsToNoBlock(value.op) ? "may not stand in a block" : "stands in no block";
    for (const ValueId operand : value.operands)
      if (operand >= graph.values.size() || !hasResult(graph.values[operand]))
        return "has an operand that does not exist, or has no result";
    if (const Fault fault = checkTypes(value))
      return fault;
    if (value.range && (value.range->least > value.range->greatest || !fits(value.range->least, value.bits) ||
                        !fits(value.range->greatest, value.bits)))
      return "has a range that is empty, or does not fit its width";
    if (value.op == Op::Phi)
      return checkPhi(id);
    for (const ValueId operand : value.operands)
      if (!available(operand, value.block, rank[id]))
        return "uses a value whose definition does not dominate it";
    if (value.op == Op::Counter && flow.reachable(value.block)) {
      const LoopId loop = flow.places[value.block].loop;
      if (loop == none || flow.loops[loop].header != value.block)
        return "is a counter outside a loop header";
    }
    if (value.op == Op::Load && value.lastWrite != none && value.lastWrite >= graph.blocks.size())
      return "names a last write that does not exist";
    return nullptr;
  }

  Fault checkTypes(const Value &value) const {
    const std::size_t count = value.operands.size();
    const auto bits = [&](std::size_t i) { return graph.values[value.operands[i]].bits; };
    const auto uniform = [&](std::size_t from) {
      return std::all_of(value.operands.begin() + static_cast<std::ptrdiff_t>(from), value.operands.end(),
                         [&](ValueId operand) { return graph.values[operand].bits == value.bits; });
    };
    const auto narrower = [](unsigned a, unsigned b) { return a != unbounded && (b == unbounded || a < b); };
    const auto expect = [](bool holds, Fault fault) { return holds ? nullptr : fault; };
    if (count > 0 && needsWidth(value) && bits(0) == unbounded)
      return "reads an unbounded integer as unsigned";
    switch (value.op) {
    case Op::Constant:
      return expect(count == 0 && fits(value.constant, value.bits),
                    "is a constant that does not fit its width");
    case Op::Argument:
    case Op::Undef:
    case Op::Poison:
    case Op::Counter:
      return expect(count == 0, "takes no operands");
    case Op::Call:
      return checkCall(value);
    case Op::Float:
      return expect(count >= 1 && count <= 3 && bits(0) != unbounded && bits(0) <= 64 &&
                        value.bits != unbounded && value.bits <= 64,
                    "needs one to three operands and a result, of at most 64 bits");
    case Op::Promise:
      return expect((count == 0 || count == 2 || count == 3) && value.alignment != 0,
                    "needs no operand, or a base, an offset and an alignment");
    case Op::ByteSwap:
      return expect(count == 1 && uniform(0) && value.bits % 8 == 0, "needs one operand of whole bytes");
    case Op::Trunc:
      return expect(count == 1 && narrower(value.bits, bits(0)), "needs one wider operand");
    case Op::ZExt:
    case Op::SExt:
      return expect(count == 1 && narrower(bits(0), value.bits), "needs one narrower operand");
    case Op::Compare:
      return expect(count == 2 && bits(0) == bits(1) && value.bits == 1,
                    "needs two operands of one width, and gives an i1");
    case Op::Select:
      return expect(count == 3 && bits(0) == 1 && uniform(1),
                    "needs an i1 and two operands of its own width");
    case Op::Phi:
      return expect(count == value.incoming.size() && uniform(0),
                    "needs an operand of its own width for each incoming block");
    case Op::Load:
    case Op::Store:
      if (value.aliasing != none && value.aliasing >= graph.aliasing.size())
        return "names an entry of the aliasing table that does not exist";
      return expect((count == 2 || (count == 3 && value.op == Op::Store)) && value.constant >= 0 &&
                        value.alignment != 0,
                    "needs a base, an offset, a size and an alignment");
    case Op::Assume:
      return expect(count == 1 && bits(0) == 1, "needs one i1 operand");
    case Op::Opaque:
    case Op::Use:
      return nullptr;
    default:
      if (isBinaryOperator(value.op) || isMinOrMax(value.op))
        return expect(count == 2 && uniform(0), "needs two operands of its own width");
      return expect(count == 1 && uniform(0), "needs one operand of its own width");
    }
  }

  Fault checkCall(const Value &call) const {
    if (call.site == none)
      return call.operands.empty() ? nullptr : "takes no operands without a call site";
    if (call.site >= graph.callSites.size())
      return "names a call site that does not exist";
    const CallSite &site = graph.callSites[call.site];
    using enum CallSite::Kind;
    std::size_t least = 0;
    if (isOneOf(site.kind, Fill, Copy, Move, CompareBytes))
      least = 3;
    else if (isOneOf(site.kind, Reallocate, CompareStrings, CopyString, Overwrite))
      least = 2;
    else if (site.indirect ||
             isOneOf(site.kind, Free, Guard, BeginLifetime, EndLifetime, Length, RestoreStack))
      least = 1;
    return call.operands.size() >= least ? nullptr : "has too few operands";
  }

  Fault checkPhi(ValueId id) {
    Value &phi = graph.values[id];
    if (!flow.reachable(phi.block))
      return nullptr;
    const std::vector<BlockId> &predecessors = flow.places[phi.block].predecessors;
    for (const BlockId from : predecessors)
      marks[from] = id;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < phi.incoming.size(); ++i) {
      const BlockId from = phi.incoming[i];
      if (from < graph.blocks.size() && !flow.reachable(from))
        continue;
      if (from >= graph.blocks.size() || marks[from] != id)
        return "names a block that is no predecessor, or names one twice";
      marks[from] = none;
      if (!available(phi.operands[i], from))
        return "receives a value whose definition does not dominate that predecessor";
      phi.incoming[kept] = from;
      phi.operands[kept++] = phi.operands[i];
    }
    phi.incoming.resize(kept);
    phi.operands.resize(kept);
    return kept == predecessors.size() && kept > 0 ? nullptr : "lacks a value for some predecessor";
  }

  Fault checkTerminator(BlockId id) const {
    const BasicBlock &block = graph.blocks[id];
    const std::size_t count = block.successors.size();
    switch (block.terminator) {
    case Terminator::Jump:
      return count == 1 ? nullptr : "a jump needs one successor";
    case Terminator::Choice:
      if (isOneOf(block.chooser, Chooser::Caught, Chooser::Escaping) && count != 2)
        return "a call that may throw needs two successors";
      return count > 0 ? nullptr : "a choice needs a successor";
    case Terminator::Return:
    case Terminator::Unreachable:
      if (block.returned != none && (block.returned >= graph.values.size() || !available(block.returned, id)))
        return "its result does not exist, or does not dominate it";
      return count == 0 ? nullptr : "it leaves the program, but has successors";
    case Terminator::Branch:
    case Terminator::Switch:
      break;
    }
    if (block.condition >= graph.values.size() || !hasResult(graph.values[block.condition]))
      return "its condition does not exist";
    if (!available(block.condition, id))
      return "the definition of its condition does not dominate it";
    const unsigned bits = graph.values[block.condition].bits;
    if (block.terminator == Terminator::Branch)
      return count == 2 && bits == 1 ? nullptr : "a branch needs an i1 condition and two successors";
    if (count != block.cases.size() + 1)
      return "a switch needs a default successor, and one for each case";
    if (!std::ranges::all_of(block.cases, [&](const Integer &number) { return fits(number, bits); }))
      return "a case does not fit the width of the switch";
    const std::set<Integer> distinct(block.cases.begin(), block.cases.end());
    return distinct.size() == block.cases.size() ? nullptr : "a case occurs twice";
  }

  Graph &graph;
  const ControlFlow &flow;
  std::vector<std::uint32_t> rank; ///< Of each instruction within its block.
  std::vector<ValueId> marks;      ///< The phi that still expects a value from each block.
};

} // namespace

std::optional<Error> validate(Graph &graph, const ControlFlow &flow) { return Validator(graph, flow).run(); }

} // namespace polydom
