/// Runs a program on the machine's arithmetic, with LLVM's poison and undefined behaviour. It shares no
/// arithmetic with the construction of domains, since it judges it.
///
///   Interpreter interpreter(program);
///   const Execution run = interpreter.run({3}, {.visit = [](const Instance &at) {
///     std::cout << at.block() << " in " << at.counters().size() << " loops\n";
///     return true;
///   }});
#pragma once

#include "polydom/program/Program.h"

#include <functional>

namespace polydom {

class Executor;

/// A running block. It is valid during the call that receives it.
class Instance {
public:
  explicit Instance(const Executor &executor) : executor(executor) {}
  BlockId block() const;
  /// One for each loop of the program around the block, outermost first.
  std::span<const std::uint64_t> counters() const;
  /// The latest signed value of `id`; nothing if it is poison, undef or not yet computed.
  std::optional<Integer> value(ValueId id) const;
  /// Whether that value is only a stand-in for one that is not modelled.
  bool isGuess(ValueId id) const;
  /// Whether a value that decides control flow has wrapped so far.
  bool wrapped() const;

private:
  const Executor &executor;
};

/// Something that the program leaves open.
struct Choice {
  enum class Kind : std::uint8_t {
    Undef,     ///< One use of `value`, which is undef.
    Freeze,    ///< `value` freezes poison.
    Opaque,    ///< The result of `value`.
    Call,      ///< The result of `value`.
    Memory,    ///< What the load `value` reads. Bytes that are already known override the answer.
    Successor, ///< The index of the successor that `block` goes to; `value` is `none`.
  };
  Kind kind = Kind::Undef;
  ValueId value = none;
  BlockId block = none;
  /// The answer as the program saw it: signed, wrapped to the width or to the number of successors.
  Integer number;
};

/// A place at which a run rests on something that is no input and that the interpreter cannot compute, such
/// as the result of `strlen`. It goes on with a stand-in, and from there it may be no real execution.
struct Guess {
  ValueId value = none; ///< What is not modelled; `none` if that is the terminator of `block`.
  BlockId block = none;
  /// It only decides a branch. Otherwise the real execution may end here, or be undefined.
  bool branches = false;
};

struct RunOptions {
  /// The run is too long after this many blocks.
  std::uint64_t maxSteps = 10'000'000;
  /// Called for each instance once its phis are set, before its other instructions. False stops the run.
  std::function<bool(const Instance &)> visit;
  /// Likewise, after the block's instructions and before its terminator.
  std::function<bool(const Instance &)> visitEnd;
  /// Answers a choice, whose `number` is not yet set. Without it the answer is 0, or the nearest value to 0
  /// in the value's range.
  std::function<Integer(const Choice &, const Instance &)> choose;
  /// Called for each guess.
  std::function<void(const Guess &)> guess;
  /// Execution::choices keeps only this many.
  std::size_t maxChoices = 100'000;
};

enum class Outcome : std::uint8_t {
  Returns,
  Undefined,
  Infinite, ///< The state at a loop header recurred, and no choice that matters was made in between.
  TooLong,
  Stopped,     ///< By a visitor.
  EndsInACall, ///< A call that the model takes to return does not.
};
/// "returns", "undefined", "infinite", "too-long", "stopped" or "ends-in-a-call".
std::string_view nameOf(Outcome outcome);

struct Execution {
  Outcome outcome = Outcome::Returns;
  /// Where the run ended; the header, if it found an endless loop.
  BlockId block = none;
  /// The counters of `block`. For an endless loop, those of the loops around it.
  std::vector<std::uint64_t> counters;
  /// The endless loop. The outcome is then Infinite, or Undefined if that loop had to make progress.
  LoopId loop = none;
  /// Undefined: the instruction that made the poison, or else the one that failed, if there is one.
  ValueId cause = none;
  std::string_view reason; ///< Undefined: what happened, such as "division by zero".
  /// The first instruction that wrapped among those that can decide control flow or undefined behaviour, or
  /// `none`. To wrap is to overflow as signed, lose bits in a trunc, or read a negative value as unsigned.
  ValueId wrapped = none;
  /// The first instruction of any kind that wrapped, or `none`.
  ValueId anyWrapped = none;
  std::optional<Guess> guess;  ///< The first one.
  std::vector<Choice> choices; ///< In the order of execution.
  std::uint64_t choiceCount = 0;
  std::uint64_t steps = 0; ///< The blocks that ran.
};

/// Prepares a program once, for any number of runs on one thread.
class Interpreter {
public:
  explicit Interpreter(const Program &program);
  Interpreter(Interpreter &&) noexcept;
  Interpreter &operator=(Interpreter &&) noexcept;
  ~Interpreter();

  /// `arguments` follow Program::arguments(), and are wrapped to their widths; those left out are 0. For a
  /// pointer that serves only as an address, 0 stands for memory of its own, here and in a choice. The
  /// interpreter places globals and locals itself.
  Execution run(const std::vector<Integer> &arguments, const RunOptions &options = {});

private:
  std::unique_ptr<Executor> executor;
};

} // namespace polydom
