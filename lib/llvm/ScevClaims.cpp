#include "domains/symbolic/MachineIntegers.h"
#include "polydom/llvm/Claims.h"
#include "program/Instructions.h"
#include "program/Polynomial.h"
#include "support/Budget.h"
#include "support/Text.h"
#include "llvm/ScevValues.h"
#include "llvm/translate/Translator.h"

#include <fmt/core.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace polydom {
namespace {

using Kind = ScevCount::Kind;
using llvm::SCEV;

bool isKnown(const SCEV *count) { return !llvm::isa<llvm::SCEVCouldNotCompute>(count); }

/// A constant is read as unsigned.
std::string textOf(const SCEV *expression) {
  if (const auto *constant = llvm::dyn_cast<llvm::SCEVConstant>(expression))
    return llvm::toString(constant->getAPInt(), 10, /*Signed=*/false);
  std::string text;
  if (expression->getExpressionSize() <= maxScevTerms)
    llvm::raw_string_ostream(text) << *expression;
  return text;
}

/// Makes the claims about one loop. Each has a program of its own, with the values that it needs.
class LoopClaims {
public:
  LoopClaims(const Translation &translation, llvm::ScalarEvolution &evolution, const llvm::Loop &loop,
             LoopId id, const Context &context)
      : translation(translation), program(translation.program()), evolution(evolution), loop(loop), id(id),
        header(program.loop(id).header), context(context) {
    loop.getExitingBlocks(exiting);
  }

  std::vector<ScevCount> run() && {
    addCounts();
    if (exiting.size() > 1)
      std::ranges::for_each(exiting, std::bind_front(&LoopClaims::addExitCounts, this));
    addPredicatedCount();
    addTripMultiple();
    for (llvm::BasicBlock *block : loop.blocks())
      if (program.loopOf(translation.blockIdOf(*block)) == id)
        llvm::for_each(*block, std::bind_front(&LoopClaims::addFlags, this));
    // ScalarEvolution follows the edges behind a call that never returns, and the model does not.
    const auto own =
        program.order().subspan(program.loop(id).begin, program.loop(id).end - program.loop(id).begin);
    if (std::ranges::count_if(own, std::bind_front(isWritten, std::cref(program))) != loop.getNumBlocks())
      for (ScevCount &count : found)
        count.claim = {.program = program, .doubt = "the loop holds a call that never returns"};
    return std::move(found);
  }

private:
  /// `fill` says what is claimed.
  void add(Kind kind, std::string expression, const std::function<void(ScevValues &, Claim &)> &fill) {
    const Claim empty{.program = program, .region = Region::ofLoop(program, id), .countsOnly = true};
    Claim claim = empty;
    try {
      ScevValues values(translation, evolution);
      fill(values, claim);
      claim.program = values.extension.finish();
    } catch (const Abandoned &abandoned) {
      claim = empty;
      claim.doubt = fmt::format("the {} is not understood: {}", describe(kind), abandoned.error.message);
    }
    found.push_back({kind, std::move(expression), std::move(claim)});
  }

  Set parse(const std::string &text) const { return orAbandon(Set::parse(text, context)); }

  /// A count is unsigned, and a parameter is signed.
  static ValueId addParameter(ScevValues &values, Claim &claim, const SCEV *count) {
    const ValueId value = values.of(count);
    const unsigned bits = values.extension.value(value).bits + 1;
    return claim.parameters.emplace_back("count", values.extension.resize(value, bits), bits).value;
  }

  /// A constant rests on the range of the count that it was taken from, and so on that not being poison.
  void restOn(ScevValues &values, Claim &claim, const SCEV *count) {
    if (isKnown(count) && !llvm::isa<llvm::SCEVConstant>(count))
      static_cast<void>(orError([&] { return addParameter(values, claim, count); }));
  }

