// A verdict for people.
#include "polydom/simplify/Simplify.h"
#include "polydom/verify/Verify.h"
#include "verify/PointText.h"

#include <algorithm>

namespace polydom {
namespace {

std::string row(std::string label, const std::string &text) {
  label.resize(std::max<std::size_t>(label.size(), 12), ' ');
  return "  " + label + ' ' + text + '\n';
}

/// "n = -56 (200 unsigned)" for the narrow numbers that are more often meant so.
std::string argumentText(const Program &program, const Binding &argument) {
  const unsigned bits = program.value(argument.value).bits;
  const std::string type = argument.floatBits != 0 ? (bits == 32 ? "float" : "double")
                           : bits == unbounded     ? "int"
                                                   : 'i' + std::to_string(bits);
  std::string text = type + ' ' + toString({&argument, 1});
  if (argument.number < 0 && bits != unbounded && bits <= 16)
    text += bits == 1 ? " (true)" : " (" + Integer(argument.number + (1 << bits)).get_str() + " unsigned)";
  return text;
}

std::string instanceText(const BasicBlock &block, const Point &iteration) {
  const SourceLocation &at = block.location;
  return '%' + block.name + ' ' + tupleText(iteration) +
         (at.line == 0 ? "" : " at " + at.file + ':' + std::to_string(at.line));
}

std::string setText(const Set &set) { return simplify(set).withoutNames().str(); }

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
  const Witness &witness = *result.witness;
  const Wording &wording = wordings[static_cast<std::size_t>(witness.kind)];
  const std::string arguments = listed(witness.parameters, std::bind_front(argumentText, claim.program));
  std::string text = std::string("refuted: ") + wording.headline + '\n' +
                     row("arguments", arguments.empty() ? "none" : arguments);
  if (!witness.choices.empty())
    text += row("choices", toString(witness.choices));
  std::vector<Binding> derived = result.values;
  std::erase_if(
      derived, [&](const Binding &binding) { return claim.program.value(binding.value).op == Op::Argument; });
  if (!derived.empty())
    text += row("parameters", toString(derived));
  if (result.earlierEntries > 0)
    text += row("when", "at entry " + std::to_string(result.earlierEntries + 1) + " into the region");
  text += row(wording.subject, instanceText(claim.program.block(witness.block), witness.iteration)) +
          row("claimed", wording.claimed);
  text += row("in fact",
              wording.happens + std::string(witness.replayed ? " (replayed)"
                                                             : " (by the exact model; too long to replay)"));
  if (witness.kind == Witness::Kind::OutsideContext)
    return text + row("context", setText(*claim.promised));
  for (const BlockDomain &entry : claim.blocks)
    if (entry.block == witness.block)
      return text + row("claimed set", (entry.exact ? "" : "at most ") + setText(entry.domain)) +
             (result.actual ? row("true set", setText(*result.actual)) : "");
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
  if (result.witness)
    return refutationText(claim, result);
  if (result.verdict != Verdict::Proved)
    return "unknown: " + result.reason + '\n';
  return result.needs == Assumptions{} ? "proved\n" : "proved, needs " + listed(namesOf(result.needs)) + '\n';
}

} // namespace polydom
