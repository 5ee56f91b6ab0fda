/// A thread that interrupts isl at a deadline. isl's own count of operations is no bound on time.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

struct isl_ctx;

namespace polydom {

class Watchdog {
public:
  using Time = std::chrono::steady_clock::time_point;

  /// The one that all contexts share. The first call starts it.
  static std::shared_ptr<Watchdog> shared();

  Watchdog();
  Watchdog(const Watchdog &) = delete;
  Watchdog &operator=(const Watchdog &) = delete;
  ~Watchdog();

  /// The isl_ctx must not be armed already.
  void arm(isl_ctx *ctx, Time deadline);
  /// Leaves the isl_ctx usable, whether or not the deadline passed.
  void disarm(isl_ctx *ctx);

private:
  struct Alarm {
    isl_ctx *ctx;
    Time deadline;
    bool fired = false;
  };

  void watch();

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Alarm> alarms;
  Time wakeUp = Time::max();
  bool done = false;
  std::thread thread;
};

} // namespace polydom
