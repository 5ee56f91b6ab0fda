#include "polydom/llvm/Claims.h"
#include "program/Extension.h"
#include "support/Budget.h"
#include "llvm/translate/Translator.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace polydom {
namespace {

/// A count with more terms, as a tree, is neither printed nor followed.
constexpr unsigned maxTerms = 2000;

[[noreturn]] void refuse(const std::string &cause) { throw Abandoned{{cause, Error::Kind::Unsupported}}; }

/// Turns ScalarEvolution's expressions into values. Their flags are what is being judged, and are ignored.
class Materializer {
public:
  Materializer(const Translation &translation, llvm::ScalarEvolution &evolution)
      : extension(translation.program()), translation(translation), evolution(evolution) {}

  ValueId valueOf(const llvm::SCEV *expression) {
    if (const auto found = known.find(expression); found != known.end())
      return found->second;
    std::vector<ValueId> operands;
    for (const llvm::SCEV *operand : expression->operands())
      operands.push_back(valueOf(operand));
    const ValueId id = make(expression, operands);
    return known[expression] = id;
  }

  Extension extension;

private:
  ValueId leaf(const llvm::Value &value) {
    const Address address = translation.addressOf(value);
    const ValueId id = address.base != none ? extension.binary(Op::Add, address.base, address.offset)
                                            : translation.idOf(value);
    if (id == none || llvm::isa<llvm::UndefValue>(value))
      refuse("it rests on a value that the model does not have");
    return id;
  }

  ValueId fold(Op op, std::span<const ValueId> operands) {
    ValueId result = operands.front();
    for (const ValueId next : operands.subspan(1))
      result =
          op == Op::Select ? extension.sequentialMinimum(result, next) : extension.binary(op, result, next);
    return result;
  }

  ValueId make(const llvm::SCEV *expression, std::span<const ValueId> operands) {
    const auto bits = static_cast<unsigned>(evolution.getTypeSizeInBits(expression->getType()));
    if (const auto *constant = llvm::dyn_cast<llvm::SCEVConstant>(expression))
      return extension.constant(toInteger(constant->getAPInt()), bits);
    if (const auto *unknown = llvm::dyn_cast<llvm::SCEVUnknown>(expression))
      return leaf(*unknown->getValue());
    if (const auto *recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(expression))
      return extension.recurrence(translation.blockIdOf(*recurrence->getLoop()->getHeader()), operands);
    if (llvm::isa<llvm::SCEVCastExpr>(expression))
      return extension.resize(operands[0], bits,
                              llvm::isa<llvm::SCEVSignExtendExpr>(expression) ? Op::SExt : Op::ZExt);
    for (const auto &[type, op] : {std::pair{llvm::scAddExpr, Op::Add},
                                   {llvm::scMulExpr, Op::Mul},
                                   {llvm::scUDivExpr, Op::UDiv},
                                   {llvm::scSMaxExpr, Op::SMax},
                                   {llvm::scSMinExpr, Op::SMin},
                                   {llvm::scUMaxExpr, Op::UMax},
                                   {llvm::scUMinExpr, Op::UMin},
                                   {llvm::scSequentialUMinExpr, Op::Select}})
      if (expression->getSCEVType() == type)
        return fold(op, operands);
    refuse("it rests on vscale");
  }

  const Translation &translation;
  llvm::ScalarEvolution &evolution;
  llvm::DenseMap<const llvm::SCEV *, ValueId> known;
};

ScevCount claimOf(ScevCount::Kind kind, const llvm::SCEV *count, const Program &program, LoopId loop,
                  Materializer &values, const Context &context) {
  ScevCount made{kind, "", {.program = program, .region = Region::ofLoop(program, loop), .countsOnly = true}};
  try {
    if (count->getExpressionSize() > maxTerms)
      refuse("it is too large");
    llvm::raw_string_ostream(made.expression) << *count;
    std::string set = "[count] -> { [i] : 0 <= i <= count }";
    if (const auto *constant = llvm::dyn_cast<llvm::SCEVConstant>(count)) {
      made.expression =
          toInteger(constant->getAPInt().zext(constant->getAPInt().getBitWidth() + 1)).get_str();
      set = "{ [i] : 0 <= i <= " + made.expression + " }";
    } else { // A count is unsigned, and a parameter is signed.
      const ValueId value = values.valueOf(count);
      const unsigned bits = values.extension.value(value).bits + 1;
      made.claim.parameters.push_back({"count", values.extension.resize(value, bits), bits});
    }
    made.claim.blocks.push_back(
        {program.loop(loop).header, orAbandon(Set::parse(set, context)), kind == ScevCount::Kind::Exact});
  } catch (const Abandoned &abandoned) {
    made.claim.doubt = "the count is not understood: " + abandoned.error.message;
  }
  return made;
}

std::vector<ScevLoop> collect(llvm::Function &function, const Context &context) {
  const Translation translation = orAbandon(Translation::of(function));
  const Program &program = translation.program();
  const llvm::TargetLibraryInfoImpl target(function.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(target, &function);
  llvm::AssumptionCache assumptions(function);
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  Materializer values(translation, evolution);

  std::vector<ScevLoop> found;
  for (LoopId id = 0; id < program.loops().size(); ++id) {
    const llvm::Loop *loop = translation.loop(id, loops);
    if (loop == nullptr)
      continue;
    const llvm::SCEV *exact = evolution.getBackedgeTakenCount(loop),
                     *symbolic = evolution.getSymbolicMaxBackedgeTakenCount(loop),
                     *constant = evolution.getConstantMaxBackedgeTakenCount(loop);
    ScevLoop counted{program.loop(id).header, {}};
    for (const auto &[kind, count, isNew] :
         {std::tuple{ScevCount::Kind::Exact, exact, true},
          {ScevCount::Kind::SymbolicMaximum, symbolic, symbolic != exact && symbolic != constant},
          {ScevCount::Kind::ConstantMaximum, constant, constant != exact}})
      if (isNew && !llvm::isa<llvm::SCEVCouldNotCompute>(count))
        counted.counts.push_back(claimOf(kind, count, program, id, values, context));
    // A constant maximum rests on the range of the other count, and so on that count not being poison.
    if (counted.counts.size() > 1 && counted.counts.back().claim.parameters.empty())
      counted.counts.back().claim.parameters = counted.counts.front().claim.parameters;
    // ScalarEvolution follows the edges behind a call that never returns, and the model does not.
    for (ScevCount &count : loop->getNumBlocks() == program.loop(id).end - program.loop(id).begin
                                ? std::span<ScevCount>()
                                : counted.counts)
      count.claim = {.program = program, .doubt = "the loop holds a call that never returns"};
    if (!counted.counts.empty())
      found.push_back(std::move(counted));
  }
  const Program extended = values.extension.finish();
  for (ScevLoop &loop : found)
    for (ScevCount &count : loop.counts)
      count.claim.program = extended;
  return found;
}

} // namespace

std::string_view nameOf(ScevCount::Kind kind) {
  constexpr std::string_view names[] = {"exact", "symbolic maximum", "constant maximum"};
  return names[static_cast<std::size_t>(kind)];
}

Result<std::vector<ScevLoop>> scevClaims(llvm::Function &function, const Context &context) {
  return orError([&] { return collect(function, context); });
}

} // namespace polydom
