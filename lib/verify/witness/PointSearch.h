/// Finds the points of the suspects that a guide has nothing against, the smallest first.
///
/// It takes the smallest point of all pieces, and lets the guide cut that piece if the point breaks a fact. A
/// piece without a point is gone. When none is left, no execution has a fault.
#pragma once

#include "verify/lemmas/Lemmas.h"
#include "verify/witness/Question.h"

#include <list>

namespace polydom::verification {

struct Suspect {
  Witness::Kind kind = Witness::Kind::Missing;
  BlockId block = none;
  rows::Union points{};
  std::vector<rows::Var> iteration{};
  /// Empty if the model is exact here: a point then is a fault in any execution that has its
  /// symbols and no event. Otherwise why it may not.
  std::string doubt{};
  Reach reach = Reach::Ending;
  bool isStretch =
      false; ///< The monitor watches each `iteration` by itself, and not whole entries into the region.
};

struct Candidate {
  const Suspect *suspect;
  rows::Piece piece;
  Valuation point;
  /// Sorts by the sum of magnitudes, then by parameter, then by the order of execution.
  std::vector<Integer> rank{};

  std::vector<Integer> iteration() const;
};

/// What a model knows beyond its suspects. This one knows nothing.
class Guide {
public:
  virtual ~Guide() = default;
  /// If the candidate's point breaks a fact, the parts of its piece that may keep that fact.
  virtual std::optional<rows::Union> cut(const Candidate &) { return std::nullopt; }
  /// Whether another point of the candidate's piece breaks no fact.
  virtual bool allows(const Candidate &, const Valuation &) { return true; }
  /// Further variables on which each fault depends.
  virtual std::vector<rows::Var> inputs() { return {}; }
  /// About how many blocks run in the region at the point.
  virtual rows::Int lengthAt(const Valuation &) { return 0; }
  /// Asked when runs are undefined or do not end. True if that gave new facts.
  virtual bool learnFromWholeProgram() { return false; }
};

/// Sorts the instances of one entry into the region in the order of execution.
std::vector<Integer> scheduleOf(const domains::Scope &scope, BlockId block,
                                std::span<const Integer> iteration);

class Search {
public:
  /// All arguments must outlive it. Loads and calls among `parameters` count for a point's size.
  Search(domains::Workspace &space, const domains::Scope &scope, std::span<const Parameter> parameters,
         std::span<const Suspect> suspects, Guide &guide);

  /// Nothing if there is no further point. Throws Abandoned after too much work.
  std::optional<Candidate> next();
  /// Goes on with the other points of the candidate's piece.
  void setAside(const Candidate &candidate);
  /// Goes on with the same piece, after facts have been added.
  void retry(const Candidate &candidate) { push(*candidate.suspect, candidate.piece); }
  /// The candidate in the program's terms, with addresses that memory can have.
  Lead leadOf(const Candidate &candidate);

  /// No point that `next` has yet to give is smaller than the last one.
  bool inOrder() const { return steps <= orderedSteps; }
  Guide &guide() const { return facts; }
  Budget &budget() const { return space.budget; }

private:
  /// After so many steps in order, it finishes one piece before the next, which finds a point sooner.
  static constexpr unsigned orderedSteps = 400;

  bool minimize(const Suspect &suspect, const rows::Piece &piece, Valuation &point);
  void push(const Suspect &suspect, rows::Piece piece, const Valuation *parent = nullptr);
  /// The symbols and outer counters on which the suspect depends.
  std::vector<rows::Var> inputsOf(const Suspect &suspect);
  std::vector<rows::Var> pointers() const;
  void spreadPointers(Candidate &candidate);

  domains::Workspace &space;
  const domains::Scope &scope;
  rows::Table &table;
  Guide &facts;
  std::uint64_t start;          ///< The work that was spent before.
  std::vector<rows::Var> small; ///< The arguments, then the parameters that are loads or calls.
  std::list<Candidate> open;    ///< The latest first.
  unsigned steps = 0;
};

} // namespace polydom::verification
