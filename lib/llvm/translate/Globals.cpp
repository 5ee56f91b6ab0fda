#include "llvm/translate/Globals.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace polydom {
namespace {

/// Zeros take no room in the input, but would here.
constexpr std::uint64_t maxBytes = std::uint64_t{1} << 28;

/// Lays an initializer out in bytes, in the order of their offsets.
class Layout {
public:
  Layout(const llvm::DataLayout &layout, Global &global) : layout(layout), global(global) {}

  void add(const llvm::Constant &constant, std::uint64_t offset) {
    llvm::Type *type = constant.getType();
    if (constant.isNullValue() ||
        (llvm::isa<llvm::UndefValue>(constant) && !llvm::isa<llvm::PoisonValue>(constant)))
      return;
    const auto *data = llvm::dyn_cast<llvm::ConstantDataArray>(&constant);
    if (data != nullptr && layout.isLittleEndian() == llvm::sys::IsLittleEndianHost &&
        layout.getTypeAllocSize(data->getElementType()) == data->getElementByteSize()) {
      global.bytes.resize(offset);
      global.bytes += data->getRawDataValues();
    } else if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(&constant);
               number && type->isIntegerTy()) {
      addNumber(number->getValue(), offset);
    } else if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(&constant);
               real && type->isIEEELikeFPTy()) {
      addNumber(real->getValue().bitcastToAPInt(), offset);
    } else if (llvm::isa<llvm::ConstantStruct>(constant)) {
      const llvm::StructLayout *fields = layout.getStructLayout(llvm::cast<llvm::StructType>(type));
      for (unsigned i = 0; i < constant.getNumOperands(); ++i)
        add(*constant.getAggregateElement(i), offset + fields->getElementOffset(i));
    } else if (llvm::isa<llvm::ConstantArray, llvm::ConstantDataArray>(constant)) {
      const std::uint64_t stride = layout.getTypeAllocSize(type->getArrayElementType());
      for (unsigned i = 0; i < type->getArrayNumElements(); ++i)
        add(*constant.getAggregateElement(i), offset + i * stride);
    } else {
      addAddress(constant, offset);
    }
  }

private:
  void addNumber(const llvm::APInt &number, std::uint64_t offset) {
    const unsigned size = (number.getBitWidth() + 7) / 8;
    const llvm::APInt whole = number.zext(8 * size);
    global.bytes.resize(offset);
    for (unsigned i = 0; i < size; ++i)
      global.bytes +=
          static_cast<char>(whole.extractBitsAsZExtValue(8, 8 * (layout.isBigEndian() ? size - 1 - i : i)));
  }

  void addAddress(const llvm::Constant &constant, std::uint64_t offset) {
    Global::Address &address = global.addresses.emplace_back(
        Global::Address{offset, layout.getTypeStoreSize(constant.getType()).getKnownMinValue()});
    if (!constant.getType()->isPointerTy() || address.size > 8)
      return;
    llvm::APInt addend(layout.getIndexTypeSizeInBits(constant.getType()), 0);
    const llvm::Value *base =
        constant.stripAndAccumulateConstantOffsets(layout, addend, /*AllowNonInbounds=*/true);
    if (const auto *target = llvm::dyn_cast<llvm::GlobalValue>(base);
        target && base->getType() == constant.getType()) {
      address.target = nameOfGlobal(*target);
      address.addend = addend.getSExtValue();
    }
  }

  const llvm::DataLayout &layout;
  Global &global;
};

bool isOnlyLoaded(const llvm::Value &address) {
  llvm::SmallVector<const llvm::Value *> work{&address};
  while (!work.empty())
    for (const llvm::User *user : work.pop_back_val()->users()) {
      const auto *load = llvm::dyn_cast<llvm::LoadInst>(user);
      // In code that cannot be reached, steps may form a cycle; but none that a global leads into.
      if (llvm::isa<llvm::GEPOperator>(user))
        work.push_back(user);
      else if (load == nullptr || load->isVolatile())
        return false;
    }
  return true;
}

} // namespace

std::string nameOfGlobal(const llvm::GlobalValue &global) {
  return global.hasName() ? "@" + global.getName().str() : global.getNameOrAsOperand();
}

std::uint64_t sizeOf(const llvm::GlobalVariable &global) {
  return global.isDeclaration() || global.isInterposable()
             ? 0
             : global.getDataLayout().getTypeAllocSize(global.getValueType()).getKnownMinValue();
}

bool neverChanges(const llvm::GlobalVariable &global) {
  return global.hasDefinitiveInitializer() &&
         (global.isConstant() || (global.hasLocalLinkage() && !global.hasSection() && isOnlyLoaded(global)));
}

/// A variable that is private to the module is no input, since only some values may ever be stored in it.
/// Its initializer is one that it really has, unless a constructor runs first.
std::optional<Global> describeGlobal(const llvm::GlobalValue &value, std::uint64_t mostBytes) {
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  if (value.hasExternalWeakLinkage() || !llvm::isa<llvm::GlobalVariable, llvm::Function>(value))
    return std::nullopt;
  if (variable == nullptr)
    return Global{.contents = Global::Contents::Unmodelled, .readOnly = true};
  const llvm::DataLayout &layout = variable->getDataLayout();
  llvm::Type *type = variable->getValueType();
  Global global{.size = type->isSized() ? layout.getTypeAllocSize(type).getKnownMinValue() : 0,
                .mayBeLarger = sizeOf(*variable) == 0,
                .readOnly = variable->isConstant()};
  // A size of 0 would say that it is not known.
  if (global.size == 0 && !variable->isDeclaration())
    return std::nullopt;
  if (variable->isDeclaration() || variable->isExternallyInitialized() ||
      (!variable->isConstant() && !variable->hasLocalLinkage()))
    return global;
  const bool starts = variable->isConstant() || neverChanges(*variable) ||
                      variable->getParent()->getNamedGlobal("llvm.global_ctors") == nullptr;
  const bool given =
      starts && (global.size <= std::min(mostBytes, maxBytes) || variable->getInitializer()->isNullValue());
  global.contents = given ? Global::Contents::Given : Global::Contents::Unmodelled;
  if (given)
    Layout(layout, global).add(*variable->getInitializer(), 0);
  return global;
}

} // namespace polydom
