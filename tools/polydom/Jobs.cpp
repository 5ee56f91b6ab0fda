#include "Jobs.h"

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace polydom::tool {
namespace {

class Scheduler {
public:
  using Deliver = std::function<void(const Report &, std::size_t)>;

  Scheduler(std::size_t threads, const Deliver &deliver) : threads(threads), deliver(deliver) {}

  void run(Jobs jobs) {
    {
      const std::lock_guard lock(mutex);
      enqueue(slots.end(), std::move(jobs), true);
    }
    work();
    for (std::thread &helper : helpers)
      helper.join();
  }

private:
  struct Slot {
    Job job;
    bool root = false, done = false;
    Report report{};
  };
  using Place = std::list<Slot>::iterator;

  /// The new jobs run before all that wait, so that few files are open at once.
  void enqueue(Place before, Jobs jobs, bool root) {
    for (auto job = jobs.rbegin(); job != jobs.rend(); ++job) {
      before = slots.insert(before, {.job = std::move(*job), .root = root});
      waiting.push_back(before);
    }
    // Threads start only when there is work for them, so a run with one function starts none.
    try {
      while (helpers.size() + 1 < std::min(threads, running + waiting.size()))
        helpers.emplace_back([this] { work(); });
    } catch (const std::system_error &) {
      threads = helpers.size() + 1;
    }
  }

  void work() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return !waiting.empty() || running == 0; });
      if (waiting.empty())
        return;
      const Place slot = waiting.back();
      waiting.pop_back();
      ++running;
      lock.unlock();
      Jobs further = slot->job.run(slot->report);
      slot->job = {};
      lock.lock();
      --running;
      slot->done = true;
      enqueue(std::next(slot), std::move(further), false);
      for (; !slots.empty() && slots.front().done; slots.pop_front()) {
        roots += slots.front().root ? 1 : 0;
        deliver(slots.front().report, roots);
      }
      changed.notify_all();
    }
  }

  std::size_t threads;
  const Deliver &deliver;
  std::mutex mutex;
  std::condition_variable changed;
  std::list<Slot> slots;      ///< Those not yet delivered, in the order of the output.
  std::vector<Place> waiting; ///< The last one runs next.
  std::size_t running = 0, roots = 0;
  std::vector<std::thread> helpers;
};

} // namespace

void runJobs(Jobs jobs, std::size_t threads,
             const std::function<void(const Report &, std::size_t)> &deliver) {
  Scheduler(threads, deliver).run(std::move(jobs));
}

} // namespace polydom::tool
