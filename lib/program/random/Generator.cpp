#include "polydom/program/Generator.h"

#include "polydom/program/Builder.h"

#include <random>

namespace polydom {
namespace {

using Scope = std::vector<Expr>;

/// No call has two arguments that draw random numbers, since compilers differ in which they evaluate first.
class Generator {
public:
  Generator(std::uint64_t seed, const GeneratorOptions &options)
      : options(options), machine(options.bits != unbounded && !options.plain), random(seed),
        b("seed" + std::to_string(seed), options.bits) {}

  Program run() {
    Scope scope;
    for (unsigned i = 0; i < std::max(options.parameters, 1U); ++i)
      scope.push_back(b.parameter(i == 0 ? "n" : i == 1 ? "m" : "p" + std::to_string(i)));
    if (options.memory)
      for (const char *name : {"a", "b", "c"})
        arrays.push_back(b.array(name, {.bits = storedBits(), .apart = arrays.size() == 2}));
    here = b.block("entry");
    const unsigned loops = loopsLeft = 1 + below(std::max(options.maxLoops, 1U));
    while (loopsLeft == loops)
      statements(scope, {}, 3);
    return b.finish();
  }

private:
  unsigned below(std::size_t limit) { return static_cast<unsigned>(random() % limit); }
  bool chance(unsigned percent) { return below(100) < percent; }
  template <class T> T pick(const std::vector<T> &items) { return items[below(items.size())]; }
  template <class T> T pick(std::initializer_list<T> items) { return items.begin()[below(items.size())]; }
  std::string fresh(const char *stem) { return stem + std::to_string(++names); }

  Wrap wrap() {
    return machine
               ? pick({Wrap::Wraps, Wrap::Wraps, Wrap::Nsw, Wrap::Nsw, Wrap::Nsw, Wrap::Nuw, Wrap::NswNuw})
               : Wrap::Nsw;
  }

  Expr number() {
    if (machine && chance(8)) {
      const Integer greatest = (Integer(1) << (options.bits - 1)) - 1;
      return b.constant(greatest + pick({-1, 0, 1, 2}));
    }
    return b.constant(static_cast<int>(below(10)) - 2);
  }

  Expr operand(const Scope &scope, unsigned depth = 1) {
    return chance(25) ? number() : expression(scope, depth);
  }

  Expr expression(const Scope &scope, unsigned depth = 1) {
    if (options.memory && depth > 0 && chance(25))
      return fetched(scope);
    if (depth == 0 || chance(50))
      return pick(scope);
    const Expr x = expression(scope, chance(25) ? depth : depth - 1), y = pick(scope);
    return b.place(here, options.opaque && chance(20) ? unsupported(x, y) : supported(scope, x, y));
  }

  /// Memory and results of calls have a width, even where the program's integers have none.
  unsigned storedBits() const { return options.bits != unbounded ? options.bits : 16; }

  /// Mostly one of few cells, so that loads meet stores.
  Expr index(const Scope &scope) { return chance(65) ? b.constant(below(2)) : expression(scope, below(2)); }

  Expr call(const Scope &scope, unsigned resultBits) {
    std::vector<Expr> arguments;
    for (unsigned count = below(3); count > 0; --count)
      arguments.push_back(operand(scope));
    const bool writes = chance(50), mayNotReturn = !options.plain && chance(15);
    return b.call(here, fresh("S"), arguments, {resultBits, writes, mayNotReturn});
  }

  /// A load, or the result of a call.
  Expr fetched(const Scope &scope) {
    const Array array = pick(arrays);
    const Expr at = index(scope);
    const Expr value = chance(10) ? call(scope, storedBits()) : b.load(here, array, at, fresh("x"));
    return options.bits != unbounded ? value : b.sext(value, unbounded);
  }

  /// A store, or a call without a result.
  void effect(const Scope &scope) {
    if (chance(30)) {
      call(scope, 0);
      return;
    }
    const Array array = pick(arrays);
    const Expr at = index(scope), value = operand(scope);
    b.store(here, array, at, options.bits != unbounded ? value : b.trunc(value, storedBits()));
  }

