#include "notation/Names.h"

#include "notation/Scanner.h"
#include "polydom/sets/Set.h"

#include <algorithm>
#include <unordered_map>

namespace polydom {
namespace {

bool isKeyword(std::string_view name) { return kindOfWord(name) != Token::Name; }

bool isWord(std::string_view name) {
  return !name.empty() && !isDigit(name.front()) && std::ranges::all_of(name, isNameCharacter);
}

bool isReadable(std::string_view name) { return isWord(name) && !isKeyword(name); }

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

std::string readableTupleName(std::string name) {
  if (!name.empty() && !isWord(std::string_view(name).substr(0, name.find_last_not_of('\'') + 1)))
    respell(name);
  return name;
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
