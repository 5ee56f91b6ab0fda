#include "sets/Watchdog.h"

#include <isl/ctx.h>

#include <utility>

namespace polydom {

Watchdog::Watchdog(isl_ctx *ctx) : ctx(ctx), thread([this] { watch(); }) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex);
    done = true;
  }
  changed.notify_one();
  thread.join();
}

/// The thread sleeps on through a later deadline, so most questions cost no system call.
void Watchdog::arm(Time time) {
  const std::scoped_lock lock(mutex);
  deadline = time;
  if (deadline < wakeUp) {
    wakeUp = deadline;
    changed.notify_one();
  }
}

void Watchdog::disarm() {
  const std::scoped_lock lock(mutex);
  deadline = Time::max();
  if (std::exchange(fired, false))
    isl_ctx_resume(ctx);
}

void Watchdog::watch() {
  std::unique_lock lock(mutex);
  while (!done) {
    if (const Time now = Time::clock::now(); wakeUp <= now) {
      if (deadline <= now) {
        isl_ctx_abort(ctx);
        fired = true;
        deadline = Time::max();
      }
      wakeUp = deadline;
    }
    if (wakeUp == Time::max())
      changed.wait(lock);
    else
      changed.wait_until(lock, Time(wakeUp));
  }
}

} // namespace polydom
