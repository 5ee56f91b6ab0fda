#include "claims/polly/Statements.h"

#include "claims/Binder.h"
#include "claims/Readers.h"
#include "claims/polly/Order.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace polydom::formats {
namespace {

/// Past these, numbered statements and colliding names are left ambiguous.
constexpr std::size_t maxOrderedBlocks = 5000, maxUnsureBranches = 10;

/// What a statement stands for: a block alone, or with an `exit` all blocks up to that one.
struct Unit {
  BlockId entry = none;
  std::optional<BlockId> exit{};
  bool operator==(const Unit &) const = default;
};
using Units = std::vector<Unit>;

/// The number in Stmt3, Stmt3b or Stmt3last.
std::optional<std::size_t> numberOf(std::string_view name) {
  std::size_t number = 0;
  const bool numbered = name.starts_with("Stmt") &&
                        std::from_chars(name.data() + 4, name.data() + name.size(), number).ec == std::errc();
  return numbered ? std::optional(number) : std::nullopt;
}

/// The name without the ending that a part of a split block has, or nothing.
std::string_view withoutPart(std::string_view name) {
  const std::size_t cut = name.rfind('_');
  if (cut == name.npos)
    return {};
  const std::string_view part = name.substr(cut + 1);
  const bool isPart = part == "last" || (part.size() == 1 && part[0] >= 'a' && part[0] <= 'z') ||
                      (part.size() > 1 && isNumbered(part));
  return isPart ? name.substr(0, cut) : std::string_view();
}

/// A statement to be placed.
struct Sought {
  std::string name;
  std::size_t dimensions = 0;
  bool stores = false;
  /// False if a hoisted load names it. It is then out of order, and says nothing of the block's effects.
  bool listed = true;
};

class Mapper {
public:
  Mapper(const WrittenClaim &written, const NameIndex &names, const domains::Scope &scope,
         const RegionCode &code, std::span<const std::size_t> dimensions, std::span<const ValueId> hoisted)
      : written(written), program(names.program()), scope(scope), code(code),
        region(bindRegion(written, names)), hoisted(hoisted) {
    for (const WrittenClaim::Statement &statement : written.statements)
      statements.push_back({statement.name, dimensions[statements.size()], statement.stores == true});
    for (const WrittenClaim::HoistedLoad &load : written.hoistedLoads)
      statements.push_back({.name = load.statement, .dimensions = load.dimensions, .listed = false});
    candidates.resize(statements.size());
    for (const BlockId block : program.order()) {
      const std::string name = asPollyPrints(names.spelling(block));
      byName[name].push_back(block);
      byName['%' + name].push_back(block); // In the name of a region, an unnamed block is %3.
    }
    byName["<Function__Return>"].push_back(none);
  }

  StatementMap map() {
    bool numbered = false, colliding = false;
    for (std::size_t index = 0; index < statements.size(); ++index) {
      if (numberOf(statements[index].name))
        numbered = true;
      else
        colliding |= (candidates[index] = named(index)).size() > 1;
    }
    if ((numbered || colliding) && scope.blocks().size() <= maxOrderedBlocks) {
      const PollyOrder order(program, region, scope.blocks());
      if (colliding)
        keepOrdered(order);
      if (numbered)
        resolveNumbers(order);
    }
    return result();
  }

private:
  std::span<const BlockId> blocksCalled(std::string_view name) const {
    const auto found = byName.find(std::string(name));
    return found == byName.end() ? std::span<const BlockId>() : found->second;
  }

  std::vector<BlockId> blocksOf(const Unit &unit) const {
    if (!unit.exit)
      return {unit.entry};
    Result<std::vector<BlockId>> blocks = Region{unit.entry, *unit.exit}.blocks(program);
    return blocks ? *std::move(blocks) : std::vector{unit.entry};
  }

  bool anyBlockIn(const Unit &unit, const std::set<BlockId> &blocks) const {
    return std::ranges::any_of(blocksOf(unit), [&](BlockId block) { return blocks.contains(block); });
  }

  bool fits(std::size_t index, const Unit &unit) const {
    return scope.loopsAround(unit.entry).size() == statements[index].dimensions &&
           (!statements[index].stores || anyBlockIn(unit, code.writing));
  }

  const std::string &placeOf(std::size_t index) const {
    return statements[index].listed ? written.statements[index].domain.place
                                    : written.hoistedLoads[index - written.statements.size()].context.place;
  }

