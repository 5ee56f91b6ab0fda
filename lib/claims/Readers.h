/// The readers of each kind of claims file. Like all code in this folder, they throw Abandoned on bad input.
#pragma once

#include "polydom/formats/Claims.h"
#include "support/Budget.h"

namespace polydom::formats {

[[noreturn]] inline void reject(std::string_view place, std::string_view cause) {
  throw Abandoned{{std::string(place).append(": ").append(cause)}};
}

/// Whether it has only digits, as LLVM calls a value or a block without a name.
inline bool isNumbered(std::string_view name) { return name.find_first_not_of("0123456789") == name.npos; }

/// Without the white space at either end.
std::string_view trim(std::string_view text);

/// Walks through the lines of a text.
class Lines {
public:
  Lines(std::string_view text, std::string_view fileName) : text(text), fileName(fileName) {}

  /// Moves to the next line that is not blank. False at the end of the text.
  bool next();
  /// Passes `count` bytes of `rest()`, so that `next` goes on behind them.
  void skip(std::size_t count);
  /// The current line, trimmed.
  std::string_view line() const { return current; }
  /// The text from the current line on.
  std::string_view rest() const { return text.substr(current.data() - text.data()); }
  /// "file:line", for the byte that is `offset` into `rest()`.
  std::string place(std::size_t offset = 0) const;
  std::string_view file() const { return fileName; }

private:
  std::string_view text, fileName, current;
  std::size_t position = 0, number = 0;
};

/// Whether this line begins a part of Polly's print.
bool startsPollyPrint(std::string_view line);
/// Reads that part: nothing for a region that is no SCoP.
std::optional<WrittenClaim> readPollyPrint(Lines &lines);

/// Whether this line begins a JSON object, or an array of them.
bool startsJson(std::string_view line);
/// Reads that value, which may be polydom's own or jscop.
void readJson(Lines &lines, std::vector<WrittenClaim> &claims);

/// Undo plainName and plainGlobalName.
std::string fromPlainName(std::string_view plain);
std::string fromPlainGlobalName(std::string_view plain);
/// The name of a block or value as it appears in Polly's sets: for_body for for.body.
std::string asPollyPrints(std::string_view name);
/// Sets the entry and the exit from Polly's name for a region, "%for.cond---%for.end".
void readRegionName(std::string_view name, WrittenClaim &claim);
/// Takes a name as LLVM prints it, %a.b or %"a\20b" or @g, from the front of `text`, and returns it without
/// sign, quotes and escapes. Nothing if there is no such name.
std::optional<std::string> takeName(std::string_view &text);

} // namespace polydom::formats
