#include "witnesses/Replay.h"

#include "polydom/sets/Abandoned.h"

#include <fmt/format.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace polydom::campaign {
namespace {

constexpr std::uint64_t maxSteps = 20'000;
/// For a loop that is said never to end.
constexpr std::uint64_t maxEndlessSteps = 100'000;
/// A witness need not list every input. So many ways to fill in the others are tried.
constexpr int maxAttempts = 100;

/// The objects whose addresses the function's branches compare with something else.
std::set<const llvm::Value *> testedObjects(const llvm::Function &function) {
  std::set<const llvm::Value *> seen, tested;
  std::vector<const llvm::Value *> pending;
  for (const llvm::BasicBlock &block : function)
    pending.push_back(block.getTerminator());
  while (!pending.empty()) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(pending.back());
    pending.pop_back();
    if (!instruction || instruction->mayReadOrWriteMemory() || !seen.insert(instruction).second)
      continue;
    llvm::append_range(pending, instruction->operand_values());
    if (!llvm::isa<llvm::ICmpInst>(instruction) || !instruction->getOperand(0)->getType()->isPointerTy())
      continue;
    llvm::SmallVector<const llvm::Value *> objects;
    for (const llvm::Value *operand : instruction->operand_values())
      llvm::getUnderlyingObjects(operand, objects);
    if (!llvm::all_equal(objects))
      tested.insert(objects.begin(), objects.end());
  }
  return tested;
}

Word wordOf(const Integer &number) {
  Integer low;
  mpz_fdiv_r_2exp(low.get_mpz_t(), number.get_mpz_t(), 64);
  return low.get_ui();
}

bool isEndless(const Witness &witness) {
  return witness.kind != Witness::Kind::Missing && witness.kind != Witness::Kind::Extra;
}

/// The run is still in the witness's loop, at its iteration of the loops around it.
bool staysInLoop(const Program &program, const Witness &witness, const Entry &entry, const Run &run) {
  const LoopId loop = program.loopOf(witness.block);
  if (entry.finished || !program.contains(loop, entry.block))
    return false;
  const Counters &latest = entry.ran.at(witness.block).back();
  for (std::size_t i = 0; i + 1 < latest.size() && i < witness.iteration.size(); ++i)
    if (witness.iteration[i] != latest[i])
      return false;
  // A stuck loop is refuted whatever is assumed, so also where it goes on until that is undefined.
  return run.end != Run::End::Undefined || latest.back() > 0;
}

/// The instance runs or does not, as the witness says, and the claim says otherwise.
bool contradicts(const Claim &claim, const Verification &result, const Entry &entry) {
  const Witness &witness = *result.witness;
  const bool isMissing = witness.kind == Witness::Kind::Missing;
  const bool ran = entry.ran.contains(witness.block) &&
                   std::ranges::any_of(entry.ran.at(witness.block), [&](const Counters &counters) {
                     return std::ranges::equal(counters, witness.iteration,
                                               [](Word a, const Integer &b) { return b == a; });
                   });
  if (ran != isMissing)
    return false;
  // The witness gives only the parameters that the run did not compute.
  ParameterValues values = valuesIn(entry, claim.program, parametersOf(claim));
  for (const Binding &binding : result.values)
    values.emplace(binding.name, binding.number);
  for (const Parameter &parameter : parametersOf(claim))
    values.emplace(parameter.name, 0);
  const auto claimed = std::ranges::find(claim.blocks, witness.block, &BlockDomain::block);
  return claimed != claim.blocks.end() && (isMissing || claimed->exact) && speaksOf(claim, values) &&
         orAbandon(claimed->domain.contains(values, witness.iteration)) != isMissing;
}

