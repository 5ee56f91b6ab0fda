#include "polydom/sets/Result.h"

#include <ostream>
#include <stdexcept>

namespace polydom {
namespace {

class MissingValue : public std::bad_variant_access {
public:
  explicit MissingValue(const Error &error) : message("polydom: the result has no value: " + error.message) {}
  const char *what() const noexcept override { return message.what(); }

private:
  std::runtime_error message; ///< Unlike a string, it is copied without throwing.
};

} // namespace

std::ostream &operator<<(std::ostream &out, const Error &error) { return out << error.message; }

void throwForMissingValue(const Error &error) { throw MissingValue(error); }

} // namespace polydom
