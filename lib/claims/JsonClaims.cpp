// Reads the JSON of `polydom domains`, and jscop. Unknown fields are ignored.
#include "claims/Readers.h"

#include <nlohmann/json.hpp>

namespace polydom::formats {
namespace {

using Json = nlohmann::json;

/// A JSON value and its place. Asking for the wrong type rejects the file.
class Node {
public:
  Node(const Json &json, std::string place, char separator = '.')
      : json(json), where(std::move(place)), separator(separator) {}

  const std::string &place() const { return where; }
  bool isText() const { return json.is_string(); }
  bool has(const char *key) const {
    expect(json.is_object(), "an object");
    return json.contains(key) && !json[key].is_null();
  }
  Node operator[](const char *key) const {
    if (!has(key))
      reject(where, std::string("the field \"") + key + "\" is missing");
    return {json[key], where + (separator == '.' ? "." : ": ") + key};
  }
  PlacedText placedText() const {
    expect(isText(), "a string");
    return {json.get<std::string>(), where};
  }
  std::string text(const char *key) const { return has(key) ? (*this)[key].placedText().text : ""; }
  bool flag() const {
    expect(json.is_boolean(), "true or false");
    return json.get<bool>();
  }
  std::optional<bool> flag(const char *key) const {
    return has(key) ? std::optional((*this)[key].flag()) : std::nullopt;
  }
  std::uint64_t number() const {
    expect(json.is_number_unsigned(), "a whole number");
    return json.get<std::uint64_t>();
  }
  std::vector<Node> list(const char *key) const {
    std::vector<Node> items;
    if (!has(key))
      return items;
    const Node array = (*this)[key];
    array.expect(array.json.is_array(), "an array");
    for (const Json &item : array.json)
      items.emplace_back(item, array.where + '[' + std::to_string(items.size()) + ']');
    return items;
  }

private:
  void expect(bool holds, const char *what) const {
    if (!holds)
      reject(where, std::string("expected ") + what + ", not " +
                        (json.is_number() ? json.dump() : json.type_name()));
  }

