#include "polydom/formats/ReplayIr.h"

#include "domains/symbolic/Symbols.h"
#include "polydom/program/Print.h"
#include "verify/PointText.h"
#include "verify/prove/Subject.h"
#include "verify/witness/Observable.h"

#include <fmt/core.h>

#include <array>

namespace polydom {
namespace {

/// A loop that never ends is followed for so many iterations.
constexpr long patience = 1L << 24;

/// Keeps what decides control flow, without flags, and calls the driver for choices and to report progress.
class Instrumenter {
public:
  Instrumenter(const verification::Subject &subject, const Witness &witness)
      : subject(subject), witness(witness), observed(subject.question), program(observed.program),
        ids(program.graph().values.size(), none) {}

  std::string function() {
    graph.name = "replayed";
    graph.blocks = program.graph().blocks;
    for (BasicBlock &block : graph.blocks) {
      block.instructions.clear();
      block.mustProgress = false;
      block.returned = none;
      block.chooser = Chooser::Input;
    }
    for (const ValueId id : program.arguments())
      if (observed.decisive[id])
        arguments.push_back(id);
    for (ValueId id = 0; id < ids.size(); ++id)
      if (observed.decisive[id] && program.value(id).block == none)
        copy(id);
    for (const BlockId block : program.order())
      copyBlock(block);
    for (const auto &[original, own] : phis)
      for (const ValueId operand : program.value(original).operands)
        graph.values[own].operands.push_back(ids[operand]);
    for (BlockId block = 0; block < graph.blocks.size(); ++block)
      if (program.position(block) == none)
        graph.blocks[block] = {.name = program.block(block).name};
    return toString(orAbandon(Program::create(std::move(graph))), callees);
  }

  std::vector<ValueId> arguments;
  /// The width of each table of choices, by the value that reads it; `none` for successors.
  std::map<ValueId, unsigned> tables;

private:
  ValueId add(Value value) {
    if (value.bits == unbounded)
      throw Abandoned{{"LLVM has no unbounded integers", Error::Kind::Unsupported}};
    const auto id = static_cast<ValueId>(graph.values.size());
    if (value.block != none)
      graph.blocks[value.block].instructions.push_back(id);
    graph.values.push_back(std::move(value));
    return id;
  }
  ValueId emit(Op op, unsigned bits, std::vector<ValueId> operands) {
    return add({.op = op, .bits = bits, .block = current, .operands = std::move(operands)});
  }
  ValueId constant(const Integer &number, unsigned bits = 64) {
    return add({.op = Op::Constant, .bits = bits, .constant = number});
  }
  ValueId call(std::string callee, std::vector<ValueId> operands, unsigned bits = 1) {
    const ValueId id = emit(Op::Opaque, bits, std::move(operands));
    callees[id] = std::move(callee);
    return id;
  }
  ValueId resize(ValueId id, unsigned bits, Op extension) {
    const unsigned from = graph.values[id].bits;
    return from == bits ? id : emit(from < bits ? extension : Op::Trunc, bits, {id});
  }

  void copy(ValueId id) {
    const Value &value = program.value(id);
    Value own{.op = value.op == Op::Poison ? Op::Constant : value.op,
              .predicate = value.predicate,
              .floatOp = value.floatOp,
              .bits = value.bits,
              .block = value.block,
              .incoming = value.incoming,
              .constant = value.constant,
              .name = value.name};
    if (observed.isChosen(id)) {
      tables[id] = value.bits;
      graph.values[ids[id] = call(fmt::format("choose.{}", id), {}, value.bits)].name = value.name;
    } else if (value.op == Op::Counter) {
      ids[id] = resize(counters.at(program.loopOf(current)), value.bits, Op::ZExt);
    } else if (value.op == Op::Phi) {
      phis.emplace_back(id, ids[id] = add(std::move(own)));
    } else {
      for (const ValueId operand : value.operands)
        own.operands.push_back(ids[operand]);
      ids[id] = add(std::move(own));
    }
  }

  void addCounter(LoopId loop) {
    const ValueId counter = counters[loop] = emit(Op::Phi, 64, {}), zero = constant(0);
    const ValueId next = emit(Op::Add, 64, {counter, constant(1)});
    graph.values[counter].name = "iteration";
    for (const BlockId from : program.predecessors(current)) {
      graph.values[counter].incoming.push_back(from);
      graph.values[counter].operands.push_back(program.contains(loop, from) ? next : zero);
    }
  }