  Units named(std::size_t index) const {
    const Sought &statement = statements[index];
    const std::string_view name =
        std::string_view(statement.name).substr(statement.name.starts_with("Stmt_") ? 5 : 0);
    Units units;
    const auto add = [&](std::string_view entries, std::optional<BlockId> exit) {
      for (const BlockId entry : blocksCalled(entries))
        if (entry != none && scope.contains(entry))
          units.push_back({entry, exit});
    };
    add(name, std::nullopt);
    // Stmt_x_b beside a block x.b is a part of x only if it has the domain of another part.
    if (const std::string_view whole = withoutPart(name); units.empty() || hasTwin(index, whole))
      add(whole, std::nullopt);
    for (std::size_t to = 0; (to = name.find("__TO__", to + 1)) != name.npos;)
      for (const BlockId exit : blocksCalled(name.substr(to + 6)))
        add(name.substr(0, to), exit);
    if (units.empty())
      reject(placeOf(index),
             "the statement " + statement.name + " names no block of the region in " + program.name());
    if (Units fitting = units;
        std::erase_if(fitting, [&](const Unit &unit) { return !fits(index, unit); }), !fitting.empty())
      return fitting;
    return units;
  }

  /// Whether a neighbour is a part of the same split block. Only the endings that name no block show a split.
  bool hasTwin(std::size_t index, std::string_view whole) const {
    const auto isSplit = [&](const Sought &statement) {
      return statement.name.starts_with("Stmt_") && statement.name.find("__TO__") == std::string::npos &&
             blocksCalled(statement.name.substr(5)).empty();
    };
    const auto isPart = [&](std::size_t other) {
      const std::string_view name = other < statements.size() ? statements[other].name : std::string_view();
      return name.size() > 5 && (name.substr(5) == whole || withoutPart(name.substr(5)) == whole);
    };
    return !whole.empty() && (isPart(index - 1) || isPart(index + 1)) &&
           std::ranges::any_of(statements, isSplit);
  }

  /// Statements are printed in the order of the walk, and two with one name have different blocks. A pass in
  /// each direction drops the candidates that leave no place for a neighbour.
  void keepOrdered(const PollyOrder &order) {
    std::vector<long> rank(program.graph().blocks.size());
    for (std::size_t position = 0; position < order.walk().size(); ++position)
      rank[order.walk()[position]] = static_cast<long>(position);
    std::vector<Units> kept = candidates;
    const std::size_t count = written.statements.size();
    for (const long direction : {1, -1}) {
      long reached = -static_cast<long>(rank.size()) - 1;
      const std::string *last = nullptr;
      for (std::size_t step = 0; step < count; ++step) {
        const std::size_t index = direction > 0 ? step : count - 1 - step;
        if (kept[index].empty())
          continue;
        const auto place = [&](const Unit &unit) { return direction * rank[unit.entry]; };
        reached += last != nullptr && *last == statements[index].name;
        std::erase_if(kept[index], [&](const Unit &unit) { return place(unit) < reached; });
        if (kept[index].empty())
          return; // The statements were reordered.
        reached = place(std::ranges::min(kept[index], {}, place));
        last = &statements[index].name;
      }
    }
    candidates = std::move(kept);
  }

  /// The units in the order of their numbers, if the given parts are the non-affine ones.
  Units numbering(const PollyOrder &order, Units parts) const {
    std::vector<const Unit *> owner(program.graph().blocks.size());
    std::ranges::sort(parts, {}, [&](const Unit &part) { return blocksOf(part).size(); });
    for (const Unit &part : parts)
      for (const BlockId block : blocksOf(part))
        owner[block] = &part;
    Units units;
    for (const BlockId block : order.walk())
      if (owner[block] == nullptr || owner[block]->entry == block)
        units.push_back(owner[block] == nullptr ? Unit{block} : *owner[block]);
    return units;
  }

  /// A non-affine part has one number, so each branch that may or may not be affine gives two numberings.
  /// Those that fit every statement give the candidates.
  void resolveNumbers(const PollyOrder &order) {
    Units sure, unsure;
    for (const Units &units : candidates)
      if (units.size() == 1 && units[0].exit)
        sure.push_back(units[0]);
    const std::vector<Affinity> affinity = affinities(program, scope.blocks(), hoisted);
    for (const BlockId block : scope.blocks()) {
      if (affinity[block] == Affinity::Affine || leavesLoop(block))
        continue;
      const Region part = order.partAround(block);
      Units &list = affinity[block] == Affinity::NonAffine ? sure : unsure;
      if (const Unit unit{part.entry, part.exit};
          std::ranges::count(sure, unit) + std::ranges::count(list, unit) == 0)
        list.push_back(unit);
    }
    if (unsure.size() > maxUnsureBranches)
      return;
    const bool usesNames = std::ranges::any_of(candidates, [](const Units &units) { return !units.empty(); });
    for (std::size_t choice = 0; choice < std::size_t{1} << unsure.size(); ++choice) {
      Units parts = sure;
      for (std::size_t bit = 0; bit < unsure.size(); ++bit)
        if ((choice >> bit & 1) != 0)
          parts.push_back(unsure[bit]);
      const Units units = numbering(order, std::move(parts));
      if (fitsNumbers(units, usesNames))
        for (std::size_t index = 0; index < statements.size(); ++index)
          if (const auto number = numberOf(statements[index].name);
              number && std::ranges::count(candidates[index], units[*number]) == 0)
            candidates[index].push_back(units[*number]);
    }
  }

