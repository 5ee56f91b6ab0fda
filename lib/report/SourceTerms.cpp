// Sets in the names and the types of the source.
#include "polydom/formats/SourceTerms.h"

#include "domains/Parameters.h"
#include "notation/Scanner.h"
#include "polydom/simplify/Simplify.h"
#include "program/SourceExpression.h"
#include "report/Readable.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <set>

namespace polydom {
namespace {

/// In characters.
constexpr std::size_t longestText = 700;
constexpr std::string_view tooLong = "too long to show";

/// A printed set with each name replaced. `replace` also gets the text before and after the name.
template <class Replace> std::string withNames(std::string_view text, const Replace &replace) {
  std::string out;
  while (!text.empty()) {
    if (!isNameCharacter(text.front()) || isDigit(text.front())) {
      out += text.front();
      text.remove_prefix(1);
      continue;
    }
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, isNameCharacter));
    text.remove_prefix(name.size());
    out += replace(name, out, text);
  }
  return out;
}

bool endsInCoefficient(std::string_view text) { return !text.empty() && isDigit(text.back()); }

/// The expression as a term of a sum. Only a product can do without brackets.
std::string asTerm(const std::string &expression, std::string_view before, std::string_view after) {
  const bool isProduct = expression.find_first_of("+/%&|^<") == std::string::npos &&
                         expression.find(" - ") == std::string::npos &&
                         expression.find(">>") == std::string::npos;
  const bool enclosed = isCompound(expression) && (!isProduct || after.starts_with(" mod"));
  const bool isPlain = std::ranges::all_of(expression, isNameCharacter);
  return (!isPlain && endsInCoefficient(before) ? " * " : "") +
         (enclosed ? '(' + expression + ')' : expression);
}

std::string bodyOf(const Set &set) {
  const std::string text = set.str();
  return text.substr(text.find('{'));
}

std::string summaryOf(const Set &set) {
  std::vector<std::string> names = set.dimensionNames();
  for (std::size_t k = 0; k < names.size(); ++k)
    names[k] = names[k].empty() ? 'i' + std::to_string(k) : names[k];
  return fmt::format("{{ {}: {}, with {} constraints in {} case{} }}",
                     set.isParameterSet() ? "" : '[' + listed(names) + "] ", tooLong, set.constraints(),
                     set.disjuncts(), set.disjuncts() == 1 ? "" : "s");
}

} // namespace

SourceTerms::SourceTerms(const Program &program, std::vector<Parameter> parameters,
                         std::span<const LoopVariable> variables) {
  std::set<std::string> taken;
  for (const LoopVariable &variable : variables)
    taken.insert(variable.name);
  for (Parameter &parameter : parameters) {
    const Value &value = program.value(parameter.value);
    Term term{.text = sourceExpression(program.graph().values, parameter.value),
              .isUnsigned = domains::readsUnsigned(value)};
    // The first value of a variable bears its name.
    if (std::string operation = sourceOperation(program.graph().values, parameter.value);
        taken.contains(term.text) && !operation.empty())
      term.text = std::move(operation);
    bool isClear = !term.text.empty() || (value.op == Op::Argument && value.name == parameter.name);
    if (term.text.empty() || value.op == Op::Constant)
      term.text = parameter.name;
    for (; !taken.insert(term.text).second; isClear = false)
      term.text = (isCompound(term.text) ? '(' + term.text + ')' : term.text) + '\'';
    if (!isClear)
      term.meaning = operationText(program, parameter.value);
    parameter.bits = value.bits;
    term.parameter = std::move(parameter);
    terms.push_back(std::move(term));
  }
}

SourceTerms::Term *SourceTerms::find(std::string_view name) {
  const auto term = std::ranges::find_if(terms, [&](const Term &own) { return own.parameter.name == name; });
  return term == terms.end() ? nullptr : &*term;
}

const std::string &SourceTerms::nameOf(const Parameter &parameter) const {
  const auto term =
      std::ranges::find_if(terms, [&](const Term &own) { return own.parameter.name == parameter.name; });
  return term == terms.end() ? parameter.name : term->text;
}