  void claimCount(ScevValues &values, Claim &claim, const SCEV *count, bool exact) {
    const bool isConstant = llvm::isa<llvm::SCEVConstant>(count);
    if (!isConstant)
      addParameter(values, claim, count);
    claim.blocks.push_back({header,
                            parse(isConstant ? "{ [i] : 0 <= i <= " + textOf(count) + " }"
                                             : "[count] -> { [i] : 0 <= i <= count }"),
                            exact});
  }

  void addCounts() {
    const SCEV *exact = evolution.getBackedgeTakenCount(&loop),
               *symbolic = evolution.getSymbolicMaxBackedgeTakenCount(&loop),
               *constant = evolution.getConstantMaxBackedgeTakenCount(&loop);
    for (const auto &[kind, count, isNew] :
         {std::tuple{Kind::Exact, exact, true},
          {Kind::SymbolicMaximum, symbolic, symbolic != exact && symbolic != constant},
          {Kind::ConstantMaximum, constant, constant != exact}})
      if (isNew && isKnown(count))
        add(kind, textOf(count), [&, kind = kind, count = count](ScevValues &values, Claim &claim) {
          claimCount(values, claim, count, kind == Kind::Exact);
          if (kind == Kind::ConstantMaximum)
            restOn(values, claim, isKnown(exact) ? exact : symbolic);
        });
  }

  void addPredicatedCount() {
    llvm::SmallVector<const llvm::SCEVPredicate *> predicates;
    const SCEV *count = evolution.getPredicatedBackedgeTakenCount(&loop, predicates);
    const bool exact = isKnown(count);
    if (!exact)
      count = evolution.getPredicatedSymbolicMaxBackedgeTakenCount(&loop, predicates);
    if (!isKnown(count) || predicates.empty())
      return;
    const std::string conditions = listed(predicates, [](const llvm::SCEVPredicate *predicate) {
      std::string text;
      llvm::raw_string_ostream out(text);
      predicate->print(out);
      return llvm::StringRef(text).trim().str();
    });
    add(exact ? Kind::Predicated : Kind::PredicatedMaximum, textOf(count) + ", if " + conditions,
        [&](ScevValues &values, Claim &claim) {
          claimCount(values, claim, count, exact);
          ValueId holds = values.extension.constant(-1, 1);
          for (const llvm::SCEVPredicate *predicate : predicates)
            holds = values.extension.binary(Op::And, holds, values.of(*predicate, loop, values.of(count)));
          claim.parameters.push_back({"predicates", holds, 1});
          claim.context = parse("[predicates] -> { : predicates < 0 }");
        });
  }

  /// It is so wide that it never wraps.
  ValueId counter(Extension &extension, unsigned bits) const {
    return extension.counter(header, std::max(bits, 64U) + 2, {.nsw = true});
  }

  /// An i1 that is true if the block leaves the loop.
  ValueId leaves(Extension &extension, BlockId block) const {
    const BasicBlock &code = program.block(block);
    if (code.condition == none || program.loopOf(block) != id)
      unsupported("an exit is no branch of the loop itself");
    const auto isOutside = [&](BlockId next) {
      return extension.constant(program.contains(id, next) ? 0 : -1, 1);
    };
    if (code.terminator == Terminator::Branch)
      return extension.select(code.condition, isOutside(code.successors[0]), isOutside(code.successors[1]));
    ValueId result = isOutside(code.successors[0]);
    for (std::size_t index = 0; index < code.cases.size(); ++index) {
      const ValueId number = extension.constant(code.cases[index], program.value(code.condition).bits);
      const ValueId matches = extension.compare(Predicate::Eq, code.condition, number);
      result = extension.select(matches, isOutside(code.successors[index + 1]), result);
    }
    return result;
  }

  /// Claims that the i1 is never true at the end of the block.
  void deny(Extension &extension, Claim &claim, BlockId block, ValueId wrong) const {
    claim.blocks.push_back({extension.tripwire(block, wrong), parse("{ [i] : false }"), false});
  }

