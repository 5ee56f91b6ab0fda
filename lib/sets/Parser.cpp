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
    return source.size();
  read(ctx, isl_stream_new_file(ctx, file));
  const long position = std::ftell(file);
  static_cast<void>(std::fclose(file));
  return std::max(position, 1L);
}

bool isName(std::string_view token) {
  return isNameCharacter(token.front()) && !isDigit(token.front()) && !isKeyword(token);
}

/// What is wrong with the last of these tokens, if it is one of the usual mistakes.
std::string mistakeAt(Tokens tokens) {
  if (tokens.size() < 2)
    return "";
  const std::string_view last = tokens.back(), previous = tokens[tokens.size() - 2];
  const bool inParameters = std::ranges::find(tokens, "{") == tokens.end();
  const auto uses = std::ranges::count(tokens, last);
  if (isKeyword(last) && (previous == "[" || previous == ","))
    return quoted(last) + " is a keyword of isl, and cannot be a name";
  if (inParameters)
    return isName(last) && uses > 1 ? "the parameter " + quoted(last) + " is declared twice" : "";
  if ((previous == "/" || previous == "//" || previous == "%" || isWord(previous, "mod")) &&
      (!isDigit(last.front()) || last == "0"))
    return "a divisor must be a positive number, and " + quoted(last) + " is not";
  if (isName(last) && uses == 1 && !isName(previous) && !isWord(previous, "exists") &&
      std::string_view("{;,[])").find(previous) == std::string_view::npos)
    return quoted(last) + " is not declared as a parameter or a dimension";
  if (previous == "*" && isName(last) && tokens.size() > 2 && !isDigit(tokens[tokens.size() - 3].front()))
    return "a product needs a constant factor";
  return "";
}

/// Why isl stopped after these tokens. It may have read up to two past the fault.
Error explain(std::string_view text, Tokens tokens) {
  for (std::size_t count = std::max<std::size_t>(tokens.size(), 3) - 2; count <= tokens.size(); ++count) {
    const bool call = count < tokens.size() && tokens[count] == "(" && isKeyword(tokens[count - 1]);
    if (const std::string mistake = mistakeAt(tokens.first(count)); !call && !mistake.empty())
      return errorAt(text, tokens[count - 1], mistake);
  }
  const std::string_view last = tokens.back();
  const auto body = std::ranges::find(tokens, "{");
  if (last == "}" && tokens.end() - body == 2)
    return errorAt(text, last,
                   "the set has no tuple: write '{ [i] : false }' or '{ : false }' for an empty one");
  if (last == "}" && std::ranges::find(body, tokens.end(), "->") != tokens.end())
    return errorAt(text, *body, "this is a relation, not a set");
  if (last == "}" && std::ranges::find(tokens, ";") != tokens.end())
    return errorAt(text, last, "the set ends too early, or its parts differ in their tuples");
  return errorAt(text, last, "syntax error at or just before " + quoted(last));
}

/// Reads the tokens once more, spaced apart, since isl's lexer also reads one character ahead.
Tokens tokensRead(isl_ctx *ctx, Tokens tokens) {
  std::string spaced;
  std::vector<std::size_t> starts;
  for (const std::string_view token : tokens) {
    starts.push_back(spaced.size());
    spaced.append(token).append(" ");
  }
  return tokens.first(std::ranges::lower_bound(starts, bytesAccepted(ctx, spaced)) - starts.begin());
}

Set parseTokens(std::string_view text, Tokens tokens, const Context &context) {
  const std::string source(tokens.front().data(), tokens.back().data() + 1);
  Budget budget(context, workToRead(tokens));
  const IslQuestion question(budget);
  Owned<isl_set> set = read(question.ctx(), isl_stream_new_str(question.ctx(), source.c_str()));
  question.checkLimits();
  if (!set)
    throw Abandoned{explain(text, tokensRead(question.ctx(), tokens))};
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
