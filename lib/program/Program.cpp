#include "polydom/program/Program.h"

#include "program/Reducible.h"
#include "program/Strides.h"
#include "program/Validate.h"
#include "support/Budget.h"

#include <mutex>
#include <unordered_map>

namespace polydom {

struct Program::Names {
  using Index = std::unordered_map<std::string_view, std::uint32_t>;
  std::once_flag filled;
  Index blocks, values;

  static std::uint32_t find(const Index &index, std::string_view name) {
    const auto found = index.find(name);
    return found == index.end() || name.empty() ? none : found->second;
  }
};

namespace {

void markLoopsThatMustEnd(const Graph &graph, ControlFlow &flow) {
  // The number of observable instructions before each position.
  std::vector<std::uint32_t> observable{0};
  for (const BlockId block : flow.order) {
    observable.push_back(observable.back());
    for (const ValueId id : graph.blocks[block].instructions)
      observable.back() += graph.values[id].flags.observable;
  }
  for (Loop &loop : flow.loops)
    loop.mustEnd = graph.mustReturn ||
                   (graph.blocks[loop.header].mustProgress && observable[loop.begin] == observable[loop.end]);
}

} // namespace

Result<Program> Program::create(Graph graph) {
  Result<ControlFlow> flow = reducibleFlowOf(graph);
  if (!flow)
    return flow.error();
  if (std::optional<Error> error = validate(graph, *flow))
    return *error;
  markLoopsThatMustEnd(graph, *flow);
  std::vector<ValueId> arguments;
  for (ValueId id = 0; id < graph.values.size(); ++id)
    if (graph.values[id].op == Op::Argument)
      arguments.push_back(id);
  const auto data = std::make_shared<Data>(Data{std::move(graph), std::move(arguments),
                                                std::move(flow->order), std::move(flow->places),
                                                std::move(flow->loops), std::make_shared<Names>()});
  // If that adds values, `finish` comes here again, and then they are all found.
  return orError([&] {
    Extension extension(Program(data), /*derives=*/true);
    data->strides = std::make_shared<const std::vector<Stride>>(findStrides(Program(data), extension));
    return extension.finish();
  });
}

const Stride *strideOf(const Program &program, ValueId test) {
  const std::vector<Stride> &strides = *program.data->strides;
  const auto found = std::ranges::lower_bound(strides, test, {}, &Stride::test);
  return found != strides.end() && found->test == test ? &*found : nullptr;
}

const Program::Names &Program::names() const {
  Names &names = *data->names;
  std::call_once(names.filled, [&] {
    for (BlockId id = 0; id < graph().blocks.size(); ++id)
      names.blocks.emplace(block(id).name, id);
    for (ValueId id = 0; id < graph().values.size(); ++id)
      if (!value(id).flags.synthetic)
        names.values.emplace(value(id).name, id);
    for (const auto &[name, id] : graph().aliases)
      names.values.emplace(name, id);
  });
  return names;
}

BlockId Program::findBlock(std::string_view name) const { return Names::find(names().blocks, name); }
ValueId Program::findValue(std::string_view name) const { return Names::find(names().values, name); }

} // namespace polydom
