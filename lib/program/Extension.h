/// Adds values to a copy of a program, so that an expression in a claim is a value like any other. They carry
/// no flags and cannot fail, so every execution stays what it was.
#pragma once

#include "polydom/program/Program.h"

#include <map>

namespace polydom {

/// Operands that do not fit together throw Abandoned, with an Unsupported error.
class Extension {
public:
  /// If it `derives`, its values are Flags::derived, and those that the program has are used again.
  explicit Extension(Program program, bool derives = false);

  const Value &value(ValueId id) const;
  /// The number is wrapped to the width.
  ValueId constant(const Integer &number, unsigned bits);
  /// From Op::Add to Op::UMax. A division by zero divides by one, and one by poison gives poison.
  ValueId binary(Op op, ValueId a, ValueId b);
  /// The quotient of two positive numbers, the first not the smaller, as the count of the loop with that
  /// test.
  ValueId count(ValueId a, ValueId b, ValueId test);
  ValueId compare(Predicate predicate, ValueId a, ValueId b);
  ValueId select(ValueId condition, ValueId a, ValueId b);
  /// The unsigned minimum, which ignores poison in `b` where `a` is zero.
  ValueId sequentialMinimum(ValueId a, ValueId b);
  /// Extends by `extension` or truncates, as the widths demand.
  ValueId resize(ValueId a, unsigned bits, Op extension = Op::ZExt);
  /// The iterations of the loop that have finished.
  ValueId counter(BlockId header, unsigned bits, Flags flags = {});
  /// {c0,+,c1,+,c2...}: the sum of each ck times (iterations choose k).
  ValueId recurrence(BlockId header, std::span<const ValueId> coefficients);

  /// A copy of a fixed value, at the end of `block`. A division that would be undefined gives poison there.
  ValueId speculate(Value copy, BlockId block);

  /// A new block that runs at the end of `block`, before its terminator, just if the i1 is true and not
  /// poison.
  BlockId tripwire(BlockId block, ValueId condition);

  /// The program with the new values. Those that it had keep their ids.
  Program finish() const;

private:
  /// At the end of the first block where all operands are known. Equal values are added once.
  ValueId add(Value value);

  Program original;
  bool derives;
  std::vector<Value> added;
  std::vector<std::pair<BlockId, ValueId>> tripwires;
  std::map<std::tuple<Op, Predicate, unsigned, BlockId, std::vector<ValueId>, Integer>, ValueId> known;
};

} // namespace polydom
