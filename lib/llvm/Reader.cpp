#include "polydom/llvm/Reader.h"

#include "llvm/Follow.h"
#include "llvm/Original.h"
#include "llvm/Parse.h"
#include "llvm/Promote.h"
#include "llvm/translate/Definitions.h"
#include "llvm/translate/Translator.h"

#include <llvm/IR/Module.h>

#include <mutex>

namespace polydom {
namespace {
/// More than the largest input holds.
constexpr std::uint64_t definitionsWork = maxIrBytes;
} // namespace

struct IrModule::State : Module {
  struct Definition {
    llvm::Function *function;
    std::string name;
    std::optional<Replacements> replacements; ///< Set once its allocas are promoted.

    void prepare() {
      if (!replacements)
        replacements = promote(*function);
    }
  };
  std::string contents;
  std::shared_ptr<OriginalModule> original;
  mutable std::recursive_mutex mutex; ///< Even analyses write to the LLVMContext.
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  mutable std::vector<Definition> definitions;
  mutable std::optional<Definitions> translated;
  std::shared_ptr<const State> whole; ///< That this is a part of, or null.

  const Global *global(const std::string &name) const override {
    const std::scoped_lock lock(mutex);
    return translated->global(name);
  }

  const Program *function(const std::string &name) const override {
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::find(definitions, std::string_view(name).substr(1), &Definition::name);
    if (found != definitions.end())
      found->prepare();
    return translated->function(name);
  }

  /// Whether the function has no body here either.
  bool onlyDeclares(llvm::StringRef name) const {
    const std::scoped_lock lock(mutex);
    const llvm::Function *found = module->getFunction(name);
    return found != nullptr && found->isDeclaration();
  }

  static Graph graphOf(const std::shared_ptr<State> &state, std::size_t index, bool follows) {
    const std::scoped_lock lock(state->mutex);
    Definition &definition = state->definitions[index];
    definition.prepare();
    std::optional<Followed> followed;
    if (follows && followed.emplace(*definition.function).copy() == nullptr)
      followed.reset();
    Translator translator(followed ? *followed->copy() : *definition.function, nullptr);
    if (state->whole)
      translator.callees.isDefinedElsewhere = [&](llvm::StringRef callee) {
        return !state->whole->onlyDeclares(callee);
      };
    translator.run();
    for (const auto &[name, value] : *definition.replacements)
      if (const llvm::Value *own =
              value && followed ? followed->counterpart(value) : static_cast<llvm::Value *>(value))
        translator.addAlias(name, own);
    if (followed)
      for (const auto &[name, value] : followed->replacements())
        translator.addAlias(name, value);
    Graph graph = std::move(translator.graph);
    if (followed) {
      auto block = static_cast<BlockId>(definition.function->size());
      for (const BlockId host : followed->hosts()) {
        graph.blocks[block].name = graph.blocks[host].name;
        graph.blocks[block++].partOf = host;
      }
      graph.withCalls = [state, index] { return graphOf(state, index, /*follows=*/false); };
    }
    graph.name = definition.name;
    graph.original = originalCode(state->original, index);
    graph.module = state->whole ? state->whole : state;
    for (Value &value : graph.values)
      if (const Global *global =
              state->whole && value.flags.global ? state->whole->global(value.name) : nullptr)
        value.constant = global->mayBeLarger ? 0 : global->size;
    return graph;
  }

  static Result<IrModule> load(std::string contents, const std::string &origin) {
    auto state = std::make_shared<State>();
    state->contents = std::move(contents);
    Result<std::unique_ptr<llvm::Module>> module = parseModule(state->contents, origin, state->context);
    if (!module)
      return module.error();
    state->module = *std::move(module);
    state->original = keepOriginal(state->contents);
    state->translated.emplace(*state->module, definitionsWork);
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

Result<IrModule> IrModule::parsePart(std::string_view contents, const std::string &origin,
                                     const IrModule &whole) {
  Result<IrModule> part = parse(contents, origin);
  if (part)
    part->state->whole = whole.state;
  return part;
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
  definition.prepare();
  use(*definition.function);
}

Result<Program> IrModule::program(std::size_t index) const {
  return Program::create(State::graphOf(state, index, /*follows=*/true));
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