bool shows(const Claim &claim, const Verification &result, const Run &run) {
  const Witness &witness = *result.witness;
  if (run.end == Run::End::Undefined && nameOf(witness.kind) != "stuck")
    return false;
  if (run.end == Run::End::Unknown && !isEndless(witness))
    return false;
  bool shown = false;
  forEachEntry(claim.program, claim.region, run.trace, [&](const Entry &entry) {
    shown = isEndless(witness) ? staysInLoop(claim.program, witness, entry, run)
                               : contradicts(claim, result, entry);
    return !shown;
  });
  return shown;
}

std::vector<Word> argumentsOf(const Subject &subject, const Witness &witness, bool prefersNull) {
  std::vector<Word> words;
  for (const Subject::Argument &argument : subject.arguments) {
    const auto binding = std::ranges::find(witness.parameters, argument.id, &Binding::value);
    const Word number = binding == witness.parameters.end() ? 0 : wordOf(binding->number);
    const bool isOwn = argument.isPointer && number == 0 && !argument.isTested && !prefersNull;
    words.push_back(isOwn ? memoryOfItsOwn(words.size()) : number);
  }
  return words;
}

std::string describe(const Program &program, const Witness &witness) {
  constexpr std::size_t mostBindings = 12;
  Words words;
  for (const Integer &counter : witness.iteration)
    words.push_back(counter.get_str());
  std::string text = fmt::format("{} %{} [{}]", nameOf(witness.kind), program.block(witness.block).name,
                                 fmt::join(words, ", "));
  for (const std::vector<Binding> *bindings : {&witness.parameters, &witness.choices})
    for (const Binding &binding : std::span(*bindings).first(std::min(bindings->size(), mostBindings)))
      text += ", " + binding.name + " = " + binding.number.get_str();
  return text;
}

} // namespace

Subject::Subject(const llvm::Function &function, const Translation &translation) : name(function.getName()) {
  const std::set<const llvm::Value *> tested = testedObjects(function);
  for (const llvm::Argument &argument : function.args()) {
    const bool isPointer = argument.getType()->isPointerTy();
    arguments.push_back({isPointer ? translation.addressOf(argument).base : translation.idOf(argument),
                         isPointer, tested.contains(&argument)});
  }
}

std::string replay(NativeModule &module, const Subject &subject, const Claim &claim,
                   const Verification &result, Dice &dice, Report &report) {
  const Witness &witness = *result.witness;
  Inputs inputs{.maxSteps = isEndless(witness) ? maxEndlessSteps : maxSteps};
  std::vector<Word> likely{0, 1};
  for (const Binding &choice : witness.choices) {
    inputs.choices[choice.value].push_back(wordOf(choice.number));
    likely.push_back(wordOf(choice.number));
  }
  inputs.choices.erase(none);

  std::string fault;
  for (int attempt = 0; attempt < maxAttempts; ++attempt) {
    inputs.arguments = argumentsOf(subject, witness, /*prefersNull=*/attempt % 4 == 1);
    inputs.guess = [&] { return attempt < 2 ? 0 : attempt % 2 == 0 ? dice.pick(likely) : dice.below(14); };
    inputs.contents.clear();
    Run run = module.run(subject.name, inputs);
    while (!run.corrections.empty()) {
      inputs.contents.merge(run.corrections);
      run = module.run(subject.name, inputs);
    }
    if (shows(claim, result, run)) {
      ++report.counts[run.end == Run::End::Unknown ? "witnesses whose loop still ran at the limit"
                      : attempt == 0 ? "witnesses confirmed"
                                     : "witnesses confirmed after a search for unlisted inputs"];
      return "";
    }
    if (attempt == 0 && run.end == Run::End::Unknown) {
      ++report.counts["witnesses too long to run"];
      return "";
    }
    if (attempt == 0)
      fault = run.end == Run::End::Undefined ? fmt::format("a witness is undefined ({})", run.reason)
                                             : "a witness does not show itself";
    if (run.end == Run::End::Unknown || (attempt > 0 && !run.guessed))
      break;
  }
  ++report.counts["witnesses that are wrong"];
  return fault + ": " + describe(claim.program, witness);
}

} // namespace polydom::campaign
