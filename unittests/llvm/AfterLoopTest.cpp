#include "polydom/llvm/Reader.h"
#include "verify/GuardedLoops.h"

namespace polydom::tests {
namespace {

TEST(AfterLoop, GivesTheTableOfTheModelCasesFromIr) {
  for (const GuardedLoop &row : guardedLoops)
    expectTableRow(
        row, *IrModule::read(std::string(POLYDOM_SOURCE_DIR "/examples/ir/") + row.name + ".ll")->program(0));
}

} // namespace
} // namespace polydom::tests
