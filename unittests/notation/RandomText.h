/// Random text of sets, from all of isl's grammar. Operators are strung together without regard to
/// precedence.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace polydom {

/// The seed is 0, or that of --gtest_random_seed, which gives longer runs their variety.
class RandomText {
public:
  std::string set() {
    scope = {"n", "m"};
    const std::string shape = pick({"[#]", "S[#]", "[#, #]", "S[#, #]", "[#][#]", "[A[#] -> [#]]", "", "[]",
                                    "Min[#]", "T'[[[] -> B[#]] -> C[#]]"});
    std::string text =
        pick({"[n, m]", "[n, m]", "[m, n, p']", "[n][m]", "[n, m = n + 1]"}) + " -> { " + part(shape);
    if (oneIn(5))
      text += "; " + part(shape);
    return text + " }";
  }

  /// Parts in a few tuples, or pairs of tuples.
  std::string severalParts(bool relation) {
    scope = {"n", "m"};
    std::string text = pick({"[n, m]", "[m, n, p']"}) + " -> { ";
    do {
      std::string shape = pick({"[#]", "S[#]", "S[#]", "T[]", "[A[#] -> []]"});
      if (relation)
        shape += pick({" -> [#]", " -> [#]", " -> S[#, #]", " -> [[] -> B[#]]"});
      text += part(shape) + "; ";
    } while (oneIn(2));
    return text + "}";
  }

  /// With one character dropped, doubled or moved, or a token put in.
  std::string mutated(std::string text) {
    const std::size_t place = below(text.size() - 1);
    switch (below(4)) {
    case 0:
      return text.erase(place, 1);
    case 1:
      return text.insert(place, 1, text[place]);
    case 2:
      std::swap(text[place], text[place + 1]);
      return text;
    default:
      return text.insert(place,
                         pick({"-", " - ", "+",     "*",  "2",  "n",   " ",  ",",  ":", "'",
                               "<", "=",   " not ", "/2", "%3", "//2", "^2", "*3", ";", "# a comment\n"}));
    }
  }

  std::size_t below(std::size_t count) { return random() % count; }
  bool oneIn(std::size_t count) { return below(count) == 0; }
  std::string pick(std::initializer_list<const char *> choices) {
    return choices.begin()[below(choices.size())];
  }

private:
  /// Strings are built step by step, since the order in which the operands of `+` are evaluated is open.
  static std::string joined(std::initializer_list<std::string> pieces) {
    std::string text;
    for (const std::string &piece : pieces)
      text += piece;
    return text;
  }

  std::string part(const std::string &shape) {
    scope.resize(2);
    std::string text;
    for (const char c : shape)
      text += c == '#' ? dimension() : std::string(1, c);
    return shape.empty() || !oneIn(6) ? text + " : " + formula(2) : text;
  }

  std::string newName() {
    return scope.emplace_back(
        joined({pick({"i", "x_", "e"}), std::to_string(scope.size()), oneIn(6) ? "'" : ""}));
  }

  std::string dimension() {
    if (!oneIn(3))
      return newName();
    const std::string value = definition();
    return oneIn(2) ? value : newName() + " = " + value;
  }

  std::string definition() {
    switch (below(8)) {
    case 0:
      return joined({sum(0), ":", sum(0)});
    case 1:
      return oneIn(2) ? ":" + sum(0) : sum(0) + ":";
    case 2:
      return pick({"*", ":"});
    case 3:
      return joined({sum(0), " : ", comparison(0)});
    case 4:
      return oneIn(2) ? choice() : "(" + choice() + ") + 1";
    default:
      return sum(1);
    }
  }

  std::string choice() { return joined({comparison(0), " ? ", sum(0), " : ", oneIn(5) ? choice() : sum(0)}); }

  std::string formula(int depth) {
    std::string text = condition(depth);
    while (oneIn(3))
      text += joined({pick({" and ", " or ", " AND ", " Or ", " && ", " || ", " & ", " | ", " /\\ ", " \\/ ",
                            " implies "}),
                      condition(depth)});
    return text;
  }

  std::string condition(int depth) {
    const std::string negation = oneIn(7) ? pick({"not ", "NOT ", "!"}) : "";
    if (depth == 0 || !oneIn(3))
      return negation + (oneIn(15) ? pick({"true", "false", "True", "FALSE"}) : comparison(depth));
    return negation + (oneIn(2) ? "(" + formula(depth - 1) + ")" : existential(depth - 1));
  }

  std::string existential(int depth) {
    const std::size_t outer = scope.size();
    const bool enclosed = oneIn(2);
    std::string text = pick({"exists ", "Exists "}) + (enclosed ? "(" : "");
    do {
      const std::string value = oneIn(3) ? " = " + (oneIn(4) ? choice() : sum(1)) : "";
      text += scope.size() > outer ? ", " : "";
      text += newName() + value;
    } while (oneIn(5));
    text += " : " + formula(depth) + (enclosed ? ")" : "");
    scope.resize(outer);
    return text;
  }

  std::string comparison(int depth) {
    if (oneIn(10))
      return joined({sum(0), ", ", sum(0), pick({" << ", " <<= ", " >> ", " >>= "}), sum(0), ", ", sum(0)});
    const auto list = [&] { return joined({sum(depth), oneIn(12) ? ", " + sum(0) : ""}); };
    std::string text = list();
    do
      text += joined({pick({" < ", " <= ", " > ", " >= ", "<=", ">", " = ", " == ", " != "}), list()});
    while (oneIn(7));
    return text;
  }

  std::string sum(int depth) {
    std::string text = product(depth);
    while (oneIn(4))
      text += joined({pick({" + ", " - ", "-", " -", "+"}), product(0)});
    return text;
  }

  std::string product(int depth) {
    std::string text = oneIn(6) ? pick({"-", "-", "- ", "- -"}) : "";
    while (oneIn(8))
      text += joined({number(), pick({"*", " * ", " * -"})});
    text += primary(depth);
    while (oneIn(7))
      text += joined({pick({"*", " * -", "/", " // ", "//", " % ", " mod ", " MOD "}), number()});
    return text;
  }

  std::string primary(int depth) {
    if (depth == 0 || !oneIn(4))
      return oneIn(3)
                 ? number()
                 : joined({oneIn(4) ? number() + (oneIn(4) ? " " : "") : "", scope[below(scope.size())]});
    switch (below(5)) {
    case 0:
      return joined({pick({"floor((", "ceil((", "FLOOR(("}), sum(depth - 1), ")/", number(), ")"});
    case 1:
      return joined({pick({"floord(", "ceild(", "CeilD("}), sum(depth - 1), ", ", number(), ")"});
    case 2:
      return joined({pick({"min(", "max(", "MAX("}), sum(depth - 1), ", ", sum(0), oneIn(5) ? ", 0)" : ")"});
    case 3:
      return joined({"[", sum(depth - 1), "/", number(), "]"});
    default:
      return "(" + sum(depth - 1) + ")";
    }
  }

  std::string number() { return pick({"1", "2", "2", "2", "3", "3", "3", "4", "5", "07", "2^2", "2^3"}); }

  std::mt19937 random{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  std::vector<std::string> scope;
};

} // namespace polydom
