/// Errors as values. A call that can fail returns a Result:
///
///   const Result<Set> set = Set::parse("{ [i] : 0 <= i < 8 }");
///   if (!set) std::cerr << set.error();
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace polydom {

struct Error {
  enum class Kind : std::uint8_t {
    Invalid,     ///< The input is malformed.
    Unsupported, ///< The input is well formed, but outside what polydom models.
    Limit,       ///< The work budget or the clock ran out.
  };
  std::string message; ///< Names the place and the cause.
  Kind kind = Kind::Invalid;
};

std::ostream &operator<<(std::ostream &out, const Error &error);

/// Throws a std::bad_variant_access whose `what()` holds the error's message.
[[noreturn]] void throwForMissingValue(const Error &error);

template <class T> class [[nodiscard]] Result {
public:
  Result(T value) : state(std::move(value)) {}
  Result(Error error) : state(std::move(error)) {}

  bool ok() const { return state.index() == 0; }
  /// Not for a Result<bool>, where it would pass for the answer: there, ask `ok()` and then `*`.
  explicit operator bool() const
    requires(!std::is_same_v<T, bool>)
  {
    return ok();
  }
  /// On an error, these throw an exception with its message.
  T &operator*() & { return valueOf(state); }
  const T &operator*() const & { return valueOf(state); }
  T operator*() && { return std::move(valueOf(state)); }
  T *operator->() { return &valueOf(state); }
  const T *operator->() const { return &valueOf(state); }
  const Error &error() const { return std::get<1>(state); }

private:
  template <class State> static auto &valueOf(State &either) {
    if (const Error *failure = std::get_if<1>(&either))
      throwForMissingValue(*failure);
    return std::get<0>(either);
  }

  std::variant<T, Error> state;
};

/// Prints the value or the error.
template <class T>
  requires requires(std::ostream &out, const T &value) { out << value; }
std::ostream &operator<<(std::ostream &out, const Result<T> &result) {
  return result.ok() ? out << *result : out << result.error();
}

} // namespace polydom
