/// `polydom draw`: one picture of one function, on standard output.
#include "ClaimSource.h"
#include "Output.h"
#include "Wording.h"
#include "polydom/formats/Draw.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace polydom::tool {
namespace {

std::vector<std::string> atCommas(const std::string &list) {
  std::vector<std::string> items;
  for (const auto item : std::views::split(list, ','))
    items.emplace_back(item.begin(), item.end());
  return items;
}

class DrawVerb : public Verb {
public:
  void declare(Options &options) override {
    batch.declare(options);
    batch.declareRegion(options);
    options.text("--block", "NAME", block, "SVG of the points of this block's domain");
    options.text("--gap", "HEADER", header,
                 "SVG of the gap of the loop with this header, over two parameters");
    source.declare(options);
    options.flag("--graph", graph, "DOT of the control flow, with the domains");
    options.custom(
        "--at", "NAME=VALUE,...", [this](const std::string &list) { return readValues(list); },
        "Values of parameters, and of loop variables or the counters i0, i1...; for an axis, where to look");
    options.custom(
        "--axes", "X[,Y]", [this](const std::string &list) { return readAxes(list); },
        "The parameters, loop variables or counters along the axes");
    options.number("--columns", columns, 1, 1000, "The most points across (default: 32)");
    options.number("--rows", rows, 1, 1000, "The most points upwards (default: 16)");
    options.flag("--exact", exact, "Model every wrap");
    options.examples("  polydom draw kernel.c --block for.body3 --at n=6 > domain.svg\n"
                     "  polydom draw kernel.c --polly > refutation.svg\n"
                     "  polydom draw kernel.ll --function scale --graph | dot -Tsvg > graph.svg");
  }

  Status run() override {
    view.columns = static_cast<unsigned>(columns);
    view.rows = static_cast<unsigned>(rows);
    if (std::ranges::count(std::array{!block.empty(), !header.empty(), graph}, true) + source.given() != 1)
      return complain("draw needs one of --block, --gap, --graph, --claims and --polly");
    if (batch.files.size() > 1 || (batch.files.empty() && !batch.project.empty()) || batch.json)
      return complain("draw makes one picture, of one file, and no JSON");
    if (source.given() > 0)
      return drawFirstRefutation();
    return batch.run([this](const Input &input) -> Result<std::vector<Task>> {
      std::vector<Task> tasks;
      std::vector<std::string> names;
      for (const std::size_t index : batch.functions(input)) {
        tasks.push_back({index, [this](const Function &function, Report &report) {
                           report.text = draw(function);
                           report.outcomes.push_back({Status::Holds});
                         }});
        names.push_back(input.module.name(index));
      }
      if (tasks.size() > 1)
        return Error{"choose one function with --function: " + listed(names)};
      return tasks;
    });
  }

private:
  Status drawFirstRefutation() {
    batch.threads = 1;
    batch.success = "seen";
    bool drawn = false;
    const Status status =
        source.run(batch, [&](const Function &function, const Claim &claim, Report &report) {
          report.outcomes.push_back({Status::Holds});
          const Verification result = drawn ? Verification() : answerOf(verify(claim));
          if (!result.witness)
            return;
          const Result<std::string> picture = drawRefutation(
              claim, result, titled(function, blockText(claim.program, result.witness->block)));
          if (picture || picture.error().kind == Error::Kind::Invalid)
            report.text = answerOf(picture);
          else
            report.messages.push_back(titleOf(function) + ": " + picture.error().message);
          drawn = picture.ok();
        });
    if (status == Status::BadInput)
      return status;
    if (drawn)
      return Status::Holds;
    complain("there is no refutation to draw; see `polydom verify`");
    return Status::Unknown;
  }

  std::string readValues(const std::string &list) {
    for (const std::string &item : atCommas(list)) {
      const std::size_t equals = item.find('=');
      Integer value;
      if (equals == item.npos || value.set_str(item.substr(equals + 1), 10) != 0)
        return fmt::format("'{}' is not like n=8", item);
      view.at[item.substr(0, equals)] = value;
    }
    return {};
  }

  std::string readAxes(const std::string &list) {
    const std::vector<std::string> names = atCommas(list);
    if (names.empty() || names.size() > 2)
      return "give one or two names, such as i0,n";
    view.x = names.front();
    view.y = names.size() > 1 ? names.back() : "";
    return {};
  }

  /// Whether the view names a counter, such as i0.
  bool asksForCounters() const {
    const auto isCounter = [](const std::string &name) {
      return name.size() > 1 && name[0] == 'i' && name.find_first_not_of("0123456789", 1) == name.npos;
    };
    return isCounter(view.x) || isCounter(view.y) ||
           std::ranges::any_of(std::views::keys(view.at), isCounter);
  }

  View titled(const Function &function, const std::string &subject) const {
    View result = view;
    result.title = sourceName(function.program.name()) + ": " + subject;
    return result;
  }

  /// The entry for the named block, or an error that lists the choices.
  template <class Entry>
  static const Entry &choose(const Program &program, const std::vector<Entry> &entries, BlockId Entry::*key,
                             const std::string &name, const char *noun) {
    std::vector<std::string> names;
    for (const Entry &entry : entries) {
      names.push_back(program.block(entry.*key).name);
      if (name == names.back() || name == '%' + names.back())
        return entry;
    }
    throw Abandoned{{fmt::format("there is no {} '{}'{}{}", noun, name, names.empty() ? "" : "; there are ",
                                 listed(names))}};
  }

  std::string draw(const Function &function) const {
    const Program &program = function.program;
    const DomainOptions options{
        .region = function.region, .exact = exact, .variables = header.empty() && !asksForCounters()};
    if (!header.empty()) {
      const LoopChecks checks = answerOf(checkLoops(program, options, {}));
      const LoopCheck &loop = choose(program, checks.loops, &LoopCheck::header, header, "loop header");
      return answerOf(drawGap(loop, checks.parameters,
                              titled(function, "the loop at " + blockText(program, loop.header))));
    }
    const Domains domains = answerOf(buildDomains(program, options));
    if (graph)
      return drawControlFlow(program, domains);
    const BlockDomain &entry = choose(program, domains.blocks, &BlockDomain::block, block, "block");
    View shown = titled(function, blockText(program, entry.block));
    shown.at.merge(computedValues(program, domains.parameters, shown.at));
    return answerOf(drawDomain(domains, entry.block, shown));
  }

  Batch batch;
  ClaimSource source;
  View view;
  std::string block, header;
  std::uint64_t columns = view.columns, rows = view.rows;
  bool graph = false, exact = false;
};

} // namespace

std::unique_ptr<Verb> drawVerb() { return std::make_unique<DrawVerb>(); }

} // namespace polydom::tool
