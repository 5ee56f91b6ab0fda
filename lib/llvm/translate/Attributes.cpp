// The members of Translator for what attributes, metadata and bundles promise of a value.
#include "llvm/translate/Translator.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>

namespace polydom {
namespace {

std::uint64_t amountOf(const llvm::Instruction &instruction, unsigned kind) {
  const llvm::MDNode *node = instruction.getMetadata(kind);
  return node == nullptr ? 0 : llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))->getZExtValue();
}

} // namespace

void Translator::refuseWitnesses(std::string what) {
  if (!what.empty())
    graph.values[emit(Op::Promise, unbounded, {})].sourceName = std::move(what);
}

void Translator::promise(const llvm::Value *pointer, const Promised &promised, const llvm::Value *length) {
  if (!pointer->getType()->isPointerTy() ||
      (!promised.nonNull && promised.bytes == 0 && promised.alignment <= 1 && length == nullptr))
    return;
  const ValueId base = address(pointer).base;
  const Value &object = graph.values[base];
  if (address(pointer).offset == none && length == nullptr && object.op == Op::Argument &&
      object.constant != 0 && object.constant >= promised.bytes)
    return;
  std::vector<ValueId> operands{base, offsetOf(pointer)};
  if (length != nullptr)
    operands.push_back(integer(length));
  Value &made =
      graph.values[emit(Op::Promise, unbounded, std::move(operands), {.nonNull = promised.nonNull})];
  made.constant = promised.bytes;
  made.alignment = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(promised.alignment, 1, 1U << 31));
}

void Translator::promise(const llvm::Value *value, llvm::AttributeSet attributes) {
  if (!attributes.hasAttributes())
    return;
  // Only of an argument that is marked Flags::finite is it known that it is finite.
  const auto *argument = llvm::dyn_cast<llvm::Argument>(value);
  if (const llvm::FPClassTest excluded = attributes.getNoFPClass();
      excluded != llvm::fcNone && ((excluded & llvm::fcFinite) != llvm::fcNone || argument == nullptr ||
                                   argument->getNoFPClass() == llvm::fcNone))
    refuseWitnesses("the attribute nofpclass");
  promise(value,
          {attributes.hasAttribute(llvm::Attribute::NonNull) || attributes.getDereferenceableBytes() != 0,
           std::max(attributes.getDereferenceableBytes(), attributes.getDereferenceableOrNullBytes()),
           attributes.getAlignment().valueOrOne().value()});
}

void Translator::promiseMetadata(const llvm::Instruction &result) {
  using Metadata = llvm::LLVMContext;
  const std::uint64_t bytes = amountOf(result, Metadata::MD_dereferenceable);
  promise(&result, {result.hasMetadata(Metadata::MD_nonnull) || bytes != 0,
                    std::max(bytes, amountOf(result, Metadata::MD_dereferenceable_or_null)),
                    amountOf(result, Metadata::MD_align)});
  if (result.hasMetadata(Metadata::MD_noundef))
    use({&result});
}

void Translator::promiseBundles(const llvm::CallBase &assumption) {
  for (unsigned index = 0; index < assumption.getNumOperandBundles(); ++index) {
    const llvm::OperandBundleUse bundle = assumption.getOperandBundleAt(index);
    const llvm::StringRef tag = bundle.getTagName();
    const auto *number =
        bundle.Inputs.size() > 1 ? llvm::dyn_cast<llvm::ConstantInt>(bundle.Inputs[1]) : nullptr;
    const std::uint64_t amount = number != nullptr ? number->getLimitedValue() : 0;
    if (bundle.Inputs.empty() || tag == "ignore")
      continue;
    const std::uint64_t bytes = tag == "dereferenceable" ? amount : 0;
    promise(bundle.Inputs[0], {tag == "nonnull" || bytes != 0, bytes, tag == "align" ? amount : 1});
    if (tag == "noundef")
      use({bundle.Inputs[0]});
  }
}

