/// Domains, sets, values and places for people: by source line, in the names and the types of the source.
/// The wording may change from release to release. Programs read the JSON.
///
///   std::cout << *describeDomains(program);   //   line 4  { [r, c] : 0 <= r < m->rows and 0 <= c < r }
#pragma once

#include "polydom/domains/Domains.h"
#include "polydom/verify/Verdict.h"

namespace polydom {

/// A line for each source line that does some work, in the loops' variables, and then the exclusions. Without
/// debug information, blocks stand for lines. What it says of overflows and endless loops holds on the
/// machine.
Result<std::string> describeDomains(const Program &program, DomainOptions options = {});

/// Writes the sets of one program.
class SourceTerms {
public:
  /// The sets are over these parameters. None of them takes the name of one of the `variables`.
  SourceTerms(const Program &program, std::vector<Parameter> parameters,
              std::span<const LoopVariable> variables = {});

  /// "{ [i] : 0 <= i < m->rows }", simplified for the values of the parameters' types. A parameter that is
  /// unsigned in the source is shown so, however the set reads it. A set too long to read is summed up.
  std::string operator()(const Set &set);
  /// "n > 0", for a set of parameter values. Empty if it is too long to read.
  std::string condition(const Set &set);
  /// From now on, sets are simplified for the other parameter values, if there are any.
  void exclude(const Set &values);

  /// "m->rows" for the parameter that the sets call "p2".
  const std::string &nameOf(const Parameter &parameter) const;
  /// Indented lines on the parameters that were written so far: their types, and what unclear names mean.
  std::string legend() const;

private:
  struct Term {
    Parameter parameter;
    std::string text;
    std::string meaning{}; ///< Where the text does not tell.
    bool isUnsigned = false, written = false;
  };
  Term *find(std::string_view name);
  Set asInSource(Set set);
  Set types(const Set &set) const;

  std::vector<Term> terms;
  std::optional<Set> remaining; ///< The parameter values that are not excluded.
};

/// "line 12", or without debug information "%for.body". A line of another file is "matrix.h:12".
std::string lineText(const Program &program, const SourceLocation &location, BlockId block);
std::string lineText(const Program &program, BlockId block);
/// What an instruction does, and where: "i + 1 at line 8", "the load of a[i] at line 9", or "%inc".
std::string operationText(const Program &program, ValueId value);
/// The same numbers under the names of the source, and unsigned where they are so there.
std::vector<Binding> inSourceTerms(const Program &program, std::vector<Binding> bindings);
/// "i = 5, j = 2": the loops' variables where the witness first gets to its block in its iteration. Empty if
/// it makes choices, or if a short run does not get there.
std::string variablesText(const Program &program, const Witness &witness);
/// The message, and if it tells of the work budget or the clock, the command's option that raises that.
std::string withRemedy(std::string message);

} // namespace polydom