  void copyBlock(BlockId block) {
    current = block;
    const BasicBlock &code = program.block(block);
    for (const bool isPhi : {true, false}) {
      for (const ValueId id : code.instructions)
        if (observed.decisive[id] && (program.value(id).op == Op::Phi) == isPhi)
          copy(id);
      if (isPhi && headsLoop(program, block))
        addCounter(program.loopOf(block));
    }
    addProbes();
    BasicBlock &own = graph.blocks[block];
    if (code.terminator == Terminator::Choice) {
      own.terminator = Terminator::Switch;
      own.condition = call(fmt::format("choose.{}", none), {}, tables[none] = 32);
      for (std::size_t index = 1; index < code.successors.size(); ++index)
        own.cases.emplace_back(index);
    } else if (code.condition != none) {
      own.condition = ids[code.condition];
    }
  }

  ValueId hasCounter(LoopId loop, const Integer &wanted) {
    return emit(Op::Compare, 1, {counters.at(loop), constant(wanted.fits_slong_p() ? wanted : -1)});
  }

  ValueId hasDimension(LoopId loop, const Integer &wanted) {
    const ValueId variable = subject.variableOf(loop);
    if (variable == none)
      return hasCounter(loop, wanted);
    const unsigned bits = program.value(variable).bits;
    const Integer asSigned = domains::wrapped(Int(wanted), bits).toInteger();
    if (subject.reading(variable, asSigned) != wanted) // It lies outside the variable's type.
      return constant(0, 1);
    return emit(Op::Compare, 1, {ids[variable], constant(asSigned, bits)});
  }

  void addProbes() {
    const domains::Scope &scope = subject.scope;
    const auto inRegion = [&](BlockId block) { return scope.contains(block); };
    if (!inRegion(current) && std::ranges::any_of(program.predecessors(current), inRegion))
      call("left", {});
    if (current == subject.claim.region.entry) {
      std::vector<ValueId> operands = {scope.isHeader(current) ? counters.at(scope.loopOf(current))
                                                               : constant(0)};
      for (std::size_t index = 0; index < observed.sources.size(); ++index)
        operands.push_back(resize(ids[observed.sources[index]], 64,
                                  subject.parameters[index].isUnsigned ? Op::ZExt : Op::SExt));
      call("entered", std::move(operands));
    }
    if (current != witness.block || witness.kind == Witness::Kind::OutsideContext)
      return;
    ValueId matches = constant(-1, 1);
    const std::vector<LoopId> loops = scope.loopsAround(current);
    for (std::size_t depth = 0; depth < loops.size(); ++depth) {
      const ValueId same = depth < witness.iteration.size()
                               ? hasDimension(loops[depth], witness.iteration[depth])
                               : hasCounter(loops[depth], patience);
      matches = depth == 0 ? same : emit(Op::And, 1, {matches, same});
    }
    call("instance", {matches});
  }

  Int::Lease lease;
  const verification::Subject &subject;
  const Witness &witness;
  const verification::Observable observed;
  const Program &program;
  Graph graph;
  std::vector<ValueId> ids;
  std::vector<std::pair<ValueId, ValueId>> phis;
  std::map<LoopId, ValueId> counters;
  std::map<ValueId, std::string> callees;
  BlockId current = 0;
};

std::string textConstant(std::string_view name, std::string_view text) {
  return fmt::format("@{} = private constant [{} x i8] c\"{}\\00\"\n", name, text.size() + 1,
                     escaped(text, "\"\\"));
}

/// Gives the choices in turn, and the last one from then on.
std::string chooser(ValueId id, unsigned bits, const Witness &witness) {
  std::vector<std::string> numbers;
  for (const Binding &choice : witness.choices)
    if (choice.value == id)
      numbers.push_back(fmt::format("i{} {}", bits, choice.number.get_str()));
  if (numbers.empty())
    return fmt::format("define i{0} @choose.{1}() {{\n  ret i{0} 0\n}}\n", bits, id);
  return fmt::format(R"(@choices.{1} = private constant [{2} x i{0}] [{3}]
@used.{1} = private global i64 0
define i{0} @choose.{1}() {{
  %used = load i64, ptr @used.{1}
  %more = add i64 %used, 1
  %next = call i64 @llvm.umin.i64(i64 %more, i64 {4})
  store i64 %next, ptr @used.{1}
  %place = getelementptr i{0}, ptr @choices.{1}, i64 %used
  %choice = load i{0}, ptr %place
  ret i{0} %choice
}}
)",
                     bits, id, numbers.size(), listed(numbers), numbers.size() - 1);
}

constexpr const char *driver = R"(
@entries = private global i64 0
@watching = private global i1 false
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare void @exit(i32)

define void @finish(i1 %happened) {{
  %text = select i1 %happened, ptr @yes, ptr @no
  call i32 @puts(ptr %text)
  %agrees = icmp eq i1 %happened, {claimed}
  %status = zext i1 %agrees to i32
  call void @exit(i32 %status)
  unreachable
}}

define i1 @instance(i1 %matches) {{
  %watching = load i1, ptr @watching
  %seen = and i1 %watching, %matches
  br i1 %seen, label %report, label %done
report:
  call void @finish(i1 true)
  unreachable
done:
  ret i1 false
}}

define i1 @left() {{
  %watching = load i1, ptr @watching
  br i1 %watching, label %report, label %done
report:
  call void @finish(i1 false)
  unreachable
done:
  ret i1 false
}}

define i1 @entered(i64 %iteration{parameters}) {{
  %first = icmp eq i64 %iteration, 0
  br i1 %first, label %count, label %done
count:
  call i1 @left()
  %earlier = load i64, ptr @entries
  %entries = add i64 %earlier, 1
  store i64 %entries, ptr @entries
  %wanted = icmp eq i64 %earlier, {earlier}
  br i1 %wanted, label %watch, label %done
watch:
  store i1 true, ptr @watching
  call i32 (ptr, ...) @printf(ptr @values{parameters})
  call i1 @instance(i1 {atEntry})
  br label %done
done:
  ret i1 false
}}

define i32 @main() {{
  call i32 @puts(ptr @claim)
  call void @replayed({arguments})
  call i1 @left()
  call i32 @puts(ptr @missed)
  ret i32 1
}}
)";

