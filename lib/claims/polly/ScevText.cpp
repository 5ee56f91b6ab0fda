#include "claims/polly/ScevText.h"

#include "claims/Readers.h"

#include <algorithm>
#include <charconv>

namespace polydom::formats {
namespace {

/// A value or, where it is made of numbers alone, a way to make it once its neighbours tell the width.
struct Operand {
  ValueId id = none;
  std::function<ValueId(unsigned bits)> make{};
};

class ScevReader {
public:
  ScevReader(const PlacedText &source, const NameIndex &names, Extension &extension)
      : source(source), text(source.text), names(names), extension(extension) {}

  ValueId read(const WidthOf &widthOf) {
    const Operand result = expression(0);
    if (!text.empty())
      fail();
    return result.id != none ? result.id : result.make(widthOf(lastHeader));
  }

private:
  [[noreturn]] void fail() const {
    reject(source.place, "cannot read the expression '" + names.shown(source.text) + "' at column " +
                             std::to_string(source.text.size() - text.size() + 1));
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
      unsupported("it is too wide");
    return bits;
  }

  ValueId valueCalled(const std::string &name) {
    if (const ValueId id = names.program().findValue(name); id != none)
      return id;
    const std::vector<SplitPointer> &pointers = names.program().graph().splitPointers;
    const auto pointer = std::ranges::find(pointers, name, &SplitPointer::name);
    if (pointer == pointers.end())
      unsupported("the model has no integer " + std::string(name.starts_with('@') ? "" : "%") + name);
    return extension.binary(Op::Add, pointer->base, pointer->offset);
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
      return {valueCalled(global ? names.globalName(written) : names.localName(written))};
    }
    for (const auto &[word, value] : {std::pair{"true", -1}, {"false", 0}})
      if (take(word))
        return {extension.constant(value, 1)};
    if (take("null"))
      return number(0);
    if (const std::size_t end =
            std::min(text.find_first_not_of("0123456789", text.starts_with('-')), text.size());
        end > std::size_t{text.starts_with('-')} && end < 1000) {
      const Integer value(std::string(text.substr(0, end)), 10);
      text.remove_prefix(end);
      return number(value);
    }
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z')
      unsupported("it is no integer of the program"); // undef, vscale, or a constant expression.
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
      expect(" to ");
      const unsigned to = type();
      expect(")");
      const ValueId operand = inner.id != none || to == 0 ? inner.id : inner.make(from == 0 ? to : from);
      if (to == 0 || (from != 0 && extension.value(operand).bits != from))
        reject(source.place, "the types in '" + names.shown(source.text) + "' do not fit the program");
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

std::string NameIndex::localName(std::string_view name) const {
  return plainNames ? fromPlainName(name) : std::string(name);
}

std::string NameIndex::globalName(std::string_view name) const {
  return '@' + (plainNames ? fromPlainGlobalName(name) : std::string(name));
}

std::string NameIndex::shown(std::string_view expression) const {
  constexpr std::size_t longest = 200;
  std::string text;
  while (!expression.empty() && text.size() < longest) {
    const char sign = expression[0];
    const std::optional<std::string> name = plainNames ? takeName(expression) : std::nullopt;
    if (!name) {
      text += sign;
      expression.remove_prefix(1);
    } else if (sign == '@') {
      text += globalName(*name);
    } else {
      text +=
          '%' + (name->starts_with('b') ? owner.block(block(*name, "Polly's print")).name : localName(*name));
    }
  }
  return text;
}

ValueId readScev(const PlacedText &text, const NameIndex &names, Extension &extension,
                 const WidthOf &widthOf) {
  return ScevReader(text, names, extension).read(widthOf);
}

} // namespace polydom::formats
