#include "polydom/program/Builder.h"

#include "program/Instructions.h"
#include "program/Reducible.h"
#include "program/build/LastWrites.h"
#include "program/build/Schedule.h"
#include "program/interpret/Arithmetic.h"

#include <stdexcept>

namespace polydom {
namespace {

Flags flagsOf(Wrap wrap) {
  return {.nsw = wrap == Wrap::Nsw || wrap == Wrap::NswNuw, .nuw = wrap == Wrap::Nuw || wrap == Wrap::NswNuw};
}

} // namespace

Expr Expr::combine(Op op, const std::vector<Expr> &operands, Flags flags, Predicate predicate) {
  for (const Expr &operand : operands)
    if (operand.builder)
      return operand.builder->operation(op, operands, flags, predicate);
  throw std::invalid_argument(
      "polydom: an operator needs a value of the program; see ProgramBuilder::constant");
}

ProgramBuilder::ProgramBuilder(std::string name, unsigned bits)
    : graph{.name = std::move(name)}, defaultBits(bits) {}

void ProgramBuilder::complain(std::string message) {
  if (misuse.empty())
    misuse = std::move(message);
}

Expr ProgramBuilder::append(Value value) {
  graph.values.push_back(std::move(value));
  return {this, static_cast<ValueId>(graph.values.size() - 1)};
}

Expr ProgramBuilder::appendTo(Block block, Value value) { return place(block, append(std::move(value))); }

unsigned ProgramBuilder::widthOf(std::span<const Expr> operands) const {
  for (const Expr &operand : operands)
    if (operand.builder == this)
      return graph.values[operand.value].bits;
  return defaultBits;
}

ValueId ProgramBuilder::idOf(const Expr &value, unsigned bits) {
  if (value.builder && value.builder != this)
    complain("a value belongs to another builder");
  return value.builder == this ? value.value : constant(value.number, bits).value;
}

BasicBlock &ProgramBuilder::at(Block block) {
  if (block.id < graph.blocks.size())
    return graph.blocks[block.id];
  complain("a block was not made by this builder");
  return graph.blocks.emplace_back();
}

Expr ProgramBuilder::parameter(std::string name, Width bits, std::optional<Range> range) {
  return append({.op = Op::Argument,
                 .bits = bits.value_or(defaultBits),
                 .range = std::move(range),
                 .name = std::move(name)});
}

/// A number may be written as signed or as unsigned.
Expr ProgramBuilder::constant(const Integer &number, Width width) {
  const unsigned bits = width.value_or(defaultBits);
  const Integer kept = arithmetic::wrap(number, bits);
  if (kept != number && arithmetic::asUnsigned(number, bits) != number)
    complain("the constant " + number.get_str() + " does not fit in " + std::to_string(bits) + " bits");
  return append({.op = Op::Constant, .bits = bits, .constant = kept});
}

Expr ProgramBuilder::undef(Width bits) {
  return append({.op = Op::Undef, .bits = bits.value_or(defaultBits), .name = "undef"});
}

Expr ProgramBuilder::operation(Op op, const std::vector<Expr> &operands, Flags flags, Predicate predicate) {
  const bool selects = op == Op::Select && !operands.empty();
  const unsigned bits = widthOf(std::span(operands).subspan(selects));
  Value value{.op = op, .predicate = predicate, .flags = flags, .bits = op == Op::Compare ? 1 : bits};
  for (const Expr &operand : operands)
    value.operands.push_back(idOf(operand, selects && value.operands.empty() ? 1 : bits));
  return append(std::move(value));
}

Expr ProgramBuilder::apply(Op op, const std::vector<Expr> &operands, Flags flags) {
  return operation(op, operands, flags, Predicate::Eq);
}

Expr ProgramBuilder::add(const Expr &a, const Expr &b, Wrap wrap) {
  return apply(Op::Add, {a, b}, flagsOf(wrap));
}
Expr ProgramBuilder::sub(const Expr &a, const Expr &b, Wrap wrap) {
  return apply(Op::Sub, {a, b}, flagsOf(wrap));
}
Expr ProgramBuilder::mul(const Expr &a, const Expr &b, Wrap wrap) {
  return apply(Op::Mul, {a, b}, flagsOf(wrap));
}

Expr ProgramBuilder::compare(Predicate predicate, const Expr &a, const Expr &b, Flags flags) {
  return operation(Op::Compare, {a, b}, flags, predicate);
}

Expr ProgramBuilder::select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse) {
  return apply(Op::Select, {condition, ifTrue, ifFalse});
}

