/// Runs a tree of jobs on several threads, and hands over their reports in the order of the tree, so that the
/// output does not depend on the number of threads.
#pragma once

#include "Report.h"

namespace polydom::tool {

struct Job;
using Jobs = std::vector<Job>;

struct Job {
  /// Fills the report, and returns further jobs, whose reports follow it. It must not throw.
  std::function<Jobs(Report &)> run;
};

/// `deliver` gets each report, and how many of the first jobs have been started, one call at a time.
void runJobs(Jobs jobs, std::size_t threads, const std::function<void(const Report &, std::size_t)> &deliver);

} // namespace polydom::tool
