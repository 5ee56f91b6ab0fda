// Turns a SCoP, from Polly's print or from jscop, into a claim.
#include "claims/Binder.h"
#include "claims/Readers.h"
#include "claims/polly/Aliases.h"
#include "claims/polly/Sets.h"
#include "claims/polly/Statements.h"
#include "program/Slice.h"

#include <algorithm>
#include <set>

namespace polydom::formats {
namespace {

struct ReadSet {
  Set set; ///< Its parameters are _0, _1...
  std::vector<bool> used;
};

/// A program that was not read from IR has no floats and hides nothing, and its calls are statements.
RegionCode codeOfGraph(const Program &program, const domains::Scope &scope) {
  RegionCode code;
  for (const BlockId block : scope.blocks())
    for (const ValueId id : program.block(block).instructions)
      if (const Op op = program.value(id).op; op == Op::Store || op == Op::Call)
        code.writing.insert(block);
  code.withEffect = code.writing;
  for (const Loop &loop : program.loops())
    for (const ValueId id : program.block(loop.header).instructions)
      if (const Value &value = program.value(id); value.op == Op::Phi && value.bits != unbounded)
        code.recurrenceWidths[loop.header].insert(value.bits);
  return code;
}

/// "[i1, i2]"
std::string tupleOf(std::size_t dimensions) {
  std::string tuple = "[";
  for (std::size_t index = 1; index <= dimensions; ++index)
    tuple += (index > 1 ? ", i" : "i") + std::to_string(index);
  return tuple + ']';
}

class PollyBinder {
public:
  PollyBinder(const WrittenClaim &written, const Program &program, const Context &context)
      : written(written), program(program), context(context), names(program, written.plainNames),
        claim{.program = program, .region = bindRegion(written, names)}, scope(program, claim.region),
        extension(program) {}

  Claim bind() {
    try {
      const std::shared_ptr<const OriginalCode> &original = program.graph().original;
      code = original ? original->region(claim.region.entry, claim.region.exit, written.mayHoistLoads)
                      : codeOfGraph(program, scope);
      printed = written.promised ? parametersOf(*written.promised) : std::vector<std::string>();
      const std::optional<ReadSet> promised =
          written.promised ? std::optional(read(*written.promised, parseParameterSet)) : std::nullopt;
      bindParameters(promised);
      claim.program = extension.finish();
      // Without one of these, it is not known which values the rest speaks of.
      if (written.context)
        claim.context = require(read(*written.context, parseParameterSet));
      for (const PlacedText &text : written.excluded)
        claim.excluded.push_back(require(read(text, parseParameterSet)));
      if (promised)
        claim.promised = finish(*promised);
      excludeFarPointers();
      bindStatements();
    } catch (const Abandoned &abandoned) {
      if (abandoned.error.kind != Error::Kind::Unsupported)
        throw;
      return {.program = program, .region = claim.region, .doubt = abandoned.error.message};
    }
    claim.lacksRunTimeCheck = written.format == ClaimFormat::Jscop;
    if (!hoistedLoads().empty())
      fixHoistedLoads(claim, written, code, omitted);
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
      unsupported(claim.doubt);
    return std::move(*set);
  }

  void bindParameters(const std::optional<ReadSet> &promised) {
    if (written.format == ClaimFormat::PollyPrint && written.parameters.size() != printed.size())
      reject(written.place, "the context has " + std::to_string(printed.size()) + " parameters, but " +
                                std::to_string(written.parameters.size()) + " are bound");
    std::vector<ValueId> values(printed.size(), none);
    obstacles.resize(printed.size());
    for (std::size_t index = 0; index < printed.size(); ++index) {
      const auto width = [&](BlockId header) { return widthOf(promised->set, index, header); };
      try {
        values[index] = written.format == ClaimFormat::Jscop
                            ? valueCalled(printed[index])
                            : readScev(written.parameters[index].value, names, extension, width);
      } catch (const Abandoned &abandoned) {
        if (abandoned.error.kind != Error::Kind::Unsupported)
          throw;
        obstacles[index] = "the parameter " + shown(index) + " is not understood: " + abandoned.error.message;
      }
      std::string name = values[index] == none ? "" : extension.value(values[index]).name;
      if (const std::string text = shown(index); name.empty() && text.starts_with('%'))
        name = text.substr(1); // A pointer, which is the sum of a base and an offset.
      finalNames.push_back(isNumbered(name) ? "p_" + std::to_string(index) : name);
    }
    makeReadable(finalNames);
    for (std::size_t index = 0; index < printed.size(); ++index)
      if (values[index] != none)
        claim.parameters.push_back({finalNames[index], values[index], extension.value(values[index]).bits});
  }

  std::string shown(std::size_t parameter) const {
    return written.format == ClaimFormat::Jscop ? printed[parameter]
                                                : names.shown(written.parameters[parameter].value.text);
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
      unsupported("jscop does not say which value it is; Polly's print does");
    return *found.begin();
  }

