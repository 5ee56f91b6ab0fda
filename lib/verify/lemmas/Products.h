/// Ties together products that are written differently: n * m and m * n, or (n - 1) * m and n * m.
#pragma once

#include "domains/symbolic/Evaluator.h"
#include "verify/lemmas/Lemmas.h"

#include <map>

namespace polydom::verification {

/// Whether the two are equal modulo 2^bits.
domains::Formula congruent(domains::Workspace &space, const domains::Piecewise &a,
                           const domains::Piecewise &b, unsigned bits);

class Products {
public:
  /// `values` is exact.
  Products(domains::Workspace &space, domains::Evaluator &values, Lemmas &lemmas)
      : space(space), program(space.program), values(values), lemmas(lemmas) {}

  /// Adds the identities between this product and the earlier ones.
  void describe(ValueId id);

private:
  /// A coefficient for each product of values.
  using Polynomial = std::map<std::vector<ValueId>, Int>;

  /// The value modulo 2^bits, in terms of values that are neither sums nor products.
  Polynomial expand(ValueId id, unsigned depth);
  /// The first of the values that extend one value to one width.
  ValueId representative(ValueId id);
  void relate(ValueId id, const Polynomial &polynomial, ValueId other, const Polynomial &theirs);

  domains::Workspace &space;
  const Program &program;
  domains::Evaluator &values;
  Lemmas &lemmas;
  std::map<std::tuple<Op, unsigned, ValueId>, ValueId> casts;
  std::vector<std::pair<ValueId, Polynomial>> products;
};

} // namespace polydom::verification