  const Json &json;
  std::string where;
  char separator;
};

WrittenClaim::Dimensions readDimensions(const Node &object) {
  using enum WrittenClaim::Dimensions;
  const bool hasVersion = object.has("version");
  const std::uint64_t version = hasVersion ? object["version"].number() : claimsVersion;
  if (version == 0 || version > claimsVersion)
    reject(object.place(), "the claims have version " + std::to_string(version) +
                               ", and this release reads versions 1 to " + std::to_string(claimsVersion));
  if (!object.has("dimensions"))
    return hasVersion ? Counters : Unstated;
  const auto [word, place] = object["dimensions"].placedText();
  if (word == "counters")
    return Counters;
  if (word != "variables")
    reject(place, R"(expected "variables" or "counters", not ")" + word.substr(0, 200) + '"');
  if (version == 1)
    reject(place, "claims of version 1 are in counters; those in variables have version 2");
  return Variables;
}

WrittenClaim readOwn(const Node &object) {
  const WrittenClaim::Dimensions dimensions = readDimensions(object);
  const bool inVariables = dimensions == WrittenClaim::Dimensions::Variables;
  WrittenClaim claim{.place = object.place(),
                     .file = object.text("file"),
                     .function = object.text("function"),
                     .entry = object.text("entry"),
                     .exit = object.text("exit"),
                     .loopOnly = object.flag("loop").value_or(false),
                     .dimensions = dimensions};
  if (inVariables)
    for (const Node &variable : object.list("variables"))
      claim.variables.push_back(
          {variable["header"].placedText(), variable.text("value"), variable.flag("unsigned")});
  for (const Node &parameter : object.list("parameters")) {
    const PlacedText name = (parameter.isText() ? parameter : parameter["name"]).placedText();
    const bool bound = !parameter.isText() && parameter.has("value");
    claim.parameters.push_back({name.text, bound ? parameter["value"].placedText() : name});
    if (inVariables && !parameter.isText())
      claim.parameters.back().isUnsigned = parameter.flag("unsigned");
  }
  for (const Node &block : object.list("blocks"))
    claim.statements.push_back({.name = block["name"].placedText().text,
                                .domain = {block["domain"].placedText().text, block.place()},
                                .exact = block.flag("exact").value_or(true)});
  if (object.has("context"))
    claim.context = object["context"].placedText();
  for (const Node &exclusion : object.list("excluded")) {
    // Inside an upper bound of undefined behaviour the domains still speak of the defined executions.
    const bool mayBeUndefined = !exclusion.isText() && exclusion.has("exact") && !exclusion["exact"].flag() &&
                                exclusion.has("reason") &&
                                exclusion["reason"].placedText().text == "undefined";
    if (!mayBeUndefined)
      claim.excluded.push_back((exclusion.isText() ? exclusion : exclusion["set"]).placedText());
  }
  return claim;
}

/// Only the name of the file, "f___%for.cond---%for.end.jscop", tells the function.
WrittenClaim readJscop(const Node &object, std::string_view fileName) {
  WrittenClaim claim{.format = ClaimFormat::Jscop, .place = object.place(), .mayHoistLoads = true};
  const std::string region = object["name"].placedText().text;
  readRegionName(region, claim);
  fileName.remove_prefix(fileName.rfind('/') + 1);
  if (const std::size_t end = fileName.rfind("___" + region + ".jscop"); end != fileName.npos)
    claim.function = fileName.substr(0, end);
  claim.promised = object["context"].placedText();
  for (const Node &statement : object.list("statements"))
    claim.statements.push_back({.name = statement["name"].placedText().text,
                                .domain = {statement["domain"].placedText().text, statement.place()}});
  return claim;
}

/// The length of the value at the current line, found by its brackets alone.
std::size_t measureValue(const Lines &lines) {
  const std::string_view text = lines.rest();
  unsigned depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quoted && c == '\n')
      reject(lines.place(i), "the JSON is cut short inside a string");
    if (quoted && c == '\\')
      ++i;
    else if (c == '"')
      quoted = !quoted;
    else if (!quoted && (c == '{' || c == '[') && ++depth > maxClaimsNesting)
      reject(lines.place(i), "the JSON nests deeper than " + std::to_string(maxClaimsNesting) + " levels");
    else if (!quoted && (c == '}' || c == ']') && --depth == 0)
      return i + 1;
  }
  reject(lines.place(trim(text).size()), "the JSON that starts at " + lines.place() + " is cut short");
}

Json parseValue(const Lines &lines, std::string_view text) {
  // The library's messages start with an id and, for syntax, a position within `text`.
  const auto cause = [](std::string_view message, std::string_view after) {
    return "invalid JSON: " + std::string(message.substr(message.find(after) + after.size(), 200));
  };
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::parse_error &error) {
    reject(lines.place(error.byte - 1), cause(error.what(), ": "));
  } catch (const Json::exception &error) {
    reject(lines.place(), cause(error.what(), "] "));
  }
}

} // namespace

bool startsJson(std::string_view line) {
  if (!line.starts_with('['))
    return line.starts_with('{');
  // Lines of a log may start with a bracket too: "[3/7] Building".
  const std::string_view rest = trim(line.substr(1));
  return rest.empty() || rest == "]" || rest.starts_with('{') || rest.starts_with('[');
}

void readJson(Lines &lines, std::vector<WrittenClaim> &claims) {
  const std::size_t size = measureValue(lines);
  const Json value = parseValue(lines, lines.rest().substr(0, size));
  const auto read = [&](const Node &object) {
    if (object.has("statements"))
      claims.push_back(readJscop(object, lines.file()));
    else if (object.has("blocks") || object.has("reason")) // With a reason, `domains` had no answer.
      claims.push_back(readOwn(object));
    else
      reject(object.place(), "the object has neither \"blocks\" nor, as jscop has, \"statements\"");
  };
  const std::string place = lines.place();
  if (value.is_object())
    read({value, place, ':'});
  else
    for (std::size_t i = 0; i < value.size(); ++i)
      read({value[i], place + ": [" + std::to_string(i) + ']'});
  lines.skip(size);
}

} // namespace polydom::formats
