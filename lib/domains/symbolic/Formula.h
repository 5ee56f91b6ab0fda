/// Conditions on symbols and counters, kept as a shared graph until a domain is cut by them. A formula may
/// hold the leaf `unknown`, which is true or false at will, anew in each instance.
#pragma once

#include "domains/symbolic/Symbols.h"
#include "presburger/Disjunct.h"

#include <memory_resource>

namespace polydom::domains {

/// A node of a Logic, or its negation. Equal formulas that were built alike compare equal.
class Formula {
public:
  /// False.
  constexpr Formula() = default;
  static constexpr Formula constant(bool truth) { return {0, truth}; }
  static constexpr Formula unknown() { return {1, false}; }

  bool isTrue() const { return code == 1; }
  bool isFalse() const { return code == 0; }
  bool isUnknown() const { return node() == 1; }
  bool negated() const { return (code & 1U) != 0; }
  std::uint32_t node() const { return code >> 1U; }
  /// Small, and different for different formulas.
  std::uint32_t index() const { return code; }

  Formula operator!() const { return {node(), !negated()}; }
  bool operator==(const Formula &) const = default;

private:
  friend class Logic;
  constexpr Formula(std::uint32_t node, bool negated) : code(node << 1U | (negated ? 1U : 0U)) {}
  std::uint32_t code = 0;
};

class Logic {
public:
  enum class Kind : std::uint8_t { Constant, Unknown, Atom, And, Choice };
  struct Node {
    Kind kind = Kind::Constant;
    bool hasUnknown = false;
    std::uint16_t depth = 0; ///< How often conjunction, disjunction and choice alternate.
    LoopId loops = 0;        ///< One more than the last loop whose counter occurs.
    Formula a, b, c;         ///< And: a and b. Choice: a ? b : c.
    Bound atom;              ///< Its lower end is finite.
    std::uint32_t visit = 0;
  };

  Logic(Table &table, const Symbols &symbols, std::pmr::memory_resource &memory);

  /// Valid until the next formula is made.
  const Node &node(Formula formula) const { return nodes[formula.node()]; }
  /// One more than the greatest Formula::index().
  std::size_t size() const { return 2 * nodes.size(); }

  /// As Node::loops.
  LoopId loopsIn(const Form *form) const {
    LoopId loops = 0;
    symbols.forEachCounter(form, [&](LoopId loop) { loops = std::max(loops, loop + 1); });
    return loops;
  }

  Formula atom(const Bound &bound);
  Formula within(const Affine &value, const Interval &interval) { return atom(table.bound(value, interval)); }
  Formula both(Formula a, Formula b) {
    if (a.isTrue() || b.isFalse() || a == b)
      return b;
    return b.isTrue() || a.isFalse() ? a : conjoin(a, b);
  }
  Formula either(Formula a, Formula b) { return !both(!a, !b); }
  Formula choose(Formula condition, Formula ifTrue, Formula ifFalse);
  Formula of(const Disjunct &disjunct);
  Formula of(const Union &set);

  /// The bound that the formula is, if it is one; otherwise one without a form.
  Bound asBound(Formula formula) const;
  bool isConjunction(Formula formula) const { return node(formula).kind == Kind::And && !formula.negated(); }
  /// True only if `b` holds wherever `a` does. It sees what their shapes and parallel atoms show.
  bool plainlyImplies(Formula a, Formula b) const {
    unsigned steps = 0;
    return plainlyImplies(a, b, steps);
  }
  /// The different parts of nested conjunctions, from left to right.
  std::vector<Formula> conjuncts(Formula formula);

private:
  bool plainlyImplies(Formula a, Formula b, unsigned &steps) const;
  std::uint32_t &slotOf(const Node &node);
  Formula conjoin(Formula a, Formula b);
  Formula intern(const Node &node);
  Formula compound(Kind kind, Formula a, Formula b, Formula c);

  Table &table;
  const Symbols &symbols;
  std::pmr::vector<Node> nodes;
  std::pmr::vector<std::uint32_t> slots; ///< The nodes by open addressing; 0 is free.
  std::pmr::vector<Formula> pending;
  std::uint32_t visits = 0;
};

} // namespace polydom::domains
