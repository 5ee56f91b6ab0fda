/// The free variables of a program's sets: one for each value that is not followed, and one counter for
/// each loop. Analyses of different regions of one program share them.
#pragma once

#include "polydom/program/Program.h"
#include "presburger/Table.h"

namespace polydom::domains {

/// The signed values of a width; everything, for `unbounded`.
inline Interval typeRange(unsigned bits) {
  if (bits == unbounded)
    return {};
  const Int half = Int::powerOfTwo(bits - 1);
  return {-half, half - 1};
}

/// The signed value of that width that is congruent to the number.
inline Int wrapped(Int number, unsigned bits) {
  const Interval type = typeRange(bits);
  return type.holds(number) ? number : mod(number - type.lo, Int::powerOfTwo(bits)) + type.lo;
}

class Symbols {
public:
  Symbols(const Program &program, Table &table, std::pmr::memory_resource &memory);

  /// The variable for a value's signed reading, within the range of its type.
  Var of(ValueId value);
  /// The iterations of the loop that have finished. After the loop it is the counter of the last iteration.
  Var counter(LoopId loop);
  /// A counter of no loop, to be projected out before the next use.
  Var scratch();

  /// `none` if the variable is something else.
  ValueId valueOf(Var var) const { return var < owners.size() ? owners[var].value : none; }
  LoopId loopOf(Var var) const { return var < owners.size() ? owners[var].loop : none; }
  /// The values that have a variable, in order of first use.
  std::span<const ValueId> values() const { return named; }

  /// Calls `visit` with the loop of each counter in the form, inside quotients too.
  template <class Visit> void forEachCounter(const Form *form, const Visit &visit) const {
    if (form == nullptr)
      return;
    for (const presburger::Term &term : form->terms) {
      if (const LoopId loop = loopOf(term.var); loop != none)
        visit(loop);
      else if (const presburger::Quotient *quotient = form->hasQuotients ? table.quotient(term.var) : nullptr)
        forEachCounter(quotient->numerator.form, visit);
    }
  }

private:
  struct Owner {
    ValueId value = none;
    LoopId loop = none;
  };
  Var add(const Interval &range, Owner owner);

  const Program &program;
  Table &table;
  std::pmr::vector<Var> byValue, byLoop;
  std::pmr::vector<Owner> owners;
  std::pmr::vector<ValueId> named;
  Var spare = none;
};

} // namespace polydom::domains
