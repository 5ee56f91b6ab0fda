#include "Batch.h"

#include "Compiler.h"
#include "IrFile.h"
#include "Jobs.h"
#include "Json.h"
#include "Output.h"
#include "Wording.h"
#include "polydom/sets/Abandoned.h"
#include "polydom/sets/SharedBudget.h"

#include <fmt/core.h>

#include <atomic>
#include <charconv>
#include <set>
#include <thread>

namespace polydom::tool {
namespace {

/// The block of that name, which may be written with its '%'.
BlockId findBlock(const Program &program, std::string_view name) {
  const BlockId block = program.findBlock(name);
  return block == none && name.starts_with('%') ? program.findBlock(name.substr(1)) : block;
}

/// Splits ENTRY:EXIT. Names may hold colons, so the first split that names two blocks wins.
std::pair<std::string_view, std::string_view> splitRegion(const Program &program, std::string_view text) {
  const std::size_t first = text.find(':');
  for (std::size_t colon = first; colon != text.npos; colon = text.find(':', colon + 1)) {
    const std::string_view entry = text.substr(0, colon), exit = text.substr(colon + 1);
    if (findBlock(program, entry) != none && (exit.empty() || findBlock(program, exit) != none))
      return {entry, exit};
  }
  if (first == text.npos || findBlock(program, text) != none)
    return {text, {}};
  return {text.substr(0, first), text.substr(first + 1)};
}

Result<Region> findRegion(const Program &program, std::string_view text) {
  if (text.empty())
    return Region{};
  const auto spelling = [&](std::string_view name) -> std::string_view {
    const BlockId block = name.empty() ? none : findBlock(program, name);
    return block == none ? name : program.block(block).name;
  };
  const auto [entry, exit] = splitRegion(program, text);
  return Region::named(program, spelling(entry), spelling(exit));
}

/// The standard library's templates, which every C++ file defines again.
bool isStandardLibrary(std::string_view symbol) {
  for (const std::string_view prefix : {"_ZNK", "_ZN", "_Z"})
    if (symbol.starts_with(prefix)) {
      symbol.remove_prefix(prefix.size());
      return symbol.starts_with("St") || symbol.starts_with("Sa") || symbol.starts_with("9__gnu_cxx");
    }
  return false;
}

/// The files that are known to be read before any is compiled.
Words namedInputs(const std::vector<Source> &sources, const std::string &project) {
  Words paths = {databaseOf(project)};
  for (const Source &source : sources) {
    paths.push_back(source.path);
    paths.insert(paths.end(), source.flags.filesRead.begin(), source.flags.filesRead.end());
  }
  return paths;
}

/// Names each flag once, with the first file that has it.
void noteWhatIsLeftOut(const std::vector<Source> &sources) {
  std::set<std::string_view> named;
  for (const Source &source : sources) {
    std::string flags;
    for (const std::string &flag : source.flags.leftOut)
      if (named.insert(flag).second)
        flags += ' ' + flag;
    if (!flags.empty())
      complain(fmt::format("{}: note: left out of the project's command:{}", source.path, flags));
  }
}

/// One run of a batch: a job for each file, under it one for each module, and under that one for each task.
class Run {
public:
  Run(const Batch &batch, const Batch::Plan &plan) : batch(batch), plan(plan) {}

