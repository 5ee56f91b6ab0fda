// The member of Translator that gives values their names and their signedness in the source.
#include "program/Instructions.h"
#include "program/SourceExpression.h"
#include "llvm/translate/Translator.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Operator.h>

namespace polydom {
namespace {

using namespace llvm::dwarf;

/// A chain of pointers with a longer text than this gets no name.
constexpr std::size_t longestName = 80;

/// Through typedefs, qualifiers and enumerations.
const llvm::DIType *underlying(const llvm::DIType *type) {
  while (type != nullptr) {
    if (type->getTag() == DW_TAG_enumeration_type)
      type = llvm::cast<llvm::DICompositeType>(type)->getBaseType();
    else if (isOneOf(type->getTag(), DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type,
                     DW_TAG_restrict_type, DW_TAG_atomic_type))
      type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
    else
      break;
  }
  return type;
}

bool isUnsigned(const llvm::DIType *type) {
  const auto *basic = llvm::dyn_cast_or_null<llvm::DIBasicType>(underlying(type));
  return basic != nullptr && (basic->getSignedness() == llvm::DIBasicType::Signedness::Unsigned ||
                              basic->getEncoding() == DW_ATE_boolean);
}

/// In bytes, and 0 if it is not known.
std::int64_t sizeOf(const llvm::DIType *type) {
  type = underlying(type);
  return type == nullptr ? 0 : static_cast<std::int64_t>(type->getSizeInBits() / 8);
}

/// An expression of the source, and its type.
struct Typed {
  std::string text;
  const llvm::DIType *type = nullptr;
  /// It stands for `*text`, so that a member is `text->member`.
  bool isPointee = false;

  /// Fit to stand before `[`, `.` or `->`.
  std::string operand() const { return text.starts_with('*') ? '(' + text + ')' : text; }
  std::string whole() const { return isPointee ? '*' + text : text; }
};

/// A place within an object, in bytes: a constant, and multiples of values.
struct Offset {
  std::int64_t constant = 0;
  std::vector<std::pair<std::int64_t, std::string>> multiples{};

