/// A piecewise affine function of parameters and counters, with integer quotients.
///
///   const Set graph = *Set::parse("[n] -> { [i, v] : v = n - 2i }");
///   const Result<PiecewiseAffine> f = PiecewiseAffine::ofGraph(graph);
///   std::cout << *f;                       // [n] -> { [i] -> [(n - 2i)] }
///   std::cout << **f->at({{"n", 9}}, {2}); // 5
#pragma once

#include "polydom/sets/Set.h"

struct isl_pw_aff;

namespace polydom {

class PiecewiseAffine {
public:
  /// The function whose value is the last dimension of `graph`. It is an error if a point has two values.
  /// With `known` parameter values, neither the graph nor the function means anything outside them.
  static Result<PiecewiseAffine> ofGraph(const Set &graph, const std::optional<Set> &known = {});

  /// The points of its domain, each with its value as one more dimension.
  const Set &graph() const { return points; }
  /// Nothing outside its domain. Every parameter needs a value.
  Result<std::optional<Integer>> at(const ParameterValues &values, const Point &point = {}) const;
  /// A new reference, in the isl_ctx of the graph, for the caller to free.
  isl_pw_aff *toIsl() const;
  /// In isl's notation.
  std::string str() const;

private:
  PiecewiseAffine(Set graph, std::shared_ptr<isl_pw_aff> function)
      : points(std::move(graph)), function(std::move(function)) {}

  Set points; ///< It keeps the context alive, so it is declared first.
  std::shared_ptr<isl_pw_aff> function;
};

std::ostream &operator<<(std::ostream &out, const PiecewiseAffine &function);

} // namespace polydom