Set SourceTerms::types(const Set &set) const {
  const std::vector<std::string> names = set.parameters();
  std::vector<Parameter> shown;
  for (const Term &term : terms)
    if (std::ranges::count(names, term.parameter.name) > 0)
      shown.emplace_back(term.parameter).isUnsigned = term.isUnsigned;
  return domains::typeRanges(shown, set.context());
}

/// An unsigned byte n is the signed n below 128, and the signed n - 256 from there on.
Set SourceTerms::asInSource(Set set) {
  for (const std::string &name : set.parameters()) {
    const Term *term = find(name);
    if (term == nullptr || !term->isUnsigned || term->parameter.isUnsigned || isTooLong(set))
      continue;
    const Integer half = Integer(1) << (term->parameter.bits - 1);
    const std::string body = bodyOf(set),
                      shifted = fmt::format("({} - {})", name, Integer(2 * half).get_str());
    const std::string upper = withNames(body, [&](std::string_view word, std::string_view before, auto) {
      return word != name ? std::string(word) : (endsInCoefficient(before) ? "*" : "") + shifted;
    });
    if (upper == body)
      continue;
    const auto parse = [&](const std::string &text) {
      return orAbandon(Set::parse('[' + listed(set.parameters()) + "] -> " + text, set.context()));
    };
    const Set below = parse(fmt::format("{{ : {} < {} }}", name, half.get_str()));
    const Set above = orAbandon(parse(upper).subtract(below));
    set = simplify(orAbandon(orAbandon(set.intersect(below)).unite(above)));
  }
  return set;
}

void SourceTerms::exclude(const Set &values) {
  if (isTooLong(values))
    return;
  const Result<Set> rest = briefly(values.context(), [&] {
    const Set all = remaining ? *remaining : types(values);
    return simplify(orAbandon(all.subtract(asInSource(values))));
  });
  constexpr std::size_t mostCases = 8;
  if (rest && rest->disjuncts() > 0 && rest->disjuncts() <= mostCases)
    remaining = *rest;
}

/// Where the limits leave no room for the change to unsigned, the text says how to read the set.
std::string SourceTerms::operator()(const Set &set) {
  if (isTooLong(set))
    return summaryOf(set);
  const Result<Set> shown = briefly(set.context(), [&] {
    const Set converted = asInSource(set);
    return isTooLong(converted) ? converted : simplify(converted, remaining ? *remaining : types(set));
  });
  if (shown && isTooLong(*shown))
    return summaryOf(set);
  const std::string body = bodyOf(shown ? *shown : set);
  if (body.size() > longestText)
    return summaryOf(shown ? *shown : set);
  bool isMisread = false;
  const std::string text =
      withNames(body, [&](std::string_view name, std::string_view before, std::string_view after) {
        Term *term = find(name);
        if (term == nullptr)
          return std::string(name);
        term->written = true;
        isMisread |= !shown && term->isUnsigned != term->parameter.isUnsigned;
        return asTerm(term->text, before, after);
      });
  return isMisread ? text + " (with all parameters read as signed)" : text;
}

std::string SourceTerms::condition(const Set &set) {
  std::string text = (*this)(set);
  if (text.find(tooLong) != std::string::npos)
    return {};
  constexpr std::string_view open = "{ : ", close = " }";
  if (!text.starts_with(open) || !text.ends_with(close))
    return text;
  return text.substr(open.size(), text.size() - open.size() - close.size());
}

std::string SourceTerms::legend() const {
  std::vector<std::string> items;
  std::string meanings;
  for (const Term &term : terms) {
    if (!term.written)
      continue;
    const unsigned bits = term.parameter.bits;
    items.push_back(bits == unbounded ? term.text
                                      : fmt::format("{}{} {}", term.isUnsigned ? 'u' : 'i', bits, term.text));
    if (!term.meaning.empty())
      meanings += fmt::format("    {} is {}\n", term.text, term.meaning);
  }
  return items.empty() ? "" : fmt::format("  parameters: {}\n{}", listed(items), meanings);
}

} // namespace polydom
