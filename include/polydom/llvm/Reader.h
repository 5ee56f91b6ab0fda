/// Reads LLVM IR, text or bitcode, into programs. Using it takes no LLVM header.
///
///   const Result<IrModule> module = IrModule::read("kernel.ll");
///   for (std::size_t i = 0; i < module->size(); ++i)
///     if (const Result<Program> program = module->program(i)) std::cout << module->name(i);
#pragma once

#include "polydom/program/Program.h"

#include <functional>

namespace llvm {
class Function;
} // namespace llvm

namespace polydom {

/// Larger inputs are refused.
inline constexpr std::size_t maxIrBytes = std::size_t{1} << 30;
/// Text whose brackets nest deeper is refused.
inline constexpr unsigned maxIrNesting = 256;

/// The functions that a valid module defines, in order. Local variables are promoted from memory to values,
/// and whatever remains keeps the name or number that it has in the input.
///
/// Copies share the module, and all calls are safe from several threads.
class IrModule {
public:
  /// `-` is standard input. Errors start with the path, and the line and column if there are any.
  static Result<IrModule> read(const std::string &path);
  /// `origin` stands for the path in errors.
  static Result<IrModule> parse(std::string_view contents, const std::string &origin = "<string>");
  /// For functions that were taken out of `whole`, as Polly's dumps are. What they only declare is not taken
  /// for an input, but looked up there.
  static Result<IrModule> parsePart(std::string_view contents, const std::string &origin,
                                    const IrModule &whole);

  std::size_t size() const;
  /// Without '@'.
  const std::string &name(std::size_t index) const;
  std::optional<std::size_t> find(std::string_view name) const;
  /// Translates the function, anew at each call. Calls of small functions are followed.
  Result<Program> program(std::size_t index) const;

  /// The input as LLVM's own tools can read it: without a byte-order mark.
  std::string_view contents() const;
  /// Lends out the function, while no other thread uses the module. A Translation of it holds handles
  /// into the module, so with several threads it must not outlive the call.
  void withFunction(std::size_t index, const std::function<void(::llvm::Function &)> &use) const;

private:
  struct State;
  explicit IrModule(std::shared_ptr<State> state) : state(std::move(state)) {}
  std::shared_ptr<State> state;
};

/// The function called `function` in the text, or without a name the first one that it defines.
Result<Program> parseProgram(std::string_view ir, std::string_view function = {});

} // namespace polydom
