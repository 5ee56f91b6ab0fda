#include "sets/Names.h"

#include "polydom/sets/Set.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace polydom {
namespace {

bool isReadable(std::string_view name) {
  return !name.empty() && !isDigit(name.front()) && std::ranges::all_of(name, isNameCharacter) &&
         !isKeyword(name);
}

void respell(std::string &name) {
  std::ranges::replace_if(name, [](char c) { return !isNameCharacter(c); }, '_');
  if (name.empty() || isDigit(name.front()))
    name.insert(name.begin(), 'p');
  if (isKeyword(name))
    name += '_';
}

/// The usual case, without allocation.
bool areFewAndFine(std::span<const std::string> names) {
  constexpr std::size_t few = 16;
  if (names.size() > few)
    return false;
  for (auto name = names.begin(); name != names.end(); ++name)
    if (!isReadable(*name) || std::find(names.begin(), name, *name) != name)
      return false;
  return true;
}

} // namespace

bool isWord(std::string_view text, std::string_view lowerCaseWord) {
  return std::ranges::equal(text, lowerCaseWord, {},
                            [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
}

bool isKeyword(std::string_view name) {
  static constexpr auto keywords = std::to_array<std::string_view>(
      {"exists", "and", "or", "implies", "not", "infty", "infinity", "nan", "min", "max", "rat", "true",
       "false", "ceild", "floord", "mod", "ceil", "floor"});
  return name.size() > 1 &&
         std::ranges::any_of(keywords, [&](std::string_view word) { return isWord(name, word); });
}

void makeReadable(std::span<std::string> names) {
  if (areFewAndFine(names))
    return;
  std::unordered_map<std::string, unsigned> lastSuffix; // Of each name that is taken.
  std::vector<std::string *> changing;
  for (std::string &name : names)
    if (!isReadable(name) || !lastSuffix.emplace(name, 0).second)
      changing.push_back(&name);
  for (std::string *name : changing) {
    respell(*name);
    const std::string stem = *name;
    while (!lastSuffix.emplace(*name, 0).second)
      *name = stem + '_' + std::to_string(++lastSuffix[stem]);
  }
}

} // namespace polydom