  /// Takes out the whole elements of this size, and gives their number: "i + 1".
  std::string takeIndex(std::int64_t size) {
    const std::int64_t elements = llvm::divideFloorSigned(constant, size);
    constant -= elements * size;
    std::string index;
    for (const auto &[scale, text] : multiples)
      if (scale % size == 0)
        index = scale == size && index.empty() && !text.empty() ? text : "...";
    std::erase_if(multiples, [&](const auto &multiple) { return multiple.first % size == 0; });
    if (index.empty())
      return std::to_string(elements);
    if (elements == 0 || index == "...")
      return index;
    return (isCompound(index) ? '(' + index + ')' : index) + (elements < 0 ? " - " : " + ") +
           std::to_string(std::abs(elements));
  }
};

std::optional<Typed> elementAt(const Typed &array, const llvm::DICompositeType &type, Offset &offset) {
  std::vector<std::int64_t> strides{sizeOf(type.getBaseType())};
  for (unsigned k = type.getElements().size(); k-- > 1;) {
    const auto *range = llvm::dyn_cast<llvm::DISubrange>(type.getElements()[k]);
    const auto *count = range ? llvm::dyn_cast_if_present<llvm::ConstantInt *>(range->getCount()) : nullptr;
    const std::int64_t inner = strides.back();
    if (count == nullptr || llvm::MulOverflow(inner, count->getSExtValue(), strides.emplace_back()) != 0)
      return {};
  }
  std::string text = Typed{array.whole()}.operand();
  for (const std::int64_t stride : llvm::reverse(strides)) {
    if (stride <= 0)
      return {};
    text += '[' + offset.takeIndex(stride) + ']';
  }
  return Typed{text, type.getBaseType()};
}

/// A base class and an anonymous struct add nothing to the text.
std::optional<Typed> memberAt(const Typed &object, const llvm::DICompositeType &type, Offset &offset) {
  // Backwards, since an empty base class shares its place with a member.
  for (unsigned k = type.getElements().size(); k-- > 0;) {
    const auto *member = llvm::dyn_cast<llvm::DIDerivedType>(type.getElements()[k]);
    if (member == nullptr || !isOneOf(member->getTag(), DW_TAG_member, DW_TAG_inheritance) ||
        member->isStaticMember() || member->isVirtual())
      continue;
    const auto start = static_cast<std::int64_t>(member->getOffsetInBits() / 8);
    const std::int64_t size = sizeOf(member->getBaseType());
    if (offset.constant < start || (size > 0 && offset.constant >= start + size))
      continue;
    if (member->isBitField())
      return {};
    offset.constant -= start;
    if (member->getName().empty())
      return Typed{object.text, member->getBaseType(), object.isPointee};
    return Typed{object.operand() + (object.isPointee ? "->" : ".") + member->getName().str(),
                 member->getBaseType()};
  }
  return {};
}

/// The scalar of `size` bytes at that place in the object. A union does not tell which member is meant.
std::optional<Typed> scalarAt(std::optional<Typed> object, Offset offset, std::int64_t size) {
  constexpr unsigned deepest = 32;
  for (unsigned depth = 0; object && depth < deepest && object->text.size() <= longestName; ++depth) {
    const auto *type = llvm::dyn_cast_or_null<llvm::DICompositeType>(underlying(object->type));
    if (type == nullptr)
      return offset.constant == 0 && offset.multiples.empty() && sizeOf(object->type) == size
                 ? std::optional(Typed{object->whole(), object->type})
                 : std::nullopt;
    if (type->getTag() == DW_TAG_union_type)
      break;
    object = type->getTag() == DW_TAG_array_type ? elementAt(*object, *type, offset)
                                                 : memberAt(*object, *type, offset);
  }
  return {};
}

/// What a pointer or a reference leads to.
std::optional<Typed> targetOf(const Typed &pointer, Offset &offset) {
  const auto *type = llvm::dyn_cast_or_null<llvm::DIDerivedType>(underlying(pointer.type));
  if (type == nullptr || sizeOf(type->getBaseType()) <= 0)
    return {};
  if (type->getTag() != DW_TAG_pointer_type)
    return Typed{pointer.text, type->getBaseType()};
  const std::string index = offset.takeIndex(sizeOf(type->getBaseType()));
  if (index == "0")
    return Typed{pointer.text, type->getBaseType(), true};
  return Typed{pointer.operand() + '[' + index + ']', type->getBaseType()};
}

class SourceNames {
public:
  explicit SourceNames(Translator &made) : made(made), values(made.graph.values) {}

  void read(const llvm::DbgVariableRecord &record) {
    const llvm::Value *described = record.hasArgList() ? nullptr : record.getVariableLocationOp(0);
    if (described == nullptr || llvm::isa<llvm::Constant>(described))
      return;
    const Typed variable{record.getVariable()->getName().str(), record.getVariable()->getType()};
    const llvm::DIExpression &expression = *record.getExpression();
    if (record.isDbgDeclare()) {
      if (expression.getNumElements() == 0)
        objects.try_emplace(described, variable);
    } else if (llvm::all_of(expression.expr_ops(), isConversion)) {
      name(*described, variable);
    } else if (const auto part = expression.getFragmentInfo(); part && !expression.isComplex()) {
      if (const std::optional<Typed> member =
              scalarAt(variable, {static_cast<std::int64_t>(part->OffsetInBits / 8)},
                       static_cast<std::int64_t>(part->SizeInBits / 8)))
        name(*described, *member);
    }
  }

  /// For a value that no variable holds, and for a load that a variable holds only for a while, as in
  /// `for (i = m->first; ...)`. Operands come first.
  void derive(const llvm::Instruction &instruction) {
    const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (named.contains(&instruction) &&
        (load == nullptr || llvm::none_of(load->users(), llvm::IsaPred<llvm::PHINode>)))
      return;
    if (load != nullptr) {
      if (const std::optional<Typed> scalar = loadedBy(*load)) {
        named.erase(load);
        name(*load, *scalar);
      }
    } else if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      nameAfterStep(*phi);
    } else if (const ValueId id = idOf(instruction); id != none && isBinaryOperator(values[id].op)) {
      // As in C, one unsigned operand makes the operation unsigned.
      Value &value = values[id];
      value.flags.isUnsigned = !value.flags.nsw && !isOneOf(value.op, Op::SDiv, Op::SRem, Op::AShr) &&
                               (values[value.operands[0]].flags.isUnsigned ||
                                (!isShift(value.op) && values[value.operands[1]].flags.isUnsigned));
    }
  }

private:
  /// An optimizer that widens or narrows a variable leaves these.
  static bool isConversion(const llvm::DIExpression::ExprOperand &operation) {
    return operation.getOp() == DW_OP_LLVM_convert || operation.getOp() == DW_OP_stack_value;
  }

