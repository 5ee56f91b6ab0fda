#include "program/Instructions.h"
#include "llvm/translate/Translator.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Operator.h>

namespace polydom {
namespace {

/// After this many guesses at the roots, each pointer that a loop carries becomes its own base.
constexpr unsigned maxRounds = 16;

/// The pointer as a step by offsets that are plain numbers, or null.
const llvm::GEPOperator *asStep(const llvm::Value *pointer) {
  const auto *step = llvm::dyn_cast<llvm::GEPOperator>(pointer);
  return step && !step->getSourceElementType()->isScalableTy() ? step : nullptr;
}

} // namespace

/// Guesses that back edges keep each phi's root, and repeats without the guesses that failed. The base of a
/// phi's root dominates all its predecessors, so it is one value whichever way control came.
void Translator::findRoots() {
  std::vector<const llvm::Instruction *> derived;
  for (const BlockId id : order)
    for (const llvm::Instruction &instruction : *blocks[id])
      if (instruction.getType()->isPointerTy() &&
          llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::GetElementPtrInst, llvm::BitCastInst>(instruction))
        derived.push_back(&instruction);
  llvm::DenseSet<const llvm::Value *> mixed, straying, descending;
  for (unsigned round = 1, failures = 1; failures > 0; ++round) {
    for (const llvm::Instruction *pointer : derived) {
      Root root = deriveRoot(*pointer, mixed);
      root.inBounds &= root.base == pointer || !straying.contains(pointer);
      root.ascends &= root.base == pointer || !descending.contains(pointer);
      roots[pointer] = root;
    }
    failures = 0;
    for (const llvm::Instruction *pointer : derived) {
      const auto *phi = llvm::dyn_cast<llvm::PHINode>(pointer);
      const Root root = roots[pointer];
      if (!phi || root.base == phi)
        continue;
      for (const llvm::Use &incoming : phi->incoming_values()) {
        if (positions[blockIds[phi->getIncomingBlock(incoming)]] == none)
          continue;
        if (const Root other = rootOf(incoming); other.base != root.base || round == maxRounds)
          failures += mixed.insert(phi).second;
        else if (root.inBounds && !other.inBounds)
          failures += straying.insert(phi).second;
        else if (root.ascends && !other.ascends)
          failures += descending.insert(phi).second;
      }
    }
  }
}

Translator::Root Translator::deriveRoot(const llvm::Instruction &pointer,
                                        const llvm::DenseSet<const llvm::Value *> &mixed) const {
  if (const llvm::GEPOperator *step = asStep(&pointer)) {
    const Root from = rootOf(step->getPointerOperand());
    return {from.base, from.inBounds && step->isInBounds(), from.ascends && step->hasNoUnsignedWrap()};
  }
  if (llvm::isa<llvm::BitCastInst>(pointer) && pointer.getOperand(0)->getType()->isPointerTy())
    return rootOf(pointer.getOperand(0));
  Root root;
  const auto meet = [&](const llvm::Value *source) {
    const Root other = rootOf(source);
    root = {root.base && root.base != other.base ? &pointer : other.base, root.inBounds && other.inBounds,
            root.ascends && other.ascends};
    return root.base != &pointer;
  };
  if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(&pointer); phi && !mixed.contains(phi)) {
    const std::uint32_t position = positions[blockIds.lookup(phi->getParent())];
    for (const llvm::Use &incoming : phi->incoming_values())
      if (positions[blockIds.lookup(phi->getIncomingBlock(incoming))] < position && !meet(incoming))
        break;
  } else if (llvm::isa<llvm::SelectInst>(pointer) && meet(pointer.getOperand(1))) {
    meet(pointer.getOperand(2));
  }
  return root.base && root.base != &pointer ? root : Root{&pointer};
}

Translator::Root Translator::rootOf(const llvm::Value *pointer) const {
  Root root = roots.lookup_or(pointer, Root{pointer});
  if (llvm::isa<llvm::ConstantExpr>(pointer))
    while (const llvm::GEPOperator *step = asStep(root.base))
      root = {step->getPointerOperand(), root.inBounds && step->isInBounds(),
              root.ascends && step->hasNoUnsignedWrap()};
  return root;
}

