/// Linear lemmas about the symbols that stand for products, quotients and other operations on variables.
///
/// The symbol of an operation that did not run, or gave poison, may be given any value. It is given the
/// wrapped result for its operands as the model has them, and zero for a division by zero or a shift by too
/// much.
#pragma once

#include "verify/lemmas/Products.h"

namespace polydom::verification {

class Nonlinear {
public:
  /// `values` is exact.
  Nonlinear(domains::Workspace &space, const domains::Scope &region, domains::Evaluator &values,
            Lemmas &lemmas)
      : space(space), program(space.program), logic(space.logic), arithmetic(space.arithmetic),
        values(values), lemmas(lemmas), products(space, region, values, lemmas) {}

  /// Adds the lemmas that hold for all values of the operands.
  void describe(ValueId id);
  /// Adds, for each described operation, what it gives for the operands at this point.
  void refine(const Valuation &point);

private:
  using Formula = domains::Formula;
  using Piecewise = domains::Piecewise;

  Piecewise unsignedValue(ValueId id);
  /// Adds a lemma that holds where the operands lie in their ranges, as they do unless they are poison.
  void state(ValueId id, Formula formula);
  Formula astrayOperands(ValueId id);
  void describeQuotients(ValueId id);
  void describeQuotientAt(ValueId id, Int divisor, Int result);
  void describeBounds(ValueId id);
  void describeProduct(ValueId id);
  void describeCongruences(ValueId id);
  std::optional<Int> numberAt(const Piecewise &value, const Valuation &point);

  domains::Workspace &space;
  const Program &program;
  domains::Logic &logic;
  domains::Arithmetic &arithmetic;
  domains::Evaluator &values;
  Lemmas &lemmas;
  Products products;
  std::vector<ValueId> described;
};

} // namespace polydom::verification
