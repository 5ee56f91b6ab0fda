/// Lets a signal end the process only after child processes are gone, temporary folders are removed and the
/// line that is being written is whole.
#pragma once

namespace polydom::tool {

/// Makes SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGPIPE wait for every Hold. The same signal again does not
/// wait.
void deferSignals();
/// Ends the process with this status, as soon as there is no Hold. An earlier signal comes first.
void exitSoon(int status);
/// Whether the process is about to end. Whoever has a Hold should then clean up, and start nothing new.
bool isEnding();

/// Puts off the end of the process while it lives. It protects work only if `isEnding()` is false after it is
/// made.
class Hold {
public:
  Hold();
  Hold(const Hold &) = delete;
  Hold &operator=(const Hold &) = delete;
  ~Hold();
};

} // namespace polydom::tool