Address Translator::address(const llvm::Value *pointer) {
  if (const auto known = pointers.find(pointer); known != pointers.end())
    return known->second;
  translateConstant(*llvm::cast<llvm::Constant>(pointer));
  return pointers[pointer];
}

ValueId Translator::offsetOf(const llvm::Value *pointer) {
  const ValueId offset = address(pointer).offset;
  return offset == none ? constant(bitsOf(pointer->getType())) : offset;
}

ValueId Translator::asInteger(const llvm::Value *value) {
  if (!value->getType()->isPointerTy())
    return integer(value);
  const auto [base, offset] = address(value);
  if (offset == none || (graph.values[base].op == Op::Constant && graph.values[base].constant == 0))
    return offset == none ? base : offset;
  const Root root = rootOf(value);
  return binary(Op::Add, base, offset,
                {.signedStep = root.inBounds, .unsignedStep = root.ascends && !root.inBounds});
}

/// False where a pointer holds more than its address, as on capability machines.
bool Translator::isPlainAddress(const llvm::Type *pointer) const {
  return layout.getPointerSizeInBits(pointer->getPointerAddressSpace()) == bitsOf(pointer);
}

void Translator::translatePointer(const llvm::User &operation) {
  const unsigned bits = bitsOf(operation.getType());
  const auto setAddress = [&](Address address) {
    pointers[&operation] = address;
    addAlias(nameOf(operation), &operation);
  };
  if (const llvm::GEPOperator *step = asStep(&operation))
    return setAddress(translateOffsets(*step));
  const llvm::Value *root = rootOf(&operation).base;
  const bool isBase = root == &operation;
  switch (llvm::Operator::getOpcode(&operation)) {
  case llvm::Instruction::PHI: {
    const ValueId phi =
        phis.emplace_back(llvm::cast<llvm::PHINode>(&operation), emit(Op::Phi, bits, {})).second;
    if (isBase)
      return define(operation, phi);
    // Before a region it is a parameter, which a claim must be able to name.
    graph.aliases.emplace_back(graph.values[phi].name += ".offset", phi);
    return setAddress({address(root).base, phi});
  }
  case llvm::Instruction::Select: {
    const auto arm = [&](unsigned i) {
      return isBase ? asInteger(operation.getOperand(i)) : offsetOf(operation.getOperand(i));
    };
    const ValueId condition = integer(operation.getOperand(0)), a = arm(1), b = arm(2);
    const ValueId chosen = select(condition, a, b);
    return isBase ? define(operation, chosen) : setAddress({address(root).base, chosen});
  }
  case llvm::Instruction::BitCast:
    return isBase ? define(operation, opaque(operation)) : setAddress(address(operation.getOperand(0)));
  case llvm::Instruction::Freeze:
    return define(operation, emit(Op::Freeze, bits, {asInteger(operation.getOperand(0))}));
  case llvm::Instruction::IntToPtr:
    if (isPlainAddress(operation.getType()))
      return define(operation, resize(integer(operation.getOperand(0)), bits, Op::ZExt));
    break;
  case llvm::Instruction::Alloca:
    return translateLocal(llvm::cast<llvm::AllocaInst>(operation));
  default:
    break;
  }
  define(operation, opaque(operation));
}

void Translator::translateLocal(const llvm::AllocaInst &local) {
  const std::optional<llvm::TypeSize> size = local.getAllocationSize(layout);
  if (block == 0 && size && size->isFixed()) {
    graph.values[leaf(local, Op::Argument)].constant = size->getFixedValue();
    return;
  }
  const llvm::TypeSize element = layout.getTypeAllocSize(local.getAllocatedType());
  if (element.isScalable())
    return define(local, opaque(local));
  const ValueId count = integer(local.getArraySize());
  const ValueId id =
      emit(Op::Call, bitsOf(local.getType()),
           {count, constant(64, static_cast<std::int64_t>(element.getFixedValue()))}, {.local = true});
  addSite(id, {CallSite::Kind::Allocate, "alloca"});
  define(local, id);
}