  /// `none` for a value that was found to equal an earlier one.
  ValueId idOf(const llvm::Value &value) const {
    ValueId id = made.integers.lookup_or(&value, none);
    if (const Address address = made.pointers.lookup(&value); address.base != none)
      id = address.offset == none ? address.base : address.offset;
    return id != none && made.origins[id] == &value ? id : none;
  }

  /// The first name stays.
  void name(const llvm::Value &value, Typed source) {
    if (!named.try_emplace(&value, source).second)
      return;
    if (const ValueId id = idOf(value); id != none) {
      values[id].sourceName = std::move(source.text);
      values[id].flags.isUnsigned = value.getType()->isIntegerTy() && isUnsigned(source.type);
    }
  }

  /// A widened counter may have kept the name on its next value alone.
  void nameAfterStep(const llvm::PHINode &phi) {
    for (const llvm::Value *incoming : phi.incoming_values())
      if (const auto *step = llvm::dyn_cast<llvm::BinaryOperator>(incoming);
          step != nullptr && step->getOperand(0) == &phi && named.contains(step))
        return name(phi, named.lookup(step));
  }

  std::optional<Typed> objectAt(const llvm::Value *pointer, Offset &offset) const {
    if (const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(pointer)) {
      llvm::SmallVector<llvm::DIGlobalVariableExpression *, 1> records;
      global->getDebugInfo(records);
      if (records.size() != 1 || records[0]->getExpression()->getNumElements() != 0 ||
          records[0]->getVariable()->getName().empty())
        return {};
      return Typed{records[0]->getVariable()->getName().str(), records[0]->getVariable()->getType()};
    }
    if (const auto object = objects.find(pointer); object != objects.end())
      return object->second;
    const auto known = named.find(pointer);
    return known == named.end() ? std::nullopt : targetOf(known->second, offset);
  }

  std::optional<Typed> loadedBy(const llvm::LoadInst &load) const {
    constexpr unsigned offsetBits = 48, mostSteps = 16;
    const llvm::DataLayout &layout = load.getDataLayout();
    const llvm::Value *pointer = load.getPointerOperand();
    llvm::APInt constant(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> multiples;
    for (unsigned steps = 0; llvm::isa<llvm::GEPOperator>(pointer) && !named.contains(pointer); ++steps) {
      const auto *step = llvm::cast<llvm::GEPOperator>(pointer);
      if (steps == mostSteps || !step->collectOffset(layout, constant.getBitWidth(), multiples, constant))
        return {};
      pointer = step->getPointerOperand();
    }
    if (!constant.isSignedIntN(offsetBits) || load.getType()->isAggregateType() ||
        load.getType()->isVectorTy())
      return {};
    Offset offset{constant.getSExtValue()};
    for (const auto &[index, scale] : multiples) {
      if (!scale.isSignedIntN(offsetBits))
        return {};
      const ValueId id = made.integers.lookup_or(index, none);
      offset.multiples.emplace_back(scale.getSExtValue(), id == none ? "" : sourceExpression(values, id));
    }
    std::optional<Typed> object = objectAt(pointer, offset);
    return scalarAt(std::move(object), std::move(offset),
                    static_cast<std::int64_t>(layout.getTypeStoreSize(load.getType()).getKnownMinValue()));
  }

  Translator &made;
  std::vector<Value> &values;
  llvm::DenseMap<const llvm::Value *, Typed> named;   ///< What each value is.
  llvm::DenseMap<const llvm::Value *, Typed> objects; ///< What lies at each address.
};

} // namespace

void Translator::nameFromDebugInfo() {
  SourceNames names(*this);
  for (const BlockId id : order)
    for (const llvm::Instruction &instruction : *blocks[id])
      for (const llvm::DbgVariableRecord &record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
        names.read(record);
  for (const BlockId id : order)
    for (const llvm::Instruction &instruction : *blocks[id])
      names.derive(instruction);
}

} // namespace polydom
