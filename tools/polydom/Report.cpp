#include "Report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace polydom::tool {
namespace {

/// A reason without its names and sets, so that like reasons are counted together.
///   "block 'a.b' branches on %x" becomes "block ... branches on ..."
std::string kindOf(std::string_view reason) {
  std::string kind;
  for (std::size_t at = 0; at < reason.size() && reason[at] != '\n';) {
    const char c = reason[at];
    std::size_t end = at;
    if (at == 0 || std::isalnum(static_cast<unsigned char>(reason[at - 1])) == 0) {
      if (c == '%' || c == '@')
        end = std::min(reason.find_first_of(" ,;:)", at), reason.size());
      else if (c == '\'' || c == '"' || c == '`' || c == '{')
        end = reason.find(c == '{' ? '}' : c, at + 1) + 1;
    }
    if (end > at + 1) {
      kind += "...";
      at = end;
    } else {
      kind += reason[at++];
    }
  }
  return kind;
}

} // namespace

Outcome Outcome::of(Verdict verdict, std::string reason) {
  if (verdict == Verdict::Unknown)
    return {Status::Unknown, std::move(reason)};
  return {verdict == Verdict::Proved ? Status::Holds : Status::Refuted};
}

void Report::reject(std::string message) {
  messages.push_back(std::move(message));
  outcomes.push_back({Status::BadInput});
}

void Summary::add(const Outcome &outcome) {
  ++counts[static_cast<std::size_t>(outcome.status)];
  if (outcome.status == Status::Unknown)
    ++reasons[kindOf(outcome.reason)];
}

std::size_t Summary::size() const {
  return count(Status::Holds) + count(Status::Refuted) + count(Status::Unknown) + count(Status::BadInput) +
         count(Status::InternalError);
}

std::size_t Summary::loopCount() const {
  std::size_t total = 0;
  for (const auto &[kind, times] : loops)
    total += times;
  return total;
}

Status Summary::status() const {
  for (const Status status :
       {Status::InternalError, Status::BadInput, Status::Refuted, Status::Unknown, Status::Holds})
    if (count(status) > 0)
      return status;
  return Status::Unknown;
}

std::string Summary::headline() const {
  std::string line = fmt::format("{}: {} {}", counted(size() - count(Status::BadInput), noun),
                                 count(Status::Holds), success);
  if (count(Status::Refuted) > 0)
    line += fmt::format(", {} refuted", count(Status::Refuted));
  if (count(Status::Unknown) > 0)
    line += fmt::format(", {} unknown", count(Status::Unknown));
  if (count(Status::BadInput) > 0)
    line += "; " + counted(count(Status::BadInput), "bad input");
  if (count(Status::InternalError) > 0)
    line += "; " + counted(count(Status::InternalError), "internal error");
  return line;
}

std::string Summary::lines() const {
  std::vector<std::pair<std::string, std::size_t>> ranked(reasons.begin(), reasons.end());
  std::ranges::stable_sort(ranked, [](const auto &a, const auto &b) { return a.second > b.second; });
  std::string text = headline() + '\n';
  for (const auto &[reason, times] : ranked)
    text += fmt::format("{:>7} unknown: {}\n", times, reason);
  std::string kinds;
  for (const std::string_view kind :
       {loopWithoutGap, loopWithClosedGap, loopAssumedToEnd, loopRefuted, loopUnknown})
    if (loops.contains(kind))
      kinds += fmt::format("{}{} {}", kinds.empty() ? "" : ", ", loops.at(kind), kind);
  return kinds.empty() ? text : fmt::format("{}{}: {}\n", text, counted(loopCount(), "loop"), kinds);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace polydom::tool
