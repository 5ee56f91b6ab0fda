#include "polydom/program/Print.h"

#include "program/Instructions.h"
#include "support/Text.h"

#include <algorithm>
#include <ostream>
#include <set>
#include <unordered_map>

namespace polydom {
namespace {

/// In the order of Op.
constexpr const char *mnemonics[] = {
    "",     "",      "undef", "poison",     "add",   "sub",    "mul",    "shl",     "lshr",
    "ashr", "sdiv",  "udiv",  "srem",       "urem",  "and",    "or",     "xor",     "smin",
    "smax", "umin",  "umax",  "abs",        "trunc", "zext",   "sext",   "freeze",  "ctpop",
    "ctlz", "cttz",  "bswap", "bitreverse", "icmp",  "select", "phi",    "counter", "opaque",
    "load", "store", "call",  "assume",     "use",   "float",  "promise"};
static_assert(std::size(mnemonics) == static_cast<std::size_t>(Op::Promise) + 1);

constexpr const char *predicates[] = {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"};

/// In the order of FloatOp.
constexpr const char *floatMnemonics[] = {
    "fadd",        "fsub",        "fmul",         "fdiv",       "frem",
    "fneg",        "llvm.fabs",   "llvm.sqrt",    "llvm.floor", "llvm.ceil",
    "llvm.minnum", "llvm.maxnum", "llvm.fmuladd", "fcmp",       "sitofp",
    "uitofp",      "fptosi",      "fptoui",       "",           ""};
static_assert(std::size(floatMnemonics) == static_cast<std::size_t>(FloatOp::Bits) + 1);
constexpr const char *floatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                           "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};

std::string typeOf(unsigned bits) { return bits == unbounded ? "int" : "i" + std::to_string(bits); }

std::string inQuotes(const std::string &name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) || c == '.' || c == '_'; };
  if (!name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) && std::ranges::all_of(name, plain))
    return name;
  return '"' + escaped(name, "\"\\") + '"';
}

std::string flagsOf(const Flags flags) {
  std::string text;
  for (const auto &[set, word] :
       std::initializer_list<std::pair<bool, const char *>>{{flags.nuw, " nuw"},
                                                            {flags.nsw, " nsw"},
                                                            {flags.exact, " exact"},
                                                            {flags.disjoint, " disjoint"},
                                                            {flags.nneg, " nneg"},
                                                            {flags.sameSign, " samesign"},
                                                            {flags.writes, " writes"},
                                                            {flags.observable, " observable"},
                                                            {flags.mayNotReturn, " maynotreturn"}})
    text += set ? word : "";
  return text;
}

class Printer {
public:
  Printer(const Program &program, const std::map<ValueId, std::string> &callees)
      : program(program), callees(callees) {
    for (const BasicBlock &block : program.graph().blocks)
      labels.push_back(unique(block.name.empty() ? "b" : block.name));
    names.resize(program.graph().values.size());
    for (const bool synthetic : {false, true})
      for (ValueId id = 0; id < names.size(); ++id)
        if (const Value &value = program.value(id); value.flags.synthetic == synthetic)
          names[id] = nameOf(value);
  }

  std::string run() {
    const auto declared = [&](ValueId id) {
      return typeOf(program.value(id).bits) + rangeOf(id) + " " + names[id];
    };
    std::string text = "define void @" + inQuotes(program.name()) + "(" +
                       listed(program.arguments(), declared) +
                       (program.graph().mustReturn ? ") willreturn {\n" : ") {\n");
    for (const BlockId block : program.order()) {
      text += labels[block] + ":\n";
      for (const ValueId id : program.block(block).instructions)
        if (!program.value(id).flags.derived)
          text += "  " + instruction(id) + "\n";
      text += "  " + terminator(program.block(block)) + loopMark(block) + "\n";
    }
    text += "}\n";
    for (const std::string &line : trailer)
      text += line + "\n";
    return text;
  }

private:
  std::string unique(const std::string &wanted) {
    std::string name = wanted;
    for (unsigned &uses = suffixes[wanted]; !taken.insert(name).second;)
      name = wanted + "." + std::to_string(++uses);
    return inQuotes(name);
  }

  std::string nameOf(const Value &value) {
    if (value.op == Op::Constant)
      return value.bits != 1 ? value.constant.get_str() : value.constant == 0 ? "false" : "true";
    if (value.op == Op::Undef || value.op == Op::Poison)
      return mnemonics[static_cast<std::size_t>(value.op)];
    return "%" + unique(value.name.empty() ? "v" : value.name);
  }

  std::string typed(ValueId id) const { return typeOf(program.value(id).bits) + " " + names[id]; }
  std::string label(BlockId block) const { return "label %" + labels[block]; }

  std::string rangeOf(ValueId id) const {
    const Value &value = program.value(id);
    if (!value.range)
      return "";
    return " range(" + typeOf(value.bits) + " " + value.range->least.get_str() + ", " +
           Integer(value.range->greatest + 1).get_str() + ")";
  }

