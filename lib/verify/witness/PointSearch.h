/// Finds the points of the obligations that a guide has nothing against, the smallest first.
///
/// It takes the smallest point of all disjuncts, and lets the guide cut that disjunct if the point breaks a
/// lemma. A disjunct without a point is gone. When none is left, no execution has a fault.
#pragma once

#include "verify/lemmas/Lemmas.h"
#include "verify/witness/Question.h"

#include <list>

namespace polydom::verification {

struct Obligation {
  Witness::Kind kind = Witness::Kind::Missing;
  BlockId block = none;
  Union points{};
  std::vector<Var> iteration{};
  /// Empty if the model is exact here: a point then is a fault in any execution that has its
  /// symbols and no event. Otherwise why it may not.
  Objection doubt{};
  Reach reach = Reach::Ending;
  bool isStretch =
      false; ///< The monitor watches each `iteration` by itself, and not whole entries into the region.
};

struct Candidate {
  const Obligation *obligation;
  Disjunct disjunct;
  Valuation point;
  /// Sorts by the sum of magnitudes, then by parameter, then by the order of execution.
  std::vector<Integer> rank{};

  std::vector<Integer> iteration() const;
};

/// What a model knows beyond its obligations. This one knows nothing.
class Guide {
public:
  virtual ~Guide() = default;
  /// If the candidate's point breaks a lemma, the parts of its disjunct that may keep that lemma.
  virtual std::optional<Union> cut(const Candidate &) { return std::nullopt; }
  /// Whether another point of the candidate's disjunct breaks no lemma.
  virtual bool allows(const Candidate &, const Valuation &) { return true; }
  /// Further variables on which each fault depends.
  virtual std::vector<Var> inputs() { return {}; }
  /// About how many blocks run in the region at the point.
  virtual Int lengthAt(const Valuation &) { return 0; }
  /// Asked when runs are undefined or do not end. True if that gave new lemmas.
  virtual bool learnFromWholeProgram() { return false; }
};

/// Sorts the instances of one entry into the region in the order of execution.
std::vector<Integer> scheduleOf(const domains::Scope &scope, BlockId block,
                                std::span<const Integer> iteration);

class PointSearch {
public:
  /// All arguments must outlive it. Loads and calls among `parameters` count for a point's size.
  PointSearch(domains::Workspace &space, const domains::Scope &scope, std::span<const Parameter> parameters,
              std::span<const Obligation> obligations, Guide &guide);

  /// Nothing if there is no further point. Throws Abandoned after too much work.
  std::optional<Candidate> next();
  /// Goes on with the other points of the candidate's disjunct.
  void setAside(const Candidate &candidate);
  /// Goes on with the same disjunct, after lemmas have been added.
  void retry(const Candidate &candidate) { push(*candidate.obligation, candidate.disjunct); }
  /// The candidate in the program's terms, with addresses that memory can have.
  Lead leadOf(const Candidate &candidate);

  /// No point that `next` has yet to give is smaller than the last one.
  bool inOrder() const { return steps <= orderedSteps; }
  Guide &guide() const { return lemmas; }
  Budget &budget() const { return space.budget; }

private:
  /// After so many steps in order, it finishes one disjunct before the next, which finds a point sooner.
  static constexpr unsigned orderedSteps = 400;

  bool minimize(const Obligation &obligation, const Disjunct &disjunct, Valuation &point);
  void push(const Obligation &obligation, Disjunct disjunct, const Valuation *parent = nullptr);
  /// The symbols and outer counters on which the obligation depends.
  std::vector<Var> inputsOf(const Obligation &obligation);
  std::vector<Var> pointers() const;
  void spreadPointers(Candidate &candidate);

  domains::Workspace &space;
  const domains::Scope &scope;
  Table &table;
  Guide &lemmas;
  std::uint64_t start;       ///< The work that was spent before.
  std::vector<Var> small;    ///< The arguments, then the parameters that are loads or calls.
  std::list<Candidate> open; ///< The latest first.
  unsigned steps = 0;
};

} // namespace polydom::verification
