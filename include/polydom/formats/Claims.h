/// Reads claims from text: polydom's own JSON, Polly's print or jscop, told apart by content.
///
///   for (const WrittenClaim &written : *readClaims(text, "f.scops"))
///     if (written.function == program.name()) verify(*bindClaim(written, program));
///
/// Reading needs neither the program nor a context, so one file can be read once and bound on many threads.
#pragma once

#include "polydom/verify/Claim.h"

#include <set>

namespace polydom {

/// Longer claims files, and deeper nesting in JSON or in a parameter's expression, are refused.
inline constexpr std::size_t maxClaimsBytes = std::size_t{1} << 30;
inline constexpr unsigned maxClaimsNesting = 256;

/// The latest "version" of polydom's JSON, which claims in variables need. Those in counters are written as
/// version 1.
inline constexpr unsigned claimsVersion = 2;

enum class ClaimFormat : std::uint8_t { Json, PollyPrint, Jscop };

/// A piece of a claims file, and its place for messages: "f.scops:12" or "f.json:1: blocks[3]".
struct PlacedText {
  std::string text, place;
};

/// One claim, as it was written.
struct WrittenClaim {
  struct Parameter {
    std::string name;                 ///< Empty where parameters go by position.
    PlacedText value;                 ///< A value's name, or an expression as ScalarEvolution prints it.
    std::optional<bool> isUnsigned{}; ///< Where the text tells.
  };
  /// What the text takes for the variable of a loop.
  struct Variable {
    PlacedText header;
    std::string value; ///< Empty for the loop's counter.
    std::optional<bool> isUnsigned{};
  };
  enum class Dimensions : std::uint8_t {
    Counters,
    Variables,
    Unstated, ///< Counters, unless the name of a dimension suggests a variable.
  };
  struct Statement {
    std::string name; ///< Of a block, or of one of Polly's statements.
    PlacedText domain;
    bool exact = true;
    std::optional<bool> stores{}; ///< Whether it writes to an array, where the text tells.
  };
  /// Polly loads it before the region, but only for the parameter values in `context`.
  struct HoistedLoad {
    std::string statement, array;
    std::size_t dimensions = 0; ///< Of the statement, which may have no domain in the text.
    PlacedText context{};
  };

  ClaimFormat format = ClaimFormat::Json;
  std::string place;
  std::string file;        ///< The IR file that it was made for. May be empty.
  std::string function;    ///< Empty if the text does not say.
  std::string entry, exit; ///< Empty for the start and for the end of the function.
  bool loopOnly = false;   ///< As in Region.
  std::vector<Parameter> parameters;
  std::vector<Statement> statements;
  std::optional<PlacedText> context, promised; ///< As in Claim.
  std::vector<PlacedText> excluded;
  bool mayHoistLoads = false; ///< Also if they are not listed, as in jscop.
  std::vector<HoistedLoad> hoistedLoads{};
  /// Polly checks at run time that the arrays of one group do not overlap.
  std::vector<std::set<std::string>> aliasGroups{};
  std::set<std::string> writtenArrays{};
  /// Polly read a copy of the IR in which the blocks are b0, b1... and each local value has its `plainName`.
  bool plainNames = false;
  Dimensions dimensions = Dimensions::Counters;
  std::vector<Variable> variables{};
};

/// A name of letters and digits that Polly prints unchanged. Different names stay different.
std::string plainName(std::string_view name);
/// Likewise for a function or a global. LLVM knows some of those by name, so an ordinary name stays as it is.
std::string plainGlobalName(std::string_view name);

/// Errors start with `fileName` and the line. Blank text, or a print without SCoPs, holds no claim.
Result<std::vector<WrittenClaim>> readClaims(std::string_view text, std::string_view fileName);

/// Ties names to blocks and values, and parses the sets. What does not fit the program is an Invalid error
/// that names its place; what is only ambiguous becomes Claim::doubt. Expressions become new values, so the
/// claim's program may be an extended copy, with the same ids.
Result<Claim> bindClaim(const WrittenClaim &written, const Program &program,
                        const Context &context = Context::ofThisThread());

} // namespace polydom
