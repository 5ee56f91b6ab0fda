// Reads what `opt -polly-print-scops` prints. Indentation is ignored, and so are the parts that say nothing
// about domains: shapes, schedules, and the Defined Behavior Context, which also excludes defined executions.
#include "claims/Readers.h"

#include <algorithm>

namespace polydom::formats {
namespace {

constexpr std::string_view heading = "Printing analysis 'Polly - Create polyhedral description of Scops'";
constexpr std::string_view functionLabel = "Function: ";

/// The arrays that an access or an alias group names, as in `{ Stmt_a[i0] -> MemRef_A[i0] }`.
std::set<std::string> arraysIn(std::string_view line) {
  std::set<std::string> arrays;
  for (const std::string_view before : {"{ MemRef", "-> MemRef"})
    for (std::size_t at = 0; (at = line.find(before, at)) != line.npos;) {
      at += before.find('M');
      arrays.emplace(line.substr(at, line.find('[', at) - at));
    }
  return arrays;
}

class ScopReader {
public:
  explicit ScopReader(Lines &lines) : lines(lines) {
    claim.format = ClaimFormat::PollyPrint;
    claim.place = lines.place();
    claim.function = fromPlainGlobalName(lines.line().substr(functionLabel.size()));
  }

  WrittenClaim read() {
    readPreamble();
    readStatements();
    return std::move(claim);
  }

private:
  std::string_view nextLine() {
    if (!lines.next() || startsPollyPrint(lines.line()))
      reject(lines.place(), "the SCoP that starts at " + claim.place + " is cut short");
    return lines.line();
  }

  PlacedText nextSet() {
    std::string_view set = nextLine();
    if (set.ends_with(';'))
      set.remove_suffix(1);
    if (!set.ends_with('}'))
      reject(lines.place(), "the set is cut short");
    return {std::string(set), lines.place()};
  }

  /// "p2: %n" binds the third parameter.
  void readParameter(std::string_view line) {
    const std::size_t colon = line.find_first_not_of("0123456789", 1);
    if (colon == 1 || colon == line.npos || line[colon] != ':')
      return;
    if (const std::string label = 'p' + std::to_string(claim.parameters.size());
        line.substr(0, colon) != label)
      reject(lines.place(), "expected the parameter " + label);
    claim.parameters.push_back({.value = {std::string(trim(line.substr(colon + 1))), lines.place()}});
  }

  /// The access, `[n] -> { Stmt_a[i0, i1] -> MemRef_A[0] }`, and its Execution Context.
  void readHoistedLoad() {
    const PlacedText access = nextSet();
    const std::size_t name = access.text.find("{ Stmt"), open = access.text.find('[', name),
                      close = access.text.find(']', open);
    const std::set<std::string> arrays = arraysIn(access.text);
    if (close == std::string::npos || arrays.empty())
      reject(access.place, "cannot read the access of the hoisted load");
    const std::string_view tuple = std::string_view(access.text).substr(open + 1, close - open - 1);
    constexpr std::string_view label = "Execution Context: ";
    if (!nextLine().starts_with(label))
      reject(lines.place(), "the hoisted load has no Execution Context");
    claim.hoistedLoads.push_back(
        {.statement = access.text.substr(name + 2, open - name - 2),
         .array = *arrays.begin(),
         .dimensions = tuple.empty() ? 0 : static_cast<std::size_t>(std::ranges::count(tuple, ',') + 1),
         .context = {std::string(lines.line().substr(label.size())), lines.place()}});
  }

  /// A load that never runs has just a line "Class Pointer".
  void readInvariantAccesses() {
    for (std::string_view line; (line = nextLine()) != "}";) {
      claim.mayHoistLoads = true;
      if (line.starts_with("ReadAccess :="))
        readHoistedLoad();
    }
  }

  void readPreamble() {
    for (std::string_view line; (line = nextLine()) != "Statements {";) {
      if (line.starts_with("Region: "))
        readRegionName(line.substr(8), claim);
      else if (line == "Context:")
        claim.promised = nextSet();
      else if (line == "Assumed Context:")
        claim.context = nextSet();
      else if (line == "Invalid Context:")
        claim.excluded.push_back(nextSet());
      else if (line == "Invariant Accesses: {")
        readInvariantAccesses();
      else if (line.starts_with("[["))
        claim.aliasGroups.push_back(arraysIn(line));
      else if (line.starts_with('p'))
        readParameter(line);
    }
    for (const auto &[present, label] : {std::pair{!claim.entry.empty(), "Region"},
                                         {claim.promised.has_value(), "Context"},
                                         {claim.context.has_value(), "Assumed Context"},
                                         {!claim.excluded.empty(), "Invalid Context"}})
      if (!present)
        reject(claim.place, std::string("the SCoP has no ") + label);
  }

  void readStatements() {
    std::string_view name; // Of the statement whose domain is yet to come.
    for (std::string_view line; (line = nextLine()) != "}";) {
      if (line.starts_with("Stmt")) {
        if (!name.empty())
          break;
        name = line;
      } else if (line == "Domain :=") {
        if (name.empty())
          reject(lines.place(), "the domain belongs to no statement");
        claim.statements.push_back({.name = std::string(name), .domain = nextSet(), .stores = false});
        name = {};
      } else if (line == "Instructions {") {
        while (nextLine() != "}")
          continue;
      } else if (line.find("WriteAccess :=") != line.npos && line.ends_with("[Scalar: 0]") &&
                 !claim.statements.empty()) {
        claim.statements.back().stores = true;
        claim.writtenArrays.merge(arraysIn(nextLine()));
      }
    }
    if (!name.empty())
      reject(lines.place(), "the statement " + std::string(name) + " has no domain");
  }

  Lines &lines;
  WrittenClaim claim;
};

} // namespace

bool startsPollyPrint(std::string_view line) {
  return line.starts_with(functionLabel) || line.starts_with(heading) ||
         (line.size() > 1 && heading.starts_with(line));
}

std::optional<WrittenClaim> readPollyPrint(Lines &lines) {
  // Warnings on the other stream may stand between a heading and its answer.
  for (const std::string place = lines.place(); !lines.line().starts_with(functionLabel);) {
    if (lines.line() == "Invalid Scop!")
      return std::nullopt;
    if (!lines.next() || lines.line().starts_with(heading))
      reject(place, "the print is cut short after this heading");
  }
  return ScopReader(lines).read();
}

} // namespace polydom::formats
