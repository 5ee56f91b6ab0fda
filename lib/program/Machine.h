/// The state of a run. Machine.cpp follows control flow and finds cycles; Steps.cpp runs the instructions.
#pragma once

#include "polydom/program/Interpreter.h"
#include "program/Bytes.h"
#include "program/Code.h"
#include "program/Slice.h"

namespace polydom {

class Machine {
public:
  explicit Machine(const Program &program);
  Execution run(const std::vector<Integer> &arguments, const RunOptions &options);

private:
  friend class Instance;
  using Slot = Code::Slot;
  using Step = Code::Step;

  /// A slot. The number of a wide one stands in `wide`.
  struct Cell {
    std::int64_t number = 0;
    ValueId poison = none; ///< The value that made it poison.
  };
  /// What decides how a loop goes on, and so must recur for it to be endless.
  struct Watch {
    Slice slice;
    std::vector<std::pair<Slot, Slice::Need>> state;
    bool mustProgress = false;
  };
  /// A running loop. Its state is compared with one that is saved at doubling intervals (Brent's method).
  struct Frame {
    LoopId loop = none;
    bool saved = false;
    std::uint64_t interval = 0, nextSave = 0, memoryVersion = 0, observations = 0;
    std::vector<Cell> cells;
    std::vector<Integer> wide;
  };

  // Machine.cpp. A function that returns false has ended the run.
  void start(const std::vector<Integer> &arguments);
  bool runBlock();
  bool pickSuccessor(const Code::Block &from, std::size_t &index);
  bool follow(const Code::Edge &edge);
  const Watch &watchOf(LoopId loop);
  bool checkCycle();
  bool end(Outcome outcome);
  bool fail(ValueId cause, std::string_view reason);

  // Steps.cpp
  bool runSteps(std::span<const Step> steps);
  bool runSlowly(const Step &step);
  template <class N> bool compute(const Step &step, const N &a, const N &b);
  bool access(const Step &step);
  void load(const Step &step, std::uint64_t address, std::uint64_t size);
  Integer ask(Choice::Kind kind, ValueId id);
  void record(Choice::Kind kind, ValueId id, const Integer &number);
  void choose(Choice::Kind kind, const Step &step);
  Integer placeAddress(ValueId id, const Integer &number);
  Integer get(Slot slot) const;
  void set(Slot slot, const Integer &number);
  /// Sets the value, or makes it poison if the number is outside its range.
  void setWithin(ValueId id, const Integer &number);
  void copy(Slot to, Slot from) {
    cells[to] = cells[from];
    if (Code::isWide(code.widths[to]))
      wide[to] = wide[from];
  }

  Program program;
  Code code;
  Slice decisive;
  std::vector<std::optional<Watch>> watches;
  std::vector<Cell> initial;

  const RunOptions *options = nullptr;
  Execution execution;
  BlockId block = 0;
  unsigned depth = 0;
  std::vector<std::uint64_t> counters;
  std::vector<Frame> frames;
  /// The slots, then the spare ones through which phis move.
  std::vector<Cell> cells;
  std::vector<Integer> wide;
  Bytes memory;
  std::uint64_t observations = 0, addresses = 0;
};

} // namespace polydom