  /// An exit is taken in the iteration of its count if that is reached, and for an exact count in no other.
  void addExitCounts(const llvm::BasicBlock *exit) {
    using enum llvm::ScalarEvolution::ExitCountKind;
    const SCEV *exact = evolution.getExitCount(&loop, exit, Exact),
               *symbolic = evolution.getExitCount(&loop, exit, SymbolicMaximum),
               *constant = evolution.getExitCount(&loop, exit, ConstantMaximum);
    const BlockId block = translation.blockIdOf(*exit);
    for (const auto &[kind, count, isNew] : {std::tuple{Kind::Exit, exact, true},
                                             {Kind::ExitMaximum, symbolic, symbolic != exact},
                                             {Kind::ExitMaximum, constant, constant != symbolic}})
      if (isNew && isKnown(count))
        add(kind, textOf(count) + ", at %" + program.block(block).name,
            [&, kind = kind, count = count](ScevValues &values, Claim &claim) {
              Extension &extension = values.extension;
              const ValueId limit = addParameter(values, claim, count);
              if (llvm::isa<llvm::SCEVConstant>(count)) {
                claim.parameters.clear();
                restOn(values, claim, symbolic);
              }
              const ValueId k = counter(extension, extension.value(limit).bits);
              const ValueId due = extension.compare(
                  Predicate::Eq, k, extension.resize(limit, extension.value(k).bits, Op::SExt));
              const ValueId left = leaves(extension, block);
              const ValueId differs = extension.compare(Predicate::Ne, due, left);
              deny(extension, claim, block,
                   kind == Kind::Exit ? differs : extension.binary(Op::And, due, differs));
            });
  }

  /// The multiple of a constant count is that count.
  void addTripMultiple() {
    const unsigned multiple = evolution.getSmallConstantTripMultiple(&loop);
    if (multiple == 1 || llvm::isa<llvm::SCEVConstant>(evolution.getBackedgeTakenCount(&loop)))
      return;
    add(Kind::TripMultiple, std::to_string(multiple), [&](ScevValues &values, Claim &claim) {
      Extension &extension = values.extension;
      restOn(values, claim, evolution.getBackedgeTakenCount(&loop));
      const ValueId k = counter(extension, 0);
      const unsigned bits = extension.value(k).bits;
      const ValueId rest = extension.binary(Op::URem, k, extension.constant(multiple, bits));
      const ValueId uneven = extension.compare(Predicate::Ne, rest, extension.constant(multiple - 1, bits));
      for (const llvm::BasicBlock *exit : exiting) {
        const BlockId block = translation.blockIdOf(*exit);
        deny(extension, claim, block, extension.binary(Op::And, leaves(extension, block), uneven));
      }
    });
  }

  /// Whether the flags of the instructions already make the value its start plus so many steps, over the
  /// integers. Then a recurrence that wrapped would be poison.
  bool followsFromFlags(ValueId value, Reading reading) const {
    const Int::Lease lease;
    Expander expander(program, [&](ValueId other) {
      return !isCast(program.value(other).op) && isInvariant(program, id, other);
    });
    const std::optional<Progression> parts = alongLoop(expander.expand(value, reading), id);
    const auto isFixed = [&](const auto &term) {
      return std::ranges::all_of(term.first, [&](const Factor &factor) {
        return factor.loop == none && isInvariant(program, id, factor.value);
      });
    };
    if (!parts || !std::ranges::all_of(parts->first, isFixed) || !std::ranges::all_of(parts->step, isFixed) ||
        expander.metUndef())
      return false;
    const unsigned bits = program.value(value).bits;
    const Interval type =
        reading == Reading::Signed ? domains::typeRange(bits) : domains::unsignedRange(bits);
    // The start must fit too, although the value may be poison there. A phi or its increment never recovers.
    const auto carries = [&](ValueId phi) {
      return program.value(phi).op == Op::Phi &&
             (phi == value || domains::carriedValue(program, phi) == value);
    };
    return type.contains(rangeOf(program, parts->step)) &&
           (type.contains(rangeOf(program, parts->first)) ||
            std::ranges::any_of(program.block(header).instructions, carries));
  }

