/// The plain data of a program: a control-flow graph over integer SSA values. Front ends fill a Graph, or
/// use ProgramBuilder, and Program::create checks it.
///
/// Every value is read as signed, so an i1 true is -1. There are no pointers: a front end splits each one
/// into a base, which is an integer marked `pointer`, and an integer offset. A float is an integer marked
/// `floating` that holds its bits. Only the interpreter computes with floats, memory and calls.
#pragma once

#include "polydom/program/Module.h"
#include "polydom/sets/Integer.h"

#include <cstdint>
#include <functional>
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
  Argument, ///< Also the address of a `global` (named "@g") or of a `local` array.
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
  Load,    ///< Base and offset; undefined if either is poison. Vectors and the like give no result.
  Store,   ///< Base, offset and the value, if it is known; undefined if base or offset is poison.
  Call,    ///< To the model its result, if any, is arbitrary. A CallSite says what its operands mean.
  Assume,  ///< Undefined unless the operand is true.
  Use,     ///< Undefined if an operand is poison: a `noundef` argument or result.
  Float,   ///< The FloatOp `floatOp`. To the model it is Opaque.
  /// Base, offset and perhaps a length: the address is as the flags and `alignment` say, and `constant` bytes
  /// or that length lie there. It has no effect, but a run that breaks it is no witness. Without operands it
  /// is a promise that nothing here understands, which `sourceName` describes.
  Promise,
};

/// On 32 or 64 bits, as in IEEE 754.
enum class FloatOp : std::uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Negate,
  Abs,
  Sqrt,
  Floor,
  Ceil,
  Min,
  Max,
  MulAdd,  ///< a * b + c, rounded once or twice.
  Compare, ///< `constant` is the sum of the outcomes that give true: 1 equal, 2 greater, 4 less, 8 unordered.
  FromSigned,
  FromUnsigned,
  ToSigned,
  ToUnsigned,
  Resize,
  Bits, ///< The same bits, as a float or as an integer.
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
  /// A step within an intrinsic. Nothing in the program wraps when it does.
  bool expanded : 1 = false;
  /// An analysis has added it, and it is never undefined. Program::create adds those that define the count of
  /// a loop whose step is no constant. Only such a count is not `synthetic` too, and it is positive.
  bool derived : 1 = false;
  /// A Freeze that gives 0 for poison.
  bool zeroIfPoison : 1 = false;
  /// Its type in the source is unsigned.
  bool isUnsigned : 1 = false;
  /// The bits of a float. Such an argument is no parameter, and follows the others.
  bool floating : 1 = false;
  /// The program fixes the result, or the bytes of a Store, in a way that is not modelled. So it is no input.
  bool unmodelled : 1 = false;

  // An Argument that is the address of an object of the program, and so no input.
  bool global : 1 = false, local : 1 = false;
  /// An Argument or Call whose memory no other pointer reaches.
  bool noAlias : 1 = false;
  /// An Argument through which nothing may be written.
  bool readOnly : 1 = false;
  /// A float Argument that may be poison if it is infinite or a NaN.
  bool finite : 1 = false;
  /// A Load for which it is undefined to read bytes that were never set.
  bool noUndef : 1 = false;
  /// An access in an address space with numbers of its own, or in which null is an address like any other.
  bool otherSpace : 1 = false;
  /// On a Promise, or on the Add of a base and an offset: the address does not wrap around, with the offset
  /// read as signed or as unsigned.
  bool signedStep : 1 = false, unsignedStep : 1 = false;
  // On a Promise.
  bool inBounds : 1 = false, nonNull : 1 = false;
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
  FloatOp floatOp = FloatOp::Bits;
  Flags flags;
  unsigned bits = unbounded;
  BlockId block = none;
  std::vector<ValueId> operands;
  std::vector<BlockId> incoming; ///< Phi: the predecessor that gives each operand, each one once.
  /// Constant: its signed value. Load and Store: the size in bytes. Argument: the size of the object that it
  /// points to, or 0 if that is not known.
  Integer constant;
  std::uint32_t alignment = 1; ///< Load, Store and Promise: the address is a multiple of it.
  std::uint32_t site = none;   ///< Call: an index into Graph::callSites. Without one, the callee is External.
  std::uint32_t aliasing = none; ///< Load and Store: an index into Graph::aliasing, if it promises anything.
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