Expr ProgramBuilder::cast(Op op, const Expr &a, unsigned bits, Flags flags) {
  return append({.op = op, .flags = flags, .bits = bits, .operands = {idOf(a, defaultBits)}});
}

Expr ProgramBuilder::trunc(const Expr &a, unsigned bits, Flags flags) {
  return cast(Op::Trunc, a, bits, flags);
}
Expr ProgramBuilder::zext(const Expr &a, unsigned bits, Flags flags) {
  return cast(Op::ZExt, a, bits, flags);
}
Expr ProgramBuilder::sext(const Expr &a, unsigned bits) { return cast(Op::SExt, a, bits, {}); }

Expr ProgramBuilder::named(std::string name, const Expr &value) {
  const ValueId id = idOf(value, defaultBits);
  graph.values[id].name = std::move(name);
  return {this, id};
}

Expr ProgramBuilder::place(Block block, const Expr &value) {
  const ValueId id = idOf(value, defaultBits);
  BasicBlock &home = at(block);
  if (graph.values[id].block != none) {
    complain("block '" + home.name + "': a value that is placed here already stands in a block");
  } else if (!belongsToNoBlock(graph.values[id].op)) {
    graph.values[id].block = block;
    home.instructions.push_back(id);
  }
  return {this, id};
}

Expr ProgramBuilder::opaque(Block block, std::string name, Width bits, std::optional<Range> range) {
  return appendTo(block, {.op = Op::Opaque,
                          .bits = bits.value_or(defaultBits),
                          .range = std::move(range),
                          .name = std::move(name)});
}

void ProgramBuilder::assume(Block block, const Expr &condition) {
  appendTo(block, {.op = Op::Assume, .operands = {idOf(condition, 1)}});
}

Expr ProgramBuilder::phi(Block block, std::string name, const std::vector<std::pair<Block, Expr>> &incoming,
                         Width bits) {
  for (const auto &[from, value] : incoming)
    if (!bits && value.builder == this)
      bits = graph.values[value.value].bits;
  Expr result = appendTo(block, {.op = Op::Phi, .bits = bits.value_or(defaultBits), .name = std::move(name)});
  for (const auto &[from, value] : incoming)
    addIncoming(result, from, value);
  return result;
}

void ProgramBuilder::addIncoming(const Expr &phi, Block from, const Expr &value) {
  const ValueId id = idOf(phi, defaultBits), operand = idOf(value, graph.values[id].bits);
  if (graph.values[id].op != Op::Phi)
    complain("block '" + at(from).name + "': the value that it passes on goes to no phi");
  graph.values[id].operands.push_back(operand);
  graph.values[id].incoming.push_back(from);
}

Induction ProgramBuilder::induction(Block header, std::string name, const InductionSpec &spec) {
  const unsigned bits = widthOf(std::vector{spec.start, spec.step});
  const Expr variable = phi(header, name, {}, bits);
  const Expr next = named(std::move(name) + ".next", add(variable, spec.step, spec.wrap));
  recurrences.push_back({variable.value, idOf(spec.start, bits), next.value});
  return {variable, next};
}

Expr ProgramBuilder::counter(Block header, std::string name, Width bits) {
  return appendTo(header, {.op = Op::Counter, .bits = bits.value_or(defaultBits), .name = std::move(name)});
}

Block ProgramBuilder::block(std::string name) {
  graph.blocks.push_back({.name = std::move(name), .terminator = Terminator::Return});
  return {static_cast<BlockId>(graph.blocks.size() - 1)};
}

void ProgramBuilder::terminate(Block from, Terminator terminator, std::vector<BlockId> successors,
                               ValueId condition) {
  BasicBlock &block = at(from);
  block.terminator = terminator;
  block.successors = std::move(successors);
  block.condition = condition;
  block.cases.clear();
}

