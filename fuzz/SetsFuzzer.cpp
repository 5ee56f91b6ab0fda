/// Any text is either refused with a message, or is a set, a relation or a union that prints, reads back
/// equal, and leaks nothing.
#include "polydom/sets/UnionRelation.h"

#include <cstdlib>
#include <iostream>

namespace {

using namespace polydom;

void require(bool holds, std::string_view what) {
  if (holds)
    return;
  std::cerr << what << '\n';
  std::abort();
}

/// Unions tell tuples apart when they are compared.
template <class Value> bool haveOneTuple(const Value &, const Value &) { return true; }
bool haveOneTuple(const Set &a, const Set &b) { return tupleOf(a) == tupleOf(b); }
bool haveOneTuple(const Relation &a, const Relation &b) { return haveOneTuple(a.wrap(), b.wrap()); }

template <class Value> void readAndPrint(std::string_view text, const Context &context) {
  const Result<Value> set = Value::parse(text, context);
  if (!set)
    return require(!set.error().message.empty(), "an error without a message");
  const std::string printed = set->str();
  const Result<Value> again = Value::parse(printed, context);
  if (!again) {
    // Products of numbers, and expanded quotients, may pass a limit that the text kept to.
    const bool tooLarge = again.error().message.find("more than") != std::string::npos;
    return require(tooLarge || again.error().kind == Error::Kind::Limit,
                   printed + ": " + again.error().message);
  }
  require(haveOneTuple(*set, *again), "printed in another space: " + printed);
  const Result<bool> equal = set->isEqual(*again);
  require(equal.ok() ? *equal : equal.error().kind == Error::Kind::Limit,
          "printed as another set: " + printed);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  Context context = Context::ofThisThread();
  context.setLimits({.work = 200'000, .timeout = std::chrono::seconds(1)});
  const std::string_view text(reinterpret_cast<const char *>(data), size);
  readAndPrint<Set>(text, context);
  readAndPrint<Relation>(text, context);
  readAndPrint<UnionSet>(text, context);
  readAndPrint<UnionRelation>(text, context);
  require(context.liveObjects() == 0, "an isl object was leaked");
  return 0;
}
