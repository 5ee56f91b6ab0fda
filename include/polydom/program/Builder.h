/// Builds a Program without LLVM, in the shape of the loops that it describes.
///
///   ProgramBuilder b;
///   const Expr n = b.parameter("n");
///   const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
///   const CountedLoop j = b.countedLoop(i.body, "j", {.start = i.index + 1, .bound = n});
///   const Array a = b.array("a");
///   b.store(j.body, a, j.index, b.load(j.body, a, i.index) + 1); // a[j] = a[i] + 1;
///   b.call(j.body, "S", {i.index, j.index});                     // S(i, j);
///   const Program triangle = b.finish();
///
/// An expression belongs to no block until finish() computes it in the last block that dominates all its
/// uses. Only a division can tell the difference; place() pins one.
#pragma once

#include "polydom/program/Program.h"

#include <concepts>

namespace polydom {

class ProgramBuilder;

/// What overflow means. Under a flag it gives poison, as in LLVM.
enum class Wrap : std::uint8_t { Wraps, Nsw, Nuw, NswNuw };

/// A value of the program, or a number that takes the width of whatever it is combined with.
class Expr {
public:
  template <std::integral T> Expr(T number) : number(+number) {}
  Expr(Integer number) : number(std::move(number)) {}
  /// Its index in the finished program; `none` for a plain number.
  ValueId id() const { return value; }

  /// Applies `op` in the builder of one of the operands, of which one at least is no plain number.
  static Expr combine(Op op, const std::vector<Expr> &operands, Flags flags = {},
                      Predicate predicate = Predicate::Eq);

private:
  friend class ProgramBuilder;
  Expr(ProgramBuilder *builder, ValueId value) : builder(builder), value(value) {}
  ProgramBuilder *builder = nullptr;
  ValueId value = none;
  Integer number;
};

/// The operators are those of C on signed integers, so +, - and * are `nsw`. `&&` and `||` ignore poison on
/// the right where the left decides. ProgramBuilder::apply and compare give all other forms.
Expr operator+(const Expr &a, const Expr &b);
Expr operator-(const Expr &a, const Expr &b);
Expr operator-(const Expr &a);
Expr operator*(const Expr &a, const Expr &b);
Expr operator/(const Expr &a, const Expr &b);
Expr operator%(const Expr &a, const Expr &b);
Expr operator<<(const Expr &a, const Expr &b);
Expr operator>>(const Expr &a, const Expr &b);
Expr operator&(const Expr &a, const Expr &b);
Expr operator|(const Expr &a, const Expr &b);
Expr operator^(const Expr &a, const Expr &b);
Expr operator==(const Expr &a, const Expr &b);
Expr operator!=(const Expr &a, const Expr &b);
Expr operator<(const Expr &a, const Expr &b);
Expr operator<=(const Expr &a, const Expr &b);
Expr operator>(const Expr &a, const Expr &b);
Expr operator>=(const Expr &a, const Expr &b);
Expr operator&&(const Expr &a, const Expr &b);
Expr operator||(const Expr &a, const Expr &b);
Expr operator!(const Expr &a);

/// A block under construction. It converts to its index in the finished program.
struct Block {
  BlockId id = none;
  operator BlockId() const { return id; }
};

/// A phi in a loop header that is `start` on entry, and next() along every back edge.
class Induction : public Expr {
public:
  Induction(Expr phi, Expr following) : Expr(std::move(phi)), following(std::move(following)) {}
  const Expr &next() const { return following; }

private:
  Expr following;
};

struct InductionSpec {
  Expr start = 0, step = 1;
  Wrap wrap = Wrap::Nsw;
};

/// for (index = start; index `test` bound; index += step)
struct CountedLoopSpec {
  Expr start = 0, bound = 0, step = 1;
  Predicate test = Predicate::Slt;
  Wrap wrap = Wrap::Nsw;
};

/// The blocks of a loop NAME are NAME.cond, NAME.body, NAME.inc and NAME.end.
struct CountedLoop {
  Induction index;
  Block header, body, latch, after;
};

/// The blocks of a conditional NAME are NAME.then, NAME.else and NAME.end.
struct Conditional {
  Block then, otherwise, after;
};

struct ArraySpec {
  /// The width of an element, which must be bounded. By default it is the builder's.
  std::optional<unsigned> bits{};
  /// It overlaps no other array, and no call writes it: `restrict` in C. Otherwise both may happen.
  bool apart = false;
};

/// A pointer argument of the program, to integers of one width.
class Array {
public:
  /// The index of the pointer in the finished program.
  ValueId id() const { return base.id(); }

private:
  friend class ProgramBuilder;
  Array(Expr base, unsigned bits) : base(std::move(base)), bits(bits) {}
  Expr base;
  unsigned bits;
};

/// What a function without a body may do.
struct CallSpec {
  unsigned resultBits = 0;   ///< Zero if it returns nothing.
  bool writes = true;        ///< It may write every array that is not apart.
  bool mayNotReturn = false; ///< It may end the program, or run forever.
};

class ProgramBuilder {
public:
  /// `bits` is the width of values that state none. It may be `unbounded`.
  explicit ProgramBuilder(std::string name = "program", unsigned bits = 32);
  ProgramBuilder(const ProgramBuilder &) = delete;
  ProgramBuilder &operator=(const ProgramBuilder &) = delete;

