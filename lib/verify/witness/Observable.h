/// A question's program, made fit for watching: each use of undef is a value of its own, and each parameter
/// is computed by the end of the region's entry block.
#pragma once

#include "verify/witness/Question.h"

namespace polydom::verification {

/// Gives each use of undef an opaque value, so that every choice belongs to one value. Unless `isInput`, no
/// witness may rest on those.
Program withNamedChoices(const Program &program, bool isInput = true);

struct Observable {
  explicit Observable(const Question &question);

  std::map<ValueId, ValueId> originals; ///< Of the copies that were made.
  std::vector<ValueId> sources;         ///< The value for each parameter.
  Program program;
  std::vector<ValueId> wanted; ///< The sources and the watched values.
  /// The values that a branch, an assumption, a divisor or a wanted value is computed from, memory aside.
  std::vector<bool> decisive;

  /// Whether it is a decisive value that does not follow from its operands.
  bool isChosen(ValueId id) const;
};

} // namespace polydom::verification
