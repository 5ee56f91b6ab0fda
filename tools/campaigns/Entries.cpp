#include "Entries.h"

#include "polydom/sets/Abandoned.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <set>

namespace polydom::campaign {
namespace {

/// Of the instances under an upper bound, about this many are looked up in it.
constexpr std::size_t maxLookups = 16;

using llvm::APInt;

bool holds(Predicate predicate, const APInt &a, const APInt &b) {
  using enum llvm::CmpInst::Predicate;
  static const std::map<Predicate, llvm::CmpInst::Predicate> predicates{
      {Predicate::Eq, ICMP_EQ},   {Predicate::Ne, ICMP_NE},   {Predicate::Slt, ICMP_SLT},
      {Predicate::Sle, ICMP_SLE}, {Predicate::Sgt, ICMP_SGT}, {Predicate::Sge, ICMP_SGE},
      {Predicate::Ult, ICMP_ULT}, {Predicate::Ule, ICMP_ULE}, {Predicate::Ugt, ICMP_UGT},
      {Predicate::Uge, ICMP_UGE}};
  return llvm::ICmpInst::compare(a, b, predicates.at(predicate));
}

/// The expressions of ScalarEvolution and Polly are no instructions, so no trace has them. This computes
/// them from the values that it has, on LLVM's arithmetic.
std::optional<APInt> evaluate(const Program &program, const Entry &entry, ValueId id) {
  const Value &value = program.value(id);
  if (value.bits == unbounded)
    return std::nullopt;
  if (entry.values.contains(id))
    return APInt(64, entry.values.at(id)).sextOrTrunc(value.bits);
  if (value.op == Op::Constant)
    return APInt(value.bits + 1, value.constant.get_str(), 10).trunc(value.bits);
  if (value.op == Op::Phi || value.operands.empty())
    return std::nullopt;
  std::vector<APInt> operands;
  for (const ValueId operand : value.operands) {
    const std::optional<APInt> number = evaluate(program, entry, operand);
    if (!number)
      return std::nullopt;
    operands.push_back(*number);
  }
  const APInt &a = operands.front(), &b = operands.back();
  // clang-format off
  switch (value.op) {
  case Op::Add: return a + b;
  case Op::Sub: return a - b;
  case Op::Mul: return a * b;
  case Op::UDiv: return b.isZero() ? std::nullopt : std::optional(a.udiv(b));
  case Op::URem: return b.isZero() ? std::nullopt : std::optional(a.urem(b));
  case Op::SDiv: return b.isZero() ? std::nullopt : std::optional(a.sdiv(b));
  case Op::SRem: return b.isZero() ? std::nullopt : std::optional(a.srem(b));
  case Op::Shl: return a.shl(b);
  case Op::LShr: return a.lshr(b);
  case Op::AShr: return a.ashr(b);
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::SMin: return llvm::APIntOps::smin(a, b);
  case Op::SMax: return llvm::APIntOps::smax(a, b);
  case Op::UMin: return llvm::APIntOps::umin(a, b);
  case Op::UMax: return llvm::APIntOps::umax(a, b);
  case Op::Trunc: return a.trunc(value.bits);
  case Op::ZExt: return a.zext(value.bits);
  case Op::SExt: return a.sext(value.bits);
  case Op::Compare: return APInt(1, holds(value.predicate, a, b));
  case Op::Select: return a.isZero() ? b : operands[1];
  default: return std::nullopt;
  }
  // clang-format on
}

bool agrees(const BlockDomain &claimed, std::span<const Counters> instances, const ParameterValues &values,
            bool exact, std::uint64_t &compared) {
  const auto pointOf = [&](std::size_t i) { return Point(instances[i].begin(), instances[i].end()); };
  if (!exact) {
    for (std::size_t i = instances.size(); i > 0;
         i -= std::min(i, 1 + instances.size() / maxLookups), ++compared)
      if (!orAbandon(claimed.domain.contains(values, pointOf(i - 1))))
        return false;
    return true;
  }
  // Instances run in lexicographic order.
  const Result<std::vector<Point>> points = claimed.domain.points(values, instances.size() + 1);
  if (!points || points->size() != instances.size())
    return false;
  for (std::size_t i = 0; i < instances.size(); ++i, ++compared)
    if ((*points)[i] != pointOf(i))
      return false;
  return true;
}

/// Adds the blocks that lead into a cycle with several entries, which no machine runs.
std::vector<Event> withParts(const Program &program, std::span<const Event> trace) {
  std::vector<Event> events;
  BlockId last = none;
  for (const Event &event : trace) {
    if (event.kind == Event::Kind::Block && last != none)
      for (const BlockId next : program.block(last).successors)
        if (program.block(next).partOf == event.id) {
          events.push_back({Event::Kind::Block, event.subject, next});
          events.push_back({Event::Kind::Block, event.subject, program.block(next).successors[0]});
          break;
        }
    last = event.kind == Event::Kind::Block ? event.id : last;
    events.push_back(event);
  }
  return events;
}

} // namespace

void forEachEntry(const Program &program, const Region &region, std::span<const Event> trace,
                  const std::function<bool(const Entry &)> &take) {
  std::vector<bool> inside(program.graph().blocks.size());
  for (const BlockId block : orAbandon(region.blocks(program)))
    inside[block] = true;
  // The loops around the region have no counter in it.
  const auto counts = [&](LoopId loop) {
    return loop != none &&
           std::ranges::all_of(program.loop(loop).latches, [&](BlockId b) { return inside[b]; }) &&
           inside[program.loop(loop).header];
  };
  std::vector<unsigned> depths(program.loops().size());
  for (LoopId loop = 0; loop < depths.size(); ++loop)
    if (const LoopId parent = program.loop(loop).parent; counts(loop))
      depths[loop] = parent == none ? 1 : depths[parent] + 1;

  Entry entry;
  std::set<ValueId> computed;
  for (const Event &event : withParts(program, trace)) {
    if (event.kind == Event::Kind::Value) {
      if (entry.block != none && !computed.insert(event.id).second &&
          entry.values[event.id] != event.number && std::ranges::count(entry.changed, event.id) == 0)
        entry.changed.push_back(event.id);
      entry.values[event.id] = event.number;
      continue;
    }
    if (entry.block != none && (event.kind == Event::Kind::Return || !inside[event.id])) {
      entry.finished = true;
      if (!take(entry))
        return;
      for (const ValueId id : std::exchange(computed, {}))
        entry.values.erase(id);
      entry = {.values = std::move(entry.values)};
    }
    if (event.kind != Event::Kind::Block || !inside[event.id])
      continue;
    const LoopId loop = program.loopOf(event.id);
    entry.counters.resize(loop == none ? 0 : depths[loop]);
    if (!entry.counters.empty() && program.loop(loop).header == event.id)
      entry.counters.back() =
          entry.block != none && program.contains(loop, entry.block) ? entry.counters.back() + 1 : 0;
    entry.ran[event.id].push_back(entry.counters);
    entry.path = entry.path * 1'000'003 + event.id;
    entry.block = event.id;
  }
  if (entry.block != none)
    take(entry);
}

std::vector<Parameter> parametersOf(const Claim &claim) {
  std::vector<Set> sets = claim.excluded;
  if (claim.context)
    sets.push_back(*claim.context);
  for (const BlockDomain &block : claim.blocks)
    sets.push_back(block.domain);
  std::map<std::string, Parameter> named;
  for (const Set &set : sets)
    for (const std::string &name : set.parameters()) {
      const auto listed = std::ranges::find(claim.parameters, name, &Parameter::name);
      named[name] =
          listed != claim.parameters.end() ? *listed : Parameter{name, claim.program.findValue(name)};
    }
  std::vector<Parameter> parameters;
  for (const auto &[name, parameter] : named)
    parameters.push_back(parameter);
  return parameters;
}

ParameterValues valuesIn(const Entry &entry, const Program &program, std::span<const Parameter> parameters) {
  ParameterValues values;
  for (const Parameter &parameter : parameters)
    if (const auto number = evaluate(program, entry, parameter.value))
      values[parameter.name] = Integer(llvm::toString(*number, 10, /*Signed=*/true));
  return values;
}

bool speaksOf(const Claim &claim, const ParameterValues &values) {
  const auto has = [&](const Set &set) { return orAbandon(set.contains(values)); };
  return (!claim.context || has(*claim.context)) && std::ranges::none_of(claim.excluded, has);
}

std::string listOf(const ParameterValues &values) {
  std::string text;
  for (const auto &[name, number] : values)
    text += ", " + name + " = " + number.get_str();
  return text;
}

std::string faultOf(std::span<const BlockDomain> blocks, const Program &program, const Entry &entry,
                    const ParameterValues &values, bool partial, Report &report) {
  for (const BlockDomain &claimed : blocks) {
    std::span<const Counters> instances;
    if (entry.ran.contains(claimed.block))
      instances = entry.ran.at(claimed.block);
    const bool exact = claimed.exact && !partial;
    ++report.counts[exact ? "compared: exact domains" : "compared: upper bounds"];
    if (!agrees(claimed, instances, values, exact, report.counts["compared: instances"]))
      return fmt::format(
          "{}: %{} ran {} times, against {}{}",
          claimed.exact ? "an exact domain is not what ran" : "an upper bound misses an instance",
          program.block(claimed.block).name, instances.size(), claimed.domain.str(), listOf(values));
  }
  return "";
}

ParameterValues Prediction::valuesIn(const Entry &entry, const Program &program) const {
  ParameterValues values = campaign::valuesIn(entry, program, domains.parameters);
  for (const Parameter &parameter : domains.parameters) {
    const Value &value = program.value(parameter.value);
    values.emplace(parameter.name, value.range ? value.range->least : value.flags.derived ? 1 : 0);
  }
  return values;
}

std::string Prediction::faultOf(const Program &program, const Entry &entry, bool partial,
                                Report &report) const {
  ++report.counts["entries into regions"];
  for (const Parameter &parameter : domains.parameters)
    if (std::ranges::count(entry.changed, parameter.value) > 0)
      return "a parameter changes within its region: %" + program.value(parameter.value).name;
  // The entry has ended without undefined behaviour. So only a wrap can excuse an exact exclusion.
  const ParameterValues values = valuesIn(entry, program);
  const Exclusion *certain = nullptr;
  bool mayWrap = false;
  for (const Exclusion &exclusion : domains.excluded) {
    if (!orAbandon(exclusion.set.contains(values)))
      continue;
    certain = exclusion.exact ? &exclusion : certain;
    mayWrap |= exclusion.reason == Reason::Wraps ||
               (exclusion.reason == Reason::Infinite && exclusion.exact && !exact);
  }
  if (certain && !partial && (exact || !mayWrap))
    return fmt::format("a run that ends is excluded: as {} at %{}{}", nameOf(certain->reason),
                       program.block(certain->block).name, listOf(values));
  if (!certain && !mayWrap)
    return campaign::faultOf(domains.blocks, program, entry, values, partial, report);
  ++report.counts["entries that were excluded"];
  return "";
}

} // namespace polydom::campaign
