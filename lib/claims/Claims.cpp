#include "claims/Readers.h"

#include <algorithm>

namespace polydom {
namespace formats {

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

bool Lines::next() {
  while (position < text.size()) {
    number += position == 0 || text[position - 1] == '\n' || text[position - 1] == '\r';
    std::size_t end = position;
    while (end < text.size() && text[end] != '\n' && text[end] != '\r')
      ++end;
    current = text.substr(position, end - position);
    position = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    // Files that were joined keep their byte-order marks.
    if (current.starts_with("\xEF\xBB\xBF"))
      current.remove_prefix(3);
    if (current = trim(current); !current.empty())
      return true;
  }
  return false;
}

void Lines::skip(std::size_t count) {
  number += std::ranges::count(rest().substr(0, count), '\n');
  position = current.data() - text.data() + count;
}

std::string Lines::place(std::size_t offset) const {
  return std::string(fileName) + ':' +
         std::to_string(number + std::ranges::count(rest().substr(0, offset), '\n'));
}

namespace {

/// Whether a line outside every claim looks like what is left of one, rather than like a line of a log.
bool isFragment(std::string_view line) {
  return line.starts_with('"') || line.starts_with('}') || line.starts_with("Domain :=") ||
         line.starts_with("Region: ") || line.find("] -> {") != line.npos ||
         line.find("\"domain\"") != line.npos;
}

std::vector<WrittenClaim> readAll(std::string_view text, std::string_view fileName) {
  if (text.size() > maxClaimsBytes)
    reject(fileName, "the file is larger than " + std::to_string(maxClaimsBytes) + " bytes");
  if (text.find('\0') != text.npos)
    reject(fileName, "the file is binary or in UTF-16; claims are UTF-8 text");
  std::vector<WrittenClaim> claims;
  std::string firstStray;
  bool recognised = false;
  for (Lines lines(text, fileName); lines.next();) {
    if (startsJson(lines.line())) {
      readJson(lines, claims);
      recognised = true;
    } else if (startsPollyPrint(lines.line())) {
      if (std::optional<WrittenClaim> claim = readPollyPrint(lines))
        claims.push_back(std::move(*claim));
      recognised = true;
    } else if (isFragment(lines.line())) {
      reject(lines.place(), "this line belongs to a claim whose beginning is missing");
    } else if (firstStray.empty()) {
      firstStray = lines.place();
    }
  }
  if (!recognised && !firstStray.empty())
    reject(firstStray, "this is neither the JSON of `polydom domains`, nor Polly's print, nor jscop");
  return claims;
}

} // namespace
} // namespace formats

Result<std::vector<WrittenClaim>> readClaims(std::string_view text, std::string_view fileName) {
  return orError([&] { return formats::readAll(text, fileName); });
}

} // namespace polydom