/// The claim, and what to print if the thing happens and if it does not.
std::array<std::string, 3> wordingOf(const Program &program, const Witness &witness) {
  const std::string instance = '%' + program.block(witness.block).name + ' ' + tupleText(witness.iteration);
  switch (witness.kind) {
  case Witness::Kind::OutsideContext:
    return {"the region is never entered with the values below", "it was", "it was not"};
  case Witness::Kind::NeverEnds:
    return {"the loop " + instance + " ends", fmt::format("it still runs after {} iterations", patience),
            "it ended"};
  default:
    return {instance + (witness.kind == Witness::Kind::Extra ? " runs" : " does not run"), "it ran",
            "it did not run"};
  }
}

std::string write(const Claim &claim, const Verification &result) {
  const Witness &witness = *result.witness;
  const verification::Subject subject(claim, {});
  Instrumenter instrumenter(subject, witness);
  std::string text = "; Run this with `lli`. The control flow of the function follows, and then a driver "
                     "that watches it.\n" +
                     instrumenter.function() + '\n';
  for (const auto &[id, bits] : instrumenter.tables)
    text += chooser(id, bits, witness);

  const std::string arguments = listed(instrumenter.arguments, [&](ValueId id) {
    const auto given = std::ranges::find(witness.parameters, id, &Binding::value);
    return fmt::format("i{} {}", subject.program.value(id).bits,
                       given == witness.parameters.end() ? "0" : given->number.get_str());
  });
  std::string parameters, values = "the region is entered";
  for (std::size_t index = 0; index < subject.parameters.size(); ++index) {
    std::string name = subject.parameters[index].name;
    std::erase(name, '%');
    parameters += fmt::format(", i64 %p{}", index);
    values += fmt::format("{} {} = %ll{}", index == 0 ? " with" : ",", name,
                          subject.parameters[index].isUnsigned ? 'u' : 'd');
  }
  const auto [claimed, yes, no] = wordingOf(subject.program, witness);
  text += textConstant("claim", fmt::format("{}({})\nclaimed: {}", claim.program.name(),
                                            toString(witness.parameters, SIZE_MAX), claimed));
  text += textConstant("values", values + '\n') + textConstant("missed", "the region was not entered");
  text += textConstant("yes", "in fact: " + yes) + textConstant("no", "in fact: " + no);
  return text + fmt::format(fmt::runtime(driver), fmt::arg("claimed", witness.kind == Witness::Kind::Extra),
                            fmt::arg("parameters", parameters), fmt::arg("earlier", result.earlierEntries),
                            fmt::arg("atEntry", witness.kind == Witness::Kind::OutsideContext),
                            fmt::arg("arguments", arguments));
}

} // namespace

Result<std::string> replayIr(const Claim &claim, const Verification &result) {
  if (!result.witness)
    return Error{"only a refutation can be replayed"};
  return orError([&] { return write(claim, result); });
}

} // namespace polydom
