/// The plain data of a program: a control-flow graph over integer SSA values. Front ends fill a Graph, or
/// use ProgramBuilder, and Program::create checks it.
///
/// Every value is read as signed, so an i1 true is -1. There are no pointers: a front end splits each one
/// into a base, which is an integer marked `pointer`, and an integer offset.
#pragma once

#include "polydom/sets/Integer.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace polydom {

using ValueId = std::uint32_t; ///< An index into Graph::values.
using BlockId = std::uint32_t; ///< An index into Graph::blocks.
using LoopId = std::uint32_t;  ///< An index into Program::loops().
/// No value, block or loop.
inline constexpr std::uint32_t none = UINT32_MAX;
/// The width of a mathematical integer, and of an instruction without a result.
inline constexpr unsigned unbounded = 0;

/// Operations mean what they mean in LLVM.
enum class Op : std::uint8_t {
  // Values that belong to no block.
  Constant,
  Argument, ///< Also the address of a global (named "@g") or of a local array, which is a `pointer`.
  Undef,    ///< Any value, chosen anew at each use.
  Poison,
  // Two operands of the result's width.
  Add,
  Sub,
  Mul,
  Shl,
  LShr,
  AShr,
  SDiv,
  UDiv,
  SRem,
  URem,
  And,
  Or,
  Xor,
  SMin,
  SMax,
  UMin,
  UMax,
  // One operand.
  Abs, ///< With `nsw`, poison for the least value.
  Trunc,
  ZExt,
  SExt,
  Freeze,
  // One operand of the result's width. Only the interpreter sees into these.
  PopCount,
  LeadingZeros,  ///< With `nsw`, poison for 0.
  TrailingZeros, ///< With `nsw`, poison for 0.
  ByteSwap,
  BitReverse,
  // Others.
  Compare, ///< Two operands of one width; the result is an i1.
  Select,  ///< Condition, value if true, value if false.
  Phi,     ///< One operand for each entry of `incoming`.
  Counter, ///< In a loop header: the iterations finished since the loop was entered, wrapped to `bits`.
  Opaque,  ///< A value that the model cannot compute. It is poison if an operand is.
  Load,    ///< Base and offset; undefined if either is poison. Only integers give a result.
  Store,   ///< Base, offset and, if it is an integer, the value; undefined if base or offset is poison.
  Call,    ///< No operands. Its result, if any, is arbitrary.
  Assume,  ///< Undefined unless the operand is true.
  Use,     ///< Undefined if an operand is poison: a `noundef` argument or result.
};

enum class Predicate : std::uint8_t { Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge };

struct Flags {
  // Promises whose breach gives poison.
  bool nsw : 1 = false, nuw : 1 = false, exact : 1 = false, disjoint : 1 = false, nneg : 1 = false,
             sameSign : 1 = false;
  /// An address. Such an argument is a parameter only if control flow uses it.
  bool pointer : 1 = false;
  /// A call that may end the program, unwind or run forever.
  bool mayNotReturn : 1 = false;
  /// A call that may write memory.
  bool writes : 1 = false;
  /// Volatile, atomic or possibly I/O: it counts as progress, and such a load is never hoisted.
  bool observable : 1 = false;
  /// A step within the instruction whose name it bears, such as an offset; not the value of that name.
  bool synthetic : 1 = false;
  /// An Argument, Opaque or Call whose value, or a Store or Call whose bytes, are not free although the model
  /// does not know them. No witness rests on a choice of those.
  bool determined : 1 = false;
};

/// The values from `least` to `greatest`, both included.
struct Range {
  Integer least, greatest;
  /// But for these intervals, which lie in order and strictly between the two.
  std::vector<std::pair<Integer, Integer>> gaps{};

  /// The number itself if it is in the range, and otherwise the next one that is, or the greatest.
  Integer nearest(const Integer &number) const {
    for (const auto &[first, last] : gaps)
      if (first <= number && number <= last)
        return last + 1;
    return number < least ? least : number > greatest ? greatest : number;
  }
};

struct SourceLocation {
  std::string file;
  unsigned line = 0, column = 0; ///< Zero if unknown.
};

struct Value {
  Op op = Op::Opaque;
  Predicate predicate = Predicate::Eq;
  Flags flags;
  unsigned bits = unbounded;
  BlockId block = none;
  std::vector<ValueId> operands;
  std::vector<BlockId> incoming; ///< Phi: the predecessor that gives each operand, each one once.
  Integer constant;              ///< Constant: its signed value. Load and Store: the size in bytes.
  /// Argument, Load, Call and Opaque: it takes no other values, or is poison.
  std::optional<Range> range;
  /// Load: the last block that dominates the load and in which, or on the way into which, the loaded memory
  /// may change; `none` if it is unchanged since the program began.
  BlockId lastWrite = none;
  std::string name; ///< As in the IR, without '%'. May be empty.
  std::string sourceName;
  SourceLocation location;
};

enum class Terminator : std::uint8_t {
  Jump,        ///< One successor.
  Branch,      ///< The successors for true and for false.
  Switch,      ///< The default successor, then one for each of `cases`.
  Choice,      ///< Any successor, for a reason that the model cannot see.
  Return,      ///< Also after a call that never returns.
  Unreachable, ///< Undefined to reach.
};

struct BasicBlock {
  std::string name;
  std::vector<ValueId> instructions; ///< In order, phis first.
  Terminator terminator = Terminator::Unreachable;
  ValueId condition = none; ///< Branch and Switch.
  std::vector<BlockId> successors;
  std::vector<Integer> cases;
  /// On a loop header: running forever without an `observable` instruction is undefined, in this loop and
  /// in the loops inside it.
  bool mustProgress = false;
  SourceLocation location;
};

/// An address that a block computes, and that lies in the same object as its base.
struct InBounds {
  BlockId block = none;
  ValueId base = none, offset = none;
};

/// A phi or select of pointers that the front end has split. No value of the Graph is the pointer itself.
struct SplitPointer {
  std::string name;
  ValueId base = none, offset = none;
  bool inBounds = false; ///< It lies in the same object as its base.
};

class OriginalCode;

struct Graph {
  std::string name;
  std::vector<Value> values;      ///< Arguments stand in their order of declaration.
  std::vector<BasicBlock> blocks; ///< The first one is the entry.
  /// Further names of values: instructions that the front end found to equal an earlier value.
  std::vector<std::pair<std::string, ValueId>> aliases;
  /// Running forever is undefined in every loop, whatever it does.
  bool mustReturn = false;
  /// Memory that never changes: the Argument that is its address, and its bytes.
  std::vector<std::pair<ValueId, std::string>> constantMemory;
  /// In a witness, none of these lies across address zero from its base.
  std::vector<InBounds> inBounds;
  std::vector<SplitPointer> splitPointers;
  /// The IR that the graph was made from, for judging Polly's claims. Null if there is none.
  std::shared_ptr<const OriginalCode> original;
};

} // namespace polydom