void ProgramBuilder::jump(Block from, Block to) { terminate(from, Terminator::Jump, {to}); }

void ProgramBuilder::branch(Block from, const Expr &condition, Block ifTrue, Block ifFalse) {
  terminate(from, Terminator::Branch, {ifTrue, ifFalse}, idOf(condition, 1));
}

void ProgramBuilder::switchOn(Block from, const Expr &value,
                              const std::vector<std::pair<Integer, Block>> &cases, Block otherwise) {
  const ValueId condition = idOf(value, defaultBits);
  terminate(from, Terminator::Switch, {otherwise}, condition);
  for (const auto &[number, target] : cases) {
    Integer kept = graph.values[constant(number, graph.values[condition].bits).value].constant;
    at(from).cases.push_back(std::move(kept));
    at(from).successors.push_back(target);
  }
}

void ProgramBuilder::choose(Block from, const std::vector<Block> &successors) {
  terminate(from, Terminator::Choice, {successors.begin(), successors.end()});
}

void ProgramBuilder::leave(Block from) { terminate(from, Terminator::Return, {}); }
void ProgramBuilder::unreachable(Block from) { terminate(from, Terminator::Unreachable, {}); }
void ProgramBuilder::mustProgress(Block header) { at(header).mustProgress = true; }

/// A new block that takes over the terminator of `from`, and its place in the successors' phis.
Block ProgramBuilder::splitAfter(Block from, std::string name) {
  const Block after = block(std::move(name));
  const BasicBlock old = at(from);
  terminate(after, old.terminator, old.successors, old.condition);
  at(after).cases = old.cases;
  for (const BlockId successor : old.successors)
    for (const ValueId id : at({successor}).instructions)
      for (BlockId &source : graph.values[id].incoming)
        source = source == from.id ? after.id : source;
  return after;
}

CountedLoop ProgramBuilder::countedLoop(Block from, const std::string &name, const CountedLoopSpec &spec) {
  const Block header = block(name + ".cond"), body = block(name + ".body"), latch = block(name + ".inc");
  const Block after = splitAfter(from, name + ".end");
  const Expr start(this, idOf(spec.start, widthOf(std::vector{spec.start, spec.bound, spec.step})));
  const Induction index = induction(header, name, {start, spec.step, spec.wrap});
  jump(from, header);
  branch(header, compare(spec.test, index, spec.bound), body, after);
  jump(body, latch);
  jump(latch, header);
  return {index, header, body, latch, after};
}

Conditional ProgramBuilder::conditional(Block from, const std::string &name, const Expr &condition) {
  const Block then = block(name + ".then"), otherwise = block(name + ".else");
  const Block after = splitAfter(from, name + ".end");
  branch(from, condition, then, otherwise);
  jump(then, after);
  jump(otherwise, after);
  return {then, otherwise, after};
}

Result<Program> ProgramBuilder::tryFinish() const {
  if (!misuse.empty())
    return Error{misuse};
  Graph result = graph;
  const Result<ControlFlow> flow = reducibleFlowOf(result);
  if (!flow)
    return flow.error();
  for (const Recurrence &recurrence : recurrences) {
    Value &phi = result.values[recurrence.phi];
    phi.operands.clear();
    phi.incoming.clear();
    for (const BlockId from : flow->places[phi.block].predecessors) {
      phi.incoming.push_back(from);
      phi.operands.push_back(flow->dominates(phi.block, from) ? recurrence.next : recurrence.start);
    }
    if (flow->reachable(phi.block) && (phi.operands.empty() || phi.operands.back() != recurrence.next))
      return Error{describeBlock(result, phi.block) + ": it has the induction variable '" + phi.name +
                   "', but is no loop header"};
  }
  schedule(result, *flow);
  findLastWrites(result, *flow);
  return Program::create(std::move(result));
}

Program ProgramBuilder::finish() const {
  Result<Program> program = tryFinish();
  if (!program)
    throw std::invalid_argument("polydom: " + program.error().message);
  return *std::move(program);
}

} // namespace polydom
