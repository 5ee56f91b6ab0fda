/// The symbols that a region's sets are written over, and their names.
#pragma once

#include "domains/Analysis.h"
#include "presburger/Convert.h"

namespace polydom::domains {

struct ParameterList {
  std::vector<Parameter> parameters;
  std::vector<Var> vars;
  std::vector<std::string> names;
};

/// Every integer argument, then the other symbols that decide control flow or occur in `others`.
ParameterList listParameters(Analysis &analysis, std::span<const Union *const> others = {});

/// The values of the parameter's type, as it is read.
inline Interval rangeOf(const Parameter &parameter) {
  return parameter.isUnsigned ? unsignedRange(parameter.bits) : typeRange(parameter.bits);
}
/// The values that the parameters can have.
Set typeRanges(std::span<const Parameter> parameters, const Context &context);

/// DomainOptions::known over the symbols; everything, without it. Throws Abandoned if it does not fit the
/// region.
Union readKnown(Analysis &analysis, const std::optional<Set> &known);

} // namespace polydom::domains
