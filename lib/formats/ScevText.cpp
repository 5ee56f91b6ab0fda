#include "formats/ScevText.h"

#include "formats/Readers.h"

#include <algorithm>
#include <charconv>

namespace polydom::formats {
namespace {

/// Undoes plainName.
std::string originalName(std::string_view plain) {
  std::string name;
  for (std::size_t i = 1; i < plain.size(); ++i) {
    unsigned char c = plain[i];
    if (c == 'Z' && i + 2 < plain.size()) {
      std::from_chars(&plain[i + 1], &plain[i + 2] + 1, c, 16);
      i += 2;
    }
    name += static_cast<char>(c);
  }
  return name;
}

/// A value or, where it is made of numbers alone, a way to make it once its neighbours tell the width.
struct Operand {
  ValueId id = none;
  std::function<ValueId(unsigned bits)> make{};
};

class ScevReader {
public:
  ScevReader(const PlacedText &source, const NameIndex &names, Extension &extension)
      : source(source), text(source.text), names(names), extension(extension) {}

  ValueId read(const WidthGuess &guess) {
    const Operand result = expression(0);
    if (!text.empty())
      fail();
    return result.id != none ? result.id : result.make(guess(lastHeader));
  }

private:
  [[noreturn]] void fail() const {
    reject(source.place, "cannot read the expression '" + source.text.substr(0, 200) + "' at column " +
                             std::to_string(source.text.size() - text.size() + 1));
  }
  [[noreturn]] static void refuse(std::string cause) {
    throw Abandoned{{std::move(cause), Error::Kind::Unsupported}};
  }

  bool take(std::string_view token) {
    const bool found = text.starts_with(token);
    text.remove_prefix(found ? token.size() : 0);
    return found;
  }
  void expect(std::string_view token) {
    if (!take(token))
      fail();
  }
  std::string name() {
    std::optional<std::string> found = takeName(text);
    if (!found)
      fail();
    return std::move(*found);
  }
  void skipFlags() {
    while (take("<nuw>") || take("<nsw>") || take("<nw>"))
      continue;
  }

