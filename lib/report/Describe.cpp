// A verdict for people.
#include "polydom/simplify/Simplify.h"
#include "polydom/verify/Verify.h"

#include <algorithm>

namespace polydom {
namespace {

std::string row(std::string label, const std::string &text) {
  label.resize(std::max<std::size_t>(label.size(), 12), ' ');
  return "  " + label + ' ' + text + '\n';
}

/// "n = -56 (200 unsigned)" for the narrow numbers that are more often meant so.
std::string argumentsText(const Program &program, const Witness &witness) {
  std::string text;
  for (const Binding &argument : witness.parameters) {
    const unsigned bits = program.value(argument.value).bits;
    const std::string type = argument.floatBits != 0 ? (bits == 32 ? "float" : "double")
                             : bits == unbounded     ? "int"
                                                     : 'i' + std::to_string(bits);
    text += (text.empty() ? "" : ", ") + type + ' ' + toString({&argument, 1});
    if (argument.number < 0 && bits != unbounded && bits <= 16)
      text += bits == 1 ? " (true)" : " (" + Integer(argument.number + (1 << bits)).get_str() + " unsigned)";
  }
  return text.empty() ? "none" : text;
}

std::string instanceText(const Program &program, const Witness &witness) {
  const BasicBlock &block = program.block(witness.block);
  std::string text = '%' + block.name + " [";
  for (const Integer &counter : witness.iteration)
    text += (text.back() == '[' ? "" : ", ") + counter.get_str();
  text += ']';
  return block.location.line == 0
             ? text
             : text + " at " + block.location.file + ':' + std::to_string(block.location.line);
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
  std::string text = std::string("refuted: ") + wording.headline + '\n' +
                     row("arguments", argumentsText(claim.program, witness));
  if (!witness.choices.empty())
    text += row("choices", toString(witness.choices));
  std::vector<Binding> derived = result.values;
  std::erase_if(
      derived, [&](const Binding &binding) { return claim.program.value(binding.value).op == Op::Argument; });
  if (!derived.empty())
    text += row("parameters", toString(derived));
  if (result.earlierEntries > 0)
    text += row("when", "at entry " + std::to_string(result.earlierEntries + 1) + " into the region");
  text += row(wording.subject, instanceText(claim.program, witness)) + row("claimed", wording.claimed);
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

std::string describe(const Claim &claim, const Verification &result) {
  if (result.witness)
    return refutationText(claim, result);
  if (result.verdict != Verdict::Proved)
    return "unknown: " + result.reason + '\n';
  std::string needs;
  for (const auto &[needed, name] :
       {std::pair{result.needs.nsw, "nsw"}, {result.needs.finite, "finite"}, {result.needs.nowrap, "nowrap"}})
    if (needed)
      needs += (needs.empty() ? ", needs " : ", ") + std::string(name);
  return "proved" + needs + '\n';
}

} // namespace polydom
