/// Reads sets with isl's parser, after Scanner has made that safe, and explains what it rejects.
#include "sets/Isl.h"
#include "sets/Names.h"
#include "sets/Scanner.h"

#include <isl/stream.h>

#include <algorithm>
#include <cstdio>

namespace polydom {
namespace {

using Tokens = std::span<const std::string_view>;

/// isl multiplies out the formula as it reads, which can take exponential time and memory. This allows for
/// any text that is a plain union, and for a generous amount of multiplying.
std::uint64_t workToRead(Tokens tokens) { return 3'000'000 + (2'000 * std::uint64_t{tokens.size()}); }

/// Null unless the stream holds one set and nothing else.
Owned<isl_set> read(isl_ctx *ctx, isl_stream *stream) {
  if (stream == nullptr)
    return nullptr;
  Owned<isl_set> set(isl_stream_read_set(stream));
  if (set && (isl_stream_is_empty(stream) == 0 || isl_ctx_last_error(ctx) != isl_error_none))
    set.reset();
  isl_stream_free(stream);
  return set;
}

/// isl keeps the place of a syntax error to itself, but a file shows how far it had read.
std::size_t bytesAccepted(isl_ctx *ctx, std::string source) {
  std::FILE *file = fmemopen(source.data(), source.size(), "r");
  if (file == nullptr)
    return 0;
  read(ctx, isl_stream_new_file(ctx, file));
  const long position = std::ftell(file);
  static_cast<void>(std::fclose(file));
  return std::max(position, 1L);
}

bool isName(std::string_view token) {
  return isNameCharacter(token.front()) && !isDigit(token.front()) && !isKeyword(token);
}

/// Why isl stopped at the last of these tokens.
Error explain(std::string_view text, Tokens tokens) {
  const std::string_view last = tokens.back(), previous = tokens.size() > 1 ? tokens[tokens.size() - 2] : "";
  const auto at = [&](std::string_view place, const std::string &cause) {
    return errorAt(text, place, cause);
  };
  const bool divisor = previous == "/" || previous == "//" || previous == "%" || isWord(previous, "mod");
  if (isName(last) && std::ranges::count(tokens, last) == 1 && !divisor && !previous.empty() &&
      !isName(previous) && previous != "]" && previous != ")")
    return at(last, quoted(last) + " is not declared as a parameter or a dimension");
  if (divisor)
    return at(last, "a divisor must be a positive number, and " + quoted(last) + " is not");
  if (previous == "*")
    return at(last, "a product needs a constant factor");
  if (isKeyword(last) && (previous == "[" || previous == ","))
    return at(last, quoted(last) + " is a keyword of isl, and cannot be a name");
  if (last != "}")
    return at(last, "syntax error at or just before " + quoted(last));
  if (previous == "{")
    return at(last, "the set has no tuple: write '{ [i] : false }' or '{ : false }' for an empty one");
  if (std::ranges::find(std::ranges::find(tokens, "{"), tokens.end(), "->") != tokens.end())
    return at(*std::ranges::find(tokens, "{"), "this is a relation, not a set");
  if (std::ranges::find(tokens, ";") != tokens.end())
    return at(last, "the set ends too early, or its parts differ in their tuples");
  return at(last, "syntax error at or just before '}'");
}

Set parseTokens(std::string_view text, Tokens tokens, const Context &context) {
  const std::string source(tokens.front().data(), tokens.back().data() + 1);
  Budget budget(context, workToRead(tokens));
  const IslQuestion question(budget);
  Owned<isl_set> set = read(question.ctx(), isl_stream_new_str(question.ctx(), source.c_str()));
  question.checkLimits();
  if (!set) {
    // The lexer reads one character past a token, which may be the first of the next.
    std::string spaced;
    std::vector<std::size_t> starts;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      starts.push_back(spaced.size());
      spaced += tokens[k];
      if (k + 1 < tokens.size() && (tokens[k] != tokens[k + 1] || (tokens[k] != "<" && tokens[k] != ">")))
        spaced += ' ';
    }
    const auto seen =
        std::ranges::lower_bound(starts, bytesAccepted(question.ctx(), spaced)) - starts.begin();
    throw Abandoned{explain(text, tokens.first(std::max<std::size_t>(seen, 1)))};
  }
  if (isRational(set.get()))
    throw Abandoned{
        errorAt(text, tokens.front(), "rational sets are not supported", Error::Kind::Unsupported)};
  return question.set(operand(question, question.set(set.release())).release());
}

} // namespace

Result<Set> Set::parse(std::string_view text, const Context &context) {
  try {
    const std::vector<std::string_view> tokens = scanSet(text);
    Set set = parseTokens(text, tokens, context);
    const std::vector<std::string> names = set.parameters();
    if (std::ranges::find(names, "") != names.end())
      return errorAt(text, tokens.front(), "each parameter needs a name of its own");
    // isl gives n and n' the same name, and would then take one for the other.
    std::vector<std::string> distinct = names;
    makeReadable(distinct);
    return distinct == names ? set : set.renameParameters(distinct);
  } catch (const Abandoned &abandoned) {
    return abandoned.error;
  }
}

} // namespace polydom
