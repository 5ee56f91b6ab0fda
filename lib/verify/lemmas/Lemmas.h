/// Formulas that hold in every execution that could contradict a claim. A search asks for one that its point
/// breaks, so only the lemmas that matter are ever imposed, and those about a variable are not even made
/// until the variable matters.
#pragma once

#include "domains/symbolic/Workspace.h"
#include "polydom/domains/Domains.h"
#include "presburger/Valuation.h"

#include <deque>
#include <functional>
#include <unordered_set>

namespace polydom::verification {

/// The contradictions at which a lemma holds. Each kind is part of the one before it.
enum class Reach : std::uint8_t {
  All,
  Ending,  ///< In an execution that leaves the region.
  Running, ///< An instance that runs there; the region's counters are those of the instance.
};

struct Lemma {
  domains::Formula formula;
  Assumptions needs; ///< It holds only in the executions that these do not excuse.
  Reach reach = Reach::All;
  bool urgent = false;                 ///< It goes before others, whatever variables it brings.
  std::vector<domains::Formula> nodes; ///< Each after its operands.
  std::vector<Var> variables;
};

class Lemmas {
public:
  explicit Lemmas(domains::Workspace &space) : space(space) {}

  /// Called once for each variable that comes to matter. It adds the lemmas about that variable.
  std::function<void(Var)> describe;

  void add(domains::Formula formula, Assumptions needs = {}, Reach reach = Reach::All, bool urgent = false);
  /// A lemma that is false at the point, as closely related to `near` as possible; null if all may hold.
  /// Without `deep`, no variable is described, and no lemma counts that needs `finite` or `nowrap`.
  const Lemma *broken(const Valuation &point, std::span<const Var> near, Reach reach, bool deep);
  bool mayHold(domains::Formula formula, const Valuation &point) {
    return evaluate(inspect(formula), point) != Truth::False;
  }
  /// A disjunct around the point, throughout which the lemma is false as it is there.
  Disjunct explain(const Lemma &lemma, const Valuation &point);
  /// The nodes and variables of any formula.
  Lemma inspect(domains::Formula formula) const;

private:
  enum class Truth : std::int8_t { False = -1, Open, True };
  Truth truthOf(domains::Formula formula) const;
  Truth evaluate(const Lemma &lemma, const Valuation &point);

  domains::Workspace &space;
  std::deque<Lemma> all;
  std::unordered_map<Var, std::vector<std::size_t>> byVariable;
  std::unordered_set<std::uint64_t> known;
  std::unordered_set<Var> described;
  std::vector<Truth> truths; ///< By node, from the last evaluation.
};

} // namespace polydom::verification