/// What picks the successor of a Choice.
enum class Chooser : std::uint8_t {
  Input,
  Unmodelled, ///< The program, in a way that is not modelled, as in a computed goto.
  // The block's last call returns to the first successor, or throws to the second.
  Caught,   ///< A handler may catch the exception.
  Escaping, ///< After some cleaning up, it leaves the function or ends the program.
};

struct BasicBlock {
  std::string name;
  std::vector<ValueId> instructions; ///< In order, phis first.
  Terminator terminator = Terminator::Unreachable;
  ValueId condition = none; ///< Branch and Switch.
  std::vector<BlockId> successors;
  std::vector<Integer> cases;
  Chooser chooser = Chooser::Input;
  ValueId returned = none; ///< Return: the result, if there is one.
  bool abrupt = false;     ///< Return: by an exception, or by a call that never returns.
  /// On a loop header: it is undefined for this loop to run forever without an `observable` instruction.
  bool mustProgress = false;
  SourceLocation location;
  /// A block that the program as written lacks has no domain in results, and bears the name of this one: the
  /// block whose call it follows, or the entry of a cycle with several entries that it leads to. The header
  /// of such a cycle is a part of itself.
  BlockId partOf = none;
};

/// What the interpreter does for a Call. Pointers among its operands are whole addresses.
struct CallSite {
  enum class Kind : std::uint8_t {
    External,   ///< Its result, and what it writes, are inputs.
    Body,       ///< It runs the Module's function `callee` on the operands.
    Library,    ///< It only reads where its operands point, and its result is not modelled.
    Unmodelled, ///< It may do anything.
    Allocate,   ///< A new object, of as many bytes as the product of the operands.
    AllocateZeroed,
    Reallocate, ///< Address and new size.
    Free,
    Fill, ///< Address, byte and length.
    Copy, ///< To, from and length, without overlap.
    Move,
    Length,         ///< As strlen.
    CompareStrings, ///< As strcmp or, with a third operand, strncmp.
    CompareBytes,   ///< As memcmp.
    CopyString,     ///< As strcpy.
    Overwrite, ///< Address, length and pointers that it reads. What it writes and returns is not modelled.
    Read,      ///< Its result is an input, and it changes nothing.
    SaveStack,
    RestoreStack,  ///< It ends the locals that were allocated since its operand was saved.
    Guard,         ///< It returns only if its operand is true.
    BeginLifetime, ///< Of the local that its operand points to.
    EndLifetime,
  };
  Kind kind = Kind::External;
  std::string callee{};
  // For an External call.
  bool indirect = false;                   ///< The last operand is the function.
  bool repeats = false;                    ///< It writes nothing, so equal operands give equal results.
  bool writesOthers = false;               ///< It may write all that code outside the module can reach.
  std::uint64_t written = 0, captured = 0; ///< By operand, a bit for the pointers that it writes or keeps.
};

/// What an access promises of the others that reach its bytes.
struct Aliasing {
  /// Hashes of its type's ancestors from the root on, of the type, and of each record around it with the
  /// offset there. Of two such lists with one root, one begins with the other.
  std::vector<std::uint64_t> types;
  /// By bit, its alias scopes, and those in which none of the others lies.
  std::uint64_t scopes = 0, apart = 0;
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
  std::vector<SplitPointer> splitPointers;
  /// The IR that the graph was made from, for judging Polly's claims. Null if there is none.
  std::shared_ptr<const OriginalCode> original;
  /// If calls are followed here: makes the graph in which they are not.
  std::function<Graph()> withCalls;
  std::vector<CallSite> callSites;
  /// The globals and the functions that it names, or null.
  std::shared_ptr<const Module> module;
  bool bigEndian = false;
  std::vector<Aliasing> aliasing;
};

} // namespace polydom
