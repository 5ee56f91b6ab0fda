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

/// Whether the value is unsigned where variables and parameters are read as in the source.
inline bool readsUnsigned(const Value &value) { return value.flags.isUnsigned && value.bits != unbounded; }

class Symbols {
public:
  Symbols(const Program &program, Table &table, std::pmr::memory_resource &memory);

  /// Set before the first symbol is made: those that are unsigned in the source are read so.
  bool asInSource = false;
  /// The values of a symbol: those of its type, read as signed or else as unsigned.
  Interval rangeOf(const Value &value) const {
    if (value.flags.derived && !value.flags.synthetic) // A count.
      return {1, typeRange(value.bits).hi};
    return asInSource && readsUnsigned(value) ? Interval{0, Int::powerOfTwo(value.bits) - 1}
                                              : typeRange(value.bits);
  }
  /// The variable for a value, within that range.
  Var of(ValueId value);
  /// The place of an iteration on the loop's axis: the number of earlier ones, unless the axis is shifted.
  /// After the loop it is the place of the last iteration.
  Var counter(LoopId loop);
  /// Before the first use of the loop's axis: lets it start anywhere.
  void shift(LoopId loop) { byLoop[loop] = add({}, {.loop = loop}); }
  /// A new variable for something that varies in the loop. Like the counter, it belongs to the loop.
  Var standIn(LoopId loop, const Interval &range) { return add(range, {.loop = loop}); }
  /// A place on no loop's axis, to be projected out before the next use.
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
