#include "queries/Obstacles.h"

#include "domains/Scope.h"
#include "program/Instructions.h"
#include "support/Budget.h"

#include <algorithm>
#include <unordered_set>

namespace polydom::domains {
namespace {

using Kind = Obstacle::Kind;

std::optional<Kind> unknowable(const Program &, const Value &value) {
  switch (value.op) {
  case Op::Load:
    return Kind::Load;
  case Op::Call:
    return Kind::Call;
  case Op::Opaque:
  case Op::Float:
  case Op::Undef:
    return Kind::Opaque;
  default:
    return {};
  }
}

/// Only a guess at the culprit, once construction has found a domain inexact.
std::optional<Kind> notAffine(const Program &program, const Value &value) {
  const auto varies = [&](std::size_t i) { return program.value(value.operands[i]).op != Op::Constant; };
  bool culprit = value.op == Op::Freeze || isOnBits(value.op);
  if (isOneOf(value.op, Op::Mul, Op::And, Op::Or, Op::Xor))
    culprit = (value.op == Op::Mul || value.bits > 1) && varies(0) && varies(1);
  else if (isShift(value.op) || isDivision(value.op))
    culprit = varies(1);
  return culprit ? std::optional(Kind::NotAffine) : std::nullopt;
}

/// The first branch that depends on a varying value to which `blame` objects.
std::optional<Obstacle> findBranch(Scope &scope,
                                   std::optional<Kind> (*blame)(const Program &, const Value &)) {
  const Program &program = scope.program();
  std::unordered_set<ValueId> seen;
  for (const BlockId block : scope.blocks()) {
    if (const BasicBlock &code = program.block(block);
        scope.cleansUp(block) ||
        (code.terminator == Terminator::Choice && (code.chooser < Chooser::Caught || scope.catches(block))))
      return Obstacle{Kind::Opaque, block};
    for (std::vector<ValueId> work{program.block(block).condition}; !work.empty();) {
      const ValueId id = work.back();
      work.pop_back();
      if (id == none || !seen.insert(id).second || scope.isFixed(id))
        continue;
      const Value &value = program.value(id);
      if (const std::optional<Kind> kind = blame(program, value))
        return Obstacle{*kind, block, id};
      work.insert(work.end(), value.operands.begin(), value.operands.end());
    }
  }
  return {};
}

/// Arithmetic on fixed values makes a parameter but no base pointer, which must name one array.
std::optional<Obstacle> collectBases(Scope &scope, std::vector<ValueId> &bases) {
  const Program &program = scope.program();
  for (const BlockId block : scope.blocks())
    for (const ValueId id : program.block(block).instructions) {
      if (program.value(id).op != Op::Load && program.value(id).op != Op::Store)
        continue;
      const ValueId base = bases.emplace_back(program.value(id).operands[0]);
      if (scope.defines(base) && !(program.value(base).op == Op::Load && scope.isFixed(base)))
        return Obstacle{Kind::BasePointer, block, base};
    }
  return {};
}

std::vector<ValueId> loadsBehind(const Scope &scope, std::vector<ValueId> work) {
  std::vector<ValueId> loads;
  std::unordered_set<ValueId> seen;
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    if (!scope.defines(id) || !seen.insert(id).second)
      continue;
    const Value &value = scope.program().value(id);
    if (value.op == Op::Load)
      loads.push_back(id);
    work.insert(work.end(), value.operands.begin(), value.operands.end());
  }
  std::ranges::sort(
      loads, {}, [&](ValueId id) { return std::pair(scope.indexOf(scope.program().value(id).block), id); });
  return loads;
}

} // namespace

std::variant<ExactRegion, Obstacle> judgeRegion(const Program &program, const DomainOptions &options) {
  Scope scope(program, options.region);
  std::vector<ValueId> needed;
  if (const std::optional<Obstacle> branch = findBranch(scope, unknowable))
    return *branch;
  if (const std::optional<Obstacle> access = collectBases(scope, needed))
    return *access;
  Domains domains = orAbandon(buildDomains(program, options));
  if (const auto bound = std::ranges::find(domains.blocks, false, &BlockDomain::exact);
      bound != domains.blocks.end()) {
    const BlockId decider = scope.isHeader(bound->block) ? bound->block : program.dominator(bound->block);
    return findBranch(scope, notAffine).value_or(Obstacle{Kind::NotAffine, decider});
  }
  ExactRegion result{.region = options.region, .parameters = std::move(domains.parameters)};
  for (const BlockId block : scope.blocks())
    if (scope.isHeader(block))
      result.loops.push_back(program.loopOf(block));
  for (const Parameter &parameter : result.parameters)
    needed.push_back(parameter.value);
  result.hoisted = loadsBehind(scope, std::move(needed));
  return result;
}

} // namespace polydom::domains
