// Turns a SCoP, from Polly's print or from jscop, into a claim.
#include "domains/Scope.h"
#include "formats/Binder.h"
#include "formats/PollySets.h"
#include "formats/PollyStatements.h"
#include "formats/Readers.h"

#include <algorithm>
#include <set>

namespace polydom::formats {
namespace {

struct ReadSet {
  Set set; ///< Its parameters are _0, _1...
  std::vector<bool> used;
};

class PollyBinder {
public:
  PollyBinder(const WrittenClaim &written, const Program &program, const Context &context)
      : written(written), program(program), context(context), names(program, written.plainNames),
        claim{.program = program, .region = bindRegion(written, names)}, scope(program, claim.region),
        extension(program) {}

  Claim bind() {
    try {
      printed = written.promised ? parametersOf(*written.promised) : std::vector<std::string>();
      const std::optional<ReadSet> promised =
          written.promised ? std::optional(read(*written.promised, parseParameterSet)) : std::nullopt;
      bindParameters(promised);
      // Without one of these, it is not known which values the rest speaks of.
      if (written.context)
        claim.context = require(read(*written.context, parseParameterSet));
      for (const PlacedText &text : written.excluded)
        claim.excluded.push_back(require(read(text, parseParameterSet)));
      if (promised)
        claim.promised = finish(*promised);
      bindStatements();
    } catch (const Abandoned &abandoned) {
      if (abandoned.error.kind != Error::Kind::Unsupported)
        throw;
      return {.program = program, .region = claim.region, .doubt = abandoned.error.message};
    }
    claim.lacksRunTimeCheck = written.format == ClaimFormat::Jscop;
    if (claim.lacksRunTimeCheck)
      findErrorBlocks();
    claim.program = extension.finish();
    if (written.checksAliases)
      separateArrays();
    return std::move(claim);
  }

private:
  ReadSet read(const PlacedText &text, Set (*parse)(const PlacedText &, const Context &),
               std::string_view tuple = {}) {
    RespelledSet respelled = respell(text, printed, tuple);
    return {parse({std::move(respelled.text), text.place}, context), std::move(respelled.used)};
  }

  /// The set with the parameters' final names, or nothing if it uses one that is not bound.
  std::optional<Set> finish(const ReadSet &read) {
    ParameterValues unbound;
    for (std::size_t index = 0; index < printed.size(); ++index) {
      if (obstacles[index].empty())
        continue;
      if (read.used[index]) {
        claim.doubt = obstacles[index];
        return std::nullopt;
      }
      unbound[finalNames[index]] = 0;
    }
    const Set renamed = orAbandon(read.set.renameParameters(finalNames));
    return unbound.empty() ? renamed : orAbandon(renamed.fixParameters(unbound));
  }

  Set require(const ReadSet &read) {
    std::optional<Set> set = finish(read);
    if (!set)
      throw Abandoned{{claim.doubt, Error::Kind::Unsupported}};
    return std::move(*set);
  }

  void bindParameters(const std::optional<ReadSet> &promised) {
    if (written.format == ClaimFormat::PollyPrint && written.parameters.size() != printed.size())
      reject(written.place, "the context has " + std::to_string(printed.size()) + " parameters, but " +
                                std::to_string(written.parameters.size()) + " are bound");
    std::vector<ValueId> values(printed.size(), none);
    obstacles.resize(printed.size());
    for (std::size_t index = 0; index < printed.size(); ++index) {
      const auto guess = [&](BlockId header) { return guessWidth(promised->set, index, header); };
      try {
        values[index] = written.format == ClaimFormat::Jscop
                            ? valueCalled(printed[index])
                            : readScev(written.parameters[index].value, names, extension, guess);
      } catch (const Abandoned &abandoned) {
        if (abandoned.error.kind != Error::Kind::Unsupported)
          throw;
        obstacles[index] =
            "the parameter " + printed[index] + " is not understood: " + abandoned.error.message;
      }
      const std::string name = values[index] == none ? "" : extension.value(values[index]).name;
      const bool numbered = name.find_first_not_of("0123456789") == name.npos;
      finalNames.push_back(numbered ? "p_" + std::to_string(index) : name);
    }
    makeReadable(finalNames);
    for (std::size_t index = 0; index < printed.size(); ++index)
      if (values[index] != none)
        claim.parameters.push_back({finalNames[index], values[index], extension.value(values[index]).bits});
  }

  /// jscop has only the name that a parameter has in the sets.
  ValueId valueCalled(const std::string &name) const {
    std::set<ValueId> found;
    const auto consider = [&](const std::string &own) {
      if (!own.empty() && asPollyPrints(own) == name.substr(0, name.find('\'')))
        found.insert(program.findValue(own));
    };
    for (const Value &value : program.graph().values)
      consider(value.name);
    for (const auto &alias : program.graph().aliases)
      consider(alias.first);
    found.erase(none);
    // Polly's own names for expressions may be those of values too.
    const bool madeUp = name.starts_with("p_") && name.size() > 2 && name[2] >= '0' && name[2] <= '9';
    if (found.size() != 1 || madeUp)
      throw Abandoned{{"jscop does not say which value it is; Polly's print does", Error::Kind::Unsupported}};
    return *found.begin();
  }

