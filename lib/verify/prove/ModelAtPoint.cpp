// The members of Model that describe the execution at one point, for a witness. No proof rests on them.
#include "presburger/Convert.h"
#include "presburger/project/Eliminate.h"
#include "verify/prove/Model.h"

namespace polydom::verification {

namespace {

/// Gives all variables but the counters their values at the point. False if that plainly leaves nothing.
bool fixSymbols(Table &table, Disjunct &disjunct, std::span<const Var> counters, const Valuation &point) {
  std::vector<Var> symbols = freeVariables(table, disjunct);
  std::erase_if(symbols, [&](Var var) { return std::ranges::count(counters, var) > 0; });
  return disjunct.add(point.fixing(table, symbols));
}

} // namespace

Int Model::lengthAt(const Valuation &point) {
  Int length = 0;
  for (const BlockId block : subject.scope.blocks()) {
    if (!subject.scope.isHeader(block))
      continue;
    const std::vector<Var> counters = analysis->counters(block);
    const Loop &loop = subject.program.loop(subject.scope.loopOf(block));
    for (Disjunct &disjunct : analysis->domain(block).allInstances()) {
      if (!fixSymbols(space.table, disjunct, counters, point))
        continue;
      presburger::Solver solver(space.table, disjunct);
      if (!solver.feasible())
        continue;
      Int count = std::min<std::int64_t>(loop.end - loop.begin, 4);
      for (const Var counter : counters) {
        const Interval range = solver.range(space.table.variable(counter).form);
        if (!range.lo.isFinite() || !range.hi.isFinite())
          return Int::infinity();
        count *= range.hi - range.lo + 1;
      }
      length += count;
    }
  }
  return length;
}

/// With exact arithmetic it holds for every execution that is defined and ends.
std::optional<Set> Model::domainInVariables(BlockId block) const {
  const Budget share(subject.context, subject.context.limits().work / 16);
  const Result<Domains> built = buildDomains(
      subject.program,
      {.region = subject.claim.region, .exact = true, .context = subject.context, .variables = true});
  const BlockDomain *found = built ? built->find(block) : nullptr;
  if (found == nullptr || !found->exact)
    return std::nullopt;
  std::vector<std::string> names;
  for (const Parameter &parameter : built->parameters) {
    const auto named = std::ranges::find(subject.parameters, parameter.value, &Parameter::value);
    names.push_back(named != subject.parameters.end() ? named->name : parameter.name);
  }
  makeReadable(names);
  const Result<Set> renamed = found->domain.renameParameters(names);
  return renamed ? std::optional(*renamed) : std::nullopt;
}

std::optional<Set> Model::domainAt(BlockId block, const Valuation &point) {
  if (subject.claim.variables)
    return domainInVariables(block);
  if (!subject.scope.contains(block) || !analysis->domain(block).exact())
    return std::nullopt;
  for (const Obligation &wrap : wraps())
    for (Disjunct disjunct : wrap.points)
      if (fixSymbols(space.table, disjunct, wrap.iteration, point) &&
          presburger::Solver(space.table, disjunct).feasible())
        return std::nullopt;
  const Union set = analysis->domain(block).instances();
  const std::vector<Var> counters = analysis->counters(block);
  std::vector<Var> vars;
  for (const Disjunct &disjunct : set)
    for (const Bound &bound : disjunct.bounds())
      space.table.collectFree(bound.form, vars);
  std::erase_if(vars, [&](Var var) { return std::ranges::count(counters, var) > 0; });
  std::ranges::sort(vars, {}, [&](Var var) { return space.symbols.valueOf(var); });
  std::vector<std::string> names;
  for (const Var var : vars) {
    const auto term = std::ranges::find(terms, space.table.variable(var));
    const ValueId value = space.symbols.valueOf(var);
    names.push_back(
        term != terms.end() ? subject.parameters[term - terms.begin()].name
        : value != none
            ? subject.program.value(value).name
            : "counter_" +
                  subject.program.block(subject.program.loop(space.symbols.loopOf(var)).header).name);
  }
  makeReadable(names);
  return presburger::SetWriter(space.table, vars, names).write(set, counters);
}

} // namespace polydom::verification
