#include "program/Slice.h"

#include <algorithm>
#include <utility>

namespace polydom {

bool accessesMemory(const Program &program) {
  return std::ranges::any_of(program.graph().values, [](const Value &value) {
    return value.op == Op::Load || value.op == Op::Store || value.flags.signedStep ||
           value.flags.unsignedStep;
  });
}

std::vector<bool> sourcesOf(const Program &program, std::vector<ValueId> roots,
                            const std::function<bool(const Value &)> &follows) {
  std::vector<bool> marked(program.graph().values.size());
  while (!roots.empty()) {
    const ValueId id = roots.back();
    roots.pop_back();
    if (const Value &value = program.value(id); !marked[id] && follows(value))
      roots.insert(roots.end(), value.operands.begin(), value.operands.end());
    marked[id] = true;
  }
  return marked;
}

namespace {

using Need = Slice::Need;

bool inspectsStrings(CallSite::Kind kind) {
  using enum CallSite::Kind;
  return kind == Length || kind == CompareStrings || kind == CompareBytes;
}

class Slicer {
public:
  Slicer(const Program &program, std::uint32_t begin, std::uint32_t end, bool throughMemory)
      : program(program), begin(begin), end(end), throughMemory(throughMemory) {}

  Slice run(std::span<const ValueId> wanted) {
    require(wanted, Need::Number);
    for (const BlockId block : program.order().subspan(begin, end - begin)) {
      const BasicBlock &code = program.block(block);
      if (code.terminator == Terminator::Branch || code.terminator == Terminator::Switch)
        require({&code.condition, 1}, Need::Number);
      for (const ValueId id : code.instructions)
        addInstruction(id);
    }
    while (!work.empty()) {
      const ValueId id = work.back();
      work.pop_back();
      addOperands(program.value(id), slice.needs[id]);
    }
    return std::move(slice);
  }

private:
  void require(std::span<const ValueId> values, Need need) {
    for (const ValueId id : values)
      if (Need &known = slice.needs[id]; known < need) {
        known = need;
        work.push_back(id);
      }
  }

  void readMemory() {
    if (!std::exchange(slice.readsMemory, true))
      for (const BlockId block : program.order().subspan(begin, end - begin))
        for (const ValueId id : program.block(block).instructions)
          if (const Value &value = program.value(id);
              value.op == Op::Store ||
              (value.op == Op::Call && kindOfCall(program, value) != CallSite::Kind::External))
            require(value.operands, Need::Number);
  }

  /// What decides whether the instruction is undefined.
  void addInstruction(ValueId id) {
    const Value &value = program.value(id);
    const std::span<const ValueId> operands = value.operands;
    const Precondition precondition = preconditionOf(value);
    require(precondition.notPoison, precondition.notZero != none ? Need::Number : Need::Poison);
    if (precondition.quotientFits)
      if (const Value &divisor = program.value(operands[1]);
          divisor.op != Op::Constant || divisor.constant == -1)
        require(operands, Need::Number);
    if (!throughMemory)
      return;
    if (isOneOf(value.op, Op::Load, Op::Store, Op::Promise) && !operands.empty()) {
      // Nothing is known of the size of what an argument points to, so there any offset will do.
      const Value &base = program.value(operands[0]);
      const bool unlimited = base.op == Op::Argument && base.constant == 0 && !base.flags.global;
      require(operands.first(value.op == Op::Store ? 2 : operands.size()),
              unlimited ? Need::Poison : Need::Number);
    }
    if (value.op == Op::Call) {
      const CallSite::Kind kind = kindOfCall(program, value);
      if (kind != CallSite::Kind::External)
        require(operands, Need::Number);
      else if (value.site != none && program.graph().callSites[value.site].indirect)
        require(operands.last(1), Need::Number);
      if (kind == CallSite::Kind::Body || kind == CallSite::Kind::CopyString)
        readMemory();
    }
  }

  void addOperands(const Value &value, Need need) {
    if (value.block == none || program.position(value.block) < begin ||
        program.position(value.block) >= end || (!isComputed(value) && !throughMemory) ||
        (value.op == Op::Freeze && need == Need::Poison))
      return;
    if (value.op == Op::Load || (value.op == Op::Call && inspectsStrings(kindOfCall(program, value))))
      readMemory();
    if (value.op == Op::Call && (value.site == none || !program.graph().callSites[value.site].repeats))
      return;
    require(value.operands,
            !isComputed(value) || makesPoison(value, program.graph().values) ? Need::Number : need);
    if (value.op == Op::Select)
      require({value.operands.data(), 1}, Need::Number);
  }

  const Program &program;
  const std::uint32_t begin, end;
  const bool throughMemory;
  Slice slice;
  std::vector<ValueId> work;
};

} // namespace

Slice Slice::ofControl(const Program &program) {
  return Slicer(program, 0, static_cast<std::uint32_t>(program.order().size()), false).run({});
}

Slice Slice::throughMemory(const Program &program, std::uint32_t begin, std::uint32_t end,
                           std::span<const ValueId> wanted) {
  return Slicer(program, begin, end, true).run(wanted);
}

} // namespace polydom
