/// Runs narrow random programs on all their arguments, as the judge of property tests.
#pragma once

#include "polydom/domains/Domains.h"
#include "polydom/program/Generator.h"
#include "polydom/program/Interpreter.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <set>

namespace polydom::tests {

/// The seeds of a property test. POLYDOM_SEEDS=N makes a campaign of it.
inline std::uint64_t seedCount(std::uint64_t usual) {
  const char *wanted = std::getenv("POLYDOM_SEEDS");
  return wanted != nullptr ? std::stoull(wanted) : usual;
}

struct Observed {
  std::vector<Integer> arguments;
  ParameterValues values; ///< Of the arguments, and of the other parameters that the run computed.
  Execution execution;
  std::map<BlockId, std::set<Point>> instances;
};

inline std::string describe(const ParameterValues &values) {
  std::string text;
  for (const auto &[name, number] : values)
    text += name + " = " + number.get_str() + " ";
  return text;
}

/// One run for each pair of arguments, with choices at random. Leaves out runs that are too long, and those
/// that do not compute every parameter.
inline std::vector<Observed> observeAll(const Program &program, const std::vector<Parameter> &parameters) {
  const long half = 1L << (program.value(program.arguments()[0]).bits - 1);
  Interpreter interpreter(program);
  std::minstd_rand random(program.graph().values.size());
  std::vector<Observed> all;
  for (long pair = 0; pair < 4 * half * half; ++pair) {
    Observed seen{.arguments = {pair / (2 * half) - half, pair % (2 * half) - half}};
    const auto visit = [&](const Instance &at) {
      seen.instances[at.block()].emplace(at.counters().begin(), at.counters().end());
      for (const Parameter &parameter : parameters)
        if (!seen.values.contains(parameter.name))
          if (const std::optional<Integer> number = at.value(parameter.value))
            seen.values[parameter.name] = *number;
      return true;
    };
    const auto choose = [&](const Choice &, const Instance &) { return Integer(random() % 7) - 3; };
    seen.execution =
        interpreter.run(seen.arguments, {.maxSteps = 20'000, .visitEnd = visit, .choose = choose});
    for (std::size_t index = 0; index < seen.arguments.size(); ++index)
      seen.values[parameters[index].name] = seen.arguments[index];
    if (seen.execution.outcome != Outcome::TooLong && seen.values.size() == parameters.size())
      all.push_back(std::move(seen));
  }
  return all;
}

/// Asks `fault` about each generated program, and shows a failing one shrunk.
template <class Fault>
void expectNoFault(std::uint64_t seeds, const GeneratorOptions &options, const Fault &fault) {
  for (std::uint64_t seed = 0; seed < seedCount(seeds); ++seed) {
    const Program program = generateProgram(seed, options);
    if (fault(program).empty())
      continue;
    const Program small =
        shrinkProgram(program, [&](const Program &smaller) { return !fault(smaller).empty(); });
    FAIL() << "seed " << seed << ": " << fault(small) << "\n" << small;
  }
}

} // namespace polydom::tests
