#include "polydom/sets/SharedBudget.h"

#include "support/Budget.h"

namespace polydom {

SharedBudget::SharedBudget(const Context &context) : budget(std::make_unique<Budget>(context)) {}
SharedBudget::SharedBudget(const Context &context, std::uint64_t work)
    : budget(std::make_unique<Budget>(context, work)) {}
SharedBudget::~SharedBudget() = default;

} // namespace polydom
