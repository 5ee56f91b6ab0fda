#include "report/Statements.h"

#include "program/Instructions.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace polydom {
namespace {

enum class Role : std::uint8_t { None, Assigned, LoopControl };

/// A value that goes into a phi is assigned to a variable.
std::vector<Role> rolesOf(const domains::Scope &scope) {
  const Program &program = scope.program();
  std::vector<Role> roles(program.graph().values.size());
  for (const BlockId block : scope.blocks())
    for (const ValueId id : program.block(block).instructions) {
      const Value &phi = program.value(id);
      for (std::size_t k = 0; k < phi.incoming.size(); ++k) {
        const ValueId operand = phi.operands[k];
        const bool controls = scope.isHeader(block) && scope.decidesControl(id) &&
                              (!program.contains(program.loopOf(block), phi.incoming[k]) ||
                               isOneOf(program.value(operand).op, Op::Add, Op::Sub));
        // `a && b` joins in a phi too.
        roles[operand] = std::max(roles[operand], controls        ? Role::LoopControl
                                                  : phi.bits == 1 ? Role::None
                                                                  : Role::Assigned);
      }
    }
  return roles;
}

bool doesWork(const Program &program, const Value &value, Role role) {
  if (value.op == Op::Call)
    return value.site == none || !isOneOf(program.graph().callSites[value.site].kind,
                                          CallSite::Kind::BeginLifetime, CallSite::Kind::EndLifetime);
  if (value.op == Op::Store || value.flags.observable)
    return true;
  if (role == Role::LoopControl || value.flags.derived || !hasResult(value) ||
      isOneOf(value.op, Op::Phi, Op::Counter))
    return false;
  // A load has a name without being assigned to anything.
  return role == Role::Assigned || (!value.sourceName.empty() && value.op != Op::Load);
}

/// Whether the block ends in a `return` with a value. Several of them jump to one block with a phi.
bool returnsValue(const Program &program, BlockId block) {
  const auto joinsReturns = [&](BlockId id) {
    const ValueId result = program.block(id).returned;
    return result != none && program.value(result).op == Op::Phi && program.value(result).block == id &&
           program.value(result).sourceName.empty();
  };
  const BasicBlock &code = program.block(block);
  return code.terminator == Terminator::Jump ? joinsReturns(code.successors[0])
                                             : code.returned != none && !joinsReturns(block);
}

/// The block after the test at the top of a loop, or the header if there is no such test.
BlockId bodyOf(const Program &program, BlockId header) {
  const LoopId loop = program.loopOf(header);
  const std::vector<BlockId> &next = program.block(header).successors;
  if (next.size() != 2 || program.contains(loop, next[0]) == program.contains(loop, next[1]))
    return header;
  return program.contains(loop, next[0]) ? next[0] : next[1];
}

} // namespace

std::vector<Statement> findStatements(const domains::Scope &scope) {
  const Program &program = scope.program();
  const std::vector<Role> roles = rolesOf(scope);
  std::vector<Statement> found;
  std::vector<bool> busy(program.loops().size());
  // Backwards, so that a header comes after the rest of its loop.
  for (const BlockId block : scope.blocks() | std::views::reverse) {
    const BasicBlock &code = program.block(block);
    const std::size_t first = found.size();
    const auto add = [&](const SourceLocation &location) {
      if (std::ranges::none_of(std::span(found).subspan(first), [&](const Statement &other) {
            return other.location.line == location.line && other.location.file == location.file;
          }))
        found.push_back({block, location});
    };
    const SourceLocation *last = &code.location;
    for (const ValueId id : code.instructions) {
      const Value &value = program.value(id);
      last = value.location.line != 0 ? &value.location : last;
      if (doesWork(program, value, roles[id]))
        add(*last);
    }
    if (returnsValue(program, block))
      add(*last);
    if (scope.isHeader(block) && found.size() == first && !busy[program.loopOf(block)]) {
      const BlockId body = bodyOf(program, block);
      found.push_back({body, program.block(body).location});
    }
    for (LoopId loop = scope.loopOf(block); loop != none && found.size() > first; loop = scope.parentOf(loop))
      busy[loop] = true;
  }
  // A call that is followed is one statement, whatever branches its callee has. The first block comes last.
  std::map<std::pair<BlockId, unsigned>, BlockId> firsts;
  for (const BlockId block : scope.blocks() | std::views::reverse)
    for (const ValueId id : program.block(block).instructions)
      firsts[{isWritten(program, block) ? block : program.block(block).partOf,
              program.value(id).location.line}] = block;
  for (Statement &statement : found)
    if (const auto first = firsts.find({program.block(statement.block).partOf, statement.location.line});
        first != firsts.end() && program.dominates(first->second, statement.block))
      statement.block = first->second;
  std::ranges::sort(found, {}, [&](const Statement &statement) {
    const auto &[file, line, column] = statement.location;
    return std::tuple(std::string_view(file), line, column, program.position(statement.block));
  });
  return found;
}

} // namespace polydom
