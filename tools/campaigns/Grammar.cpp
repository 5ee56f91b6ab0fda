#include "Grammar.h"

#include <fmt/core.h>

#include <set>

namespace polydom::campaign {
namespace {

class Expansion {
public:
  Expansion(const Grammar &grammar, Seed seed) : grammar(grammar), seed(std::to_string(seed)), dice(seed) {}

  std::string program() {
    const std::string head = expand("`head`"), body = expand("`body`");
    return fmt::format("{}{} {{\n{}{}}}\n", globals, head, locals, body);
  }

private:
  std::string expand(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
      const char sign = text[at++];
      if (sign != '`' && sign != '$') {
        result += sign == '@' ? seed : std::string(1, sign);
        continue;
      }
      const std::string_view name =
          text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at) - at);
      at += name.size() + (sign == '`' ? 1 : 0);
      result += sign == '`' ? expand(dice.pick(grammar.rules.at(name))) : mention(name);
    }
    return result;
  }

  /// A declaration is expanded before it is written, so it follows those that it mentions.
  std::string mention(std::string_view name) {
    const bool isGlobal = grammar.globals.contains(name);
    if (declared.insert(name).second) {
      const std::string declaration =
          expand(dice.pick((isGlobal ? grammar.globals : grammar.locals).at(name)));
      (isGlobal ? globals : locals) += declaration + '\n';
    }
    return std::string(name) + (isGlobal ? seed : "");
  }

  const Grammar &grammar;
  const std::string seed;
  Dice dice;
  std::set<std::string_view> declared;
  std::string globals, locals;
};

} // namespace

std::uint64_t Dice::input() {
  constexpr std::uint64_t ends[] = {128,     128,     200,       250,       256,
                                    1 << 15, 1 << 16, 1UL << 31, 1UL << 32, 1UL << 63};
  if (below(4) != 0)
    return below(14) - 2;
  const std::uint64_t end = pick(ends);
  return end + below(7) - 3;
}

std::string Grammar::file(std::span<const Seed> seeds) const {
  std::string text(prelude);
  for (const Seed seed : seeds)
    text += Expansion(*this, seed).program();
  return text;
}

std::string Grammar::keep(Seed seed, std::string_view comment) const {
  return fmt::format("// {}\n{}", comment, file({&seed, 1}));
}

} // namespace polydom::campaign