ValueId Translator::isWithin(ValueId id, const llvm::ConstantRange &range) {
  if (range.isFullSet() || range.isEmptySet())
    return constant(1, range.isFullSet() ? -1 : 0);
  const ValueId from = compare(Predicate::Sge, id, constant(range.getLower()));
  const ValueId upTo = compare(Predicate::Sle, id, constant(range.getUpper() - 1));
  return binary(range.isSignWrappedSet() ? Op::Or : Op::And, from, upTo);
}

ValueId Translator::poisonUnless(ValueId condition, ValueId id) {
  return select(condition, id,
                add({.op = Op::Poison, .flags = {.synthetic = true}, .bits = bitsOf(id)}, current));
}

void Translator::requireRange(const llvm::Value *value, const llvm::Attribute &range) {
  if (range.isValid() && value->getType()->isIntegerTy())
    emit(Op::Assume, unbounded, {isWithin(integer(value), range.getRange())});
}

void Translator::use(llvm::ArrayRef<const llvm::Value *> values) {
  std::vector<ValueId> operands;
  for (const llvm::Value *value : values) {
    // The lanes of a vector are not modelled. Those that come from outside may be taken to be defined.
    if (const auto *fixed = llvm::dyn_cast<llvm::Constant>(value);
        value->getType()->isVectorTy() &&
        (fixed != nullptr ? fixed->containsUndefOrPoisonElement()
                          : !llvm::isa<llvm::Argument, llvm::LoadInst>(value)))
      refuseWitnesses("a vector that is passed as noundef");
    if (bitsOf(value->getType()) == unbounded || llvm::isa<llvm::GlobalValue>(value))
      continue;
    if (llvm::isa<llvm::UndefValue>(value) && !llvm::isa<llvm::PoisonValue>(value))
      refuseWitnesses("undef that is passed as noundef");
    const Address parts = value->getType()->isPointerTy() ? address(value) : Address{integer(value)};
    for (const ValueId id : {parts.base, parts.offset})
      if (id != none && mayBePoison[id])
        operands.push_back(id);
  }
  if (!operands.empty())
    emit(Op::Use, unbounded, std::move(operands));
}

void Translator::setRange(ValueId id, const std::optional<llvm::ConstantRange> &range) {
  if (range && range->isEmptySet())
    refuseWitnesses("an empty range");
  else if (range && !range->isFullSet())
    setRanges(id, *range);
}

void Translator::setRange(ValueId id, const llvm::MDNode &metadata) {
  const auto end = [&](unsigned i) {
    return llvm::mdconst::extract<llvm::ConstantInt>(metadata.getOperand(i))->getValue();
  };
  llvm::SmallVector<llvm::ConstantRange, 2> ranges;
  for (unsigned i = 0; i < metadata.getNumOperands(); i += 2)
    ranges.emplace_back(end(i), end(i + 1));
  setRanges(id, ranges);
}

void Translator::setRanges(ValueId id, llvm::ArrayRef<llvm::ConstantRange> ranges) {
  std::vector<std::pair<Integer, Integer>> intervals;
  for (const llvm::ConstantRange &range : ranges) {
    const bool wraps = range.isSignWrappedSet();
    if (wraps)
      intervals.emplace_back(toInteger(range.getSignedMin()), toInteger(range.getUpper() - 1));
    intervals.emplace_back(toInteger(range.getLower()),
                           toInteger(wraps ? range.getSignedMax() : range.getUpper() - 1));
  }
  llvm::sort(intervals);
  Range &range = graph.values[id].range.emplace(Range{intervals.front().first, intervals.back().second});
  for (std::size_t i = 1; i < intervals.size(); ++i)
    range.gaps.emplace_back(intervals[i - 1].second + 1, intervals[i].first - 1);
  mayBePoison[id] = true;
}

} // namespace polydom
