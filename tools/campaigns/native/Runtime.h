/// What instrumented code calls while it runs natively: its memory, its inputs and its trace.
///
/// The processor does all arithmetic and branching. Memory is kept here, with each object at an address far
/// from all others. So every access is checked, no run can crash, and a pointer may be any number that a
/// witness gives.
#pragma once

#include "Entries.h"

#include <array>
#include <unordered_map>

namespace polydom::campaign {

using Word = std::uint64_t;

/// A global or a local variable.
struct Object {
  enum class Kind : std::uint8_t {
    Constant,
    Private, ///< No code outside the module can write it: a static, or a local that has not escaped.
    Shared,  ///< Its first contents are an input, and so is what each external call leaves in it.
  };
  Kind kind;
  Word size;
  std::string contents; ///< Empty for a local, whose first contents are `undef`.

  static Word addressOf(std::size_t index) { return (firstIndex + index) << 32 | Word{1} << 31; }
  static std::size_t indexOf(Word address) { return (address >> 32) - firstIndex; }
  static constexpr Word firstIndex = 0x5a000000;
};

/// Bytes of shared memory, by their address and the number of external calls before they were first read.
using Contents = std::map<std::pair<Word, std::uint32_t>, std::uint8_t>;

struct Inputs {
  std::vector<Word> arguments;
  /// The number for each execution of an instruction. It has an effect only where that reads an input.
  std::map<ValueId, std::vector<Word>> choices;
  Contents contents;
  /// Gives all other inputs.
  std::function<Word()> guess;
  /// `setjmp` may go on as after its second return.
  bool mayJump = false;
  /// Memory is no input: it starts as a fixed pattern, and external calls write nothing.
  bool closed = false;
  std::uint64_t maxSteps = 0; ///< Blocks, and words that are copied.
};

struct Run {
  enum class End : std::uint8_t {
    Returns,
    Exits,
    Undefined,
    Repeats, ///< The state at the header `repeating` recurred with no input in between, so it never ends.
    Unknown, ///< It took too long, or met an instruction that is not instrumented.
  };
  End end = End::Returns;
  std::string_view reason; ///< Of undefined behaviour.
  BlockId repeating = none;
  std::vector<Event> trace;
  bool madePoison = false;
  /// A call that could have returned did not, so instances may be lacking.
  bool partial = false;
  bool guessed = false;
  /// Bytes that were guessed before a choice gave them. If there are any, the run must be made again with
  /// them.
  Contents corrections;
  /// A hash of the result, the external calls and, in a closed run, the memory.
  Word output = 0;
};

class Runtime {
public:
  /// Thrown to end the run.
  struct Stop {};
  struct Access {
    Word size, alignment;
    bool isVolatile;
    ValueId id;
  };

  Runtime(const std::vector<Object> &globals, const Inputs &inputs) : inputs(inputs), globals(globals) {}

  [[noreturn]] void stop(Run::End end, std::string_view reason = {});
  void step();
  /// `state` is a hash of the block's phis.
  void enter(const Program &program, BlockId block, Word state);
  /// The result of a call or a volatile load.
  Word input(ValueId id);
  Word freeze(ValueId id, Word number, bool isPoison);
  void observe(Word number);
  /// An external call that may write what it can reach.
  void shareMemory();
  void escape(Word address);

  Word allocate(Word size);
  /// Whether `inbounds` holds for this step from `base`.
  bool staysInBounds(Word base, std::int64_t offset) const;
  /// Sets `poison`.
  Word load(Word address, const Access &access);
  void store(Word address, Word number, bool isPoison, const Access &access);
  void copy(Word to, Word from, Word size, bool mayOverlap);
  Run finish();

  const Inputs &inputs;
  Run run;
  /// Whether what was last loaded, or returned by a function of the module, is poison.
  bool poison = false;

private:
  struct Byte {
    enum class State : std::uint8_t { Untouched, Open, Guessed, Known, Poison };
    std::uint8_t number = 0;
    State state = State::Untouched;
    std::uint32_t calls = 0; ///< The external calls before it was last read or written.
  };
  /// A loop that is running, and its state at the latest iteration that is a power of two.
  struct Frame {
    std::uint64_t iteration = 0;
    std::pair<Word, std::uint64_t> saved;
  };
  static constexpr Word lineSize = 64;

  /// Null for memory outside the module.
  const Object *objectAt(Word address) const;
  void check(Word address, Word size, Word alignment, bool writes);
  Byte &byteAt(Word address);
  void write(Word address, std::uint8_t number, bool isPoison);
  std::optional<Word> nextChoice(ValueId id);
  Word guess();

  const std::vector<Object> &globals;
  std::vector<Object> locals;
  std::unordered_map<Word, std::array<Byte, lineSize>> lines;
  std::map<ValueId, std::size_t> executions;
  std::map<LoopId, Frame> frames;
  BlockId previous = none;
  std::uint32_t calls = 0;
  std::uint64_t steps = 0;
  std::uint64_t changes = 0; ///< Inputs, calls, and writes that changed a byte.
};

/// What one call of the runtime does with its three operands.
using Hook = std::function<Word(Runtime &, Word, Word, Word)>;

} // namespace polydom::campaign