  /// The type of a recurrence is one of those in which the region uses that loop's recurrences, and Polly's
  /// context keeps the parameter within its type. The narrowest type that holds all values of the context is
  /// taken. If the real one is wider, then the two have the same values wherever the context is right.
  unsigned widthOf(const Set &promised, std::size_t index, BlockId header) {
    const auto allows = [&](const std::string &condition) {
      const std::string name = '_' + std::to_string(index);
      const Set set = orAbandon(Set::parse('[' + name + "] -> { : " + name + condition + " }", context));
      return !orAbandon(orAbandon(promised.intersect(set)).isEmpty());
    };
    for (const unsigned bits : code.recurrenceWidths[header])
      if (const std::string half = "2^" + std::to_string(bits - 1);
          !allows(" >= " + half) && !allows(" < -1 * " + half))
        return bits;
    unsupported("neither the program nor the context tells its type");
  }

  /// Polly reads addresses as signed. No 64-bit machine has an object across the middle of its address space,
  /// where the sign changes, so two pointers into one object are less than half of that space apart.
  void excludeFarPointers() {
    std::map<ValueId, std::set<std::string>> objects;
    for (const Parameter &parameter : claim.parameters) {
      if (parameter.bits != 64)
        continue;
      objects[parameter.value].insert(parameter.name);
      const Value &sum = extension.value(parameter.value);
      for (const SplitPointer &pointer : program.graph().splitPointers)
        if (pointer.inBounds && sum.op == Op::Add &&
            sum.operands == std::vector{pointer.base, pointer.offset})
          objects[pointer.base].insert(parameter.name);
    }
    for (const auto &[base, pointers] : objects)
      for (auto a = pointers.begin(); a != pointers.end(); ++a)
        for (auto b = std::next(a); b != pointers.end(); ++b) {
          const Set far = orAbandon(Set::parse("[a, b] -> { : a - b >= 2^63 or b - a >= 2^63 }", context));
          claim.excluded.push_back(orAbandon(far.renameParameters(std::vector{*a, *b})));
        }
  }

  void bindStatements() {
    std::vector<ReadSet> sets;
    std::vector<std::size_t> dimensions;
    for (const WrittenClaim::Statement &statement : written.statements)
      dimensions.push_back(
          sets.emplace_back(read(statement.domain, parseSet, statement.name)).set.dimensions());
    const StatementMap map = mapStatements(written, names, scope, code, dimensions, hoistedLoads());
    for (std::size_t index = 0; index < sets.size(); ++index)
      if (const BlockId block = map.blocks[index]; block != none)
        if (std::optional<Set> set = finish(sets[index]))
          addDomain(claim, scope, {block, std::move(*set)}, written.statements[index].domain.place);
    for (std::size_t index = 0; index < written.hoistedLoads.size(); ++index)
      if (const BlockId block = map.blocks[sets.size() + index]; block != none)
        bindHoistedLoad(written.hoistedLoads[index], block);
    for (const BlockId block : omitted = map.omitted)
      claim.blocks.push_back(
          {block,
           orAbandon(Set::parse("{ " + tupleOf(scope.loopsAround(block).size()) + " : false }", context))});
    claim.errorBlocks = map.errorBlocks;
    if (!map.doubt.empty())
      claim.doubt = map.doubt;
  }

  /// Outside its Execution Context, Polly takes zero for the load. So its block must not run there.
  void bindHoistedLoad(const WrittenClaim::HoistedLoad &load, BlockId block) {
    const std::optional<Set> values = finish(read(load.context, parseParameterSet));
    if (!values || orAbandon(values->isUniverse()))
      return;
    const Set all = orAbandon(Set::parse("{ " + tupleOf(load.dimensions) + " }", context));
    addDomain(claim, scope, {.block = block, .domain = orAbandon(all.intersect(*values)), .exact = false},
              load.context.place);
  }

  /// The loads of the region from which the parameters are computed.
  std::vector<ValueId> hoistedLoads() const {
    std::vector<ValueId> loads, roots;
    for (const Parameter &parameter : claim.parameters)
      roots.push_back(parameter.value);
    const auto isInside = [&](const Value &value) { return scope.contains(value.block); };
    const std::vector<bool> sources = sourcesOf(claim.program, roots, isInside);
    for (ValueId id = 0; id < sources.size(); ++id)
      if (sources[id] && claim.program.value(id).op == Op::Load && isInside(claim.program.value(id)))
        loads.push_back(id);
    return loads;
  }

  const WrittenClaim &written;
  const Program &program;
  const Context &context;
  const NameIndex names;
  Claim claim;
  const domains::Scope scope;
  Extension extension;
  RegionCode code;
  std::vector<BlockId> omitted;
  /// By position: each parameter's name in the text, its name in the claim, and why it has no value.
  std::vector<std::string> printed, finalNames, obstacles;
};

} // namespace

Claim bindPolly(const WrittenClaim &written, const Program &program, const Context &context) {
  // Polly sees the calls as they are written.
  const std::function<Graph()> &withCalls = program.graph().withCalls;
  return PollyBinder(written, withCalls ? orAbandon(Program::create(withCalls())) : program, context).bind();
}

} // namespace polydom::formats
