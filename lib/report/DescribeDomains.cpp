// The domains of a region for people.
#include "domains/Construction.h"
#include "polydom/formats/SourceTerms.h"
#include "polydom/simplify/Simplify.h"
#include "program/Instructions.h"
#include "report/Readable.h"
#include "report/Statements.h"
#include "report/UpperBounds.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <set>

namespace polydom {
namespace {

/// Longer labels do not widen their column.
constexpr std::size_t widestLabel = 32;
constexpr std::size_t mostListed = 8;

void addOnce(std::vector<std::string> &items, std::string item) {
  if (std::ranges::count(items, item) == 0)
    items.push_back(std::move(item));
}

std::string shortList(std::vector<std::string> items) {
  const std::size_t size = items.size();
  items.resize(std::min(size, mostListed));
  return listed(items) + (size > mostListed ? fmt::format(", and {} more", size - mostListed) : "");
}

/// Sorts the exclusions into those that deserve a line, and those that are summed up.
class Exclusions {
public:
  /// Unless `onMachine`, the domains were built over the integers.
  Exclusions(const Program &program, const Domains &domains, SourceTerms &terms, bool onMachine)
      : program(program), domains(domains), terms(terms), onMachine(onMachine) {}

  /// After `text`: whether one of them leaves no parameter value.
  bool excludesAll = false;

  std::string text() {
    for (const Exclusion &exclusion : domains.excluded)
      add(exclusion);
    std::string text;
    for (const std::string &line : lines)
      text += "  " + line + '\n';
    if (!others.empty())
      text += fmt::format("  excluded: values that are not listed, for {}\n", shortList(others));
    if (!addresses.empty())
      text += fmt::format("  excluded: huge values, for which an address overflows at {}\n",
                          shortList(addresses));
    if (!possible.empty())
      text += fmt::format("  not ruled out: {}\n", shortList(possible));
    return text;
  }

private:
  bool isAddress(const Exclusion &exclusion) const {
    if (exclusion.reason != Reason::Undefined || exclusion.cause == none)
      return false;
    const Value &value = program.value(exclusion.cause);
    return value.flags.pointer || (value.flags.synthetic && !value.flags.expanded && isArithmetic(value.op));
  }

  std::string placeOf(const Exclusion &exclusion) const {
    return exclusion.cause == none || program.value(exclusion.cause).location.line == 0
               ? lineText(program, exclusion.block)
               : lineText(program, program.value(exclusion.cause).location, exclusion.block);
  }

  std::string causeOf(const Exclusion &exclusion) const {
    if (!onMachine && exclusion.reason != Reason::Undefined)
      return fmt::format("arithmetic at {} that only --exact follows", placeOf(exclusion));
    if (exclusion.reason == Reason::Infinite)
      return "an endless loop at " + placeOf(exclusion);
    if (isAddress(exclusion))
      return "an address that overflows at " + placeOf(exclusion);
    return exclusion.cause == none || !exclusion.exact
               ? "undefined behaviour at " + placeOf(exclusion)
               : "undefined behaviour from " + operationText(program, exclusion.cause);
  }

  /// The model goes on past an overflow or an endless loop. If an address is too large there, that is no
  /// news.
  Set ownValues(const Exclusion &exclusion) const {
    Set values = exclusion.set;
    for (const Exclusion &other : domains.excluded)
      if (other.exact && !isAddress(other))
        values = orAbandon(values.subtract(other.set));
    return values;
  }

  /// A subset without the cases that need a parameter of more than 33 bits, where there is a simple one.
  Set withoutHugeValues(const Set &values) const {
    constexpr unsigned ordinaryBits = 33;
    std::vector<Parameter> narrowed = domains.parameters;
    for (Parameter &parameter : narrowed)
      parameter.bits = parameter.bits == unbounded ? ordinaryBits : std::min(parameter.bits, ordinaryBits);
    const Set ordinary = simplify(values, domains::typeRanges(narrowed, values.context()));
    const Set typed =
        orAbandon(ordinary.intersect(domains::typeRanges(domains.parameters, values.context())));
    return orAbandon(typed.isSubset(values)) ? ordinary : values;
  }

  void add(const Exclusion &exclusion) {
    const std::string cause = causeOf(exclusion);
    std::vector<std::string> &summed = exclusion.exact ? others : possible;
    if (!exclusion.exact && isAddress(exclusion))
      return addOnce(possible, cause);
    if (isTooLong(exclusion.set) || (lines.size() >= mostListed && !isAddress(exclusion)))
      return addOnce(summed, cause);
    const Context context = exclusion.set.context();
    const Result<Set> values = briefly(context, [&] {
      if (!isAddress(exclusion))
        return exclusion.set;
      const Set own = ownValues(exclusion), ordinary = withoutHugeValues(own);
      if (!orAbandon(own.isSubset(ordinary)))
        addOnce(addresses, placeOf(exclusion));
      return ordinary;
    });
    if (values && values->disjuncts() == 0)
      return;
    if (!values || isTooLong(*values) || lines.size() >= mostListed)
      return addOnce(summed, cause);
    const std::string condition = terms.condition(*values);
    excludesAll |= condition == "true" && exclusion.exact;
    if (condition.empty() || (condition == "true" && !exclusion.exact))
      addOnce(summed, cause);
    else if (condition != "false")
      addOnce(lines, fmt::format("{}: {}, for {}", exclusion.exact ? "excluded" : "not ruled out",
                                 condition == "true" ? "every call" : condition, cause));
  }

