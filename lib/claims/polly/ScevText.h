/// Reads expressions as ScalarEvolution prints them: `%n`, `((sext i32 %n to i64) * %m)<nsw>` or
/// `{0,+,1}<nuw><%for.cond>`. Their flags are somebody else's reasoning, and are ignored.
#pragma once

#include "polydom/formats/Claims.h"
#include "program/Extension.h"

#include <functional>

namespace polydom::formats {

/// Finds blocks and values by the names that a claim has for them.
class NameIndex {
public:
  NameIndex(const Program &program, bool plainNames) : owner(program), plainNames(plainNames) {}

  const Program &program() const { return owner; }
  /// What the claim calls the block.
  std::string spelling(BlockId block) const;
  /// Rejects the claim if there is no such block.
  BlockId block(std::string_view name, std::string_view place) const;
  /// What the program calls the claim's %name and @name.
  std::string localName(std::string_view name) const;
  std::string globalName(std::string_view name) const;
  /// The start of an expression, with the program's names, for a message.
  std::string shown(std::string_view expression) const;

private:
  const Program &owner;
  bool plainNames;
};

/// The print has no type for `{0,+,1}<%loop>`. This gives one, from the header of that loop or `none`.
using WidthOf = std::function<unsigned(BlockId header)>;

/// The value of the expression. Bad syntax and missing blocks are Invalid errors, and what the program cannot
/// express is an Unsupported one.
ValueId readScev(const PlacedText &text, const NameIndex &names, Extension &extension,
                 const WidthOf &widthOf);

} // namespace polydom::formats