/// What the flags say of the address itself, and not only of its offset. An access checks that anyway.
void Translator::promiseStep(const llvm::GEPOperator &step, ValueId own, Address whole) {
  const auto accesses = [&](const llvm::Use &use) {
    const llvm::User *user = use.getUser();
    return llvm::isa<llvm::LoadInst>(user) ||
           (llvm::isa<llvm::StoreInst>(user) &&
            use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex());
  };
  const bool inBounds = rootOf(&step).inBounds;
  const auto seemsWithin = [&] {
    const Value &base = graph.values[whole.base], &offset = graph.values[whole.offset];
    return offset.op == Op::Constant && offset.constant >= 0 &&
           (base.constant == 0 || offset.constant <= base.constant);
  };
  if (own == none || step.getNoWrapFlags() == llvm::GEPNoWrapFlags::none() ||
      (inBounds && (llvm::isa<llvm::Constant>(step) ? seemsWithin() : llvm::all_of(step.uses(), accesses))))
    return;
  if (inBounds)
    emit(Op::Promise, unbounded, {whole.base, whole.offset}, {.signedStep = true, .inBounds = true});
  else
    emit(Op::Promise, unbounded, {asInteger(step.getPointerOperand()), own},
         {.signedStep = step.hasNoUnsignedSignedWrap(),
          .unsignedStep = step.hasNoUnsignedWrap(),
          .inBounds = step.isInBounds()});
}

/// The index times the stride, or `none` for 0.
ValueId Translator::termOf(const llvm::GEPOperator &step, const llvm::Value *index,
                           const llvm::APInt &stride) {
  const unsigned bits = stride.getBitWidth();
  const bool nsw = step.hasNoUnsignedSignedWrap(), nuw = step.hasNoUnsignedWrap();
  if (stride.isZero())
    return none;
  if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(index)) {
    const llvm::APInt &whole = number->getValue(), count = whole.sextOrTrunc(bits);
    bool overflows = false, carries = false;
    const llvm::APInt product = count.smul_ov(stride, overflows);
    static_cast<void>(count.umul_ov(stride, carries));
    if ((nsw && (overflows || !whole.isSignedIntN(bits))) || (nuw && (carries || !whole.isIntN(bits))) ||
        (nsw && nuw && product.isNegative()))
      return poisonUnless(constant(1, 0), constant(product));
    return product.isZero() ? none : constant(product);
  }
  const ValueId count = resize(integer(index), bits, Op::SExt, {.nsw = nsw, .nuw = nuw && !nsw});
  if (!stride.isOne())
    return binary(Op::Mul, count, constant(stride), {.nsw = nsw, .nuw = nuw});
  // With both flags, no term is negative.
  return nsw && nuw ? poisonUnless(compare(Predicate::Sge, count, constant(bits)), count) : count;
}