  const Program &program;
  const Domains &domains;
  SourceTerms &terms;
  bool onMachine;
  std::vector<std::string> lines, others, addresses, possible;
};

struct Row {
  Statement statement;
  std::string label, text;
};

/// Rows that share a line get their columns, and if that does not tell them apart, their blocks.
void tellApart(const Program &program, std::vector<Row> &rows) {
  for (const bool byColumn : {true, false}) {
    std::map<std::string, unsigned> counts;
    for (const Row &row : rows)
      ++counts[row.label];
    for (auto &[statement, label, text] : rows)
      if (counts[label] > 1)
        label += byColumn ? fmt::format(":{}", statement.location.column)
                          : fmt::format(" (%{})", program.block(statement.block).name);
  }
}

std::string statementsText(domains::Scope &scope, const Domains &domains, SourceTerms &terms) {
  const Program &program = scope.program();
  std::optional<UpperBounds> bounds;
  std::map<BlockId, std::string> texts;
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<Row> rows;
  for (const Statement &statement : findStatements(scope)) {
    std::string &text = texts[statement.block];
    if (const BlockDomain &entry = domains.blocks[scope.indexOf(statement.block)]; text.empty()) {
      if (!entry.exact && !bounds)
        bounds.emplace(scope);
      text = entry.exact
                 ? terms(entry.domain)
                 : fmt::format("at most {}, as {}", terms(entry.domain), bounds->reasonFor(entry.block));
    }
    if (std::string label = lineText(program, statement.location, statement.block);
        seen.emplace(label, text).second)
      rows.push_back({statement, std::move(label), text});
  }
  tellApart(program, rows);
  std::size_t width = 0;
  for (const Row &row : rows)
    width = std::max(width, std::min(row.label.size(), widestLabel));
  std::string text = rows.empty() ? "  no statement does any work\n" : "";
  for (const Row &row : rows)
    text += fmt::format("  {:{}}  {}\n", row.label, width, row.text);
  return text;
}

std::string countersText(const Program &program, const Domains &domains) {
  std::string text;
  for (const LoopVariable &variable : domains.variables)
    if (variable.value == none)
      text += fmt::format("  {} counts the iterations of the loop at {}, from 0\n", variable.name,
                          lineText(program, variable.header));
  return text;
}

/// Where loops must end, the exclusions do not tell an endless loop from other undefined behaviour.
Program withoutForwardProgress(const Program &program) {
  if (std::ranges::none_of(program.loops(), &Loop::mustEnd))
    return program;
  Graph graph = program.graph();
  graph.mustReturn = false;
  for (BasicBlock &block : graph.blocks)
    block.mustProgress = false;
  return orAbandon(Program::create(std::move(graph)));
}

Domains domainsForPeople(const Program &program, const DomainOptions &options) {
  domains::Construction made(program, options, /*domainsAlone=*/true);
  made.forPeople = true;
  return made.finish();
}

} // namespace

/// Over the integers, a value may seem to wrap or a loop to be endless where that is not so on the machine.
/// The domains are then built again with the machine's arithmetic, if that is quick.
Result<std::string> describeDomains(const Program &program, DomainOptions options) {
  return orError([&] {
    const Program plain = withoutForwardProgress(program);
    options.variables = true;
    Domains domains = domainsForPeople(plain, options);
    bool onMachine = domains::needsMachineArithmetic(program, options);
    if (!onMachine && std::ranges::any_of(domains.excluded, [](const Exclusion &exclusion) {
          return exclusion.reason != Reason::Undefined;
        })) {
      constexpr std::uint64_t workForMachine = 20'000'000;
      const Budget budget(options.context, workForMachine);
      options.exact = true;
      Result<Domains> exact = orError([&] { return domainsForPeople(plain, options); });
      onMachine = exact.ok();
      if (onMachine)
        domains = *std::move(exact);
    }
    domains::Scope scope(program, options.region);
    SourceTerms terms(program, domains.parameters, domains.variables);
    Exclusions sorted(program, domains, terms, onMachine);
    const std::string exclusions = sorted.text();
    if (sorted.excludesAll)
      return terms.legend() + exclusions;
    for (const Exclusion &exclusion : domains.excluded)
      if (exclusion.exact)
        terms.exclude(exclusion.set);
    const std::string statements = statementsText(scope, domains, terms);
    return terms.legend() + countersText(program, domains) + statements + exclusions;
  });
}

} // namespace polydom
