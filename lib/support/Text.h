/// Small pieces of text that messages, reports and printed programs share.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace polydom {

/// "a, b, c", from the text of each item.
template <class Items, class TextOf = std::identity>
std::string listed(const Items &items, const TextOf &textOf = {}) {
  std::string text;
  for (const char *separator = ""; const auto &item : items) {
    text.append(separator).append(std::invoke(textOf, item));
    separator = ", ";
  }
  return text;
}

/// Printable ASCII only. Other bytes, and those in `also`, are written as LLVM writes them: \0A.
inline std::string escaped(std::string_view text, std::string_view also = "") {
  std::string out;
  for (const unsigned char c : text)
    if (c < ' ' || c > '~' || also.find(static_cast<char>(c)) != also.npos)
      out += {'\\', "0123456789ABCDEF"[c / 16], "0123456789ABCDEF"[c % 16]};
    else
      out += static_cast<char>(c);
  return out;
}

} // namespace polydom