  /// Polly's context bounds each parameter by its type at least. If it allows just that, it tells the type.
  /// Otherwise it says that the counter does not wrap, and then the width hardly matters.
  unsigned guessWidth(const Set &promised, std::size_t index, BlockId header) const {
    const auto where = [&](const std::string &condition) {
      const std::string name = '_' + std::to_string(index);
      const Set set = orAbandon(Set::parse('[' + name + "] -> { : " + name + condition + " }", context));
      return !orAbandon(orAbandon(promised.intersect(set)).isEmpty());
    };
    std::set<unsigned> ofLoop = {64}, widths = {1, 8, 16, 32, 64, 128};
    if (header != none)
      for (const ValueId id : program.block(header).instructions)
        if (program.value(id).op == Op::Phi && program.value(id).bits != unbounded)
          ofLoop.insert(program.value(id).bits);
    widths.insert(ofLoop.begin(), ofLoop.end());
    for (const unsigned bits : widths) {
      const std::string half = "2^" + std::to_string(bits - 1);
      if (!where(" >= " + half) && !where(" < -1 * " + half) &&
          (ofLoop.contains(bits) || where(" = -1 * " + half)))
        return bits;
    }
    return *widths.rbegin();
  }

  void bindStatements() {
    std::vector<ReadSet> sets;
    std::vector<std::size_t> dimensions;
    for (const WrittenClaim::Statement &statement : written.statements)
      dimensions.push_back(
          sets.emplace_back(read(statement.domain, parseSet, statement.name)).set.dimensions());
    const StatementMap map = mapStatements(written, names, scope, dimensions, hoistedLoads());
    for (std::size_t index = 0; index < sets.size(); ++index)
      if (const BlockId block = map.blocks[index]; block != none)
        if (std::optional<Set> set = finish(sets[index]))
          addDomain(claim, scope.loopsAround(block).size(), {block, std::move(*set)},
                    written.statements[index].domain.place);
    for (const BlockId block : map.omitted) {
      std::string tuple;
      for (std::size_t depth = scope.loopsAround(block).size(); depth > 0; --depth)
        tuple += 'i' + std::to_string(depth) + (depth > 1 ? ", " : "");
      claim.blocks.push_back({block, orAbandon(Set::parse("{ [" + tuple + "] : false }", context))});
    }
    if (!map.doubt.empty())
      claim.doubt = map.doubt;
  }

  /// The loads of the region from which the parameters are computed.
  std::vector<ValueId> hoistedLoads() const {
    std::vector<ValueId> loads, pending;
    std::set<ValueId> seen;
    for (const Parameter &parameter : claim.parameters)
      pending.push_back(parameter.value);
    while (!pending.empty()) {
      const Value &value = extension.value(pending.back());
      const bool isNew = scope.contains(value.block) && seen.insert(pending.back()).second;
      if (isNew && value.op == Op::Load)
        loads.push_back(pending.back());
      pending.pop_back();
      if (isNew)
        pending.insert(pending.end(), value.operands.begin(), value.operands.end());
    }
    return loads;
  }

  /// Polly's run-time check makes sure that arrays with different bases do not overlap. Under it, a load can
  /// be hoisted if nothing in the region stores to its own base.
  void separateArrays() {
    if (hoistedLoads().empty())
      return;
    Graph graph = claim.program.graph();
    std::set<ValueId> stored;
    for (const Value &value : graph.values) {
      if (scope.contains(value.block) && value.op == Op::Call && value.flags.writes)
        return;
      if (scope.contains(value.block) && value.op == Op::Store)
        stored.insert(value.operands[0]);
    }
    for (Value &value : graph.values)
      if (value.op == Op::Load && scope.contains(value.block) && scope.contains(value.lastWrite) &&
          !stored.contains(value.operands[0]))
        value.lastWrite = program.dominator(claim.region.entry);
    claim.program = orAbandon(Program::create(std::move(graph)));
  }

  /// Polly takes a block for an error block if it does not always run, and calls a function or is a dead end.
  void findErrorBlocks() {
    for (const BlockId block : scope.blocks()) {
      const BasicBlock &code = program.block(block);
      const auto isCall = [&](ValueId id) { return program.value(id).op == Op::Call; };
      if (block != claim.region.entry && ((code.successors.empty() && claim.region.exit != none) ||
                                          std::ranges::any_of(code.instructions, isCall)))
        claim.errorBlocks.push_back(block);
    }
  }

  const WrittenClaim &written;
  const Program &program;
  const Context &context;
  const NameIndex names;
  Claim claim;
  const domains::Scope scope;
  Extension extension;
  /// By position: each parameter's name in the text, its name in the claim, and why it has no value.
  std::vector<std::string> printed, finalNames, obstacles;
};

} // namespace

Claim bindPolly(const WrittenClaim &written, const Program &program, const Context &context) {
  return PollyBinder(written, program, context).bind();
}

} // namespace polydom::formats
