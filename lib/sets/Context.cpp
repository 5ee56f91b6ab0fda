#include "sets/Isl.h"
#include "support/ContextState.h"

#include <isl/options.h>
#include <isl/version.h>

#include <cstdlib>
#include <mutex>
#include <new>
#include <stdexcept>
#include <unordered_map>

namespace polydom {
namespace {

/// The context of each isl_ctx that has one.
struct Registry {
  std::mutex mutex;
  std::unordered_map<isl_ctx *, std::weak_ptr<Context::State>> states;
};

/// It is never destroyed, since a set in a static variable may go later than any other object.
Registry &registry() {
  static auto *const instance = new Registry;
  return *instance;
}

std::shared_ptr<Context::State> stateOf(isl_ctx *ctx, bool owned) {
  const std::scoped_lock lock(registry().mutex);
  std::weak_ptr<Context::State> &entry = registry().states[ctx];
  std::shared_ptr<Context::State> state = owned ? nullptr : entry.lock();
  if (!state)
    entry = state = std::make_shared<Context::State>(ctx, owned);
  return state;
}

void requireUsableIsl() {
  if (const std::optional<Error> error = checkIslVersion(isl_version()))
    throw std::runtime_error(error->message);
}

} // namespace

bool environmentAsksForAudit() {
  static const bool asks = [] {
    const char *value = std::getenv("POLYDOM_AUDIT");
    return value != nullptr && std::string_view(value) == "1";
  }();
  return asks;
}

Context::State::State(isl_ctx *ctx, bool owned) : ctx(ctx), owned(owned) {
  if (owned)
    isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
}

Context::State::~State() {
  const std::scoped_lock lock(registry().mutex);
  if (const auto entry = registry().states.find(ctx);
      entry != registry().states.end() && entry->second.expired())
    registry().states.erase(entry);
  if (owned)
    isl_ctx_free(ctx);
}

Context::Context() {
  requireUsableIsl();
  isl_ctx *ctx = isl_ctx_alloc();
  if (ctx == nullptr)
    throw std::bad_alloc();
  state = stateOf(ctx, true);
}

Context Context::borrow(isl_ctx *ctx) {
  requireUsableIsl();
  if (ctx == nullptr)
    throw std::invalid_argument("polydom: the isl_ctx to borrow is null");
  return Context(stateOf(ctx, false));
}

const std::shared_ptr<Context::State> &Context::stateOfThisThread() {
  thread_local const Context context;
  return context.state;
}

isl_ctx *Context::raw() const { return shared()->ctx; }
Limits Context::limits() const { return shared()->limits; }
void Context::setLimits(const Limits &limits) { shared()->limits = limits; }

/// Each object holds one reference to its isl_ctx. isl has no getter for their number, but it reports an
/// error on the attempt to release one too many.
std::size_t Context::liveObjects() const {
  const QuietErrors quiet(raw());
  std::size_t count = 0;
  for (isl_ctx_deref(raw()); isl_ctx_last_error(raw()) == isl_error_none; isl_ctx_deref(raw()))
    ++count;
  for (std::size_t k = 0; k < count; ++k)
    isl_ctx_ref(raw());
  return count;
}

} // namespace polydom