  Status finish(const std::vector<Source> &sources) {
    Jobs jobs;
    for (const Source &source : sources)
      jobs.push_back(guarded(source.path, "", [&](Report &report) { return open(source, report); }));
    Summary summary(batch.noun, batch.success);
    const std::size_t threads = batch.threads > 0 ? batch.threads : std::thread::hardware_concurrency();
    runJobs(std::move(jobs), threads, [&](const Report &report, std::size_t file) {
      writeOutput(batch.json ? report.text : printable(report.text));
      for (const std::string &message : report.messages)
        complain(message);
      for (const Outcome &outcome : report.outcomes)
        summary.add(outcome);
      for (const std::string_view kind : report.loops)
        summary.addLoop(kind);
      showProgress(fmt::format("[{}/{}] {}", file, sources.size(), summary.headline()));
    });
    writeError(summary.isWorthPrinting() ? printable(summary.lines()) : "");
    if (summary.size() > 0)
      return summary.status();

    const std::string where = sources.size() == 1 ? sources.front().path : counted(sources.size(), "file");
    if (anyDefined && !anyChosen && !batch.function.empty())
      return complain(fmt::format("{}: no function '{}' is defined", where, batch.function));
    if (anyDefined && !anyChosen && !batch.region.empty())
      return complain(fmt::format("{}: no function has the region '{}'", where, batch.region));
    complain(fmt::format("{}: nothing to do: there is no {}", where, anyDefined ? batch.noun : "function"));
    return Status::Unknown;
  }

private:
  /// A job that turns whatever it throws into a report, so that the others go on.
  Job guarded(std::string path, std::string function, std::function<Jobs(Report &)> work) {
    return {[this, path = std::move(path), function = std::move(function),
             work = std::move(work)](Report &report) {
      const auto giveUp = [&](const Error &error) {
        report = {};
        return fail(path, function, error, report);
      };
      try {
        Context::ofThisThread().setLimits(batch.limits);
        return work(report);
      } catch (const Abandoned &abandoned) {
        return giveUp(abandoned.error);
      } catch (const std::bad_alloc &) {
        return giveUp({"out of memory", Error::Kind::Limit});
      } catch (const std::exception &failure) {
        report = {.outcomes = {{Status::InternalError}},
                  .messages = {fmt::format("{}: {}{}internal error: {}", path, function,
                                           function.empty() ? "" : ": ", failure.what())}};
        return Jobs();
      }
    }};
  }

  Jobs fail(const std::string &path, std::string_view function, const Error &error, Report &report) const {
    batch.fail(path, function, error, report);
    return {};
  }

  Jobs open(const Source &source, Report &report) {
    if (source.problem)
      return fail(source.path, "", *source.problem, report);
    if (source.language.empty())
      return planFor(source, readIr(source.path, batch.limits.timeout), report);
    const Compiler compiler(source, batch.limits.timeout);
    if (batch.output != nullptr && batch.output->exists()) {
      const Result<Words> included = compiler.dependencies();
      if (!included) // Nothing shows that the output is not among them.
        batch.output->withhold();
      if (const std::optional<Error> clash = batch.output->spare(orAbandon(included)))
        return fail(source.path, "", *clash, report);
    }
    if (!batch.asPollySees)
      return planFor(source, compiler.compile(), report);

    Result<Compiler::Dumps> dumps = compiler.dumpsBeforePolly();
    if (!dumps)
      return fail(source.path, "", dumps.error(), report);
    Jobs jobs;
    for (std::string &dump : dumps->functions)
      jobs.push_back(
          guarded(source.path, "",
                  [this, &source, compiler, dump = std::move(dump), whole = dumps->whole](Report &part) {
                    return planFor(source, compiler.prepareForPolly(dump, whole), part);
                  }));
    return jobs;
  }

  Jobs planFor(const Source &source, const Result<IrModule> &module, Report &report) {
    if (!module)
      return fail(source.path, "", module.error(), report);
    const auto input = std::make_shared<const Input>(
        Input{source.path, *module, !source.language.empty(), source.flags.forPolly});
    if (module->size() > 0)
      anyDefined = true;
    if (!batch.function.empty() || !batch.region.empty()) {
      if (batch.functions(*input).empty())
        return {};
      anyChosen = true;
    }
    Result<std::vector<Task>> tasks = plan(*input);
    if (!tasks)
      return fail(source.path, "", tasks.error(), report);
    Jobs jobs;
    for (Task &task : *tasks)
      jobs.push_back(guarded(source.path, module->name(task.function), [this, input, task](Report &part) {
        const Program program = orAbandon(input->module.program(task.function));
        const Region region = orAbandon(findRegion(program, batch.region));
        const SharedBudget budget(Context::ofThisThread());
        task.run({*input, program, region}, part);
        return Jobs{};
      }));
    return jobs;
  }

