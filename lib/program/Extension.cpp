#include "program/Extension.h"

#include "program/Instructions.h"
#include "program/interpret/Arithmetic.h"
#include "support/Budget.h"

namespace polydom {
namespace {

auto keyOf(const Value &value) {
  return std::tuple(value.op, value.predicate, value.bits, value.block, value.operands, value.constant);
}

} // namespace

Extension::Extension(Program program, bool derives) : original(std::move(program)), derives(derives) {
  const std::vector<Value> &values = original.graph().values;
  for (ValueId id = 0; id < values.size(); ++id)
    if (derives && values[id].flags.derived)
      known.emplace(keyOf(values[id]), id);
}

const Value &Extension::value(ValueId id) const {
  const std::size_t count = original.graph().values.size();
  return id < count ? original.value(id) : added[id - count];
}

ValueId Extension::add(Value fresh) {
  if (!fresh.operands.empty() && fresh.block == none)
    fresh.block = 0;
  for (const ValueId operand : fresh.operands) {
    const BlockId home = value(operand).block;
    if (home == none || original.dominates(home, fresh.block))
      continue;
    if (!original.dominates(fresh.block, home))
      unsupported("its operands are computed on different paths");
    fresh.block = home;
  }
  if (derives) {
    fresh.flags.derived = fresh.flags.expanded = true;
    fresh.flags.synthetic = fresh.name.empty();
  }
  const auto [entry, isNew] = known.try_emplace(keyOf(fresh), original.graph().values.size() + added.size());
  if (isNew)
    added.push_back(std::move(fresh));
  return entry->second;
}

ValueId Extension::constant(const Integer &number, unsigned bits) {
  return add({.op = Op::Constant, .bits = bits, .constant = arithmetic::wrap(number, bits)});
}

ValueId Extension::compare(Predicate predicate, ValueId a, ValueId b) {
  return add({.op = Op::Compare, .predicate = predicate, .bits = 1, .operands = {a, b}});
}

ValueId Extension::select(ValueId condition, ValueId a, ValueId b) {
  return add({.op = Op::Select, .bits = value(a).bits, .operands = {condition, a, b}});
}

ValueId Extension::binary(Op op, ValueId a, ValueId b) {
  const unsigned bits = value(a).bits;
  if (value(b).bits != bits)
    unsupported("its operands differ in width");
  const auto is = [&](ValueId id, int number) {
    return value(id).op == Op::Constant && value(id).constant == number;
  };
  if ((op == Op::Add && is(a, 0)) || (op == Op::Mul && is(a, 1)))
    return b;
  if ((op == Op::Add && is(b, 0)) || (op == Op::Mul && is(b, 1)))
    return a;
  if (op == Op::UDiv && (value(b).op != Op::Constant || is(b, 0)))
    return add({.op = op,
                .flags = {.synthetic = true, .derived = true},
                .bits = bits,
                .operands = {a, binary(Op::UMax, b, constant(1, bits))}});
  return add({.op = op, .bits = bits, .operands = {a, b}});
}

/// It is named after the header of the loop.
ValueId Extension::count(ValueId a, ValueId b, ValueId test) {
  const std::string stem =
      original.block(original.loop(original.loopOf(original.value(test).block)).header).name;
  const auto isTaken = [&](const std::string &name) {
    return std::ranges::count(original.graph().values, name, &Value::name) > 0 ||
           std::ranges::count(added, name, &Value::name) > 0;
  };
  std::string name = stem + ".count";
  for (unsigned suffix = 2; isTaken(name); ++suffix)
    name = stem + ".count" + std::to_string(suffix);
  return add({.op = value(a).bits == unbounded ? Op::SDiv : Op::UDiv,
              .bits = value(a).bits,
              .operands = {a, b},
              .name = std::move(name),
              .location = original.value(test).location});
}

ValueId Extension::sequentialMinimum(ValueId a, ValueId b) {
  const ValueId zero = constant(0, value(a).bits), least = binary(Op::UMin, a, b);
  return select(compare(Predicate::Eq, a, zero), zero, least);
}

ValueId Extension::resize(ValueId a, unsigned bits, Op extension) {
  const unsigned from = value(a).bits;
  const bool widens = from != unbounded && (bits == unbounded || from < bits);
  return from == bits ? a : add({.op = widens ? extension : Op::Trunc, .bits = bits, .operands = {a}});
}

ValueId Extension::counter(BlockId header, unsigned bits, Flags flags) {
  if (!headsLoop(original, header))
    unsupported("%" + original.block(header).name + " heads no loop");
  return add({.op = Op::Counter, .flags = flags, .bits = bits, .block = header});
}

/// The falling product i (i - 1) ... (i - k + 1) is a multiple of k!, so with enough extra bits to hold k!,
/// one division gives (i choose k) modulo 2^bits, provided that the product is taken whole.
ValueId Extension::recurrence(BlockId header, std::span<const ValueId> coefficients) {
  const unsigned bits = value(coefficients[0]).bits;
  if (coefficients.size() > 5)
    unsupported("it is a recurrence of a degree above 4");
  ValueId sum = coefficients[0];
  for (unsigned k = 1, factorial = 1; k < coefficients.size(); factorial *= ++k) {
    ValueId choose = counter(header, bits);
    if (k > 1) {
      const unsigned wide = std::max(bits, 64U) * k;
      const ValueId count = choose = counter(header, wide);
      for (unsigned j = 1; j < k; ++j)
        choose = binary(Op::Mul, choose, binary(Op::Sub, count, constant(j, wide)));
      choose = resize(binary(Op::UDiv, choose, constant(factorial, wide)), bits);
    }
    sum = binary(Op::Add, sum, binary(Op::Mul, coefficients[k], choose));
  }
  return sum;
}

ValueId Extension::speculate(Value copy, BlockId block) {
  copy.block = block;
  copy.flags.synthetic = true;
  const unsigned bits = copy.bits;
  ValueId fails = none;
  if (isDivision(copy.op) && !copy.flags.derived) {
    const auto equals = [&](ValueId id, const Integer &number) {
      return compare(Predicate::Eq, id, constant(number, bits));
    };
    // No operand may be poison either. Of the frozen ones, the result then makes no use.
    const ValueId dividend = copy.operands[0], divisor = copy.operands[1];
    for (ValueId &operand : copy.operands)
      operand = add({.op = Op::Freeze, .bits = bits, .operands = {operand}});
    const auto failure = [&](ValueId a, ValueId b) {
      const bool overflows = bits != unbounded && (copy.op == Op::SDiv || copy.op == Op::SRem);
      const ValueId least = equals(a, overflows ? Integer(1) << (bits - 1) : Integer(0));
      return binary(Op::Or, equals(b, 0), binary(Op::And, least, overflows ? equals(b, -1) : constant(0, 1)));
    };
    fails = failure(dividend, divisor);
    copy.operands[1] =
        select(failure(copy.operands[0], copy.operands[1]), constant(1, bits), copy.operands[1]);
  }
  // It is not shared with an equal value, whose flags may differ.
  const auto id = static_cast<ValueId>(original.graph().values.size() + added.size());
  added.push_back(std::move(copy));
  return fails == none ? id : select(fails, add({.op = Op::Poison, .bits = bits}), id);
}

BlockId Extension::tripwire(BlockId block, ValueId condition) {
  added.push_back({.op = Op::Freeze,
                   .flags = {.synthetic = true, .zeroIfPoison = true},
                   .bits = 1,
                   .block = block,
                   .operands = {condition}});
  tripwires.emplace_back(block, original.graph().values.size() + added.size() - 1);
  return static_cast<BlockId>(original.graph().blocks.size() + 2 * (tripwires.size() - 1));
}

/// Each tripwire is followed by a block that takes over the terminator.
static void addTripwire(Graph &graph, BlockId block, ValueId condition) {
  const auto wire = static_cast<BlockId>(graph.blocks.size()), rest = wire + 1;
  BasicBlock tail = graph.blocks[block], &head = graph.blocks[block];
  tail.instructions.clear();
  tail.mustProgress = false;
  tail.partOf = block;
  for (const BlockId next : tail.successors)
    for (const ValueId id : graph.blocks[next].instructions)
      std::ranges::replace(graph.values[id].incoming, block, rest);
  head.terminator = Terminator::Branch;
  head.chooser = Chooser::Input;
  head.condition = condition;
  head.successors = {wire, rest};
  head.cases.clear();
  graph.blocks.push_back({.name = tail.name,
                          .terminator = Terminator::Jump,
                          .successors = {rest},
                          .location = tail.location,
                          .partOf = block});
  graph.blocks.push_back(std::move(tail));
}

Program Extension::finish() const {
  if (added.empty())
    return original;
  Graph graph = original.graph();
  for (const Value &fresh : added) {
    if (fresh.block != none)
      graph.blocks[fresh.block].instructions.push_back(static_cast<ValueId>(graph.values.size()));
    graph.values.push_back(fresh);
  }
  for (const auto &[block, condition] : tripwires)
    addTripwire(graph, block, condition);
  return orAbandon(Program::create(std::move(graph)));
}

} // namespace polydom
