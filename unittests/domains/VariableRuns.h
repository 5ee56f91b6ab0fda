/// Random programs with types as in a source, and the values that their loops' variables take when they run.
#pragma once

#include "domains/Executions.h"
#include "polydom/program/Builder.h"

namespace polydom::tests {

/// Makes about half of the arguments and phis unsigned. It goes by their names, which shrinking keeps.
inline Program withSomeUnsigned(const Program &program, unsigned seed) {
  Graph graph = program.graph();
  for (Value &value : graph.values)
    if (value.op == Op::Argument || value.op == Op::Phi) {
      unsigned mixed = seed;
      for (const char letter : value.name)
        mixed = (mixed + letter) * 2654435761U;
      value.flags.isUnsigned = mixed >> 31 != 0;
    }
  return *Program::create(std::move(graph));
}

/// Two or three loops over 4 bits, nested or in a row. They rise or fall, by one or more, and may wrap. A
/// start may be a minimum or a maximum, or where the loop before ended.
inline Program countedLoops(std::uint64_t seed) {
  std::mt19937 random(seed);
  ProgramBuilder b("f", 4);
  std::vector<Expr> known = {b.parameter("n"), b.parameter("m")};
  const auto pick = [&]() -> Expr {
    const Expr first = known[random() % known.size()], second = known[random() % known.size()];
    const int small = static_cast<int>(random() % 5) - 2;
    return std::vector<Expr>{first,
                             known.back(),
                             first + small,
                             b.min(first, second),
                             b.max(first, second + small),
                             b.max(first, small)}[random() % 6];
  };
  Block at = b.block("entry");
  for (const char *name : {"i", "j", "k"}) {
    const int step = std::array{1, 1, -1, -1, 2, -2, 3}[random() % 7];
    const Predicate test =
        std::array{step > 0 ? Predicate::Slt : Predicate::Sgt, step > 0 ? Predicate::Sle : Predicate::Sge,
                   step > 0 ? Predicate::Ult : Predicate::Ugt, Predicate::Ne}[random() % 4];
    const CountedLoop loop = b.countedLoop(at, name,
                                           {.start = pick(),
                                            .bound = pick(),
                                            .step = step,
                                            .test = test,
                                            .wrap = random() % 2 == 0 ? Wrap::Nsw : Wrap::Wraps});
    known.push_back(loop.index);
    at = random() % 2 == 0 ? loop.body : loop.after;
    if (known.size() > 3 && random() % 2 == 0)
      break;
  }
  return b.finish();
}

/// Runs the program on each pair of arguments, with values and instances as `domains` reads them. Leaves out
/// the runs that do not return, and those in which a parameter or a variable has no value.
inline std::vector<Observed> observeVariables(const Program &program, const Domains &domains) {
  const long count = 1L << program.value(program.arguments()[0]).bits;
  const auto reading = [&](ValueId id, const Integer &number) {
    const Value &value = program.value(id);
    return value.flags.isUnsigned && number < 0 ? Integer(number + (Integer(1) << value.bits)) : number;
  };
  Interpreter interpreter(program);
  std::vector<Observed> all;
  for (long pair = 0; pair < count * count; ++pair) {
    Observed seen{.arguments = {pair / count - count / 2, pair % count - count / 2}};
    const auto visit = [&](const Instance &at) {
      Point tuple(at.counters().begin(), at.counters().end());
      for (LoopId loop = program.loopOf(at.block()); loop != none; loop = program.loop(loop).parent) {
        const ValueId id =
            std::ranges::find(domains.variables, program.loop(loop).header, &LoopVariable::header)->value;
        if (id == none)
          continue;
        const std::optional<Integer> number = at.value(id);
        if (!number)
          return false;
        tuple[program.loop(loop).depth - 1] = reading(id, *number);
      }
      seen.instances[at.block()].insert(std::move(tuple));
      for (const Parameter &parameter : domains.parameters)
        if (const std::optional<Integer> number = at.value(parameter.value))
          seen.values.try_emplace(parameter.name, reading(parameter.value, *number));
      return true;
    };
    seen.execution = interpreter.run(seen.arguments, {.maxSteps = 20'000, .visitEnd = visit});
    if (seen.execution.outcome == Outcome::Returns && seen.values.size() == domains.parameters.size())
      all.push_back(std::move(seen));
  }
  return all;
}

inline bool isExcluded(const Domains &domains, const ParameterValues &values) {
  return std::ranges::any_of(
      domains.excluded, [&](const Exclusion &exclusion) { return !exclusion.set.points(values)->empty(); });
}

/// Asks `fault` about programs of both generators, signed throughout and partly unsigned, and shows a failing
/// one shrunk.
template <class Fault> void expectNoFaultInVariables(std::uint64_t seeds, const Fault &fault) {
  for (unsigned seed = 0; seed < seedCount(seeds); ++seed) {
    const Program plain = seed % 2 == 0 ? countedLoops(seed) : generateProgram(seed, {.bits = 4});
    const Program program = seed % 4 < 2 ? plain : withSomeUnsigned(plain, seed);
    if (fault(program).empty())
      continue;
    const Program small =
        shrinkProgram(program, [&](const Program &smaller) { return !fault(smaller).empty(); });
    std::string names;
    for (const Value &value : small.graph().values)
      names += value.flags.isUnsigned ? ' ' + value.name : "";
    ADD_FAILURE() << "seed " << seed << ": " << fault(small) << "\nunsigned:" << names << '\n' << small;
  }
}

} // namespace polydom::tests
