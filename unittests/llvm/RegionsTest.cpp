#include "polydom/domains/Regions.h"
#include "polydom/llvm/Reader.h"
#include "polydom/program/Generator.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace polydom {
namespace {

/// A loop NAME that runs `body` and stores through `base`, up to `bound`, and goes on to the block NAME.end.
std::string loop(const std::string &name, const std::string &from, const std::string &body,
                 const std::string &bound, const std::string &base = "%A") {
  std::string text = "br label %$\n$:\n%$.i = phi i32 [ 0, %" + from + " ], [ %$.next, %$ ]\n" + body +
                     "\nstore i32 0, ptr " + base +
                     "\n%$.next = add nsw i32 %$.i, 1\n%$.more = icmp slt i32 %$.next, " + bound +
                     "\nbr i1 %$.more, label %$, label %$.end\n$.end:\n";
  for (std::size_t at = 0; (at = text.find('$', at)) != text.npos;)
    text.replace(at, 1, name);
  return text;
}

/// "ENTRY:EXIT hoists LOAD <BEFORE >AFTER" for each region, then "HEADER OBSTACLE" for each loop in none.
std::string regionsOf(const std::string &body) {
  const Program program =
      *parseProgram("declare i32 @size() memory(none)\ndeclare ptr @next() memory(none)\n"
                    "define void @f(i32 %n, i32 %m, i1 %c, ptr %A, ptr %B, ptr noalias %P) {\nentry:\n" +
                    body + "ret void\n}");
  const auto describe = [&](const Obstacle &obstacle) {
    return std::string(nameOf(obstacle.kind)) +
           (obstacle.value == none ? "" : "(" + program.value(obstacle.value).name + ")");
  };
  const ExactRegions regions = *findExactRegions(program);
  std::string text;
  for (const ExactRegion &found : regions.exact) {
    text += program.block(found.region.entry).name + ":" +
            (found.region.exit == none ? "" : program.block(found.region.exit).name);
    for (const ValueId load : found.hoisted)
      text += " hoists " + program.value(load).name;
    text += (found.before ? " <" + describe(*found.before) : "") +
            (found.after ? " >" + describe(*found.after) : "") + "; ";
  }
  for (const auto &[id, obstacle] : regions.rejected)
    text += program.block(program.loop(id).header).name + " " + describe(obstacle) + "; ";
  return text;
}

TEST(Regions, NeedParametersAndBasePointersThroughout) {
  const std::pair<std::string, std::string> cases[] = {
      {loop("a", "entry", "%x = mul i32 %n, %m", "%x"), "entry:; "},
      {loop("a", "entry", "%x = load i32, ptr %P", "%x"), "entry: hoists x; "},
      {loop("a", "entry", "%x = load i32, ptr %B", "%x"), "a load(x); "},
      {loop("a", "entry", "%x = call i32 @size()", "%x"), "a call(x); "},
      {loop("a", "entry", "%x = mul i32 %a.i, %m", "%x"), "a not-affine(x); "},
      {"%x = call i32 @size()\n" + loop("a", "entry", "", "%x"), "a: <call(x); "},
      {loop("a", "entry", "%q = load ptr, ptr %P", "%n", "%q"), "entry: hoists q; "},
      {loop("a", "entry", "%q = load ptr, ptr %B", "%n", "%q"), "a base-pointer(q); "},
      {loop("a", "entry", "%q = call ptr @next()", "%n", "%q"), "a base-pointer(q); "},
      {loop("a", "entry", "%q = select i1 %c, ptr %A, ptr %B", "%n", "%q"), "a base-pointer(q); "},
      {loop("a", "entry", "", "%n") + loop("b", "a.end", "%x = load i32, ptr %B", "%x") +
           loop("d", "b.end", "", "%m"),
       "entry:b >load(x); b.end: <load(x); b load(x); "},
  };
  for (const auto &[body, expected] : cases)
    EXPECT_EQ(regionsOf(body), expected) << body;
}

TEST(Regions, AreExactAndCoverEveryLoopThatIsExactAlone) {
  std::size_t partial = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const Program program = generateProgram(seed, {.bits = 32, .maxLoops = 4, .plain = true, .opaque = true});
    const ExactRegions regions = *findExactRegions(program);
    std::vector<bool> seen(program.loops().size());
    for (const ExactRegion &found : regions.exact) {
      const Domains domains = *buildDomains(program, {.region = found.region});
      EXPECT_TRUE(std::ranges::all_of(domains.blocks, &BlockDomain::exact)) << program;
      EXPECT_EQ(found.before || found.after, found.region != Region{}) << program;
      partial += found.region != Region{};
      for (const LoopId id : found.loops)
        seen[id] = true;
    }
    for (const RejectedLoop &rejected : regions.rejected) {
      EXPECT_FALSE(seen[rejected.loop]) << program;
      seen[rejected.loop] = true;
    }
    EXPECT_EQ(std::ranges::count(seen, false), 0) << program;
  }
  EXPECT_GT(partial, 10U);
}

} // namespace
} // namespace polydom
