// The members of Evaluator that undo what instcombine makes of two tests: `i == 0 && j == 0` becomes
// `(i | j) == 0`, and `i >= 0 && j >= 0` becomes `(i | j) > -1`.
#include "domains/symbolic/Evaluator.h"

namespace polydom::domains {
namespace {

/// Longer chains of `or` are left as they are.
constexpr unsigned maxDepth = 16;

/// A comparison with a constant that looks at some bits alone.
struct BitTest {
  enum class Kind : std::uint8_t { Sign, AllClear, AllSet } kind;
  bool negated;
  Predicate predicate; ///< With `number`, it asks just what `kind` says.
  Int number;
};

bool isPowerOfTwo(const Integer &number) { return number > 0 && mpz_popcount(number.get_mpz_t()) == 1; }

std::optional<BitTest> bitTestOf(const Program &program, const Value &comparison) {
  using Kind = BitTest::Kind;
  const Value &constant = program.value(comparison.operands[1]);
  const Predicate predicate = comparison.predicate;
  const Integer &number = constant.constant;
  if (constant.op != Op::Constant || constant.bits <= 1)
    return std::nullopt;
  if ((predicate == Predicate::Eq || predicate == Predicate::Ne) && (number == 0 || number == -1))
    return BitTest{number == 0 ? Kind::AllClear : Kind::AllSet, predicate == Predicate::Ne, Predicate::Eq,
                   Int(number)};
  if ((number == 0 && (predicate == Predicate::Slt || predicate == Predicate::Sge)) ||
      (number == -1 && (predicate == Predicate::Sle || predicate == Predicate::Sgt)))
    return BitTest{Kind::Sign, predicate == Predicate::Sge || predicate == Predicate::Sgt, Predicate::Slt, 0};
  const Integer limit = predicate == Predicate::Ugt ? Integer(number + 1) : number;
  if ((predicate == Predicate::Ult || predicate == Predicate::Ugt) && isPowerOfTwo(limit))
    return BitTest{Kind::AllClear, predicate == Predicate::Ugt, Predicate::Ult, Int(limit)};
  return std::nullopt;
}

/// The value whose low bits the comparison looks at, and how many: `(x & 255) == 0` tests 8 bits of x.
std::pair<ValueId, unsigned> testedBits(const Program &program, const Value &comparison) {
  const Value &tested = program.value(comparison.operands[0]);
  if (tested.op == Op::Trunc && !tested.flags.nsw && !tested.flags.nuw)
    return {tested.operands[0], tested.bits};
  const Value *mask = tested.op == Op::And ? &program.value(tested.operands[1]) : nullptr;
  const Value &other = program.value(comparison.operands[1]);
  if (mask != nullptr && mask->op == Op::Constant && mask->constant > 0 && isPowerOfTwo(mask->constant + 1) &&
      other.op == Op::Constant && other.constant == 0 &&
      (comparison.predicate == Predicate::Eq || comparison.predicate == Predicate::Ne))
    return {tested.operands[0], mpz_popcount(mask->constant.get_mpz_t())};
  return {comparison.operands[0], tested.bits};
}

/// Whether the test of the value follows from the same test of its operands.
bool distributes(const Program &program, const BitTest &test, const Value &value) {
  const bool fits = value.op == Op::Or    ? test.kind != BitTest::Kind::AllSet && !value.flags.disjoint
                    : value.op == Op::And ? test.kind != BitTest::Kind::AllClear
                                          : value.op == Op::Xor && test.kind == BitTest::Kind::Sign;
  return fits && program.value(value.operands[0]).op != Op::Constant &&
         program.value(value.operands[1]).op != Op::Constant;
}

} // namespace

/// A fixed value stays a parameter, as which Polly and saved claims name it.
bool Evaluator::testsBits(const Value &comparison) {
  const ValueId id = testedBits(program, comparison).first;
  const Value &tested = program.value(id);
  if (tested.op != Op::Or && tested.op != Op::And && tested.op != Op::Xor)
    return false;
  const std::optional<BitTest> test = bitTestOf(program, comparison);
  return test && distributes(program, *test, tested) && !scope.isFixed(id);
}

Symbolic Evaluator::bitTest(const Value &comparison) {
  const BitTest test = bitTestOf(program, comparison).value();
  const std::pair<ValueId, unsigned> low = testedBits(program, comparison);
  Logic &logic = space.logic;
  Symbolic result{.range = {-1, 0}};
  const std::function<Formula(ValueId, unsigned)> holds = [&](ValueId id, unsigned depth) {
    const Value &tested = program.value(id);
    if (depth < maxDepth && distributes(program, test, tested) && !scope.isFixed(id)) {
      const Formula a = holds(tested.operands[0], depth + 1), b = holds(tested.operands[1], depth + 1);
      if (tested.op == Op::Xor)
        return logic.choose(a, !b, b);
      return tested.op == Op::Or && test.kind == BitTest::Kind::Sign ? logic.either(a, b) : logic.both(a, b);
    }
    space.budget.spend(16);
    const Symbolic &operand = value(id);
    result.poison = logic.either(result.poison, operand.poison);
    result.wraps = logic.either(result.wraps, operand.wraps);
    return operations.compare(test.predicate, operand, symbolicConstant(test.number), low.second);
  };
  const Formula truth = holds(low.first, 0);
  if (comparison.flags.sameSign)
    result.poison = logic.either(result.poison, Formula::unknown());
  result.value = operations.fromTruth(test.negated ? !truth : truth).value;
  return result;
}

} // namespace polydom::domains
