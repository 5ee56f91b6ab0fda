#include "sets/Isl.h"

#include "sets/Watchdog.h"
#include "support/ContextState.h"

#include <isl/options.h>
#include <isl/val_gmp.h>

namespace polydom {
namespace {
/// isl does not tell how many operations a question took, so each is charged about the cost of a small one.
constexpr std::uint64_t workOfAQuestion = 1000;
} // namespace

/// Polly's isl calls itself isl-0.25-193-g8621c60c-IMath-32, and the system's isl-0.25-GMP.
std::optional<Error> checkIslVersion(std::string_view version) {
  if (version.find("-GMP") != version.npos)
    return std::nullopt;
  return Error{"polydom needs an isl that is built on GMP, but this program runs " +
                   std::string(version.substr(0, version.find('\n'))) +
                   ". libLLVM exports such an isl for Polly: link -lisl before -lLLVM, or link libisl.a",
               Error::Kind::Unsupported};
}

isl_val *toVal(isl_ctx *ctx, const Integer &value) {
  Integer copy = value;
  return isl_val_int_from_gmp(ctx, copy.get_mpz_t());
}

Integer toInteger(isl_val *value) {
  Integer result;
  isl_val_get_num_gmp(value, result.get_mpz_t());
  return result;
}

void abandonOnIslError(isl_ctx *ctx) {
  const isl_error kind = isl_ctx_last_error(ctx);
  const char *cause = isl_ctx_last_error_msg(ctx);
  const bool limit = kind == isl_error_abort || kind == isl_error_quota || kind == isl_error_alloc;
  throw Abandoned{{std::string("isl failed: ") + (cause != nullptr ? cause : "it was interrupted"),
                   limit ? Error::Kind::Limit : Error::Kind::Unsupported}};
}

QuietErrors::QuietErrors(isl_ctx *ctx) : ctx(ctx), previous(isl_options_get_on_error(ctx)) {
  isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
  isl_ctx_reset_error(ctx);
}

QuietErrors::~QuietErrors() {
  isl_ctx_reset_error(ctx);
  isl_options_set_on_error(ctx, previous);
}

/// A limit on operations that the owner of the isl_ctx has set stays in charge, with its count.
IslQuestion::IslQuestion(Budget &budget, unsigned weight) : budget(budget), quiet(ctx()) {
  budget.used += workOfAQuestion;
  budget.check();
  Context::State &state = budget.state();
  if (state.asking)
    return;
  if (state.limits.timeout.count() != 0 && !state.watchdog)
    state.watchdog = Watchdog::shared();
  if (state.watchdog)
    state.watchdog->arm(ctx(), budget.deadline());
  outermost = state.asking = true;
  counting = isl_ctx_get_max_operations(ctx()) == 0;
  if (counting) {
    isl_ctx_reset_operations(ctx());
    isl_ctx_set_max_operations(ctx(), budget.left() / weight + 1);
  }
}

IslQuestion::~IslQuestion() {
  if (!outermost)
    return;
  Context::State &state = budget.state();
  state.asking = false;
  if (state.watchdog)
    state.watchdog->disarm(ctx());
  if (counting)
    isl_ctx_set_max_operations(ctx(), 0);
}

/// isl's last error may be a mere consequence of the limit, so this looks at whether isl can still allocate.
void IslQuestion::checkLimits() const {
  if (isl_ctx_aborted(ctx()) != 0)
    throw Abandoned{budget.outOfTime()};
  if (const Owned<isl_val> probe(isl_val_one(ctx())); probe)
    return;
  if (!counting)
    abandonOnIslError(ctx());
  budget.used = budget.allowed + 1;
  throw Abandoned{budget.outOfWork()};
}

void IslQuestion::fail() const {
  checkLimits();
  abandonOnIslError(ctx());
}

/// A result is not trusted after any error, since a few paths in isl carry on past a failed step.
bool IslQuestion::answer(isl_bool result) const {
  if (result == isl_bool_error || isl_ctx_last_error(ctx()) != isl_error_none)
    fail();
  return result == isl_bool_true;
}

Set IslQuestion::set(isl_set *result) const {
  Owned<isl_set> owned(result);
  answer(owned ? isl_bool_true : isl_bool_error);
  return Set::adopt(owned.release(), budget.context());
}

void requireContext(const Set &set, isl_ctx *ctx) {
  if (SetAccess::raw(set) != nullptr && set.context().raw() != ctx)
    throw Abandoned{{"the sets belong to different contexts"}};
}

Owned<isl_set> operand(const IslQuestion &question, const Set &set) {
  isl_set *raw = SetAccess::raw(set);
  if (raw == nullptr)
    return Owned<isl_set>(isl_set_empty(isl_space_params_alloc(question.ctx(), 0)));
  requireContext(set, question.ctx());
  raw = isl_set_reset_user(isl_set_flatten(isl_set_copy(raw)));
  return Owned<isl_set>(set.isParameterSet() ? raw : isl_set_reset_tuple_id(raw));
}

isl_space *withIdsOf(const Set &source, isl_space *space) {
  const std::vector<std::string> names = source.parameters();
  for (unsigned k = 0; k < names.size(); ++k)
    if (const int place = isl_space_find_dim_by_name(space, isl_dim_param, names[k].c_str()); place >= 0)
      space = isl_space_set_dim_id(space, isl_dim_param, place,
                                   isl_set_get_dim_id(SetAccess::raw(source), isl_dim_param, k));
  return space;
}

bool isRational(isl_set *set) {
  const auto stopAtRational = [](isl_basic_set *disjunct, void *) {
    const Owned<isl_basic_set> owned(disjunct);
    return isl_basic_set_is_rational(disjunct) != 0 ? isl_stat_error : isl_stat_ok;
  };
  return isl_set_foreach_basic_set(set, stopAtRational, nullptr) != isl_stat_ok;
}

} // namespace polydom
