#include "llvm/Parse.h"

#include "polydom/llvm/Reader.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/thread.h>

#include <filesystem>
#include <mutex>

namespace polydom {
namespace {

Error tooLarge(const std::string &origin) {
  return {origin + ": the input is larger than the limit of " + std::to_string(maxIrBytes >> 20) + " MiB"};
}

/// LLVM's parser recurses on brackets.
std::optional<Error> checkText(std::string_view text, const std::string &origin) {
  const auto at = [&](std::size_t index) {
    return origin + ":" + std::to_string(1 + std::count(text.begin(), text.begin() + index, '\n'));
  };
  if (const std::size_t zero = text.find('\0'); zero != text.npos)
    return Error{at(zero) + ": this is a binary file, neither LLVM IR text nor bitcode"};
  unsigned depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"')
      i = std::min(text.find('"', i + 1), text.size());
    else if (c == ';')
      i = std::min(text.find_first_of("\r\n", i), text.size());
    else if (c == '/' && text.substr(i).starts_with("/*"))
      i = std::min(text.find("*/", i + 2), text.size());
    else if (c == ')' || c == ']' || c == '}' || c == '>')
      depth -= depth > 0;
    else if ((c == '(' || c == '[' || c == '{' || c == '<') && ++depth > maxIrNesting)
      return Error{at(i) + ": brackets nest deeper than the limit of " + std::to_string(maxIrNesting)};
  }
  return {};
}

std::optional<Error> decodeText(std::string &contents, const std::string &origin) {
  if (const llvm::ArrayRef<char> bytes(contents.data(), contents.size());
      llvm::hasUTF16ByteOrderMark(bytes)) {
    std::string decoded;
    if (bytes.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(bytes, decoded))
      return Error{origin + ": it starts like UTF-16 text, but is none"};
    contents = std::move(decoded);
  }
  if (contents.starts_with("\xEF\xBB\xBF"))
    contents.erase(0, 3);
  return checkText(contents, origin);
}

Result<std::unique_ptr<llvm::Module>> parseAndVerify(const std::string &contents, bool isBitcode,
                                                     const std::string &origin, llvm::LLVMContext &context) {
  // The upgrade of debug information aborts the process on a module that is not valid.
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::cl::getRegisteredOptions()["disable-auto-upgrade-debug-info"]->addOccurrence(0, "", "true");
  });
  llvm::SMDiagnostic fault;
  std::unique_ptr<llvm::Module> module = llvm::parseIR({contents, origin}, fault, context);
  if (!module && isBitcode)
    return Error{origin + ": the bitcode is truncated or damaged: " + fault.getMessage().str()};
  if (!module)
    return Error{origin + ":" + std::to_string(fault.getLineNo()) + ":" +
                 std::to_string(fault.getColumnNo() + 1) + ": invalid LLVM IR: " + fault.getMessage().str()};
  std::string report;
  llvm::raw_string_ostream out(report);
  bool badDebugInfo = false;
  if (llvm::verifyModule(*module, &out, &badDebugInfo)) {
    std::string place;
    for (const llvm::Function &function : *module)
      if (place.empty() && !function.isDeclaration() && llvm::verifyFunction(function))
        place = " in function '" + function.getName().str() + "'";
    return Error{origin + ": invalid LLVM IR" + place + ": " +
                 llvm::StringRef(report).take_front(1000).rtrim().str()};
  }
  if (badDebugInfo || llvm::getDebugMetadataVersionFromModule(*module) != llvm::DEBUG_METADATA_VERSION)
    llvm::StripDebugInfo(*module);
  return module;
}

} // namespace

Result<std::string> readIrFile(const std::string &path, const std::string &origin) {
  std::error_code ignored;
  if (path != "-" && std::filesystem::is_directory(path, ignored))
    return Error{origin + ": this is a folder, not a file"};
  std::string contents;
  if (const std::uintmax_t size = std::filesystem::file_size(path, ignored); path != "-" && !ignored) {
    if (size > maxIrBytes)
      return tooLarge(origin);
    contents.reserve(size);
  }
  const auto close = [](std::FILE *file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin
                                                                     : std::fopen(path.c_str(), "rb"));
  std::array<char, 1 << 16> chunk;
  while (const std::size_t count = file ? std::fread(chunk.data(), 1, chunk.size(), file.get()) : 0) {
    if (contents.size() + count > maxIrBytes)
      return tooLarge(origin);
    contents.append(chunk.data(), count);
  }
  if (!file || std::ferror(file.get()))
    return Error{origin + ": cannot read it: " + std::generic_category().message(errno)};
  return contents;
}

Result<std::unique_ptr<llvm::Module>> parseModule(std::string &contents, const std::string &origin,
                                                  llvm::LLVMContext &context) {
  if (contents.size() > maxIrBytes)
    return tooLarge(origin);
  const auto *bytes = reinterpret_cast<const unsigned char *>(contents.data());
  const bool isBitcode = contents.size() >= 4 && llvm::isBitcode(bytes, bytes + contents.size());
  if (std::optional<Error> error = isBitcode ? std::nullopt : decodeText(contents, origin))
    return *error;
  // LLVM also recurses along chains of metadata and of named types, which only the file's size bounds.
  const auto stack =
      static_cast<unsigned>(std::min<std::size_t>((8 << 20) + 64 * contents.size(), 256 << 20));
  Result<std::unique_ptr<llvm::Module>> result = Error{};
  llvm::thread(std::optional(stack), [&] {
    result = parseAndVerify(contents, isBitcode, origin, context);
  }).join();
  return result;
}

} // namespace polydom
