/// What stands behind a RegionAnalysis: analyses that outlive the question that made them.
#pragma once

#include "domains/Construction.h"
#include "polydom/domains/RegionAnalysis.h"

#include <thread>

namespace polydom::queries {

/// A finished analysis. Questions add variables, forms and formulas to it, but change none of its sets.
/// Its members may be used only while a Turn lives, and may throw Abandoned.
class KeptAnalysis {
public:
  /// Gives the analysis a new budget, and ends that budget with the question.
  class Turn {
  public:
    explicit Turn(KeptAnalysis &kept) : budget(std::construct_at(&kept.made.space.budget, kept.context)) {
      ++kept.turns;
    }
    Turn(const Turn &) = delete;
    Turn &operator=(const Turn &) = delete;
    ~Turn() { std::destroy_at(budget); }

  private:
    Budget *budget;
  };

  /// With `writes`, it also finds the exclusions and can write sets. The program must outlive it.
  KeptAnalysis(const Program &program, const DomainOptions &options, bool writes);
  KeptAnalysis(const KeptAnalysis &) = delete;
  KeptAnalysis &operator=(const KeptAnalysis &) = delete;
  ~KeptAnalysis();

  /// Its large numbers are those of the thread that made it, so no other thread can ask it.
  bool isOfThisThread() const { return thread == std::this_thread::get_id(); }

  /// No question came before the present one.
  bool isNew() const { return turns == 1; }

  domains::Analysis &analysis() { return made.analysis; }
  /// An evaluator that models the value like one that decides control flow.
  domains::Evaluator &evaluatorOf(ValueId value);
  std::optional<Error> whyUnavailable(ValueId value, BlockId block);
  /// A variable without a range, for the value of a function.
  Var resultVariable() const { return result; }

  /// Those of the region.
  const domains::ParameterList &parameters() const { return list; }
  /// These, then the other symbols in the sets, in the order of the program's values. So the list does not
  /// depend on which symbols earlier questions have met.
  domains::ParameterList parametersFor(std::initializer_list<const Union *> sets) const;

  // Only with `writes`.
  domains::Construction::Output &output() { return *written; }
  const std::vector<Exclusion> &exclusions() const { return excluded; }

private:
  /// The region, seen as if a branch tested every value.
  struct AllAsked {
    AllAsked(domains::Workspace &space, const domains::Settings &settings)
        : scope(space.program, settings.region, settings.asked, &space.memory),
          values(space, scope, settings) {}
    domains::Scope scope;
    domains::Evaluator values;
  };

  Context context;
  std::thread::id thread = std::this_thread::get_id();
  Region region;
  domains::Construction made;
  std::unique_ptr<domains::Construction::Output> written;
  std::vector<Exclusion> excluded;
  domains::ParameterList list;
  Var result = none;
  std::size_t turns = 0;
  std::optional<AllAsked> allAsked;
};

/// A region has at most two analyses: with the arithmetic of its options, and with the machine's.
class Analyses {
public:
  Analyses(Program program, DomainOptions options)
      : program(std::move(program)), options(std::move(options)) {}
  static Analyses &of(RegionAnalysis &region) { return *region.analyses; }

  /// `question` takes a KeptAnalysis and returns a Result.
  template <class Question> auto ask(const Question &question) { return askIn(usual, question); }
  /// Likewise with exact arithmetic. The question must write no sets.
  template <class Question> auto askOnMachine(const Question &question) {
    return askIn(options.exact ? usual : machine, question);
  }

  const Program program;
  const DomainOptions options;

private:
  using Slot = std::unique_ptr<KeptAnalysis>;

  /// The slot's analysis, which is made if need be.
  Result<Slot> takeFrom(Slot &slot);

  /// A question that is abandoned may leave the analysis half changed, so that one is not put back.
  template <class Question>
  auto askIn(Slot &slot, const Question &question) -> std::invoke_result_t<const Question &, KeptAnalysis &> {
    Result<Slot> kept = takeFrom(slot);
    if (!kept)
      return kept.error();
    auto answer = orError([&] {
      const KeptAnalysis::Turn turn(**kept);
      return question(**kept);
    });
    if (!answer)
      return answer.error();
    slot = std::move(*kept);
    return *std::move(answer);
  }

  Slot usual, machine;
};

} // namespace polydom::queries