  /// The width of `i32`; zero for a pointer.
  unsigned type() {
    if (take("ptr")) {
      if (take(" addrspace("))
        text.remove_prefix(text.find(')') + 1);
      return 0;
    }
    expect("i");
    unsigned bits = 0;
    text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), bits).ptr - text.data());
    if (bits == 0)
      fail();
    if (bits > Set::maxNumberBits)
      refuse("it is too wide");
    return bits;
  }

  Operand number(Integer value) {
    return {.make = [this, value](unsigned bits) { return extension.constant(value, bits); }};
  }

  /// Joins operands of one width, at once if one of them tells it.
  Operand combine(std::vector<Operand> operands, std::function<ValueId(std::span<const ValueId>)> join) {
    const auto typed =
        std::ranges::find_if(operands, [](const Operand &operand) { return operand.id != none; });
    const ValueId known = typed == operands.end() ? none : typed->id;
    auto make = [operands = std::move(operands), join = std::move(join)](unsigned bits) {
      std::vector<ValueId> ids;
      for (const Operand &operand : operands)
        ids.push_back(operand.id == none ? operand.make(bits) : operand.id);
      return join(ids);
    };
    return known == none ? Operand{.make = std::move(make)} : Operand{make(extension.value(known).bits)};
  }

  Operand expression(unsigned depth) {
    if (depth > maxClaimsNesting)
      reject(source.place,
             "the expression nests deeper than " + std::to_string(maxClaimsNesting) + " levels");
    if (take("{"))
      return recurrence(depth + 1);
    if (take("("))
      return compound(depth + 1);
    if (text.starts_with('%') || text.starts_with('@')) {
      const bool global = text.starts_with('@');
      const std::string written = name();
      const ValueId id = global ? names.program().findValue('@' + written) : names.value(written);
      if (id == none)
        refuse("the model has no integer " + std::string(global ? "@" : "%") + written);
      return {id};
    }
    for (const auto &[word, value] : {std::pair{"true", -1}, {"false", 0}, {"null", 0}})
      if (take(word))
        return number(value);
    if (const std::size_t end =
            std::min(text.find_first_not_of("0123456789", text.starts_with('-')), text.size());
        end > std::size_t{text.starts_with('-')} && end < 1000) {
      const Integer value(std::string(text.substr(0, end)), 10);
      text.remove_prefix(end);
      return number(value);
    }
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z')
      refuse("it is no integer of the program"); // undef, vscale, or a constant expression.
    fail();
  }

  Operand recurrence(unsigned depth) {
    std::vector<Operand> operands;
    do
      operands.push_back(expression(depth));
    while (take(",+,"));
    expect("}");
    skipFlags();
    expect("<");
    const BlockId header = names.block(name(), source.place);
    expect(">");
    lastHeader = header;
    return combine(std::move(operands), [this, header](std::span<const ValueId> ids) {
      return extension.recurrence(header, ids);
    });
  }

  Operand compound(unsigned depth) {
    for (const auto &[word, op] : {std::pair{"sext ", Op::SExt},
                                   {"zext ", Op::ZExt},
                                   {"trunc ", Op::ZExt},
                                   {"ptrtoint ", Op::ZExt},
                                   {"ptrtoaddr ", Op::ZExt}}) {
      if (!take(word))
        continue;
      const unsigned from = type();
      expect(" ");
      const Operand inner = expression(depth);
      const ValueId operand = inner.id != none ? inner.id : inner.make(from == 0 ? 64 : from);
      expect(" to ");
      const unsigned to = type();
      expect(")");
      if (to == 0 || (from != 0 && extension.value(operand).bits != from))
        reject(source.place, "the types in '" + source.text.substr(0, 200) + "' do not fit the program");
      return {extension.resize(operand, to, op)};
    }
    std::vector<Operand> operands = {expression(depth)};
    for (const auto &[word, op] : {std::pair{" + ", Op::Add},
                                   {" * ", Op::Mul},
                                   {" /u ", Op::UDiv},
                                   {" smax ", Op::SMax},
                                   {" smin ", Op::SMin},
                                   {" umax ", Op::UMax},
                                   {" umin ", Op::UMin},
                                   {" umin_seq ", Op::Select}}) {
      if (!text.starts_with(word))
        continue;
      while (take(word))
        operands.push_back(expression(depth));
      expect(")");
      skipFlags();
      return combine(std::move(operands), [this, op = op](std::span<const ValueId> ids) {
        ValueId result = ids.front();
        for (const ValueId next : ids.subspan(1))
          result = op == Op::Select ? extension.sequentialMinimum(result, next)
                                    : extension.binary(op, result, next);
        return result;
      });
    }
    fail();
  }

  const PlacedText &source;
  std::string_view text;
  const NameIndex &names;
  Extension &extension;
  BlockId lastHeader = none;
};

} // namespace

std::string NameIndex::spelling(BlockId id) const {
  return plainNames ? 'b' + std::to_string(id) : owner.block(id).name;
}

BlockId NameIndex::block(std::string_view name, std::string_view place) const {
  BlockId id = plainNames ? none : owner.findBlock(name);
  if (plainNames && name.starts_with('b'))
    std::from_chars(name.data() + 1, name.data() + name.size(), id);
  if (id == none && name.starts_with('%'))
    id = owner.findBlock(name.substr(1));
  if (id >= owner.graph().blocks.size())
    reject(place, "the function " + owner.name() + " has no block '" + std::string(name) + "'");
  return id;
}

ValueId NameIndex::value(std::string_view name) const {
  return owner.findValue(plainNames ? originalName(name) : name);
}

ValueId readScev(const PlacedText &text, const NameIndex &names, Extension &extension,
                 const WidthGuess &guess) {
  return ScevReader(text, names, extension).read(guess);
}

} // namespace polydom::formats
