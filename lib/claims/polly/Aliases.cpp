#include "claims/polly/Aliases.h"

#include "claims/Readers.h"

#include <algorithm>
#include <numeric>

namespace polydom::formats {
namespace {

using Arrays = std::set<std::string>;

/// What the print may call the array with this base. An array without a name is any of the `numbered` ones.
Arrays namesFor(const std::string &base, const WrittenClaim &written, const Arrays &numbered) {
  const bool global = base.starts_with('@');
  std::string name = base.substr(global ? 1 : 0);
  if (written.plainNames)
    name = global ? plainGlobalName(name) : plainName(name);
  name = "MemRef_" + asPollyPrints(name);
  if (std::ranges::any_of(written.aliasGroups, [&](const Arrays &group) { return group.contains(name); }))
    return {name};
  return numbered;
}

bool areCompared(const WrittenClaim &written, const Arrays &loaded, const Arrays &stored) {
  for (const std::string &a : loaded)
    for (const std::string &b : stored)
      if (a == b || std::ranges::none_of(written.aliasGroups, [&](const Arrays &group) {
            return group.contains(a) && group.contains(b);
          }))
        return false;
  return !loaded.empty() && !stored.empty();
}

Arrays numberedAmong(Arrays arrays) {
  std::erase_if(arrays, [](const std::string &name) { return name.starts_with("MemRef_"); });
  return arrays;
}

/// Of the `fixed` loads, which are in the order of the program, each gives way to one that has read the same
/// address before it. Returns what stands for each value.
std::vector<ValueId> mergeLoads(Graph &graph, const Program &program, std::span<const ValueId> fixed) {
  std::vector<ValueId> standIn(graph.values.size());
  std::iota(standIn.begin(), standIn.end(), 0);
  for (auto load = fixed.begin(); load != fixed.end(); ++load) {
    const Value &later = program.value(*load);
    const auto twin = std::find_if(fixed.begin(), load, [&](ValueId id) {
      const Value &earlier = program.value(id);
      return earlier.bits == later.bits && !earlier.range && !later.range &&
             program.dominates(earlier.block, later.block) &&
             std::ranges::equal(earlier.operands, later.operands,
                                [&](ValueId a, ValueId b) { return standIn[a] == standIn[b]; });
    });
    if (twin != load)
      standIn[*load] = standIn[*twin];
  }
  for (Value &value : graph.values)
    for (ValueId &operand : value.operands)
      operand = standIn[operand];
  for (BasicBlock &block : graph.blocks)
    if (block.condition != none)
      block.condition = standIn[block.condition];
  return standIn;
}

} // namespace

void fixHoistedLoads(Claim &claim, const WrittenClaim &written, const RegionCode &code,
                     std::span<const BlockId> omitted) {
  const Program program = claim.program;
  const BlockId entry = claim.region.entry;
  Arrays hoisted;
  for (const WrittenClaim::HoistedLoad &load : written.hoistedLoads)
    hoisted.insert(load.array);
  const Arrays loaded = numberedAmong(hoisted), stored = numberedAmong(written.writtenArrays);
  // Where the print names some arrays, it has numbers only for those without a name.
  const bool usesNames = loaded != hoisted || stored != written.writtenArrays;
  const auto called = [&](const std::string &base, const Arrays &numbered) {
    return base.empty() ? Arrays()
                        : namesFor(base, written, isNumbered(base) || !usesNames ? numbered : Arrays());
  };

  Graph graph = program.graph();
  std::vector<ValueId> fixed;
  for (const RegionCode::Load &load : code.invariantLoads) {
    const auto isApart = [&](const RegionCode::Write &write) {
      return std::ranges::count(omitted, write.block) > 0 ||
             (load.array != write.array &&
              areCompared(written, called(load.array, loaded), called(write.array, stored)));
    };
    const ValueId id = program.findValue(load.name);
    // An instruction that was found to equal an earlier load has only an alias.
    if (id == none || program.value(id).op != Op::Load || program.value(id).name != load.name ||
        !std::ranges::all_of(load.overlapping, isApart))
      continue;
    fixed.push_back(id);
    if (BlockId &lastWrite = graph.values[id].lastWrite;
        lastWrite != none && program.dominates(entry, lastWrite))
      lastWrite = program.dominator(entry);
  }
  const std::vector<ValueId> standIn = mergeLoads(graph, program, fixed);
  for (Parameter &parameter : claim.parameters)
    parameter.value = standIn[parameter.value];
  claim.program = orAbandon(Program::create(std::move(graph)));
}

} // namespace polydom::formats
