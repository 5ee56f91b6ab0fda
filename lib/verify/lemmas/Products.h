/// Ties together products that are written differently: n * m and m * n, or (n - 1) * m and n * m.
#pragma once

#include "domains/symbolic/Evaluator.h"
#include "program/Polynomial.h"
#include "verify/lemmas/Lemmas.h"

namespace polydom::verification {

/// Whether the two are equal modulo 2^bits.
domains::Formula congruent(domains::Workspace &space, const domains::Piecewise &a,
                           const domains::Piecewise &b, unsigned bits);

class Products {
public:
  /// `values` is exact.
  Products(domains::Workspace &space, const domains::Scope &region, domains::Evaluator &values,
           Lemmas &lemmas);

  /// Adds the identities between this product, or variable with a step that is no constant, and the earlier
  /// ones.
  void describe(ValueId id);

private:
  void relate(ValueId id, const Polynomial &polynomial, ValueId other, const Polynomial &theirs);

  domains::Workspace &space;
  const Program &program;
  domains::Evaluator &values;
  Lemmas &lemmas;
  Expander expander;
  std::vector<std::pair<ValueId, Polynomial>> products;
};

} // namespace polydom::verification
