/// Formulas that hold in every execution that could contradict a claim. A search asks for one that its point
/// breaks, so only the facts that matter are ever imposed, and those about a variable are not even made until
/// the variable matters.
#pragma once

#include "domains/symbolic/Workspace.h"
#include "polydom/domains/Domains.h"
#include "presburger/Valuation.h"

#include <deque>
#include <functional>
#include <unordered_set>

namespace polydom::verification {

/// The contradictions at which a fact holds. Each kind is part of the one before it.
enum class Reach : std::uint8_t {
  All,
  Ending,  ///< In an execution that leaves the region.
  Running, ///< An instance that runs there; the region's counters are those of the instance.
};

struct Fact {
  domains::Formula formula;
  Assumptions needs; ///< It holds only in the executions that these do not excuse.
  Reach reach = Reach::All;
  bool urgent = false;                 ///< It goes before others, whatever variables it brings.
  std::vector<domains::Formula> nodes; ///< Each after its operands.
  std::vector<rows::Var> variables;
};

class Facts {
public:
  explicit Facts(domains::Workspace &space) : space(space) {}

  /// Called once for each variable that comes to matter. It adds the facts about that variable.
  std::function<void(rows::Var)> describe;

  void add(domains::Formula formula, Assumptions needs = {}, Reach reach = Reach::All, bool urgent = false);
  /// A fact that is false at the point, as closely related to `near` as possible; null if all may hold.
  /// Without `deep`, no variable is described.
  const Fact *broken(const Valuation &point, std::span<const rows::Var> near, Reach reach, bool deep);
  bool mayHold(domains::Formula formula, const Valuation &point) {
    return evaluate(inspect(formula), point) != Truth::False;
  }
  /// A piece around the point, throughout which the fact is false as it is there.
  rows::Piece explain(const Fact &fact, const Valuation &point);
  /// The nodes and variables of any formula.
  Fact inspect(domains::Formula formula) const;

private:
  enum class Truth : std::int8_t { False = -1, Open, True };
  Truth truthOf(domains::Formula formula) const;
  Truth evaluate(const Fact &fact, const Valuation &point);

  domains::Workspace &space;
  std::deque<Fact> all;
  std::unordered_map<rows::Var, std::vector<std::size_t>> byVariable;
  std::unordered_set<std::uint64_t> known;
  std::unordered_set<rows::Var> described;
  std::vector<Truth> truths; ///< By node, from the last evaluation.
};

} // namespace polydom::verification
