// The members of Translator for what types and alias scopes say of an access.
#include "llvm/translate/Translator.h"

#include <llvm/IR/Constants.h>
#include <llvm/Support/xxhash.h>

namespace polydom {
namespace {

constexpr std::size_t maxNesting = 64;

std::uint64_t numberAt(const llvm::MDNode &node, unsigned index) {
  const auto *number = index < node.getNumOperands()
                           ? llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node.getOperand(index))
                           : nullptr;
  return number != nullptr ? number->getLimitedValue() : 0;
}

std::string nameOfType(const llvm::MDNode *type) {
  const auto *name = type != nullptr && type->getNumOperands() > 0
                         ? llvm::dyn_cast_or_null<llvm::MDString>(type->getOperand(0))
                         : nullptr;
  return name != nullptr ? name->getString().str() : "";
}

/// A type is a name, and then its fields or its parent, each with an offset. It is hashed by these, since a
/// callee may come from another copy of the module.
std::vector<std::uint64_t> pathOf(const llvm::MDNode &tag) {
  std::vector<std::uint64_t> path;
  const auto *type = llvm::dyn_cast<llvm::MDNode>(tag.getOperand(0));
  for (std::uint64_t offset = numberAt(tag, 2); type != nullptr && path.size() < maxNesting;) {
    std::string spelling = nameOfType(type) + '+' + std::to_string(offset);
    const llvm::MDNode *inner = nullptr;
    std::uint64_t start = 0;
    for (unsigned i = 1; i < type->getNumOperands(); i += 2) {
      const auto *field = llvm::dyn_cast_or_null<llvm::MDNode>(type->getOperand(i));
      spelling += ',' + nameOfType(field);
      if (numberAt(*type, i + 1) <= offset) {
        inner = field;
        start = numberAt(*type, i + 1);
      }
    }
    path.push_back(llvm::xxh3_64bits(spelling));
    type = inner;
    offset -= start;
  }
  std::ranges::reverse(path);
  return path;
}

} // namespace

std::uint32_t Translator::aliasingOf(const llvm::Instruction &access) {
  const llvm::AAMDNodes tags = access.getAAMetadata();
  if (tags.TBAA == nullptr && tags.Scope == nullptr && tags.NoAlias == nullptr)
    return none;
  // The fourth operand marks constant memory or, in the newer format, is a size.
  if (tags.TBAA != nullptr && numberAt(*tags.TBAA, 3) != 0)
    refuseWitnesses("a !tbaa tag with more than types and an offset");
  const auto [entry, isNew] = aliasings.try_emplace(tags, graph.aliasing.size());
  if (!isNew)
    return entry->second;
  const auto bitsFor = [&](const llvm::MDNode *list) {
    std::uint64_t bits = 0;
    for (unsigned i = 0; list != nullptr && i < list->getNumOperands(); ++i)
      bits |= std::uint64_t{1} << scopes.try_emplace(list->getOperand(i), scopes.size()).first->second % 64;
    return bits;
  };
  graph.aliasing.push_back({tags.TBAA != nullptr ? pathOf(*tags.TBAA) : std::vector<std::uint64_t>(),
                            bitsFor(tags.Scope), bitsFor(tags.NoAlias)});
  return entry->second;
}

} // namespace polydom
