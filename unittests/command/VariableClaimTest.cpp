#include "Command.h"

namespace polydom::tool {
namespace {

using nlohmann::json;

constexpr const char *source = R"(
void use(int);
void interior(int n) { for (int i = 2; i < n; i++) use(i); }
void whole(int n) { for (int i = 0; i < n; i++) use(i); }
void round_(unsigned char first) { for (unsigned char k = first; k != 2; k++) use(k); }
void straight(unsigned n) { if (n > 7) use(0); }
void tiles(int n) {
  for (int t = n; t > 0; t -= 8)
    for (int i = t - 8 > 0 ? t - 8 : 0; i < t; i++) use(i);
}
)";

class VariableClaim : public CommandTest {
protected:
  static std::string claim(const char *function, const char *domain,
                           json fields = {{"dimensions", "variables"}}) {
    fields["function"] = function;
    fields["blocks"] = json::array({{{"name", "for.body"}, {"domain", domain}}});
    return fields.dump();
  }
  Finished verify(const std::string &claims, Words words = {}) const {
    words.insert(words.begin(), {"verify", file, "--claims", "-"});
    return polydom(words, claims);
  }
  std::string file = write("loops.c", source);
};

TEST_F(VariableClaim, SaysWhatItsDimensionsAre) {
  const char *inVariables = "[n] -> { S[i] : 2 <= i < n }", *inCounters = "[n] -> { [i] : 0 <= i < n - 2 }";
  const struct {
    std::string claim;
    int status;
    const char *shown;
  } cases[] = {
      {claim("interior", inVariables), 0, "proved"},
      {claim("interior", inCounters), 1, "refuted"},
      {claim("interior", inCounters, {{"dimensions", "counters"}}), 0, "proved"},
      {claim("interior", inCounters, {{"version", 1}}), 0, "proved"},
      {claim("interior", inCounters, {{"version", 2}}), 0, "proved"},
      {claim("interior", inCounters, {}), 3, "\"dimensions\""},
      {claim("interior", inVariables, {}), 3, "\"dimensions\""},
      {claim("interior", "[n] -> { [c] : 0 <= c < n - 2 }", {}), 0, "proved"},
      {claim("whole", "[n] -> { [i] : 0 <= i < n }", {}), 0, "proved"},
      {claim("interior", inVariables, {{"dimensions", "values"}}), 2, "dimensions: expected \"variables\""},
      {claim("interior", inVariables, {{"dimensions", 1}}), 2, "dimensions: expected a string"},
      {claim("interior", inVariables, {{"dimensions", "variables"}, {"version", 1}}), 2, "version 2"},
  };
  for (const auto &[text, status, shown] : cases) {
    const Finished finished = verify(text);
    EXPECT_EQ(finished.status, status) << text;
    EXPECT_THAT(finished.output + finished.errors, HasSubstr(shown)) << text;
  }
}

TEST_F(VariableClaim, IsWhatDomainsWrites) {
  const std::string saved = polydom({"domains", file, "--json", "--variables"}).output;
  EXPECT_EQ(verify(saved).status, 0);
  const std::vector<json> objects = objectsOf(saved);
  ASSERT_EQ(objects.size(), 5U);
  for (const json &object : objects)
    EXPECT_TRUE(object["version"] == 2 && object["dimensions"] == "variables") << object;
  const json ring = *std::ranges::find(
      objects, "round_", [](const json &object) { return object["function"].get<std::string>(); });
  EXPECT_EQ(ring["parameters"][0]["unsigned"], true);
  EXPECT_EQ(ring["variables"][0]["name"], "k");
  for (const auto &[field, value, shown] :
       {std::tuple("/parameters/0/unsigned", json(false), "unsigned in the source"),
        {"/variables/0/unsigned", json(false), "unsigned in the source"},
        {"/variables/0/value", json(), "not by its counter"},
        {"/variables/0/header", json("entry"), "heads no loop"}}) {
    json changed = ring;
    changed[json::json_pointer(field)] = value;
    const Finished finished = verify(changed.dump());
    EXPECT_EQ(finished.status, 2) << field;
    EXPECT_THAT(finished.output + finished.errors, HasSubstr(shown));
  }
  for (const json &object : answers({"domains", file}))
    EXPECT_TRUE(object["version"] == 1 && !object.contains("dimensions") && !object.contains("variables") &&
                !object["parameters"][0].contains("unsigned"))
        << object;
}

TEST_F(VariableClaim, HasWitnessesThatReplayAndCanBeDrawn) {
  const std::string right =
      "[first] -> { [k] : (first <= k < 2 or (first > 2 and (first <= k < 256 or 0 <= k < 2)))";
  for (const auto &[change, kind, value] : {std::tuple(" and (first != 200 or k != 250) }", "missing", 250),
                                            {" or (first = 200 and k = 199) }", "extra", 199},
                                            {" or (first = 200 and k = 256) }", "extra", 256}}) {
    const std::string text = claim("round_", (right + change).c_str());
    const json witness =
        objectsOf(verify(text, {"--json", "--emit-replay", "replay.ll"}).output).at(0)["witness"];
    EXPECT_EQ(witness["kind"], kind);
    EXPECT_EQ(witness["iteration"], json::array({value}));
    EXPECT_EQ(witness["values"]["first"], 200);
    const Finished replay = run({llvmTool("lli"), "replay.ll"});
    EXPECT_EQ(replay.status, 0) << replay.output << replay.errors;
    EXPECT_THAT(replay.output, HasSubstr("entered with first = 200"));
    EXPECT_THAT(polydom({"draw", file, "--claims", "-"}, text).output, HasSubstr("first = 200"));
  }
}

} // namespace
} // namespace polydom::tool
