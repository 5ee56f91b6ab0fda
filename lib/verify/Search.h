/// Finds the points of the suspects that break no fact, the smallest first.
///
/// It takes the smallest point of all pieces, asks for a fact that the point breaks, and cuts that piece by
/// the fact. A piece without a point is gone. When none is left, no execution contradicts the claim.
#pragma once

#include "verify/Model.h"

#include <list>

namespace polydom::verification {

struct Candidate {
  const Suspect *suspect;
  rows::Piece piece;
  Valuation point;
  /// Sorts by the sum of magnitudes, then by parameter, then by the order of execution.
  std::vector<Integer> rank{};

  std::vector<Integer> iteration() const;
};

class Search {
public:
  /// Without `deep`, the surroundings are left aside. The suspects must outlive the search.
  Search(Model &model, std::span<const Suspect> suspects, bool deep);

  /// Nothing if there is no further point. Throws Abandoned after too much work.
  std::optional<Candidate> next();
  /// Goes on with the other points of the candidate's piece.
  void setAside(const Candidate &candidate);
  /// Goes on with the same piece, after facts have been added.
  void retry(const Candidate &candidate) { push(*candidate.suspect, candidate.piece); }

  /// No point that `next` has yet to give is smaller than the last one.
  bool inOrder() const { return steps <= orderedSteps; }
  /// The assumptions behind the facts that were used.
  Assumptions needs() const { return used; }

private:
  /// After so many steps in order, it finishes one piece before the next, which finds a point sooner.
  static constexpr unsigned orderedSteps = 400;

  bool minimize(const Suspect &suspect, const rows::Piece &piece, Valuation &point);
  void push(const Suspect &suspect, rows::Piece piece, const Valuation *parent = nullptr);
  void spreadPointers(Candidate &candidate);

  Model &model;
  rows::Table &table;
  bool deep;
  std::uint64_t start;          ///< The work that was spent before.
  std::vector<rows::Var> small; ///< The arguments, then the parameters that are loads or calls.
  std::list<Candidate> open;    ///< The latest first.
  Assumptions used;
  unsigned steps = 0;
};

} // namespace polydom::verification
