#include "sets/Isl.h"
#include "sets/State.h"
#include "sets/Watchdog.h"

#include <isl/options.h>

#include <new>
#include <ostream>

namespace polydom {

std::ostream &operator<<(std::ostream &out, const Error &error) { return out << error.message; }

Context::State::State(isl_ctx *ctx, bool owned) : ctx(ctx), owned(owned) {
  if (ctx == nullptr)
    throw std::bad_alloc();
  if (owned)
    isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
}

Context::State::~State() {
  watchdog.reset();
  if (owned)
    isl_ctx_free(ctx);
}

Context::Context() : state(std::make_shared<State>(isl_ctx_alloc(), true)) {}
Context::Context(std::shared_ptr<State> state) : state(std::move(state)) {}

Context Context::borrow(isl_ctx *ctx) { return Context(std::make_shared<State>(ctx, false)); }

Context Context::ofThisThread() {
  thread_local const Context context;
  return context;
}

isl_ctx *Context::raw() const { return state->ctx; }
Limits Context::limits() const { return state->limits; }
void Context::setLimits(const Limits &limits) { state->limits = limits; }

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