  /// Polly wants such a branch affine, or finds no SCoP.
  bool leavesLoop(BlockId block) const {
    return scope.loopOf(block) != none &&
           std::ranges::any_of(program.block(block).successors, [&](BlockId successor) {
             return !program.contains(program.loopOf(block), successor);
           });
  }

  bool fitsNumbers(const Units &units, bool usesNames) const {
    for (std::size_t index = 0; index < statements.size(); ++index) {
      const std::optional<std::size_t> number = numberOf(statements[index].name);
      if (!number)
        continue;
      if (*number >= units.size() || !fits(index, units[*number]))
        return false;
      const Unit &unit = units[*number];
      if (usesNames && (unit.exit || !isNumbered(program.block(unit.entry).name)))
        return false;
    }
    return true;
  }

  /// Polly drops a whole non-affine part for one error block in it.
  std::vector<BlockId> errorBlocks(const std::vector<bool> &covered) const {
    std::vector<BlockId> found;
    std::ranges::copy_if(code.errorBlocks, std::back_inserter(found),
                         [&](BlockId block) { return scope.contains(block); });
    if (found.empty())
      return found;
    const PollyOrder order(program, region, scope.blocks());
    const std::vector<Affinity> affinity = affinities(program, scope.blocks(), hoisted);
    for (const BlockId block : scope.blocks())
      if (!covered[block] && affinity[block] != Affinity::Affine && !leavesLoop(block))
        if (const Region part = order.partAround(block);
            anyBlockIn({part.entry, part.exit}, code.errorBlocks))
          found.push_back(part.entry);
    return found;
  }

  StatementMap result() const {
    StatementMap map;
    std::vector<bool> covered(program.graph().blocks.size());
    bool unplaced = false;
    for (std::size_t index = 0; index < statements.size(); ++index) {
      const Units &units = candidates[index];
      const bool agree = !units.empty() && std::ranges::all_of(units, [&](const Unit &unit) {
        return unit.entry == units[0].entry;
      });
      // With -polly-allow-nonaffine-loops, a statement may be a whole loop, and has no dimension for it.
      const bool boxed = agree && units[0].exit && scope.isHeader(units[0].entry) &&
                         scope.loopsAround(units[0].entry).size() == statements[index].dimensions + 1;
      if (boxed)
        map.doubt =
            "the statement at %" + program.block(units[0].entry).name + " is a whole loop that is not affine";
      map.blocks.push_back(agree && !boxed ? units[0].entry : none);
      if (!agree && map.doubt.empty())
        map.doubt = "the statement " + statements[index].name + " fits " +
                    (units.empty() ? "no block for certain" : "several blocks") +
                    "; name the blocks distinctly and pass -polly-use-llvm-names, or use --polly";
      if (!statements[index].listed)
        continue;
      unplaced |= units.empty();
      for (const Unit &unit : units)
        for (const BlockId block : blocksOf(unit))
          covered[block] = true;
    }
    for (const BlockId block : scope.blocks())
      if (!unplaced && !covered[block] && code.withEffect.contains(block))
        map.omitted.push_back(block);
    if (written.format == ClaimFormat::Jscop)
      map.errorBlocks = errorBlocks(covered);
    return map;
  }

  const WrittenClaim &written;
  std::vector<Sought> statements;
  const Program &program;
  const domains::Scope &scope;
  const RegionCode &code;
  const Region region;
  std::span<const ValueId> hoisted;
  std::unordered_map<std::string, std::vector<BlockId>> byName;
  std::vector<Units> candidates;
};

} // namespace

StatementMap mapStatements(const WrittenClaim &written, const NameIndex &names, const domains::Scope &scope,
                           const RegionCode &code, std::span<const std::size_t> dimensions,
                           std::span<const ValueId> hoisted) {
  return Mapper(written, names, scope, code, dimensions, hoisted).map();
}

} // namespace polydom::formats
