/// The after-loop check on four guarded loops, built without LLVM. examples/ir has the same four as IR.
///
///   if (count > 0) { i = 0; do ++i; while (i != limit); }
#include "polydom/verify/AfterLoop.h"
#include "polydom/program/Builder.h"
#include "polydom/simplify/Simplify.h"

#include <iostream>

using namespace polydom;

namespace {

Program guardedLoop(const std::string &name, bool sameBound, Wrap wrap, Predicate exit) {
  ProgramBuilder b(name, 64);
  const Expr count = b.parameter("count", 32);
  const Expr limit = sameBound ? b.zext(count, 64) : b.parameter("limit");
  const Block entry = b.block("entry"), loop = b.block("loop"), after = b.block("after");
  const Induction i = b.induction(loop, "i", {.start = 0, .step = 1, .wrap = wrap});
  b.branch(entry, count > 0, loop, after);
  b.branch(loop, b.compare(exit, i.next(), limit), after, loop);
  return b.finish();
}

} // namespace

int main() {
  for (const Program &program : {guardedLoop("same bound", true, Wrap::Nsw, Predicate::Eq),
                                 guardedLoop("overflow", false, Wrap::Nsw, Predicate::Eq),
                                 guardedLoop("wrapping", false, Wrap::Wraps, Predicate::Eq),
                                 guardedLoop("ordered exit", false, Wrap::Wraps, Predicate::Sge)}) {
    const Result<LoopChecks> checks = checkLoops(program);
    if (!checks) {
      std::cerr << checks.error() << '\n';
      return 1;
    }
    const LoopCheck &loop = checks->loops.front();
    std::cout << program.name() << ": " << nameOf(loop.verdict) << (loop.needs.nsw ? ", needs nsw" : "")
              << (loop.needs.finite ? ", needs finite" : "") << "\n  gap " << simplify(loop.gap) << '\n';
  }
}
