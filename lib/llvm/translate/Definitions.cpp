#include "llvm/translate/Definitions.h"

#include "llvm/translate/Globals.h"
#include "llvm/translate/Translator.h"

#include <llvm/IR/Module.h>

namespace polydom {
namespace {

llvm::GlobalValue *named(llvm::Module &module, llvm::StringRef name) {
  if (llvm::GlobalValue *value = module.getNamedValue(name.drop_front()))
    return value;
  const auto unnamed = llvm::find_if(module.global_values(), [&](const llvm::GlobalValue &value) {
    return !value.hasName() && nameOfGlobal(value) == name;
  });
  return unnamed == module.global_values().end() ? nullptr : &*unnamed;
}

template <class T>
const T *lookUp(const std::map<std::string, std::optional<T>> &table, const std::string &name) {
  const auto entry = table.find(name);
  return entry != table.end() && entry->second ? &*entry->second : nullptr;
}

} // namespace

const Global *Definitions::global(const std::string &name) {
  const auto [entry, isNew] = globals.try_emplace(name);
  if (const llvm::GlobalValue *value = isNew ? named(*module, name) : nullptr)
    if ((entry->second = describeGlobal(*value, work * bytesPerInstruction)))
      work -=
          std::min(work, entry->second->bytes.size() / bytesPerInstruction + entry->second->addresses.size());
  return lookUp(globals, name);
}

const Program *Definitions::function(const std::string &name) {
  const auto [entry, isNew] = functions.try_emplace(name);
  auto *body = llvm::dyn_cast_or_null<llvm::Function>(isNew ? named(*module, name) : nullptr);
  if (body != nullptr && !body->isDeclaration() && body->size() <= work &&
      body->getInstructionCount() <= work) {
    work -= body->getInstructionCount();
    Translator translator(*body, nullptr);
    translator.run(/*hoists=*/false);
    if (Result<Program> program = Program::create(std::move(translator.graph)))
      entry->second = *std::move(program);
  }
  return lookUp(functions, name);
}

class Definitions::Snapshot : public Module {
public:
  explicit Snapshot(Definitions taken) : taken(std::move(taken)) {}
  const Global *global(const std::string &name) const override { return lookUp(taken.globals, name); }
  const Program *function(const std::string &name) const override { return lookUp(taken.functions, name); }

private:
  Definitions taken;
};

std::shared_ptr<const Module> Definitions::snapshotFor(const Graph &first) && {
  std::vector<const Graph *> graphs{&first};
  std::vector<std::string> names;
  for (std::size_t next = 0; next < graphs.size(); ++next) {
    for (const Value &value : graphs[next]->values)
      if (value.flags.global)
        names.push_back(value.name);
    for (std::size_t index = 0; index < names.size(); ++index)
      if (const Global *found = globals.contains(names[index]) ? nullptr : global(names[index]))
        for (const Global::Address &address : found->addresses)
          if (!address.target.empty() && work > 0)
            names.push_back(address.target);
    names.clear();
    for (const CallSite &site : graphs[next]->callSites)
      if (site.kind == CallSite::Kind::Body && !functions.contains(site.callee))
        if (const Program *body = function(site.callee))
          graphs.push_back(&body->graph());
  }
  module = nullptr;
  return std::make_shared<Snapshot>(std::move(*this));
}

} // namespace polydom
