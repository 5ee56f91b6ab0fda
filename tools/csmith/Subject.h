/// A function under test: what polydom says of it, and how its native run is traced.
#pragma once

#include "polydom/domains/Domains.h"
#include "polydom/llvm/Reader.h"

namespace polydom::csmith {

/// The domains of the whole function or of one loop.
struct Prediction {
  Region region;
  bool exact = false;
  Domains domains;
};

struct Subject {
  Program program;
  std::vector<Prediction> predictions;
};

/// One record of the trace, as the instrumented program writes it.
struct Event {
  /// A Tick is a block of an irreducible function. It only brings an endless run nearer to its limit.
  enum class Kind : std::uint16_t { Block, Value, Return, Tick };
  Kind kind;
  std::uint16_t subject;
  std::uint32_t id; ///< Of the block or the value.
  std::int64_t number;
};

struct Tally {
  std::uint64_t programs = 0, functions = 0, loops = 0;
  std::uint64_t unanswered = 0; ///< Regions for which polydom reached a limit.
  std::uint64_t entries = 0;    ///< Into a region, with new parameter values or a new path.
  std::uint64_t excluded = 0;   ///< Of those, the ones for which the domains promise nothing.
  std::uint64_t exactDomains = 0, upperBounds = 0, instances = 0;
  std::vector<std::string> contradictions;
};

/// C code for the tracing function, which writes Events to the file `trace` and ends a run that goes on too
/// long.
extern const char *const tracerSource;

/// Builds the domains of every function and loop, then adds the calls of the tracer. Returns the module as
/// text.
std::string instrument(const IrModule &module, std::vector<Subject> &subjects, Tally &tally);

/// Holds each finished entry into each region against its domains.
void judge(const std::vector<Subject> &subjects, std::span<const Event> trace, Tally &tally);

} // namespace polydom::csmith