  Expr unsupported(const Expr &x, const Expr &y) {
    switch (below(5)) {
    case 0:
      return b.undef() + x;
    case 1:
    case 2:
      return b.opaque(here, fresh("data")) + 0;
    default:
      return b.apply(pick({Op::Mul, Op::Mul, Op::And, Op::Xor, Op::SDiv}), {x, y});
    }
  }

  Expr supported(const Scope &scope, const Expr &x, const Expr &y) {
    const Wrap overflow = wrap();
    const bool flagged = chance(20);
    const int small = pick({2, 2, 3});
    switch (below(options.plain ? 6 : machine ? 17 : 12)) {
    case 0:
    case 1:
    case 2:
      return b.add(x, pick({-3, -1, 1, 1, 2, 5}), overflow);
    case 3:
      return chance(50) ? b.add(x, y, overflow) : b.sub(x, y, overflow);
    case 4:
      return b.mul(x, pick({2, 2, 3, -1, -2}), overflow);
    case 5:
      return b.apply(pick({Op::SMin, Op::SMax}), {x, y});
    case 6:
      return b.apply(Op::Shl, {x, small - 1}, {.nsw = overflow == Wrap::Nsw, .nuw = overflow == Wrap::Nuw});
    case 7: {
      const Op op = pick({Op::SDiv, Op::SRem, Op::AShr});
      return b.apply(op, {x, op != Op::AShr && chance(20) ? -small : small},
                     {.exact = flagged && op != Op::SRem});
    }
    case 8:
      return b.select(comparison(scope, 0), x, y);
    case 9:
      return b.apply(Op::And, {x, pick({1, 3, 7, 6, -2, -4})});
    case 10:
      return chance(50) ? b.apply(Op::Abs, {x}, {.nsw = flagged}) : x ^ -1;
    case 11:
      return chance(70) ? b.apply(Op::Or, {b.mul(x, 2, overflow), 1}, {.disjoint = true})
                        : b.apply(Op::Freeze, {scope.front()});
    case 12: {
      const Op op = pick({Op::UDiv, Op::URem, Op::LShr});
      return b.apply(op, {x, small}, {.exact = flagged && op != Op::URem});
    }
    case 13:
      return b.apply(pick({Op::UMin, Op::UMax}), {x, y});
    case 14: {
      const Expr truth = comparison(scope, 0);
      return b.add(x, extend(truth, options.bits), overflow);
    }
    case 15:
      return extend(b.trunc(x, options.bits - 2, {.nsw = flagged, .nuw = chance(10)}), options.bits);
    default:
      return b.trunc(b.add(extend(x, options.bits + 3), small, overflow), options.bits);
    }
  }

  Expr extend(const Expr &x, unsigned bits) {
    return chance(50) ? b.sext(x, bits) : b.zext(x, bits, {.nneg = chance(15)});
  }

  Expr comparison(const Scope &scope, unsigned depth = 1) {
    const Expr x = expression(scope, depth), y = operand(scope, depth);
    const auto predicate = static_cast<Predicate>(below(machine && chance(60) ? 10 : 6));
    return b.compare(predicate, x, y, {.sameSign = machine && chance(5)});
  }

  Expr condition(const Scope &scope) {
    Expr first = comparison(scope);
    if (chance(75))
      return first;
    const Expr second = comparison(scope);
    const unsigned form = below(6);
    if (form < 3)
      return b.apply(form == 0 ? Op::And : form == 1 ? Op::Or : Op::Xor, {first, second});
    return form == 3 ? first && second : form == 4 ? first || second : !first;
  }

  /// `jumps` are the targets of break and continue.
  void statements(Scope scope, const std::vector<Block> &jumps, unsigned budget) {
    for (unsigned count = budget == 0 ? 0 : 1 + below(budget); count > 0; --count) {
      if (options.memory && chance(40))
        effect(scope);
      const unsigned kind = below(24);
      if (kind < 10 && loopsLeft > 0) {
        options.recurrences &&chance(70) ? recurrence(scope, jumps, std::max(budget - 1, 1U))
                                         : loop(scope, jumps, std::max(budget - 1, 1U));
      } else if (kind >= 10 && kind < 17) {
        conditional(scope, jumps, budget - 1);
      } else if (kind >= 17 && kind < 22 && !jumps.empty()) {
        leaveIf(scope, pick(jumps));
      } else if (kind == 22 && !options.plain) {
        b.assume(here, comparison(scope));
      } else if (kind == 23 && chance(50)) {
        const Block end = b.block(fresh("end"));
        if (!options.plain && chance(30))
          b.unreachable(end);
        leaveIf(scope, end);
      }
    }
  }