  // Values. A width that is left out is the builder's.
  using Width = std::optional<unsigned>;
  Expr parameter(std::string name, Width bits = {}, std::optional<Range> range = {});
  /// It takes its place among the program's arguments, like a parameter.
  Array array(std::string name, const ArraySpec &spec = {});
  Expr constant(const Integer &number, Width bits = {});
  Expr undef(Width bits = {});
  /// Any operation whose result has the width of its operands, from Op::Add to Op::Freeze, casts aside.
  Expr apply(Op op, const std::vector<Expr> &operands, Flags flags = {});
  Expr add(const Expr &a, const Expr &b, Wrap wrap);
  Expr sub(const Expr &a, const Expr &b, Wrap wrap);
  Expr mul(const Expr &a, const Expr &b, Wrap wrap);
  Expr min(const Expr &a, const Expr &b) { return apply(Op::SMin, {a, b}); }
  Expr max(const Expr &a, const Expr &b) { return apply(Op::SMax, {a, b}); }
  /// a / b rounded down, as `floord` in generated code: floorDiv(-7, 2) is -4. These three never overflow on
  /// the way, and are undefined just where a / b is.
  Expr floorDiv(const Expr &a, const Expr &b) { return divide(Division::Floor, a, b); }
  /// a / b rounded up, as `ceild`: ceilDiv(-7, 2) is -3.
  Expr ceilDiv(const Expr &a, const Expr &b) { return divide(Division::Ceiling, a, b); }
  /// a - b * floorDiv(a, b), which has the sign of b: floorMod(-7, 2) is 1.
  Expr floorMod(const Expr &a, const Expr &b) { return divide(Division::Remainder, a, b); }
  Expr compare(Predicate predicate, const Expr &a, const Expr &b, Flags flags = {});
  Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);
  Expr trunc(const Expr &a, unsigned bits, Flags flags = {});
  Expr zext(const Expr &a, unsigned bits, Flags flags = {});
  Expr sext(const Expr &a, unsigned bits);
  /// Gives the value the name by which reports and Program::findValue know it.
  Expr named(std::string name, const Expr &value);

  // Instructions of a block, which run in the order of these calls.
  Expr place(Block block, const Expr &value);
  /// A value that polydom cannot see into, such as a random number. It is chosen anew each time `block` runs.
  Expr opaque(Block block, std::string name, Width bits = {}, std::optional<Range> range = {});
  /// array[index], with a signed index of any width. If the index is fixed in a region, and nothing there may
  /// write the array before the load, the result is a parameter of the region's domains, called `name`.
  Expr load(Block block, const Array &array, const Expr &index, std::string name = "");
  /// array[index] = value, which has the width of an element.
  void store(Block block, const Array &array, const Expr &index, const Expr &value);
  /// callee(arguments...), an Op::Call with just these operands. As in C, it is undefined to pass poison, and
  /// the call counts as progress.
  Expr call(Block block, std::string callee, const std::vector<Expr> &arguments, const CallSpec &spec = {});
  void assume(Block block, const Expr &condition);
  Expr phi(Block block, std::string name, const std::vector<std::pair<Block, Expr>> &incoming = {},
           Width bits = {});
  void addIncoming(const Expr &phi, Block from, const Expr &value);
  Induction induction(Block header, std::string name, const InductionSpec &spec = {});
  /// The iterations of the loop that have finished since it was entered.
  Expr counter(Block header, std::string name, Width bits = {});

  // Control flow. The first block is the entry, and a block returns until it is told otherwise.
  Block block(std::string name);
  void jump(Block from, Block to);
  void branch(Block from, const Expr &condition, Block ifTrue, Block ifFalse);
  void switchOn(Block from, const Expr &value, const std::vector<std::pair<Integer, Block>> &cases,
                Block otherwise);
  /// Goes to any of the blocks, for a reason that polydom cannot see.
  void choose(Block from, const std::vector<Block> &successors);
  void leave(Block from);
  void unreachable(Block from);
  /// Makes it undefined for this loop, and those inside it, to run forever.
  void mustProgress(Block header);

  // Structured control flow. Each is inserted at the end of `from`: its `after` block goes on as `from` did.
  CountedLoop countedLoop(Block from, const std::string &name, const CountedLoopSpec &spec);
  Conditional conditional(Block from, const std::string &name, const Expr &condition);

  /// Makes the program malformed, for code that builds on this class. The first message is reported.
  void complain(std::string message);
  /// The program, or an error that names the malformed block.
  Result<Program> tryFinish() const;
  /// For programs that are known to be well formed. Throws std::invalid_argument otherwise.
  Program finish() const;

private:
  friend class Expr;
  struct Recurrence {
    ValueId phi, start, next;
  };
  enum class Division : std::uint8_t { Floor, Ceiling, Remainder };
  Expr divide(Division kind, const Expr &a, const Expr &b);
  Value access(Op op, const Array &array, const Expr &index);
  Expr operation(Op op, const std::vector<Expr> &operands, Flags flags, Predicate predicate);
  Expr append(Value value);
  Expr appendTo(Block block, Value value);
  unsigned widthOf(std::span<const Expr> operands) const;
  ValueId idOf(const Expr &value, unsigned bits);
  Expr cast(Op op, const Expr &a, unsigned bits, Flags flags);
  BasicBlock &at(Block block);
  void terminate(Block from, Terminator terminator, std::vector<BlockId> successors,
                 ValueId condition = none);
  Block splitAfter(Block from, std::string name);

  Graph graph;
  unsigned defaultBits;
  std::vector<Recurrence> recurrences;
  std::string misuse; ///< The first one.
};

} // namespace polydom
