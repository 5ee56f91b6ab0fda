/// `polydom simplify`: one set a line, optionally with a tab and a context, and for each an equal, smaller
/// set.
#include "Batch.h"
#include "Output.h"
#include "Process.h"
#include "Wording.h"
#include "polydom/sets/SharedBudget.h"
#include "polydom/simplify/Simplify.h"

#include <fmt/core.h>

namespace polydom::tool {
namespace {

constexpr std::size_t maxSetsBytes = std::size_t{256} << 20;
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF", blanks = " \t";

/// Without the blanks and the `;` at its end.
std::string_view trimmed(std::string_view text) { return text.substr(0, text.find_last_not_of(" \t;") + 1); }

/// The set of a line, and its context if it has one. Only a tab after the set's end separates them.
std::pair<std::string_view, std::string_view> fieldsOf(std::string_view line) {
  const std::size_t tab = line.find('\t', line.find('}'));
  return {trimmed(line.substr(0, tab)), tab == line.npos ? "" : trimmed(line.substr(tab + 1))};
}

class SimplifyVerb : public Verb {
public:
  void declare(Options &options) override {
    options.text(
        "SETS", "", path,
        "A file with one isl set a line, then optionally a tab and a context (default: standard input)");
    declareLimits(options, limits);
    options.examples("  echo '[n] -> { [i] : 0 <= i < n or (i = n and n >= 0) }' | polydom simplify");
  }

  Status run() override {
    const Result<std::string> contents = readFile(path, maxSetsBytes);
    if (!contents)
      return complain(contents.error().message);
    std::string_view text = *contents;
    if (text.find('\0') != text.npos)
      return complain(path + ": not a text of sets: it is binary, or UTF-16 and not UTF-8");
    if (text.starts_with(byteOrderMark))
      text.remove_prefix(byteOrderMark.size());

    Context::ofThisThread().setLimits(limits);
    Summary summary("set", "simplified");
    for (std::size_t number = 1; !text.empty() && summary.status() != Status::BadInput; ++number) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
      if (const std::size_t start = line.find_first_not_of(blanks); start != line.npos && line[start] != '#')
        summary.add({simplifyLine(line, number)});
    }
    if (summary.size() == 0)
      complain(path + ": nothing to do: there is no set");
    return summary.status();
  }

private:
  Status simplifyLine(std::string_view line, std::size_t number) const {
    const auto [setText, contextText] = fieldsOf(line);
    // Past a limit the set stays as it is, so that the lines of the output still match those of the input.
    const auto fail = [&, given = setText](std::string_view part, const Error &error) {
      complain(fmt::format("{}:{}: {}{}", path, number, part, withRemedy(error.message)));
      if (error.kind == Error::Kind::Invalid)
        return Status::BadInput;
      writeOutput(std::string(given) + '\n');
      return Status::Unknown;
    };
    const SharedBudget budget(Context::ofThisThread()); // For the whole line.
    const Result<Set> set = Set::parse(setText);
    if (!set)
      return fail("", set.error());
    const Result<Set> context = contextText.empty() ? Set() : Set::parse(contextText);
    if (!context)
      return fail("in the context: ", context.error());
    if (!context->isParameterSet() && context->dimensions() != set->dimensions())
      return fail("", {fmt::format("the set has {}, but its context has {}",
                                   counted(set->dimensions(), "dimension"), context->dimensions())});
    const Result<Set> result =
        simplify(*set, contextText.empty() ? SimplifyOptions() : SimplifyOptions{*context});
    if (!result)
      return fail("", result.error());
    writeOutput(result->str() + '\n');
    return Status::Holds;
  }

  std::string path = "-";
  Limits limits;
};

} // namespace

std::unique_ptr<Verb> simplifyVerb() { return std::make_unique<SimplifyVerb>(); }

} // namespace polydom::tool
