#include "polydom/llvm/Reader.h"

#include "llvm/Original.h"
#include "llvm/Parse.h"
#include "llvm/Translator.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <mutex>

namespace polydom {
namespace {

/// The name of each load that promotion removed, and the value that took its place.
using Replacements = std::vector<std::pair<std::string, llvm::WeakTrackingVH>>;

std::vector<llvm::AllocaInst *> promotableAllocas(llvm::Function &function) {
  std::vector<llvm::AllocaInst *> found;
  for (llvm::Instruction &instruction : function.getEntryBlock())
    if (auto *local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        local && llvm::isAllocaPromotable(local))
      found.push_back(local);
  return found;
}

/// Promotion would renumber the unnamed values, so their numbers become their names.
void pinNumbers(llvm::Function &function) {
  unsigned slot = 0;
  const auto pin = [&](llvm::Value &value) {
    if (!value.hasName() && !value.getType()->isVoidTy())
      value.setName(llvm::Twine(slot++));
  };
  llvm::for_each(function.args(), pin);
  for (llvm::BasicBlock &block : function) {
    pin(block);
    llvm::for_each(block, pin);
  }
}

Replacements promote(llvm::Function &function) {
  Replacements replacements;
  std::vector<llvm::AllocaInst *> allocas = promotableAllocas(function);
  if (allocas.empty())
    return replacements;
  pinNumbers(function);
  llvm::DominatorTree dominators(function);
  // Promoting a variable that holds another's address can make that one promotable.
  for (; !allocas.empty(); allocas = promotableAllocas(function)) {
    for (llvm::AllocaInst *local : allocas)
      for (llvm::User *user : local->users())
        if (llvm::isa<llvm::LoadInst>(user))
          replacements.emplace_back(user->getName().str(), user);
    // Promotion would take a variable that is set on some paths only to be set on all.
    std::vector<llvm::Instruction *> unset;
    for (llvm::AllocaInst *local : allocas)
      if (llvm::Type *type = local->getAllocatedType(); type->isIntOrPtrTy()) {
        const auto next = std::next(local->getIterator());
        unset.push_back(new llvm::FreezeInst(llvm::UndefValue::get(type), local->getName() + ".unset", next));
        new llvm::StoreInst(unset.back(), local, next);
      }
    llvm::PromoteMemToReg(allocas, dominators);
    for (llvm::Instruction *value : unset)
      if (value->use_empty())
        value->eraseFromParent();
  }
  return replacements;
}

} // namespace

struct IrModule::State {
  struct Definition {
    llvm::Function *function;
    std::string name;
    std::optional<Replacements> replacements; ///< Set once its allocas are promoted.
  };
  std::string contents;
  std::shared_ptr<OriginalModule> original;
  std::mutex mutex; ///< Even analyses write to the LLVMContext.
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  std::vector<Definition> definitions;

  static Result<IrModule> load(std::string contents, const std::string &origin) {
    auto state = std::make_shared<State>();
    state->contents = std::move(contents);
    Result<std::unique_ptr<llvm::Module>> module = parseModule(state->contents, origin, state->context);
    if (!module)
      return module.error();
    state->module = *std::move(module);
    state->original = keepOriginal(state->contents);
    for (llvm::Function &function : *state->module)
      if (!function.isDeclaration())
        state->definitions.push_back({&function, function.hasName()
                                                     ? function.getName().str()
                                                     : function.getNameOrAsOperand().substr(1)});
    return IrModule(std::move(state));
  }
};

Result<IrModule> IrModule::read(const std::string &path) {
  const std::string origin = path == "-" ? "<stdin>" : path;
  Result<std::string> contents = readIrFile(path, origin);
  if (!contents)
    return contents.error();
  return State::load(*std::move(contents), origin);
}

Result<IrModule> IrModule::parse(std::string_view contents, const std::string &origin) {
  return State::load(std::string(contents), origin);
}

std::size_t IrModule::size() const { return state->definitions.size(); }
const std::string &IrModule::name(std::size_t index) const { return state->definitions[index].name; }
std::string_view IrModule::contents() const { return state->contents; }

std::optional<std::size_t> IrModule::find(std::string_view name) const {
  for (std::size_t index = 0; index < size(); ++index)
    if (this->name(index) == name)
      return index;
  return {};
}

void IrModule::withFunction(std::size_t index, const std::function<void(llvm::Function &)> &use) const {
  const std::scoped_lock lock(state->mutex);
  State::Definition &definition = state->definitions[index];
  if (!definition.replacements)
    definition.replacements = promote(*definition.function);
  use(*definition.function);
}

Result<Program> IrModule::program(std::size_t index) const {
  Graph graph;
  withFunction(index, [&](llvm::Function &function) {
    Translator translator(function, nullptr);
    translator.run();
    for (const auto &[name, value] : *state->definitions[index].replacements)
      if (value)
        translator.addAlias(name, value);
    graph = std::move(translator.graph);
  });
  graph.name = name(index);
  graph.original = originalCode(state->original, index);
  return Program::create(std::move(graph));
}

Result<Program> parseProgram(std::string_view ir, std::string_view function) {
  const Result<IrModule> module = IrModule::parse(ir);
  if (!module)
    return module.error();
  const std::size_t index = function.empty() ? 0 : module->find(function).value_or(module->size());
  if (index == module->size())
    return Error{"the IR defines no function" + (function.empty() ? "" : " '" + std::string(function) + "'")};
  return module->program(index);
}

} // namespace polydom