  /// ScalarEvolution infers some flags only when a pass asks it to extend a recurrence.
  void addFlags(llvm::Instruction &instruction) {
    const auto *recurrence = instruction.getType()->isIntegerTy()
                                 ? llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&instruction))
                                 : nullptr;
    const ValueId value = translation.idOf(instruction);
    if (recurrence == nullptr || recurrence->getLoop() != &loop || !recurrence->isAffine() || value == none)
      return;
    llvm::Type *wider = llvm::IntegerType::get(instruction.getContext(), 2 * program.value(value).bits);
    evolution.getZeroExtendExpr(recurrence, wider);
    evolution.getSignExtendExpr(recurrence, wider);
    for (const bool isSigned : {false, true}) {
      if (!(isSigned ? recurrence->hasNoSignedWrap() : recurrence->hasNoUnsignedWrap()) ||
          followsFromFlags(value, isSigned ? Reading::Signed : Reading::Unsigned))
        continue;
      add(isSigned ? Kind::NoSignedWrap : Kind::NoUnsignedWrap,
          '%' + program.value(value).name + " = " + textOf(recurrence),
          [&](ScevValues &values, Claim &claim) {
            Extension &extension = values.extension;
            const ValueId k = counter(extension, program.value(value).bits);
            ValueId wraps = values.leavesType(*recurrence, k, isSigned, isSigned);
            if (!llvm::isa<llvm::SCEVConstant>(recurrence->getOperand(1))) {
              // The same again. The product is not affine, but in the early iterations its range tells
              // enough.
              const ValueId early = extension.constant(Integer(1) << ((program.value(value).bits - 1) / 2),
                                                       extension.value(k).bits);
              const ValueId soon =
                  values.leavesType(*recurrence, extension.binary(Op::SMin, k, early), isSigned, isSigned);
              wraps = extension.select(extension.compare(Predicate::Sle, k, early), soon, wraps);
            }
            // This is true, or poison with the value.
            const ValueId zero = extension.constant(0, program.value(value).bits);
            const ValueId defined =
                extension.compare(Predicate::Eq, extension.binary(Op::And, value, zero), zero);
            deny(extension, claim, translation.blockIdOf(*instruction.getParent()),
                 extension.binary(Op::And, wraps, defined));
          });
    }
  }

  const Translation &translation;
  const Program &program;
  llvm::ScalarEvolution &evolution;
  const llvm::Loop &loop;
  const LoopId id;
  const BlockId header;
  const Context &context;
  llvm::SmallVector<llvm::BasicBlock *> exiting;
  std::vector<ScevCount> found;
};

std::vector<ScevLoop> collect(llvm::Function &function, const Context &context) {
  const Translation translation = orAbandon(Translation::of(function));
  const Program &program = translation.program();
  const llvm::TargetLibraryInfoImpl target(function.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(target, &function);
  llvm::AssumptionCache assumptions(function);
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);

  std::vector<ScevLoop> found;
  for (LoopId id = 0; id < program.loops().size(); ++id)
    if (const llvm::Loop *loop = translation.loop(id, loops))
      if (std::vector<ScevCount> counts = LoopClaims(translation, evolution, *loop, id, context).run();
          !counts.empty())
        found.push_back({program.loop(id).header, std::move(counts)});
  return found;
}

} // namespace

std::string_view nameOf(Kind kind) {
  constexpr std::string_view names[] = {
      "exact",      "symbolic maximum",   "constant maximum", "exit", "exit maximum",
      "predicated", "predicated maximum", "trip multiple",    "nuw",  "nsw"};
  return names[static_cast<std::size_t>(kind)];
}

std::string describe(Kind kind) {
  return std::string(nameOf(kind)) + (kind < Kind::TripMultiple    ? " count"
                                      : kind == Kind::TripMultiple ? ""
                                                                   : " flag");
}

Result<std::vector<ScevLoop>> scevClaims(llvm::Function &function, const Context &context) {
  return orError([&] { return collect(function, context); });
}

} // namespace polydom
