/// Chains calls that return a Result, and stops at the first error.
///
///   const Result<bool> empty = orError([] {
///     const Set even = orAbandon(Set::parse("{ [i] : i mod 2 = 0 }"));
///     return orAbandon(orAbandon(even.complement()).isEmpty());
///   });
#pragma once

#include "polydom/sets/Result.h"

namespace polydom {

/// Thrown when a question must be given up. No function of the library lets it out: each returns its error.
struct Abandoned {
  Error error;
};

/// The value of a result. Throws Abandoned with its error.
template <class T> T orAbandon(Result<T> result) {
  if (!result.ok())
    throw Abandoned{result.error()};
  return *std::move(result);
}

/// The other way round: the result of `body`, or the error with which it was abandoned.
template <class Body> auto orError(const Body &body) -> Result<decltype(body())> {
  try {
    return body();
  } catch (const Abandoned &abandoned) {
    return abandoned.error;
  }
}

} // namespace polydom
