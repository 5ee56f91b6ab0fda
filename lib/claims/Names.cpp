// Names as LLVM and Polly print them.
#include "claims/Readers.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace polydom {
namespace {

constexpr std::string_view renamedGlobal = "polydom.plain.";

/// Whether LLVM prints the character in a name without quotes.
bool continuesName(unsigned char c) {
  return (c < 128 && std::isalnum(c) != 0) || c == '-' || c == '.' || c == '_' || c == '$';
}

} // namespace

std::string plainName(std::string_view name) {
  std::string plain = "v"; // No keyword of isl starts so.
  for (const unsigned char c : name) {
    if (c < 128 && std::isalnum(c) != 0 && c != 'Z')
      plain += static_cast<char>(c);
    else
      plain.append({'Z', "0123456789abcdef"[c / 16], "0123456789abcdef"[c % 16]});
  }
  return plain;
}

std::string plainGlobalName(std::string_view name) {
  // A leading \1 only tells LLVM not to mangle the name.
  if (std::ranges::all_of(name.substr(name.starts_with('\1') ? 1 : 0), continuesName) &&
      !name.starts_with(renamedGlobal))
    return std::string(name);
  return std::string(renamedGlobal) + plainName(name);
}

namespace formats {

std::string fromPlainName(std::string_view plain) {
  std::string name;
  for (std::size_t i = 1; i < plain.size(); ++i) {
    unsigned char c = plain[i];
    if (c == 'Z' && i + 2 < plain.size()) {
      std::from_chars(&plain[i + 1], &plain[i + 2] + 1, c, 16);
      i += 2;
    }
    name += static_cast<char>(c);
  }
  return name;
}

std::string fromPlainGlobalName(std::string_view plain) {
  return plain.starts_with(renamedGlobal) ? fromPlainName(plain.substr(renamedGlobal.size()))
                                          : std::string(plain);
}

std::optional<std::string> takeName(std::string_view &text) {
  if (text.size() < 2 || (text[0] != '%' && text[0] != '@'))
    return std::nullopt;
  std::size_t end = 1;
  std::string name;
  if (text[1] == '"') {
    for (end = 2; end < text.size() && text[end] != '"'; ++end) {
      unsigned char c = text[end];
      if (c == '\\' && text.substr(end).starts_with("\\\\"))
        ++end;
      else if (c == '\\' && end + 2 < text.size())
        end = std::from_chars(&text[end + 1], &text[end + 2] + 1, c, 16).ptr - text.data() - 1;
      name += static_cast<char>(c);
    }
    if (end++ == text.size())
      return std::nullopt;
  } else {
    while (end < text.size() && continuesName(text[end]))
      name += text[end++];
  }
  if (name.empty())
    return std::nullopt;
  text.remove_prefix(end);
  return name;
}

std::string asPollyPrints(std::string_view name) {
  std::string printed;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name.substr(i).starts_with("=>")) {
      printed += "TO";
      ++i;
    } else if (name[i] == ' ') {
      printed += "__";
    } else {
      printed += name[i] == '.' || name[i] == '"' || name[i] == '+' ? '_' : name[i];
    }
  }
  return printed;
}

void readRegionName(std::string_view name, WrittenClaim &claim) {
  const auto whole = [&](std::string_view text) {
    const std::optional<std::string> block = takeName(text);
    if (!block || !text.empty())
      reject(claim.place, "the region '" + std::string(name) + "' is not of the form %ENTRY---%EXIT");
    return *block;
  };
  constexpr std::string_view toEnd = "---FunctionExit";
  if (name.ends_with(toEnd)) {
    claim.entry = whole(name.substr(0, name.size() - toEnd.size()));
    return;
  }
  const std::size_t dashes = name.find("---%", name.starts_with("%\"") ? name.find('"', 2) : 0);
  claim.exit = whole(dashes == name.npos ? "" : name.substr(dashes + 3));
  claim.entry = whole(name.substr(0, dashes));
}

} // namespace formats
} // namespace polydom
