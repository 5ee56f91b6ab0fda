#include "Interrupts.h"

#include <atomic>
#include <csignal>
#include <initializer_list>
#include <unistd.h>

namespace polydom::tool {
namespace {

std::atomic<int> holds = 0;
/// The signal that ends the process, or its exit status negated, or 0.
std::atomic<int> ending = 0;

void endUnlessHeld() {
  const int cause = ending;
  if (cause == 0 || holds > 0)
    return;
  if (cause < 0)
    _exit(-cause);
  raise(cause);
}

void end(int cause) {
  int none = 0;
  ending.compare_exchange_strong(none, cause);
  endUnlessHeld();
}

} // namespace

void deferSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) // As under nohup.
      continue;
    action.sa_handler = end;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void exitSoon(int status) { end(-status); }

bool isEnding() { return ending != 0; }

Hold::Hold() { ++holds; }

Hold::~Hold() {
  --holds;
  endUnlessHeld();
}

} // namespace polydom::tool
