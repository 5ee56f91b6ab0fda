/// Any text is either refused with a message, or gives claims that bind and verify without a crash or a leak.
#include "polydom/formats/Claims.h"
#include "polydom/program/Builder.h"
#include "polydom/verify/Verify.h"

#include <cstdlib>

namespace {

using namespace polydom;

/// The seeds speak of this program.
Program triangle() {
  ProgramBuilder b("f", 8);
  const Expr n = b.parameter("n"), m = b.parameter("m");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
  const CountedLoop j = b.countedLoop(i.body, "j", {.start = i.index, .bound = m});
  b.conditional(j.body, "if", j.index * j.index > n);
  return b.finish();
}

template <class T> bool succeeds(const Result<T> &result) {
  if (!result && result.error().message.empty())
    std::abort();
  return result.ok();
}

void readAndVerify(std::string_view text, const Context &context) {
  static const Program program = triangle();
  const Result<std::vector<WrittenClaim>> claims = readClaims(text, "fuzz");
  if (!succeeds(claims))
    return;
  for (const WrittenClaim &written : *claims)
    if (const Result<Claim> claim = bindClaim(written, program, context); succeeds(claim))
      if (const Result<Verification> result = verify(*claim, {.context = context}); succeeds(result))
        describe(*claim, *result);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  Context context = Context::ofThisThread();
  context.setLimits({.work = 400'000, .timeout = std::chrono::seconds(1)});
  readAndVerify({reinterpret_cast<const char *>(data), size}, context);
  if (context.liveObjects() != 0)
    std::abort();
  return 0;
}
