#include "verify/Subject.h"

#include "simplify/Algebra.h"
#include "simplify/Convert.h"
#include "verify/Parameters.h"

#include <algorithm>

namespace polydom::verification {
namespace {

Program withNamedChoices(const Program &program) {
  const auto isUndef = [&](ValueId id) { return id != none && program.value(id).op == Op::Undef; };
  if (std::ranges::count(program.graph().values, Op::Undef, &Value::op) == 0)
    return program;
  Graph graph = program.graph();
  const auto choice = [&](ValueId undef, BlockId block, std::vector<ValueId> &instructions) {
    const auto id = static_cast<ValueId>(graph.values.size());
    Value value{.op = Op::Opaque, .bits = program.value(undef).bits, .block = block, .name = "undef"};
    value.flags.pointer = program.value(undef).flags.pointer;
    value.flags.synthetic = true;
    graph.values.push_back(std::move(value));
    instructions.push_back(id);
    return id;
  };
  for (const BlockId block : program.order()) {
    std::vector<ValueId> instructions;
    for (const ValueId id : program.block(block).instructions) {
      const Value &user = program.value(id);
      for (std::size_t i = 0; user.op != Op::Phi && i < user.operands.size(); ++i)
        if (isUndef(user.operands[i])) {
          const ValueId chosen = choice(user.operands[i], block, instructions);
          graph.values[id].operands[i] = chosen;
        }
      instructions.push_back(id);
    }
    if (isUndef(program.block(block).condition))
      graph.blocks[block].condition = choice(program.block(block).condition, block, instructions);
    graph.blocks[block].instructions = std::move(instructions);
  }
  for (ValueId id = 0; id < program.graph().values.size(); ++id)
    for (std::size_t i = 0; i < program.value(id).incoming.size(); ++i)
      if (const Value &phi = program.value(id); isUndef(phi.operands[i])) {
        const ValueId chosen =
            choice(phi.operands[i], phi.incoming[i], graph.blocks[phi.incoming[i]].instructions);
        graph.values[id].operands[i] = chosen;
      }
  return orAbandon(Program::create(std::move(graph)));
}

} // namespace

Subject::Subject(const Claim &claim, const VerifyOptions &options)
    : claim(claim), context(options.context), assumed(options.assumed),
      program(withNamedChoices(claim.program)), scope(program, claim.region),
      parameters(allParameters(claim)) {
  for (const Parameter &parameter : parameters)
    if (!indices.try_emplace(parameter.name, indices.size()).second)
      throw Abandoned{{"the parameter '" + parameter.name + "' is listed twice"}};
  for (const BlockDomain &entry : claim.blocks) {
    if (entry.block >= program.graph().blocks.size())
      throw Abandoned{{"the claim names a block that " + program.name() + " does not have"}};
    if (program.position(entry.block) == none)
      continue;
    if (!scope.contains(entry.block))
      throw Abandoned{{"the block '" + program.block(entry.block).name + "' lies outside the region"}};
    if (std::optional<Error> error = checkDimensions(program, entry, scope.loopsAround(entry.block).size()))
      throw Abandoned{*error};
  }
  const auto hasDimensions = [](const Set &set) { return set.dimensions() != 0; };
  if (std::ranges::any_of(claim.excluded, hasDimensions) ||
      (claim.context && hasDimensions(*claim.context)) || (claim.promised && hasDimensions(*claim.promised)))
    throw Abandoned{{"a set of parameter values has no dimensions"}};
}

rows::Union Subject::read(rows::Table &table, const Set &set, std::span<const rows::Affine> terms,
                          std::span<const rows::Affine> dimensions) const {
  std::vector<rows::Affine> own;
  for (const std::string &name : set.parameters())
    own.push_back(terms[indices.at(name)]);
  return readSet(table, set.context() == context ? set : orAbandon(set.in(context)), own, dimensions);
}

std::vector<Integer> Subject::scheduleOf(BlockId block, std::span<const Integer> iteration) const {
  std::vector<Integer> schedule;
  const std::vector<LoopId> loops = scope.contains(block) ? scope.loopsAround(block) : std::vector<LoopId>();
  for (std::size_t depth = 0; depth < std::min(loops.size(), iteration.size()); ++depth)
    schedule.insert(schedule.end(), {Integer(program.loop(loops[depth]).begin), iteration[depth]});
  schedule.emplace_back(program.position(block));
  return schedule;
}

bool Subject::hasOtherLoops() const {
  return std::ranges::any_of(program.loops(), [&](const Loop &loop) { return !scope.isHeader(loop.header); });
}

const Parameter *Subject::changingParameter() {
  const auto found = std::ranges::find_if(
      parameters, [&](const Parameter &parameter) { return !scope.isFixed(parameter.value); });
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<bool> sourcesOf(const Program &program, std::vector<ValueId> roots,
                            bool (*follows)(const Value &)) {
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

rows::Union negativePart(rows::Table &table, const rows::Union &set,
                         std::span<const rows::Affine> dimensions) {
  rows::Piece natural;
  for (const rows::Affine &dimension : dimensions)
    static_cast<void>(natural.add(table.bound(dimension, {.lo = 0})));
  return subtract(table, set, {natural});
}

} // namespace polydom::verification
