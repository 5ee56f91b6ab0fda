/// An optimizer with its own IR and its own isl_ctx describes a loop nest, and gets the domain as an isl_set.
#include <polydom/domains/Domains.h>
#include <polydom/program/Builder.h>

#include <isl/ctx.h>
#include <isl/set.h>

#include <iostream>

namespace {

/// The domain of S in `for (i = 0; i < n; i++) for (j = i + 1; j < n; j++) S;`, or null.
isl_set *triangle(isl_ctx *ctx) {
  polydom::ProgramBuilder b;
  const polydom::Expr n = b.parameter("n");
  const polydom::CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
  const polydom::CountedLoop j = b.countedLoop(i.body, "j", {.start = i.index + 1, .bound = n});

  const auto domains = polydom::buildDomains(b.finish(), {.context = polydom::Context::borrow(ctx)});
  if (!domains) {
    std::cerr << domains.error() << '\n';
    return nullptr;
  }
  std::cout << domains->find(j.body)->domain << '\n';
  return domains->find(j.body)->domain.toIsl();
}

} // namespace

int main() {
  isl_ctx *ctx = isl_ctx_alloc();
  isl_set *domain = triangle(ctx);
  // Counters count iterations from 0, so j is i + 1 + k.
  isl_set *expected = isl_set_read_from_str(ctx, "[n] -> { [i, k] : i >= 0 and k >= 0 and i + 1 + k < n }");
  const bool equal = isl_set_is_equal(domain, expected) == isl_bool_true;
  isl_set_free(domain);
  isl_set_free(expected);
  isl_ctx_free(ctx);
  return equal ? 0 : 1;
}