  void leaveIf(const Scope &scope, Block target) {
    const Block onward = b.block(fresh("stay"));
    if (options.opaque && chance(10))
      b.choose(here, {target, onward});
    else
      b.branch(here, condition(scope), target, onward);
    here = onward;
  }

  void conditional(Scope &scope, const std::vector<Block> &jumps, unsigned budget) {
    std::vector<Block> arms{b.block(fresh("arm")), b.block(fresh("arm"))};
    if (chance(70)) {
      b.branch(here, condition(scope), arms[0], arms[1]);
    } else {
      arms.push_back(b.block(fresh("arm")));
      const int first = static_cast<int>(below(4)) - 1, second = first + 1 + static_cast<int>(below(3));
      b.switchOn(here, expression(scope), {{first, arms[1]}, {second, arms[2]}, {7, arms[1]}}, arms[0]);
    }
    const Block join = b.block(fresh("join"));
    std::vector<std::pair<Block, Expr>> incoming;
    for (const Block arm : arms) {
      here = arm;
      statements(scope, jumps, incoming.empty() ? budget : 0);
      incoming.emplace_back(here, operand(scope, 0));
      b.jump(here, join);
    }
    here = join;
    if (chance(20))
      scope.push_back(b.phi(join, fresh("merged"), incoming));
  }

  Induction induction(Block header, const Scope &scope, int step) {
    const Expr start = chance(50) ? b.constant(0) : operand(scope);
    const Wrap overflow = step > 0 || !machine ? wrap() : pick({Wrap::Wraps, Wrap::Nsw});
    return b.induction(header, fresh("i"), {start, step, overflow});
  }

  void loop(Scope &scope, const std::vector<Block> &jumps, unsigned budget) {
    using enum Predicate;
    --loopsLeft;
    const Block header = b.block(fresh("loop")), latch = b.block(fresh("latch")),
                after = b.block(fresh("after"));
    const int step = pick({1, 1, 1, 1, 2, 3, -1, -1, -2});
    const Induction i = induction(header, scope, step);
    const Expr bound = operand(scope);
    Scope inner = scope;
    inner.insert(inner.end(), {i, i});
    if (chance(25))
      inner.push_back(induction(header, scope, pick({1, 2, -1, -3})));
    if (!options.plain && chance(20))
      b.mustProgress(header);
    // When to stay, and its opposite.
    using Test = std::pair<Predicate, Predicate>;
    const Test strict = step > 0 ? Test{Slt, Sge} : Test{Sgt, Sle},
               loose = step > 0 ? Test{Sle, Sgt} : Test{Sge, Slt};
    const Test natural = step > 0 ? Test{Ult, Uge} : Test{Ugt, Ule};
    const Test kind = pick({strict, strict, loose, Test{Ne, Eq}, machine ? natural : strict});
    const auto test = [&](const Expr &value, Block onward) {
      if (chance(50))
        b.branch(here, b.compare(kind.first, value, bound), onward, after);
      else
        b.branch(here, b.compare(kind.second, value, bound), after, onward);
      here = onward;
    };

    b.jump(here, header);
    here = header;
    const bool testsFirst = chance(50);
    if (testsFirst)
      test(i, b.block(fresh("body")));
    std::vector<Block> targets{after, pick({latch, latch, header})};
    if (chance(20))
      targets.insert(targets.end(), jumps.begin(), jumps.end());
    statements(inner, targets, budget - below(2));
    b.jump(here, latch);
    here = latch;
    if (testsFirst)
      b.jump(latch, header);
    else
      test(chance(30) ? i : i.next(), header);
    here = after;
    if (chance(35))
      scope.push_back(inner.back());
    // Later loops then often start, or end, where this one has ended.
    if (options.recurrences && chance(50))
      scope.insert(scope.end(), {i, i, i});
  }

