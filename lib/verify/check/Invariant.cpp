#include "verify/check/Invariant.h"

#include "program/interpret/Arithmetic.h"
#include "program/interpret/Floats.h"

#include <algorithm>
#include <map>
#include <set>

namespace polydom::verification {
namespace {

/// Conditional constant propagation through one iteration. It supposes that the phis of the header keep their
/// first values, and starts again without those that turn out not to.
class Propagation {
public:
  Propagation(const Program &program, LoopId loop)
      : program(program), loop(loop), header(program.loop(loop).header) {}

  /// An invariant branch that is on every way round has stayed in the loop once, and so it always does. If
  /// all branches are invariant, every iteration takes the same way.
  bool run() {
    do
      walk();
    while (dropsChangingPhis());
    const auto isPassed = [&](BlockId exit) {
      return isInvariant(exit) && std::ranges::all_of(program.loop(loop).latches, [&](BlockId latch) {
               return !edges.contains({latch, header}) || program.dominates(exit, latch);
             });
    };
    return std::ranges::all_of(edges, [&](const Edge &edge) { return isInvariant(edge.first); }) ||
           std::ranges::all_of(edges, [&](const Edge &edge) {
             return program.contains(loop, edge.second) || isPassed(edge.first);
           });
  }

private:
  using Edge = std::pair<BlockId, BlockId>;
  /// In every iteration a value is this number or, without one, what `source` is. With neither, it varies.
  struct Known {
    std::optional<Integer> number{};
    ValueId source = none;
    bool varies() const { return !number && source == none; }
    bool operator==(const Known &) const = default;
  };

  bool isInside(BlockId block) const { return block != none && program.contains(loop, block); }

  Known of(ValueId id) const {
    const Value &value = program.value(id);
    if (value.op == Op::Constant)
      return {value.constant};
    if (!isInside(value.block))
      return {.source = value.op == Op::Undef ? none : id};
    const auto found = known.find(id);
    return found == known.end() ? Known() : found->second;
  }

  bool isInvariant(BlockId block) const {
    const BasicBlock &code = program.block(block);
    return code.terminator == Terminator::Jump || (code.condition != none && !of(code.condition).varies());
  }

  /// The back edges of inner loops have not been walked yet, and so all count.
  Known ofPhi(ValueId id) const {
    const Value &phi = program.value(id);
    if (changing.contains(id))
      return {};
    std::optional<Known> common;
    for (std::size_t i = 0; i < phi.incoming.size(); ++i) {
      const BlockId from = phi.incoming[i];
      const bool back = program.position(from) >= program.position(phi.block);
      if (phi.block == header ? back : !back && !edges.contains({from, phi.block}))
        continue;
      const Known next = of(phi.operands[i]);
      if (common && *common != next)
        return {.source = phi.block == header && !common->varies() && !next.varies() ? id : none};
      common = next;
    }
    return common.value_or(Known());
  }

  std::optional<Integer> fold(const Value &value) const {
    std::vector<Integer> numbers;
    for (const ValueId operand : value.operands)
      if (const Known given = of(operand); given.number && program.value(operand).bits != unbounded)
        numbers.push_back(*given.number);
    if (numbers.empty() || numbers.size() < value.operands.size() || value.bits == unbounded)
      return std::nullopt;
    const unsigned operandBits = program.value(value.operands[0]).bits;
    numbers.resize(3, Integer(numbers[0]));
    if (value.op == Op::Select || value.op == Op::Freeze)
      return numbers[numbers[0] != 0 ? 1 : 2];
    if (value.op == Op::Float) {
      const arithmetic::FloatAnswer answer = arithmetic::evaluateFloat(
          value, operandBits, {numbers[0].get_si(), numbers[1].get_si(), numbers[2].get_si()});
      return answer.settled && !answer.poison ? std::optional(Integer(answer.number)) : std::nullopt;
    }
    const arithmetic::Answer<Integer> answer = arithmetic::evaluate(
        {value.op, value.predicate, value.flags, value.bits, operandBits}, numbers[0], numbers[1]);
    return answer.poison || answer.undefined != nullptr ? std::nullopt : std::optional(answer.number);
  }

  Known ofInstruction(ValueId id) const {
    const Value &value = program.value(id);
    if (value.op == Op::Phi)
      return ofPhi(id);
    if (std::ranges::any_of(value.operands, [&](ValueId operand) { return of(operand).varies(); }))
      return {};
    if (value.op == Op::Load)
      return {.source = value.flags.observable || isInside(value.lastWrite) ? none : id};
    if (value.op > Op::Select && value.op != Op::Float)
      return {};
    if (std::optional<Integer> number = fold(value))
      return {std::move(number)};
    // These may choose their result anew each time.
    const bool chooses =
        value.op == Op::Freeze || (value.op == Op::Float && value.floatOp != FloatOp::Compare);
    return {.source = chooses ? none : id};
  }

  void walk() {
    known.clear();
    edges.clear();
    const Loop &whole = program.loop(loop);
    for (const BlockId block : program.order().subspan(whole.begin, whole.end - whole.begin)) {
      const auto leadsHere = [&](BlockId from) { return edges.contains({from, block}); };
      if (block != header && std::ranges::none_of(program.predecessors(block), leadsHere))
        continue;
      const BasicBlock &code = program.block(block);
      for (const ValueId id : code.instructions)
        known[id] = ofInstruction(id);
      if (const Known test = code.terminator == Terminator::Branch ? of(code.condition) : Known();
          test.number)
        edges.insert({block, code.successors[*test.number != 0 ? 0 : 1]});
      else
        for (const BlockId next : code.successors)
          edges.insert({block, next});
    }
  }

  bool dropsChangingPhis() {
    const std::size_t before = changing.size();
    for (const ValueId id : program.block(header).instructions) {
      const Value &phi = program.value(id);
      for (std::size_t i = 0; i < phi.incoming.size(); ++i)
        if (edges.contains({phi.incoming[i], header}) && of(phi.operands[i]) != of(id))
          changing.insert(id);
    }
    return changing.size() > before;
  }

  const Program &program;
  const LoopId loop;
  const BlockId header;
  std::set<ValueId> changing;
  std::map<ValueId, Known> known;
  std::set<Edge> edges; ///< Those that may be taken.
};

} // namespace

bool hasInvariantExits(const Program &program, LoopId loop) { return Propagation(program, loop).run(); }

} // namespace polydom::verification