  const Batch &batch;
  const Batch::Plan &plan;
  std::atomic<bool> anyDefined = false, anyChosen = false;
};

} // namespace

void Batch::declare(Options &options) {
  options.texts("FILE", "", files,
                "LLVM IR as text or bitcode (- is standard input), or C or C++; clang's flags follow --");
  options.text("-p,--project", "PATH", project,
               "A compile_commands.json, or its folder: all of its files, or the given ones");
  options.rest(compilerFlags);
  options.text("--function", "NAME", function, "Only this function");
  options.flag("--json", json, "Print one JSON object a line");
  options.number("-j,--jobs", threads, 1, 4096, "The number of threads (default: one for each core)");
  declareLimits(options, limits);
}

void Batch::declareRegion(Options &options) {
  options.text("--region", "ENTRY:EXIT", region, "Only the blocks from ENTRY up to, but without, EXIT");
}

Status Batch::run(const Plan &plan) const {
  if (files.empty() && project.empty())
    return complain("no input: name a file, or a project with -p");
  const Result<std::vector<Source>> sources = findSources(files, project, compilerFlags);
  if (!sources)
    return complain(sources.error().message);
  if (output != nullptr)
    if (const std::optional<Error> clash = output->spare(namedInputs(*sources, project)))
      return complain(clash->message);
  noteWhatIsLeftOut(*sources);
  return Run(*this, plan).finish(*sources);
}

Batch::Plan Batch::eachFunction(std::function<void(const Function &, Report &)> work) const {
  return [this, work = std::move(work)](const Input &input) {
    std::vector<Task> tasks;
    for (const std::size_t index : functions(input))
      tasks.push_back({index, work});
    return tasks;
  };
}

std::vector<std::size_t> Batch::functions(const Input &input) const {
  const IrModule &module = input.module;
  if (const std::optional<std::size_t> index = function.empty() ? std::nullopt : module.find(function))
    return {*index};
  const auto hasEntry = [&](std::size_t index) {
    const Result<Program> program = module.program(index);
    return program && findBlock(*program, splitRegion(*program, region).first) != none;
  };
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < module.size(); ++index) {
    const std::string &name = module.name(index);
    if (function.empty() ? input.compiled && isStandardLibrary(name)
                         : '@' + name != function && !sourceName(name).starts_with(function + '('))
      continue;
    if (region.empty() || !function.empty() || module.size() == 1 || hasEntry(index))
      chosen.push_back(index);
  }
  return chosen;
}

void Batch::fail(const std::string &path, std::string_view name, const Error &error, Report &report) const {
  const std::string where = name.empty() ? path : fmt::format("{}: {}", path, sourceName(name));
  if (error.kind == Error::Kind::Invalid) {
    const bool placed = name.empty() && (error.message.starts_with(path) || path == "-");
    report.reject(placed ? error.message : fmt::format("{}: {}", where, error.message));
    return;
  }
  if (json)
    report.text += line({{"file", path},
                         {"function", name.empty() ? Json() : Json(name)},
                         {"verdict", "unknown"},
                         {"reason", error.message},
                         {"why", nameOf(whyOf(error))}});
  else
    report.text += fmt::format("{}: unknown: {}\n", where, error.message);
  report.outcomes.push_back({Status::Unknown, error.message});
}

void declareLimits(Options &options, Limits &limits) {
  const auto readSeconds = [&limits](const std::string &text) -> std::string {
    double seconds = -1;
    const char *end = text.data() + text.size();
    if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds >= 0 && seconds <= 1e9))
      return fmt::format("'{}' is no number of seconds", text);
    limits.timeout = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
    return {};
  };
  options.number("--work", limits.work, 1, UINT64_MAX,
                 fmt::format("The deterministic budget of each function or set (default: {})", limits.work));
  options.custom(
      "--timeout", "SECONDS", readSeconds,
      fmt::format("The clock behind that budget; 0 is none (default: {})", limits.timeout.count() / 1000));
  options.flag("--audit", limits.audit, "Have isl answer again each question that can lose a point; slow");
}

void declareAssumptions(Options &options, std::optional<Assumptions> &target, const std::string &help) {
  const auto read = [&target](const std::string &list) -> std::string {
    target.emplace();
    for (std::size_t start = 0; list != "none" && start <= list.size();) {
      const std::string word = list.substr(start, list.find(',', start) - start);
      start += word.size() + 1;
      if (word == "nsw")
        target->nsw = true;
      else if (word == "finite")
        target->finite = true;
      else if (word == "nowrap")
        target->nowrap = true;
      else
        return fmt::format("'{}' is no assumption: give none, or some of nsw,finite,nowrap", word);
    }
    return {};
  };
  options.custom("--assume", "LIST", read, help);
}

} // namespace polydom::tool