  std::string instruction(ValueId id) {
    const Value &value = program.value(id);
    const std::string word = mnemonics[static_cast<std::size_t>(value.op)], type = typeOf(value.bits);
    const std::string result = names[id] + " = ", head = result + word + flagsOf(value.flags) + " ";
    std::string list = listed(value.operands, [&](ValueId operand) { return typed(operand); });
    switch (value.op) {
    case Op::Trunc:
    case Op::ZExt:
    case Op::SExt:
      return head + list + " to " + type;
    case Op::Freeze:
    case Op::Select:
      return head + list;
    case Op::Compare:
      return head + predicates[static_cast<std::size_t>(value.predicate)] + " " + typed(value.operands[0]) +
             ", " + names[value.operands[1]];
    case Op::Phi:
      return head + type + incomingOf(value);
    case Op::Opaque:
      if (const auto callee = callees.find(id); callee != callees.end())
        return result + "call " + type + " @" + callee->second + "(" + list + ")";
      trailer.insert("declare " + type + " @opaque." + type + "() nounwind willreturn memory(none)");
      return result + "call" + rangeOf(id) + " " + type + " @opaque." + type + "(" + list + ")";
    case Op::Assume:
      return "call void @llvm.assume(" + list + ")";
    case Op::Counter:
      return head + type;
    case Op::Float:
      return floatInstruction(id);
    case Op::Promise:
    case Op::Load:
    case Op::Store:
    case Op::Call:
    case Op::Use:
      return (value.bits == unbounded ? word + flagsOf(value.flags) : head + type + rangeOf(id)) +
             (list.empty() ? "" : " (" + list + ")") +
             (value.op == Op::Load && value.lastWrite != none ? " ; written by " + labels[value.lastWrite]
                                                              : "");
    default:
      break;
    }
    if (isBinaryOperator(value.op))
      return head + typed(value.operands[0]) + ", " + names[value.operands[1]];
    if (value.op == Op::Abs || value.op == Op::LeadingZeros || value.op == Op::TrailingZeros)
      list += value.flags.nsw ? ", i1 true" : ", i1 false";
    return result + "call " + type + " @llvm." + word + "." + type + "(" + list + ")";
  }

  /// Floats are held as integers, so it takes several lines: casts, the operation, and a cast back.
  std::string floatInstruction(ValueId id) {
    const Value &value = program.value(id);
    const FloatOp op = value.floatOp;
    const auto floatType = [](unsigned bits) { return std::string(bits == 32 ? "float" : "double"); };
    const unsigned from = program.value(value.operands[0]).bits;
    const std::string word = floatMnemonics[static_cast<std::size_t>(op)], type = floatType(from);
    if (op == FloatOp::Bits)
      return names[id] + " = bitcast " + typed(value.operands[0]) + " to " + typeOf(value.bits);
    std::string text, list;
    const bool isCall = word.starts_with("llvm.");
    for (const ValueId operand : value.operands) {
      if (op == FloatOp::FromSigned || op == FloatOp::FromUnsigned) {
        list = typed(operand);
        break;
      }
      const std::string name = "%" + unique("float");
      text += name + " = bitcast " + typed(operand) + " to " + type + "\n  ";
      list += (list.empty() ? type + " " : isCall ? ", " + type + " " : ", ") + name;
    }
    if (op == FloatOp::Compare)
      return text + names[id] + " = fcmp " + floatPredicates[value.constant.get_ui() % 16] + " " + list;
    if (op == FloatOp::ToSigned || op == FloatOp::ToUnsigned)
      return text + names[id] + " = " + word + " " + list + " to " + typeOf(value.bits);
    const std::string result = "%" + unique("float"), to = floatType(value.bits);
    if (isCall)
      text += result + " = call " + to + " @" + word + ".f" + std::to_string(value.bits) + "(" + list + ")";
    else if (op == FloatOp::Resize)
      text += result + (from < value.bits ? " = fpext " : " = fptrunc ") + list + " to " + to;
    else
      text += result + " = " + word + " " + list +
              (isOneOf(op, FloatOp::FromSigned, FloatOp::FromUnsigned) ? " to " + to : "");
    return text + "\n  " + names[id] + " = bitcast " + to + " " + result + " to " + typeOf(value.bits);
  }

  /// LLVM wants an entry for each edge, also where two come from one block.
  std::string incomingOf(const Value &phi) const {
    std::string text;
    for (std::size_t i = 0; i < phi.incoming.size(); ++i)
      for (auto edges = std::ranges::count(program.block(phi.incoming[i]).successors, phi.block); edges > 0;
           --edges)
        text +=
            (text.empty() ? " [ " : ", [ ") + names[phi.operands[i]] + ", %" + labels[phi.incoming[i]] + " ]";
    return text;
  }

  std::string terminator(const BasicBlock &block) const {
    std::string text;
    switch (block.terminator) {
    case Terminator::Return:
      return "ret void";
    case Terminator::Unreachable:
      return "unreachable";
    case Terminator::Switch:
      text = "switch " + typed(block.condition) + ", " + label(block.successors[0]) + " [";
      for (std::size_t i = 0; i < block.cases.size(); ++i)
        text += " " + typeOf(program.value(block.condition).bits) + " " + block.cases[i].get_str() + ", " +
                label(block.successors[i + 1]);
      return text + " ]";
    default:
      text = block.terminator == Terminator::Branch ? typed(block.condition) + ", " : "";
      return (block.terminator == Terminator::Choice ? "choose " : "br ") + text +
             listed(block.successors, [&](BlockId next) { return label(next); });
    }
  }

  std::string loopMark(BlockId block) {
    for (const BlockId header : program.block(block).successors)
      if (program.position(header) <= program.position(block) && program.block(header).mustProgress) {
        const std::string node = "!" + std::to_string(program.loopOf(header));
        trailer.insert(node + " = distinct !{" + node + ", !{!\"llvm.loop.mustprogress\"}}");
        return ", !llvm.loop " + node;
      }
    return "";
  }

  const Program &program;
  const std::map<ValueId, std::string> &callees;
  std::unordered_map<std::string, unsigned> suffixes;
  std::vector<std::string> labels, names;
  std::set<std::string> taken, trailer;
};

} // namespace

std::string toString(const Program &program, const std::map<ValueId, std::string> &callees) {
  return Printer(program, callees).run();
}
std::ostream &operator<<(std::ostream &out, const Program &program) { return out << toString(program); }

} // namespace polydom
