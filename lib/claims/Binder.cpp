#include "claims/Binder.h"

#include "claims/Readers.h"
#include "claims/WrittenVariables.h"
#include "domains/symbolic/Symbols.h"
#include "notation/Dialect.h"
#include "verify/prove/Parameters.h"

#include <charconv>
#include <set>
#include <unordered_map>

namespace polydom {
namespace formats {

Set parseSet(const PlacedText &text, const Context &context) {
  Result<Set> set = parseSetIn(Dialect::Claims, text.text, context);
  if (!set)
    throw Abandoned{{text.place + ": " + set.error().message, set.error().kind}};
  return *std::move(set);
}

Set parseParameterSet(const PlacedText &text, const Context &context) {
  Set set = parseSet(text, context);
  if (set.dimensions() != 0)
    reject(text.place, "a set of parameter values has no dimensions");
  return set;
}

Region bindRegion(const WrittenClaim &written, const NameIndex &names) {
  const Region region{.entry = written.entry.empty() ? 0 : names.block(written.entry, written.place),
                      .exit = written.exit.empty() ? none : names.block(written.exit, written.place),
                      .loopOnly = written.loopOnly};
  if (const Result<std::vector<BlockId>> blocks = region.blocks(names.program()); !blocks)
    reject(written.place, blocks.error().message);
  return region;
}

void addDomain(Claim &claim, const domains::Scope &scope, BlockDomain domain, std::string_view place) {
  if (const std::optional<Error> error = checkFit(scope, domain))
    reject(place, error->message);
  claim.blocks.push_back(std::move(domain));
}

namespace {

/// By its name, or "#12" for a value that has none.
ValueId findValue(const PlacedText &text, const Program &program) {
  if (const ValueId id = findParameter(program, text.text); id != none)
    return id;
  ValueId id = none;
  const char *end = text.text.data() + text.text.size();
  if (text.text.starts_with('#') && std::from_chars(text.text.data() + 1, end, id).ptr == end &&
      id < program.graph().values.size())
    return id;
  reject(text.place, "the function " + program.name() + " has no integer value '" + text.text + "'");
}

/// A parameter's "value" may also be an expression.
ValueId bindValue(const PlacedText &text, const NameIndex &names, Extension &extension) {
  if (text.text.find_first_of("%({") != 0 || findParameter(names.program(), text.text) != none)
    return findValue(text, names.program());
  try {
    return readScev(text, names, extension, [](BlockId) { return 64; });
  } catch (const Abandoned &abandoned) {
    if (abandoned.error.kind == Error::Kind::Unsupported)
      reject(text.place, "'" + text.text.substr(0, 200) + "' is no parameter: " + abandoned.error.message);
    throw;
  }
}

class OwnBinder {
public:
  OwnBinder(const WrittenClaim &written, const Program &program, const Context &context)
      : written(written), context(context), names(program, false), claim{.program = program} {}

  Claim bind() {
    const Program &program = names.program();
    claim.region = bindRegion(written, names);
    claim.variables = written.dimensions == WrittenClaim::Dimensions::Variables;
    Extension extension(program);
    for (const WrittenClaim::Variable &variable : written.variables) {
      const PlacedText value{variable.value, variable.header.place};
      checkVariable(variable, value.text.empty() ? none : findValue(value, program), names);
    }
    for (const WrittenClaim::Parameter &parameter : written.parameters) {
      if (!known.insert(parameter.name).second)
        reject(parameter.value.place, "the parameter '" + parameter.name + "' is listed twice");
      const ValueId value = bindValue(parameter.value, names, extension);
      checkSignedness(extension.value(value), parameter.isUnsigned, parameter.value.place);
      claim.parameters.push_back({parameter.name, value, extension.value(value).bits,
                                  claim.variables && domains::readsUnsigned(extension.value(value))});
    }
    const domains::Scope scope(program, claim.region);
    std::unordered_map<std::string_view, unsigned> namesakes;
    for (const BasicBlock &block : program.graph().blocks)
      namesakes[block.name] += block.partOf == none;
    for (const WrittenClaim::Statement &statement : written.statements) {
      if (const auto found = namesakes.find(statement.name); found != namesakes.end() && found->second > 1) {
        claim.doubt = "several blocks are called '" + statement.name + "'";
        continue;
      }
      const BlockId block = names.block(statement.name, statement.domain.place);
      addDomain(claim, scope, {block, read(statement.domain, parseSet), statement.exact},
                statement.domain.place);
    }
    if (written.context)
      claim.context = read(*written.context, parseParameterSet);
    for (const PlacedText &text : written.excluded)
      claim.excluded.push_back(read(text, parseParameterSet));
    std::string ambiguity;
    if (written.dimensions == WrittenClaim::Dimensions::Unstated)
      ambiguity = findAmbiguity(claim, context);
    if (ambiguity.empty() && written.dimensions != WrittenClaim::Dimensions::Counters &&
        written.variables.empty())
      ambiguity = findFalseVariable(claim);
    if (!ambiguity.empty()) {
      // The other domains, and the parameters, may be meant either way too. So nothing is left to refute.
      claim.blocks.clear();
      claim.doubt = std::move(ambiguity);
    }
    claim.program = extension.finish();
    return std::move(claim);
  }

private:
  Set read(const PlacedText &text, Set (*parse)(const PlacedText &, const Context &)) {
    const auto [entry, isNew] = parsed[parse == parseSet].try_emplace(text.text);
    if (!isNew)
      return entry->second;
    entry->second = parse(text, context);
    for (const std::string &name : entry->second.parameters())
      if (known.insert(name).second && findParameter(names.program(), name) == none)
        reject(text.place,
               "the parameter '" + name + "' names no integer value of " + names.program().name());
    return entry->second;
  }

  const WrittenClaim &written;
  const Context &context;
  const NameIndex names;
  Claim claim;
  std::set<std::string> known;
  std::unordered_map<std::string_view, Set> parsed[2]; ///< Many blocks share a domain.
};

} // namespace
} // namespace formats

Result<Claim> bindClaim(const WrittenClaim &written, const Program &program, const Context &context) {
  return orError([&] {
    return written.format == ClaimFormat::Json ? formats::OwnBinder(written, program, context).bind()
                                               : formats::bindPolly(written, program, context);
  });
}

} // namespace polydom
