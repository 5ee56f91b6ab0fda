#include "llvm/translate/Understood.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace polydom {
namespace {

using Attribute = llvm::Attribute;
using Metadata = llvm::LLVMContext;

constexpr Attribute::AttrKind attributes[] = {
    // Modelled, on values.
    Attribute::NoUndef, Attribute::Range, Attribute::NonNull, Attribute::Alignment,
    Attribute::Dereferenceable, Attribute::DereferenceableOrNull, Attribute::NoAlias, Attribute::Captures,
    Attribute::ReadOnly, Attribute::ReadNone, Attribute::ByVal, Attribute::Returned, Attribute::NoFPClass,
    // Modelled, on functions.
    Attribute::Memory, Attribute::NoReturn, Attribute::NoUnwind, Attribute::WillReturn,
    Attribute::MustProgress, Attribute::ReturnsTwice, Attribute::AllocSize, Attribute::AllocKind,
    Attribute::NullPointerIsValid,
    // What a function does whatever its inputs are. One without a body may always leave memory as it is.
    Attribute::WriteOnly, Attribute::Initializes, Attribute::Writable, Attribute::DeadOnUnwind,
    Attribute::DeadOnReturn, Attribute::NoFree, Attribute::NoSync, Attribute::NoRecurse,
    Attribute::NoCallback, Attribute::Speculatable, Attribute::NoCreateUndefOrPoison, Attribute::AllocAlign,
    Attribute::AllocatedPointer,
    // How values are passed.
    Attribute::SExt, Attribute::ZExt, Attribute::NoExt, Attribute::InReg, Attribute::StructRet,
    Attribute::ImmArg, Attribute::ElementType, Attribute::StackAlignment,
    // How code is made.
    Attribute::AlwaysInline, Attribute::InlineHint, Attribute::NoInline, Attribute::OptimizeNone,
    Attribute::OptimizeForSize, Attribute::OptimizeForDebugging, Attribute::MinSize, Attribute::Hot,
    Attribute::Cold, Attribute::Builtin, Attribute::NoBuiltin, Attribute::NoDuplicate, Attribute::NoMerge,
    Attribute::Convergent, Attribute::UWTable, Attribute::NonLazyBind, Attribute::NoRedZone,
    Attribute::NoImplicitFloat, Attribute::NoProfile, Attribute::NoCfCheck, Attribute::StackProtect,
    Attribute::StackProtectStrong, Attribute::StackProtectReq, Attribute::VScaleRange,
    Attribute::SanitizeAddress, Attribute::SanitizeThread, Attribute::SanitizeMemory};

constexpr unsigned metadata[] = {
    // Modelled.
    Metadata::MD_range, Metadata::MD_nonnull, Metadata::MD_noundef, Metadata::MD_align,
    Metadata::MD_dereferenceable, Metadata::MD_dereferenceable_or_null, Metadata::MD_tbaa,
    Metadata::MD_tbaa_struct, Metadata::MD_alias_scope, Metadata::MD_noalias, Metadata::MD_loop,
    Metadata::MD_fpmath,
    // Hints.
    Metadata::MD_prof, Metadata::MD_unpredictable, Metadata::MD_nontemporal, Metadata::MD_annotation,
    Metadata::MD_nosanitize, Metadata::MD_DIAssignID, Metadata::MD_irr_loop, Metadata::MD_make_implicit};

std::string firstOther(const llvm::AttributeList &list) {
  for (const llvm::AttributeSet &set : list)
    for (const Attribute &attribute : set)
      // Those that are strings concern the target.
      if (!attribute.isStringAttribute() && !llvm::is_contained(attributes, attribute.getKindAsEnum()))
        return "the attribute " + Attribute::getNameFromAttrKind(attribute.getKindAsEnum()).str();
  return {};
}

bool isUnderstood(const llvm::CallBase &call, const llvm::OperandBundleUse &bundle) {
  if (!llvm::isa<llvm::AssumeInst>(call))
    return bundle.isDeoptOperandBundle() || bundle.isFuncletOperandBundle();
  const llvm::StringRef tag = bundle.getTagName();
  const bool hasAmount = bundle.Inputs.size() == 2 && llvm::isa<llvm::ConstantInt>(bundle.Inputs[1]) &&
                         llvm::cast<llvm::ConstantInt>(bundle.Inputs[1])->getValue().isIntN(31);
  return tag == "ignore" || tag == "cold" || tag == "nonnull" || tag == "noundef" ||
         (hasAmount && (tag == "align" || tag == "dereferenceable"));
}

} // namespace

std::string notUnderstood(const llvm::Instruction &instruction) {
  if (instruction.hasMetadataOtherThanDebugLoc()) {
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode *>, 4> attached;
    instruction.getAllMetadataOtherThanDebugLoc(attached);
    for (const auto &[kind, node] : attached)
      if (!llvm::is_contained(metadata, kind)) {
        llvm::SmallVector<llvm::StringRef> names;
        instruction.getContext().getMDKindNames(names);
        if (names[kind] != "srcloc")
          return "the metadata !" + names[kind].str();
      }
  }
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr)
    return {};
  for (unsigned index = 0; index < call->getNumOperandBundles(); ++index)
    if (const llvm::OperandBundleUse bundle = call->getOperandBundleAt(index); !isUnderstood(*call, bundle))
      return "the operand bundle \"" + bundle.getTagName().str() + '"';
  const std::string other = firstOther(call->getAttributes());
  const llvm::Function *callee = call->getCalledFunction();
  return other.empty() && callee != nullptr && !callee->isIntrinsic() ? notUnderstood(*callee) : other;
}

std::string notUnderstood(const llvm::Function &function) { return firstOther(function.getAttributes()); }

} // namespace polydom
