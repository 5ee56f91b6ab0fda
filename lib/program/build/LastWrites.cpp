#include "program/build/LastWrites.h"

#include <set>

namespace polydom {
namespace {

/// The memory that a load, store or call touches: an array that is apart, or `none` for all the rest.
ValueId memoryOf(const Graph &graph, const Value &value) {
  return value.op != Op::Call && graph.values[value.operands[0]].flags.noAlias ? value.operands[0] : none;
}

bool writes(const Graph &graph, const Value &value, ValueId memory) {
  return (value.op == Op::Store || (value.op == Op::Call && value.flags.writes)) &&
         memoryOf(graph, value) == memory;
}

/// Names the contents of memory, as in memory SSA: by the block that wrote them, or at which others met.
struct Version {
  BlockId block = none;
  bool written = false;
  bool operator==(const Version &) const = default;
};

/// By loop, whether it or a loop inside it may write the memory.
std::vector<bool> writingLoops(const Graph &graph, const ControlFlow &flow, ValueId memory) {
  std::vector<bool> writing(flow.loops.size());
  for (const Value &value : graph.values)
    if (writes(graph, value, memory))
      for (LoopId loop = flow.places[value.block].loop; loop != none && !writing[loop];
           loop = flow.loops[loop].parent)
        writing[loop] = true;
  return writing;
}

/// A block starts a new version if its forward edges bring different ones, or if it heads a loop that writes.
/// Otherwise all ways into it bring one version, whose block therefore dominates it. The back edges of a loop
/// that does not write bring nothing new, so one pass in order is enough.
void follow(Graph &graph, const ControlFlow &flow, ValueId memory) {
  const std::vector<bool> writing = writingLoops(graph, flow, memory);
  std::vector<Version> atEnd(graph.blocks.size());
  for (const BlockId block : flow.order) {
    const Program::Place &place = flow.places[block];
    std::optional<Version> common;
    bool meets = false;
    for (const BlockId from : place.predecessors) {
      if (flow.dominates(block, from)) {
        meets = meets || writing[place.loop];
      } else {
        meets = meets || common.value_or(atEnd[from]) != atEnd[from];
        common = atEnd[from];
      }
    }
    Version current = meets ? Version{block} : common.value_or(Version());
    for (const ValueId id : graph.blocks[block].instructions) {
      Value &value = graph.values[id];
      if (writes(graph, value, memory))
        current = {block, true};
      else if (value.op == Op::Load && memoryOf(graph, value) == memory)
        value.lastWrite = current.block;
    }
    atEnd[block] = current;
  }
}

} // namespace

void findLastWrites(Graph &graph, const ControlFlow &flow) {
  std::set<ValueId> loaded;
  for (const Value &value : graph.values)
    if (value.op == Op::Load)
      loaded.insert(memoryOf(graph, value));
  for (const ValueId memory : loaded)
    follow(graph, flow, memory);
}

} // namespace polydom
