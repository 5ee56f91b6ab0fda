#include "polydom/llvm/Translate.h"

#include "llvm/Original.h"
#include "llvm/translate/Definitions.h"
#include "llvm/translate/Translator.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/ValueHandle.h>

namespace polydom {

namespace {
/// A snapshot holds so many instructions of the functions that are called. Only a witness needs them.
constexpr std::uint64_t snapshotWork = 256;
} // namespace

/// Each entry holds a handle that LLVM clears when the value is deleted, so an address counts only while the
/// handle still points to it.
struct Translation::State {
  struct Entry {
    llvm::WeakVH alive;
    Address parts; ///< An integer or a block has only the first.
  };
  Program program;
  llvm::DenseMap<const llvm::Value *, Entry> entries;
  std::vector<llvm::WeakVH> origins, blocks;
  std::shared_ptr<const llvm::WeakVH> function;

  Address find(const llvm::Value &value) const {
    const auto entry = entries.find(&value);
    return entry != entries.end() && entry->second.alive ? entry->second.parts : Address{};
  }
};

Result<Translation> Translation::of(llvm::Function &function, llvm::AAResults *aliases) {
  if (function.isDeclaration())
    return Error{"'" + function.getName().str() + "' is only declared"};
  Translator translator(function, aliases);
  translator.run();
  const auto handle = [](const llvm::Value *value) { return llvm::WeakVH(const_cast<llvm::Value *>(value)); };
  llvm::DenseMap<const llvm::Value *, State::Entry> entries(static_cast<unsigned>(
      translator.integers.size() + translator.pointers.size() + translator.blocks.size()));
  for (const auto &[value, id] : translator.integers)
    entries.try_emplace(value, State::Entry{handle(value), {id}});
  for (const auto &[value, address] : translator.pointers)
    entries.try_emplace(value, State::Entry{handle(value), {address.base, translator.offsetOf(value)}});
  for (BlockId id = 0; id < translator.blocks.size(); ++id)
    entries.try_emplace(translator.blocks[id], State::Entry{translator.blocks[id], {id}});
  std::vector<llvm::WeakVH> origins;
  origins.reserve(translator.origins.size());
  for (const llvm::Value *origin : translator.origins)
    origins.push_back(handle(origin));
  for (const auto &[number, id] : translator.constants) {
    llvm::Value *value = origins[id] = llvm::ConstantInt::get(function.getContext(), number);
    entries.try_emplace(value, State::Entry{value, {id}});
  }
  const auto source = std::make_shared<const llvm::WeakVH>(&function);
  translator.graph.original = originalCode(source);
  translator.graph.module = Definitions(*function.getParent(), snapshotWork).snapshotFor(translator.graph);
  Result<Program> program = Program::create(std::move(translator.graph));
  if (!program)
    return program.error();
  std::vector<llvm::WeakVH> blocks(translator.blocks.begin(), translator.blocks.end());
  origins.resize(program->graph().values.size());
  blocks.resize(program->graph().blocks.size());
  return Translation(std::make_shared<const State>(
      State{*std::move(program), std::move(entries), std::move(origins), std::move(blocks), source}));
}

const Program &Translation::program() const { return state->program; }

ValueId Translation::idOf(const llvm::Value &value) const {
  return value.getType()->isIntegerTy() ? state->find(value).base : none;
}

Address Translation::addressOf(const llvm::Value &pointer) const {
  return pointer.getType()->isPointerTy() ? state->find(pointer) : Address{};
}

BlockId Translation::blockIdOf(const llvm::BasicBlock &block) const { return state->find(block).base; }

LoopId Translation::loopIdOf(const llvm::Loop &loop) const {
  const BlockId header = blockIdOf(*loop.getHeader());
  const LoopId id = header == none ? none : program().loopOf(header);
  return id != none && program().loop(id).header == header ? id : none;
}

llvm::Value *Translation::value(ValueId id) const {
  return program().value(id).flags.synthetic ? nullptr : origin(id);
}

llvm::Value *Translation::origin(ValueId id) const { return state->origins[id]; }

llvm::BasicBlock *Translation::block(BlockId id) const {
  return llvm::cast_or_null<llvm::BasicBlock>(static_cast<llvm::Value *>(state->blocks[id]));
}

llvm::Loop *Translation::loop(LoopId id, const llvm::LoopInfo &loops) const {
  const llvm::BasicBlock *header = block(program().loop(id).header);
  return header && loops.isLoopHeader(header) ? loops.getLoopFor(header) : nullptr;
}

} // namespace polydom
