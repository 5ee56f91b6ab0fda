/// The polydom command: reads the command line and runs one verb. The only file that sees CLI11.
#include "Interrupts.h"
#include "IrFile.h"
#include "Output.h"
#include "Verb.h"
#include "polydom/sets/AuditCounts.h"
#include "polydom/sets/Context.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>

namespace polydom::tool {
namespace {

struct Listing {
  const char *name;
  const char *summary; ///< Empty for a verb that the help leaves out.
  std::unique_ptr<Verb> (*make)();
};

constexpr Listing listings[] = {
    {trialVerbName, "", trialVerb},
    {"domains", "Print the iterations in which each block runs", domainsVerb},
    {"check", "Check that what enters each loop leaves it", checkVerb},
    {"verify", "Prove or refute domains: from a file, of Polly, or of ScalarEvolution", verifyVerb},
    {"regions", "List the largest regions whose domains are exact", regionsVerb},
    {"simplify", "Print isl sets in a smaller form", simplifyVerb},
    {"draw", "Draw a domain, a refuted claim, a gap or the control flow", drawVerb},
};

constexpr const char *exitStatuses = R"(Exit status:
  0  everything holds
  1  something is refuted
  2  bad input or usage
  3  nothing is refuted, but something is unknown or there was nothing to do
  4  an internal error

Run `polydom VERB --help` for the options of a verb.)";

Status runCommand(std::vector<std::string> arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  const std::vector<std::string> afterDashes(dashes + (dashes != arguments.end()), arguments.end());
  arguments.erase(dashes, arguments.end());

  CLI::App app("Builds exact iteration domains, and proves or refutes anybody else's.", "polydom");
  app.set_version_flag("--version", "polydom " POLYDOM_VERSION);
  app.get_formatter()->label("SUBCOMMAND", "VERB");
  app.require_subcommand(0, 1);
  std::vector<std::tuple<CLI::App *, std::unique_ptr<Verb>, bool>> verbs;
  for (const Listing &listing : listings) {
    CLI::App *command =
        app.add_subcommand(listing.name, listing.summary)->group(*listing.summary == 0 ? "" : "Verbs");
    std::unique_ptr<Verb> verb = listing.make();
    Options options(*command, afterDashes);
    verb->declare(options);
    verbs.emplace_back(command, std::move(verb), options.takesRest());
  }
  app.footer(exitStatuses);

  if (!arguments.empty() && !arguments.front().starts_with('-') &&
      std::ranges::find(listings, arguments.front(), &Listing::name) == std::end(listings))
    return complain("'" + arguments.front() + "' is no verb; see `polydom --help`");
  try {
    std::ranges::reverse(arguments); // CLI11 reads from the back.
    app.parse(arguments);
  } catch (const CLI::Success &request) {
    app.exit(request);
    return Status::Holds;
  } catch (const CLI::ParseError &error) {
    const std::vector<CLI::App *> chosen = app.get_subcommands();
    return complain(std::string(error.what()) + "; see `polydom " +
                    (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`");
  }
  for (const auto &[command, verb, takesRest] : verbs) {
    if (!command->parsed())
      continue;
    if (!afterDashes.empty() && !takesRest)
      return complain(command->get_name() + " takes nothing after --");
    const Status status = verb->run();
    if (const AuditCounts counts = auditCounts(); counts.audited + counts.unaudited > 0 && !Limits().audit)
      writeError("audit: isl answered " + std::to_string(counts.audited) +
                 " questions again, and gave up on " + std::to_string(counts.unaudited) + '\n');
    return status;
  }
  writeError(app.help());
  return Status::BadInput;
}

} // namespace

void Options::flag(const std::string &names, bool &target, const std::string &help) {
  app.add_flag_callback(names, [&target] { target = true; }, help);
}

void Options::custom(const std::string &names, const std::string &shape, const Reader &read,
                     const std::string &help) {
  const auto take = [names, read](const CLI::results_t &values) {
    for (const std::string &value : values)
      if (const std::string problem = read(value); !problem.empty())
        throw CLI::ValidationError(names, problem);
    return true;
  };
  app.add_option(names, take, help)->type_name(shape);
}

void Options::text(const std::string &names, const std::string &shape, std::string &target,
                   const std::string &help) {
  const auto read = [&target](const std::string &value) {
    target = value;
    return std::string();
  };
  custom(names, shape, read, help);
}

void Options::texts(const std::string &names, const std::string &shape, std::vector<std::string> &target,
                    const std::string &help) {
  const auto take = [&target](const CLI::results_t &values) {
    target = values;
    return true;
  };
  CLI::Option *option = app.add_option(names, take, help)->type_name(shape)->take_all();
  if (option->get_positional())
    option->expected(1, -1)->allow_extra_args();
}

void Options::number(const std::string &names, std::uint64_t &target, std::uint64_t least,
                     std::uint64_t greatest, const std::string &help) {
  const auto read = [&target, least, greatest](const std::string &value) -> std::string {
    const char *end = value.data() + value.size();
    const std::from_chars_result parsed = std::from_chars(value.data(), end, target);
    if (parsed.ec == std::errc() && parsed.ptr == end && least <= target && target <= greatest)
      return {};
    return "'" + value + "' is no whole number from " + std::to_string(least) + " to " +
           std::to_string(greatest);
  };
  custom(names, "N", read, help);
}

void Options::rest(std::vector<std::string> &target) {
  target = afterDashes;
  restTaken = true;
}

void Options::examples(const std::string &lines) { app.footer("Examples:\n" + lines); }

} // namespace polydom::tool

int main(int argc, char **argv) {
  using namespace polydom::tool;
  deferSignals();
  try {
    return static_cast<int>(runCommand({argv + 1, argv + argc}));
  } catch (const std::logic_error &failure) {
    complain(std::string("internal error: ") + failure.what());
    return static_cast<int>(Status::InternalError);
  } catch (const std::exception &failure) {
    return static_cast<int>(complain(failure.what()));
  }
}