/// Under `nusw` no product or partial sum of one step overflows. The sum over several steps is safe only if
/// all are `inbounds`, since no object is larger than the greatest signed offset.
Address Translator::translateOffsets(const llvm::GEPOperator &step) {
  const Address from = address(step.getPointerOperand());
  const unsigned bits = bitsOf(step.getType());
  const Flags within{.nsw = step.hasNoUnsignedSignedWrap(),
                     .nuw = step.hasNoUnsignedWrap() && !step.hasNoUnsignedSignedWrap()};
  const auto sum = [&](ValueId a, ValueId b, Flags flags) {
    if (a == none || b == none)
      return a == none ? b : a;
    if (graph.values[a].op == Op::Constant && graph.values[b].op == Op::Constant && !flags.nuw) {
      const Integer total = graph.values[a].constant + graph.values[b].constant;
      if (total.fits_slong_p() && llvm::isIntN(bits, total.get_si()))
        return total == 0 ? none : constant(bits, total.get_si());
    }
    return binary(Op::Add, a, b, flags);
  };
  // The address is in bounds after each index. What an argument points to is as large as it needs to be.
  const bool isLimited = rootOf(&step).inBounds && (graph.values[from.base].op != Op::Argument ||
                                                    graph.values[from.base].constant != 0);
  ValueId offset = none;
  for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index) {
    const auto bytes = [&](std::uint64_t count) { return llvm::APInt(64, count).zextOrTrunc(bits); };
    ValueId term = none;
    if (llvm::StructType *record = index.getStructTypeOrNull()) {
      const std::uint64_t field = llvm::cast<llvm::ConstantInt>(index.getOperand())->getZExtValue();
      if (const llvm::APInt start = bytes(layout.getStructLayout(record)->getElementOffset(field));
          !start.isZero())
        term = constant(start);
    } else {
      term = termOf(step, index.getOperand(), bytes(index.getSequentialElementStride(layout)));
    }
    if (term != none && offset != none && isLimited)
      emit(Op::Promise, unbounded, {from.base, sum(from.offset, offset, {.nsw = true})},
           {.signedStep = true, .inBounds = true});
    offset = sum(offset, term, within);
  }
  const Root root = rootOf(&step);
  const Address whole{
      from.base, sum(from.offset, offset, {.nsw = root.inBounds, .nuw = root.ascends && !root.inBounds})};
  if (whole.offset != none || !root.inBounds)
    promiseStep(step, offset, whole);
  return whole;
}

/// Addresses within one object do not wrap around, so their unsigned order is the signed order of their
/// offsets.
ValueId Translator::comparePointers(const llvm::ICmpInst &comparison, Predicate predicate) {
  const llvm::Value *left = comparison.getOperand(0), *right = comparison.getOperand(1);
  const Root a = rootOf(left), b = rootOf(right);
  const bool ordered = comparison.isUnsigned() && a.inBounds && b.inBounds;
  if (a.base == b.base && !llvm::isa<llvm::UndefValue>(a.base) &&
      (!comparison.hasSameSign() || (a.inBounds && b.inBounds)) && (comparison.isEquality() || ordered)) {
    const ValueId x = offsetOf(left), y = offsetOf(right);
    // The offsets do not show that an address which wraps around is poison, and so undefined to branch on.
    const auto *branch = llvm::dyn_cast_or_null<llvm::BranchInst>(comparison.getNextNode());
    if (ordered && branch != nullptr && branch->isConditional() && branch->getCondition() == &comparison)
      emit(Op::Use, unbounded, {asInteger(left), asInteger(right)});
    return compare(asSigned(predicate), x, y);
  }
  if (!isPlainAddress(left->getType()))
    return opaque(comparison);
  const ValueId x = asInteger(left), y = asInteger(right);
  return compare(predicate, x, y, {.sameSign = comparison.hasSameSign()});
}

/// The difference of two addresses on one base, or `none` if it is something else.
ValueId Translator::subtractPointers(const llvm::User &difference) {
  const auto *left = llvm::dyn_cast<llvm::PtrToIntOperator>(difference.getOperand(0));
  const auto *right = llvm::dyn_cast<llvm::PtrToIntOperator>(difference.getOperand(1));
  if (!left || !right || bitsOf(left->getPointerOperandType()) != bitsOf(difference.getType()))
    return none;
  const Root a = rootOf(left->getPointerOperand()), b = rootOf(right->getPointerOperand());
  const auto &flags = llvm::cast<llvm::OverflowingBinaryOperator>(difference);
  const bool inBounds = a.inBounds && b.inBounds;
  if (a.base != b.base || llvm::isa<llvm::UndefValue>(a.base) || (flags.getNoWrapKind() != 0 && !inBounds))
    return none;
  const ValueId x = offsetOf(left->getPointerOperand()), y = address(right->getPointerOperand()).offset;
  const ValueId result = y == none ? x : binary(Op::Sub, x, y, {.nsw = inBounds});
  return flags.hasNoUnsignedWrap()
             ? poisonUnless(compare(Predicate::Sge, result, constant(bitsOf(result))), result)
             : result;
}

} // namespace polydom