  /// The next value of a variable that does not grow by a constant.
  Expr advanced(const Scope &outer, const Scope &inner, const Expr &x) {
    const Wrap overflow = wrap();
    const Expr y = operand(outer, below(2));
    const int small = pick({2, 2, 3}), step = pick({1, 2, -1, -3});
    switch (below(machine ? 10 : 9)) {
    case 0:
    case 1:
      return chance(70) ? b.add(x, pick(outer), overflow) : b.sub(x, y, overflow);
    case 2:
      return b.add(b.mul(x, step == -1 ? -2 : small, overflow), int{step == 2}, overflow);
    case 3:
      return b.apply(pick({Op::SDiv, Op::AShr, Op::Shl}), {x, small - int{step > 0}});
    case 4:
      return b.sub(x, b.apply(machine && chance(40) ? Op::UMin : Op::SMin, {x, small}), overflow);
    case 5:
      return b.apply(step > 0 ? Op::SMin : Op::SMax, {b.add(x, step, overflow), y});
    case 6: {
      const Expr moves = b.compare(static_cast<Predicate>(below(machine ? 10 : 6)), x, y);
      return b.select(moves, b.add(x, step, overflow), chance(60) ? x : y);
    }
    case 7:
      return b.select(comparison(inner, 0), x, y);
    case 8:
      return carried(x, step, chance(70) ? b.constant(small) : y, overflow);
    default:
      return b.apply(pick({Op::UDiv, Op::LShr}), {x, small - int{step > 0}});
    }
  }

  /// The value after a loop that adds the step so many times.
  Expr carried(const Expr &x, int step, const Expr &times, Wrap overflow) {
    const CountedLoop inner = b.countedLoop(here, fresh("j"), {.bound = times});
    here = inner.after;
    return b.induction(inner.header, fresh("carried"), {x, step, step > 0 ? overflow : Wrap::Wraps});
  }

  /// A loop on such a variable, or one between two values of which nothing is known but their distance. It
  /// may also be entered at its body.
  void recurrence(Scope &scope, const std::vector<Block> &jumps, unsigned budget) {
    --loopsLeft;
    const Block header = b.block(fresh("loop")), body = b.block(fresh("body")),
                after = b.block(fresh("after"));
    const bool isRow = chance(20), entersTwice = !isRow && chance(12);
    Expr start = operand(scope, below(2)), bound = operand(scope, below(2));
    if (isRow) {
      const Expr row = pick(scope), length = pick(scope);
      const Wrap overflow = wrap();
      start = b.mul(row, length, overflow);
      bound = b.add(b.mul(row, length, overflow), bound, overflow);
    }
    const Expr x = b.phi(header, fresh("x"), {{here, start}});
    Expr now = x;
    if (entersTwice) {
      now = b.phi(body, fresh("x"), {{here, bound}, {header, x}});
      b.branch(here, comparison(scope, 0), body, header);
    } else {
      b.jump(here, header);
    }
    Scope inner = scope;
    inner.insert(inner.end(), {now, now});
    if (!entersTwice && chance(40))
      inner.push_back(induction(header, scope, pick({1, -1})));
    const auto predicate = static_cast<Predicate>(below(machine && chance(50) ? 10 : 6));
    b.branch(header, b.compare(predicate, entersTwice || chance(85) ? x : inner.back(), bound), body, after);
    here = body;
    std::vector<Block> targets{after};
    if (chance(20))
      targets.insert(targets.end(), jumps.begin(), jumps.end());
    statements(inner, targets, budget - below(2));
    const Expr next = isRow ? b.add(x, 1, wrap()) : advanced(scope, inner, now);
    b.addIncoming(x, here, next);
    b.jump(here, header);
    here = after;
    if (!entersTwice && chance(35))
      scope.push_back(x);
  }

  const GeneratorOptions options;
  const bool machine; ///< Unsigned operations, casts and wrapping are on.
  std::mt19937_64 random;
  ProgramBuilder b;
  std::vector<Array> arrays;
  Block here;
  unsigned names = 0, loopsLeft = 0;
};

} // namespace

Program generateProgram(std::uint64_t seed, const GeneratorOptions &options) {
  return Generator(seed, options).run();
}

} // namespace polydom
