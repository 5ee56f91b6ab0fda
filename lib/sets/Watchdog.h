/// A thread that interrupts isl at a deadline. isl's own count of operations is no bound on time.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

struct isl_ctx;

namespace polydom {

class Watchdog {
public:
  using Time = std::chrono::steady_clock::time_point;

  explicit Watchdog(isl_ctx *ctx);
  Watchdog(const Watchdog &) = delete;
  Watchdog &operator=(const Watchdog &) = delete;
  ~Watchdog();

  void arm(Time time);
  /// Leaves the isl_ctx usable, whether or not the deadline passed.
  void disarm();

private:
  void watch();

  isl_ctx *ctx;
  std::mutex mutex;
  std::condition_variable changed;
  Time deadline = Time::max(), wakeUp = Time::max();
  bool fired = false, done = false;
  std::thread thread;
};

} // namespace polydom
