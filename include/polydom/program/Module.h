/// What lies around a function: the globals and the other functions that it names. Only the interpreter
/// asks, so that a witness reads what a table really holds and gets what a callee really returns.
///
///   if (const Global *table = program.graph().module->global("@names")) std::cout << table->size;
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace polydom {

class Program;

struct Global {
  /// What it holds when the function starts.
  enum class Contents : std::uint8_t {
    Input,      ///< Anything, since code outside the module may have written it.
    Given,      ///< `bytes` and then zeros, but for `addresses`.
    Unmodelled, ///< Something that the module fixes.
  };
  /// Some of its bytes hold the address of the global `target` plus `addend`. Without a target they are not
  /// modelled.
  struct Address {
    std::uint64_t offset = 0, size = 0;
    std::string target{};
    std::int64_t addend = 0;
  };

  Contents contents = Contents::Input;
  std::uint64_t size = 0;   ///< In bytes; 0 if it is not known.
  bool mayBeLarger = false; ///< It is defined elsewhere.
  bool readOnly = false;
  std::string bytes{};
  std::vector<Address> addresses{}; ///< By offset.
};

/// Its answers last as long as it does, and it may be asked from several threads.
class Module {
public:
  virtual ~Module() = default;
  /// By its name with the '@'. Null for one that is not modelled, such as an alias.
  virtual const Global *global(const std::string &name) const = 0;
  /// Likewise for a function with a body.
  virtual const Program *function(const std::string &name) const = 0;
};

} // namespace polydom
