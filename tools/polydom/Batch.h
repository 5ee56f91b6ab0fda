/// What the verbs that read programs share: files of IR, C or C++, the threads, the limits, the order of the
/// output, the summary and the exit status. A verb says only what to do with one function:
///
///   return batch.run(batch.eachFunction([](const Function &function, Report &report) {
///     report.text = function.program.name() + '\n';
///     report.outcomes.push_back({Status::Holds});
///   }));
///
/// Work runs on any thread, in Context::ofThisThread(), whose limits are those of the command line.
#pragma once

#include "OutputFile.h"
#include "Report.h"
#include "polydom/domains/Domains.h"
#include "polydom/llvm/Reader.h"

namespace polydom::tool {

/// A module. It lives until the last of its tasks has run.
struct Input {
  std::string path; ///< As the user gave it.
  IrModule module;
  bool compiled = false;                 ///< From C or C++.
  std::vector<std::string> pollyFlags{}; ///< Those that clang was given for Polly, as `opt` takes them.
};

struct Function {
  const Input &input;
  const Program &program;
  Region region; ///< From --region; otherwise the whole function.
};

/// The work on one function. It has one budget.
struct Task {
  std::size_t function; ///< An index into the module.
  /// Not called for a function that cannot be translated, which is reported as unknown.
  std::function<void(const Function &, Report &)> run;
};

class Batch {
public:
  /// Says what to do with a module. An Invalid error is bad input; any other leaves the file unknown.
  using Plan = std::function<Result<std::vector<Task>>(const Input &)>;

  /// FILE..., -p, the compiler's flags, --function, --json, -j and the limits.
  void declare(Options &options);
  void declareRegion(Options &options);

  Status run(const Plan &plan) const;
  /// One task for each of `functions(input)`.
  Plan eachFunction(std::function<void(const Function &, Report &)> work) const;
  /// The functions of a module that --function and --region choose.
  std::vector<std::size_t> functions(const Input &input) const;
  /// Reports work that gave an error: as bad input if that is Invalid, and otherwise as unknown.
  void fail(const std::string &path, std::string_view function, const Error &error, Report &report) const;

  std::vector<std::string> files, compilerFlags;
  std::string project, function, region;
  bool json = false;
  std::uint64_t threads = 0; ///< Zero for one on each core.
  Limits limits;
  OutputFile *output = nullptr; ///< If the verb writes a file. It is held against every input.

  /// Compile C and C++ to the IR that Polly sees inside `clang -O3`, one Input for each function.
  bool asPollySees = false;
  std::string noun = "function", success = "proved"; ///< For the summary.
};

/// --timeout and --work.
void declareLimits(Options &options, Limits &limits);
/// --assume LIST. It sets `target` only if it is given.
void declareAssumptions(Options &options, std::optional<Assumptions> &target, const std::string &help);

} // namespace polydom::tool
