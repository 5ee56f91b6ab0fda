/// One running function. Executor.cpp follows control flow and finds cycles, Steps.cpp runs the instructions,
/// Accesses.cpp those that touch memory, Calls.cpp the calls, and Library.cpp those on strings.
#pragma once

#include "polydom/program/Interpreter.h"
#include "program/Slice.h"
#include "program/interpret/Code.h"
#include "program/interpret/Memory.h"

namespace polydom {

class Executor {
public:
  /// Unless it `keepsMemory`, accesses are only checked, and each load gives a guess.
  explicit Executor(const Program &program, bool keepsMemory = true);
  ~Executor();

  Execution run(const std::vector<Integer> &arguments, const RunOptions &options);
  /// The object that the value last pointed into, or null.
  const Object *objectOf(ValueId id) const;

private:
  friend class Instance;
  using Slot = Code::Slot;
  using Step = Code::Step;

  /// A slot. The number of a wide one stands in `wide`.
  struct Cell {
    std::int64_t number = 0;
    ValueId poison = none; ///< The value that made it poison.
    Origin origin{};
  };
  /// What decides how a loop goes on, and so must recur for it to be endless.
  struct Watch {
    Slice slice;
    std::vector<std::pair<Slot, Slice::Need>> state;
  };
  /// A running loop. Its state is compared with one that is saved at doubling intervals (Brent's method).
  struct Frame {
    LoopId loop = none;
    bool saved = false;
    std::uint64_t interval = 0, nextSave = 0, memoryVersion = 0, observations = 0;
    std::vector<Cell> cells;
    std::vector<Integer> wide;
  };
  /// A `noalias` argument of a running callee. What is written through it is reached in no other way, and the
  /// other way round.
  struct Restriction {
    struct Extent {
      std::uint64_t lowest = UINT64_MAX, highest = 0;
      bool written = false;
    };
    Origin pointer;
    unsigned earlierMark = 0; ///< Of the operand.
    Extent through{}, otherwise{};
  };
  /// What the outermost function shares with those that it calls.
  struct Run {
    Executor &outermost;
    bool keepsMemory = true;
    const RunOptions *options = nullptr;
    Execution execution{};
    Memory memory{};
    std::uint64_t observations = 0;
    /// The outermost function's call that is running. All that happens in it goes by this name.
    ValueId call = none;
    unsigned calls = 0, handlers = 0; ///< The running calls, and those of them that catch exceptions.
    std::multimap<const Program *, std::unique_ptr<Executor>> idle{};
    std::map<std::pair<std::string, std::vector<std::int64_t>>, Cell> results{}; ///< Of calls that repeat.
    std::vector<Restriction> restrictions{};
    unsigned latestMark = 0;
  };
  /// The bytes that an instruction reads or writes.
  struct Place {
    Origin origin;
    std::uint64_t address = 0, size = 0;
  };

  Executor(Run *caller, const Program &program);

  // Executor.cpp. A function that returns false has ended the run.
  void enter();
  bool runBlock();
  bool pickSuccessor(const Code::Block &from, std::size_t &index);
  std::size_t chooseSuccessor();
  bool follow(const Code::Edge &edge);
  const Watch &watchOf(LoopId loop);
  bool checkCycle();
  /// Counts work that is worth so many blocks.
  bool spend(std::uint64_t steps);
  bool end(Outcome outcome);
  bool fail(ValueId cause, std::string_view reason);

  // Steps.cpp
  bool runSteps(std::span<const Step> steps);
  bool runSlowly(const Step &step);
  template <class N> bool compute(const Step &step, const N &a, const N &b);
  bool computeOnOrigins(const Step &step);
  Origin originOfResult(const Step &step);
  bool comparesAlike(const Step &step);
  void computeFloat(const Step &step);
  Integer ask(Choice::Kind kind, ValueId id);
  void record(Choice::Kind kind, ValueId id, const Integer &number);
  void choose(Choice::Kind kind, ValueId id, Slot slot);
  /// Sets an input. A pointer gets an object to point to.
  void setInput(ValueId id, Slot slot, const Integer &number);
  Origin guessAt(ValueId id) const { return Origin::ofGuess(shared.calls > 0 ? shared.call : id); }
  /// For a slot that is used as a number: a guess if it holds an address that is no input.
  Origin originOfNumber(Slot slot);
  /// Tells that the run goes on from a guess, if the origin is one.
  void restOn(Origin origin, bool branches = false);
  void report(Guess guess);
  Integer get(Slot slot) const;
  void set(Slot slot, const Integer &number);
  /// Makes the value poison if it is outside its range.
  void checkRange(ValueId id);
  void copy(Slot to, Slot from) {
    cells[to] = cells[from];
    if (Code::isWide(code.widths[to]))
      wide[to] = wide[from];
  }

  // Accesses.cpp
  std::uint64_t addressOf(std::int64_t number, unsigned bits) const;
  void point(Slot slot, Origin object);
  Place placeOf(ValueId pointer, std::uint64_t size) const;
  bool access(const Step &step);
  bool keepsRestrictions(const Place &place, bool writes);
  /// False if the access is undefined. If it may be, the place becomes a guess.
  bool reach(ValueId id, Place &place, bool writes);
  void load(const Step &step, const Place &place);
  void store(const Step &step, const Place &place);
  bool keepsPromise(const Step &step);
  bool transfer(ValueId id, CallSite::Kind kind);
  bool moveBytes(ValueId id, CallSite::Kind kind, Place to, Place from, Byte filling = {});

  // Calls.cpp
  bool call(const Step &step);
  void callExternal(ValueId id, const CallSite &site);
  bool callBody(ValueId id, const CallSite &site);
  bool runCallee(ValueId id, Executor &callee);
  void restrict(ValueId id, Cell &argument);
  void allocate(ValueId id, std::span<const ValueId> factors, bool zeroed);
  bool reallocate(ValueId id);
  /// Ends the locals that Allocate has made, but for the first so many.
  void unwindStack(std::uint64_t kept);
  bool changeLifetime(ValueId id, CallSite::Kind kind);

  // Library.cpp. Where there is no answer, the result is a guess.
  /// Whether the bytes are known, and may be accessed. If they may not, the run rests on a guess.
  bool canPass(ValueId id, const Place &place, bool writes);
  void callReader(ValueId id, std::span<const ValueId> pointers);
  /// A byte that is open becomes `wish`.
  std::optional<std::uint8_t> character(ValueId id, const Place &text, std::uint64_t index,
                                        std::uint8_t wish);
  std::optional<std::uint64_t> lengthOf(ValueId id, const Place &text, std::uint64_t wish);
  std::optional<int> orderOf(ValueId id, const Place &a, const Place &b, bool endsAtZero);
  bool inspectStrings(ValueId id, CallSite::Kind kind);
  bool copyString(ValueId id);
  bool overwrite(ValueId id);

  Program program;
  Code code;
  Slice decisive;
  std::vector<std::optional<Watch>> watches;
  std::vector<Cell> initial;
  std::vector<bool> startsDead; ///< By value: a local whose lifetime has to begin.
  std::unique_ptr<Run> own;
  Run &shared;
  Execution &execution;
  Memory &memory;

  BlockId block = 0;
  unsigned depth = 0;
  std::vector<std::uint64_t> counters;
  std::vector<Frame> frames;
  /// The slots, then the spare ones through which phis move.
  std::vector<Cell> cells;
  std::vector<Integer> wide;
  std::vector<Origin> stack; ///< The locals that Allocate has made.
  std::vector<Byte> bytes;   ///< Of one access.
  bool mayThrow = false;     ///< The latest call.
};

} // namespace polydom
