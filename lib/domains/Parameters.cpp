#include "domains/Parameters.h"

#include "presburger/ReadByName.h"
#include "program/Slice.h"

namespace polydom::domains {

ParameterList listParameters(Analysis &analysis, std::span<const Union *const> others) {
  Workspace &space = analysis.workspace();
  const Program &program = space.program;
  const auto isListed = [&](ValueId id) {
    return program.value(id).op == Op::Argument && isPlainInteger(program.value(id));
  };
  std::vector<ValueId> listed, doubtful;
  listed.reserve(program.arguments().size() + space.symbols.values().size());
  std::ranges::copy_if(program.arguments(), std::back_inserter(listed), isListed);
  for (const ValueId id : space.symbols.values())
    if (!isListed(id))
      (analysis.scope().decidesControl(id) || program.value(id).flags.derived ? listed : doubtful)
          .push_back(id);
  if (!doubtful.empty()) {
    std::vector<Var> used;
    for (const Union *set : others)
      for (const Disjunct &disjunct : *set)
        for (const Bound &bound : disjunct.bounds())
          space.table.collectFree(bound.form, used);
    std::ranges::sort(used);
    std::ranges::copy_if(doubtful, std::back_inserter(listed),
                         [&](ValueId id) { return std::ranges::binary_search(used, space.symbols.of(id)); });
  }

  ParameterList list;
  list.parameters.reserve(listed.size());
  list.vars.reserve(listed.size());
  list.names.reserve(listed.size());
  for (const ValueId id : listed) {
    list.vars.push_back(space.symbols.of(id));
    list.names.push_back(program.value(id).name);
  }
  makeReadable(list.names);
  for (std::size_t index = 0; index < listed.size(); ++index)
    list.parameters.push_back({list.names[index], listed[index], program.value(listed[index]).bits,
                               space.symbols.asInSource && readsUnsigned(program.value(listed[index]))});
  return list;
}

Set typeRanges(std::span<const Parameter> parameters, const Context &context) {
  std::string names, conditions = "true";
  for (const Parameter &parameter : parameters) {
    names += (names.empty() ? "" : ", ") + parameter.name;
    if (parameter.bits != unbounded) {
      const std::string half = Integer(Integer(1) << (parameter.bits - 1)).get_str();
      conditions += parameter.isUnsigned ? " and 0 <= " + parameter.name + " < 2 * " + half
                                         : " and -" + half + " <= " + parameter.name + " < " + half;
    }
  }
  return orAbandon(Set::parse("[" + names + "] -> { : " + conditions + " }", context));
}

Union readKnown(Analysis &analysis, const std::optional<Set> &known) {
  if (!known)
    return {Disjunct()};
  if (known->dimensions() != 0)
    throw Abandoned{{"the known facts must be a set of parameter values, without dimensions"}};
  Workspace &space = analysis.workspace();
  const ParameterList list = listParameters(analysis);
  return presburger::readByName(space.table, *known, [&](const std::string &name) {
    const auto place = std::ranges::find(list.names, name);
    if (place == list.names.end())
      throw Abandoned{{"the known facts speak of '" + name +
                       "', which is no argument, and no other parameter that decides control flow"}};
    return space.table.variable(list.vars[place - list.names.begin()]);
  });
}

} // namespace polydom::domains
