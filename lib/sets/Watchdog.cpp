#include "sets/Watchdog.h"

#include <isl/ctx.h>

#include <algorithm>
#include <cassert>

namespace polydom {

std::shared_ptr<Watchdog> Watchdog::shared() {
  static const auto instance = std::make_shared<Watchdog>();
  return instance;
}

Watchdog::Watchdog() : thread([this] { watch(); }) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex);
    done = true;
  }
  changed.notify_one();
  thread.join();
}

/// The thread sleeps on through a later deadline, so most questions cost no system call.
void Watchdog::arm(isl_ctx *ctx, Time deadline) {
  const std::scoped_lock lock(mutex);
  assert(std::ranges::find(alarms, ctx, &Alarm::ctx) == alarms.end());
  alarms.push_back({ctx, deadline});
  if (deadline < wakeUp) {
    wakeUp = deadline;
    changed.notify_one();
  }
}

void Watchdog::disarm(isl_ctx *ctx) {
  const std::scoped_lock lock(mutex);
  const auto alarm = std::ranges::find(alarms, ctx, &Alarm::ctx);
  assert(alarm != alarms.end());
  if (alarm->fired)
    isl_ctx_resume(ctx);
  alarms.erase(alarm);
}

void Watchdog::watch() {
  std::unique_lock lock(mutex);
  while (!done) {
    if (const Time now = Time::clock::now(); wakeUp <= now) {
      wakeUp = Time::max();
      for (Alarm &alarm : alarms) {
        if (alarm.deadline > now) {
          wakeUp = std::min(wakeUp, alarm.deadline);
        } else if (!alarm.fired) {
          isl_ctx_abort(alarm.ctx);
          alarm.fired = true;
        }
      }
    }
    if (wakeUp == Time::max())
      changed.wait(lock);
    else
      changed.wait_until(lock, Time(wakeUp));
  }
}

} // namespace polydom
