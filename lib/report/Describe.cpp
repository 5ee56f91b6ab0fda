// A verdict for people.
#include "domains/symbolic/Symbols.h"
#include "polydom/formats/SetPrinter.h"
#include "polydom/formats/SourceTerms.h"
#include "polydom/verify/Verify.h"
#include "verify/PointText.h"

#include <algorithm>

namespace polydom {
namespace {

std::string row(std::string label, const std::string &text) {
  label.resize(std::max<std::size_t>(label.size(), 12), ' ');
  return "  " + label + ' ' + text + '\n';
}

/// "n = -56 (200 unsigned)" for the narrow numbers that are more often meant so, unless the source tells.
std::string argumentText(const Program &program, const Binding &argument) {
  const unsigned bits = program.value(argument.value).bits;
  const std::string type =
      argument.floatBits != 0 ? (bits == 32 ? "float" : "double")
      : bits == unbounded
          ? "int"
          : (program.value(argument.value).flags.isUnsigned ? 'u' : 'i') + std::to_string(bits);
  std::string text = type + ' ' + toString({&argument, 1});
  if (argument.number < 0 && bits != unbounded && bits <= 16 &&
      program.value(argument.value).sourceName.empty())
    text += bits == 1 ? " (true)" : " (" + Integer(argument.number + (1 << bits)).get_str() + " unsigned)";
  return text;
}

/// "%for.body [2] at line 4, where i = 7".
std::string instanceText(const Program &program, const Witness &witness, bool withVariables) {
  const BasicBlock &block = program.block(witness.block);
  const std::string instance = '%' + block.name + ' ' + tupleText(witness.iteration);
  const std::string variables =
      withVariables && witness.kind != Witness::Kind::Extra ? variablesText(program, witness) : "";
  return instance + (block.location.line == 0 ? "" : " at " + lineText(program, witness.block)) +
         (variables.empty() ? "" : ", where " + variables);
}

/// A name that the claim does not list is the program's value of that name.
std::string setText(const Claim &claim, const Set &set) {
  std::vector<Parameter> parameters = claim.parameters;
  std::erase_if(parameters, [](const Parameter &parameter) { return parameter.value == none; });
  for (const std::string &name : set.parameters())
    if (const ValueId value = claim.program.findValue(name);
        value != none && std::ranges::count(claim.parameters, name, &Parameter::name) == 0)
      parameters.push_back({name, value});
  for (Parameter &parameter : parameters)
    parameter.isUnsigned = claim.variables && domains::readsUnsigned(claim.program.value(parameter.value));
  return SourceTerms(claim.program, std::move(parameters))(claim.variables ? set : set.withoutNames());
}

std::string refutationText(const Claim &claim, const Verification &result) {
  struct Wording {
    const char *headline, *subject, *claimed, *happens;
  };
  constexpr Wording wordings[] = {
      {"an instance runs, but is not claimed", "instance", "it does not run", "it runs"},
      {"an instance is claimed, but does not run", "instance", "it runs", "it does not run"},
      {"the region is entered outside the claimed context", "entry", "these values never occur",
       "they occur"},
      {"a loop never ends", "loop", "it ends", "it never ends"}};
  constexpr Wording tripped{"what is claimed fails in an iteration", "iteration", "it holds", "it fails"};
  const Witness &witness = *result.witness;
  const bool isTripwire =
      witness.kind == Witness::Kind::Missing && claim.program.block(witness.block).partOf != none;
  const Wording &wording = isTripwire ? tripped : wordings[static_cast<std::size_t>(witness.kind)];
  const std::string arguments =
      listed(inSourceTerms(claim.program, witness.parameters), std::bind_front(argumentText, claim.program));
  std::string text = std::string("refuted: ") + wording.headline + '\n' +
                     row("arguments", arguments.empty() ? "none" : arguments);
  if (!witness.choices.empty())
    text += row("choices", toString(inSourceTerms(claim.program, witness.choices)));
  std::vector<Binding> derived = result.values;
  std::erase_if(
      derived, [&](const Binding &binding) { return claim.program.value(binding.value).op == Op::Argument; });
  if (!derived.empty())
    text += row("parameters", toString(inSourceTerms(claim.program, derived)));
  if (result.earlierEntries > 0)
    text += row("when", "at entry " + std::to_string(result.earlierEntries + 1) + " into the region");
  text += row(wording.subject,
              instanceText(claim.program, witness, !claim.variables && result.earlierEntries == 0)) +
          row("claimed", wording.claimed);
  text += row("in fact",
              wording.happens + std::string(witness.replayed ? " (replayed)"
                                                             : " (by the exact model; too long to replay)"));
  if (witness.kind == Witness::Kind::OutsideContext)
    return text + row("context", setText(claim, *claim.promised));
  for (const BlockDomain &entry : claim.blocks)
    if (entry.block == witness.block && !isTripwire)
      return text + row("claimed set", (entry.exact ? "" : "at most ") + setText(claim, entry.domain)) +
             (result.actual ? row("true set", setText(claim, *result.actual)) : "");
  return text;
}

} // namespace

std::vector<std::string> namesOf(const Assumptions &assumptions) {
  std::vector<std::string> names = {assumptions.nsw ? "nsw" : "", assumptions.finite ? "finite" : "",
                                    assumptions.nowrap ? "nowrap" : ""};
  std::erase(names, "");
  return names;
}

std::string describe(const Claim &claim, const Verification &result) {
  if (result.witness) {
    std::string text;
    const std::optional<Error> limit = limitReachedBy(
        [&] { text = refutationText(claim, result); },
        claim.blocks.empty() ? Context::ofThisThread() : claim.blocks.front().domain.context());
    return limit ? text + row("note", "not all sets are simplified: " + withRemedy(limit->message)) : text;
  }
  if (result.verdict != Verdict::Proved)
    return "unknown: " + withRemedy(result.reason) + '\n';
  return result.needs == Assumptions{} ? "proved\n" : "proved, needs " + listed(namesOf(result.needs)) + '\n';
}

} // namespace polydom
