/// The iterations of a loop that start.
#pragma once

#include "domains/Cutter.h"

namespace polydom::domains {

/// The points (entry, k) for which no j with 0 <= j < k is sure to leave. Exact where `leaves` is known,
/// because the first exit is the one taken and it cuts off everything after it:
///   entries  [n] -> { [] }
///   leaves   k + 1 = n
///   result   [n] -> { [k] : k >= 0 and (k < n or n <= 0) }
/// If no iteration below `period` leaves, none does in a defined execution.
Cutter::Cut startedIterations(Workspace &space, Cutter &cutter, LoopId loop, const SharedUnion &entries,
                              Formula leaves, Int period);

/// The points that follow one of `set` in the same entry into the loop.
Union laterIterations(Workspace &space, const Union &set, LoopId loop);

/// The entries for which infinitely many iterations start.
Union unboundedEntries(Workspace &space, const SharedUnion &started, LoopId loop);

/// Whether each point of the disjunct is followed by infinitely many others as the counter grows.
bool isUnbounded(const Table &table, const Disjunct &disjunct, Var counter);

} // namespace polydom::domains
