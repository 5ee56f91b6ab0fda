#include "ClangFlags.h"

#include "FlagKinds.h"
#include "Process.h"
#include "polydom/sets/Abandoned.h"

#include <clang/Options/Options.h>
#include <fmt/format.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <span>

namespace polydom::tool {
namespace {

namespace fs = std::filesystem;
namespace ids = clang::options;
using llvm::opt::Arg;
using Spelling = std::span<const std::string>;

/// Both are for one command.
constexpr std::size_t maxResponseFiles = 256, maxResponseBytes = std::size_t{16} << 20;

/// Whether clang-cl optimizes after `/O` with these letters: `2`, `d`, `xb1`.
bool optimizesAfter(std::string_view letters, bool optimizes) {
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if (letters[at] == 'b')
      ++at;
    else if (std::string_view("12xstd").find(letters[at]) != letters.npos)
      optimizes = letters[at] != 'd';
  }
  return optimizes;
}

/// Reads the flags of one author. Some flags carry others, for the front end or for LLVM. Those are unpacked,
/// sorted like the rest, and packed again, so that no spelling gets past the sorting. Errors are thrown.
class Reader {
public:
  /// `source` is empty for the user's flags.
  Reader(ClangFlags &flags, fs::path source)
      : flags(flags), source(std::move(source)), base(fromProject() ? flags.directory : fs::path()) {}

  void read(const Words &given) {
    // The name of the compiler decides how response files are quoted, and they may name another driver.
    const Words words = expanded(given, modeOf(given) == "cl");
    const std::string mode = modeOf(words);
    flags.isCl = flags.isCl || mode == "cl";
    flags.isCxx = mode.empty() ? flags.isCxx : mode == "g++";
    readForDriver(words, mode == "cl");
    readForDriver(expanded(std::exchange(forGccStyle, {})), false);
    readForFrontEnd(expanded(forPreprocessor), "-Xpreprocessor");
    readForFrontEnd(expanded(forFrontEnd), "-Xclang");
    readForLlvm(expanded(forLlvm));
  }

private:
  bool fromProject() const { return !source.empty(); }

  static std::string modeOf(const Words &words) {
    constexpr std::string_view option = "--driver-mode=";
    std::string mode;
    for (const std::string &word : words)
      if (word.starts_with(option))
        mode = word.substr(option.size());
    return mode;
  }

  /// With the words of each response file in place of its `@name`.
  Words expanded(const Words &words, bool windowsQuotes = false) {
    Words result;
    for (const std::string &word : words) {
      if (word.find('\0') != word.npos)
        throw Abandoned{{"a flag holds a null character"}};
      if (word.starts_with('@'))
        std::ranges::move(expanded(responseFile(base / word.substr(1), windowsQuotes), windowsQuotes),
                          std::back_inserter(result));
      else
        result.push_back(word);
    }
    return result;
  }

  void willRead(const fs::path &path) {
    if (flags.filesRead.size() >= maxResponseFiles)
      throw Abandoned{{fmt::format("{}: more response files than the limit of {}; does one name itself?",
                                   path.string(), maxResponseFiles)}};
    if (std::error_code failure; !fs::is_regular_file(path, failure))
      throw Abandoned{{fmt::format("cannot read flags from {}: {}", path.string(),
                                   failure ? failure.message() : "it is no plain file")}};
    flags.filesRead.push_back(path);
  }

  Words responseFile(const fs::path &path, bool windowsQuotes) {
    willRead(path);
    const std::string contents = orAbandon(readFile(fs::absolute(path), maxResponseBytes));
    responseBytes += contents.size();
    if (responseBytes > maxResponseBytes)
      throw Abandoned{{fmt::format("the response files exceed the limit of {} MiB", maxResponseBytes >> 20)}};
    if (contents.find('\0') != contents.npos)
      throw Abandoned{{path.string() + ": a response file must be text in UTF-8"}};
    llvm::StringRef text = contents;
    text.consume_front("\xEF\xBB\xBF");
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char *> words;
    (windowsQuotes ? llvm::cl::TokenizeWindowsCommandLine : llvm::cl::TokenizeGNUCommandLine)(text, saver,
                                                                                              words, false);
    return {words.begin(), words.end()};
  }

  Words configurationFile(const fs::path &path) {
    willRead(path);
    llvm::SmallVector<const char *> words;
    llvm::cl::ExpansionContext context(memory, llvm::cl::tokenizeConfigFile);
    if (llvm::Error failure = context.readConfigFile(fs::absolute(path).string(), words))
      throw Abandoned{{llvm::toString(std::move(failure))}};
    return expanded({words.begin(), words.end()});
  }

  /// Calls `use` with each option and the words that spell it.
  template <class Use> void parse(const Words &words, unsigned visibility, const Use &use) {
    std::vector<const char *> pointers;
    for (const std::string &word : words)
      pointers.push_back(word.c_str());
    const llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
    for (unsigned next = 0; next < words.size();) {
      const unsigned first = next;
      if (words[first].empty()) {
        ++next;
        continue;
      }
      // clang-cl would take the path /Users/a.c for its option /U.
      const bool isPath = visibility == ids::CLOption && isSource(words[first]);
      const std::unique_ptr<Arg> option = clang::getDriverOptTable().ParseOneArg(
          list, next, llvm::opt::Visibility(isPath ? unsigned{ids::ClangOption} : visibility));
      if (!option)
        throw Abandoned{{fmt::format("the flag {} lacks its value", words[first])}};
      use(*option, Spelling(words).subspan(first, next - first));
    }
  }

  bool isSource(const std::string &word) const {
    std::error_code missing;
    return fromProject() && (fs::equivalent(flags.directory / word, source, missing) ||
                             fs::weakly_canonical(flags.directory / word, missing) == source);
  }

  bool takeSource(const std::string &word) {
    if (!isSource(word))
      return false;
    flags.sourceSpelling = word;
    return true;
  }

  /// `-x` is for the files after it.
  void setLanguage(std::string_view language) {
    if (!fromProject() || flags.sourceSpelling.empty())
      flags.language = language == "none" ? "" : language;
  }

  bool keeps(FlagKind kind, Spelling spelling) {
    if (kind == FlagKind::Foreign && fromProject())
      flags.leftOut.push_back(fmt::format("{}", fmt::join(spelling, " ")));
    return kind == FlagKind::Meaning || (kind == FlagKind::Foreign && !fromProject());
  }

  bool keeps(const Arg &option, Spelling spelling) {
    if (!keeps(kindOf(option.getOption()), spelling))
      return false;
    // The driver hands `-I@a` on as `-I @a`, and the front end would read flags from that file.
    for (const std::string_view value : option.getValues())
      if (std::error_code missing;
          value.starts_with('@') && fs::exists(flags.directory / value.substr(1), missing))
        throw Abandoned{{fmt::format("clang would take the value of {} for a response file", spelling[0])}};
    return true;
  }

  void readForDriver(const Words &words, bool isCl) {
    const unsigned visibility = isCl ? ids::CLOption : ids::ClangOption;
    // Wherever it is named, a configuration file comes before the other flags.
    parse(words, visibility, [&](const Arg &option, Spelling) {
      if (isConfiguration(option))
        readForDriver(configurationFile(base / option.getValue()), isCl);
    });
    parse(words, visibility, [&](const Arg &option, Spelling spelling) {
      if (isConfiguration(option) || unpack(option) || takeInputs(option) || !keeps(option, spelling))
        return;
      observe(option);
      if (option.getOption().matches(ids::OPT_include) && fromProject()) {
        // The driver would prefer a precompiled form of the header.
        flags.gccStyle.insert(flags.gccStyle.end(), {"-Xclang", "-include", "-Xclang", option.getValue()});
        return;
      }
      Words &kept = isCl ? flags.clStyle : flags.gccStyle;
      kept.insert(kept.end(), spelling.begin(), spelling.end());
    });
  }

  /// The user's `--config name`, without a folder, is left to clang's search.
  bool isConfiguration(const Arg &option) const {
    return option.getOption().matches(ids::OPT_config) &&
           (fromProject() || fs::path(option.getValue()).has_parent_path());
  }

  /// Takes an option that carries flags for a later stage.
  bool unpack(const Arg &option) {
    Words *stage = nullptr;
    switch (option.getOption().getID()) {
    case ids::OPT__SLASH_clang:
      stage = &forGccStyle;
      break;
    case ids::OPT_Wp_COMMA:
    case ids::OPT_Xpreprocessor:
      stage = &forPreprocessor;
      break;
    case ids::OPT_Xclang:
      stage = &forFrontEnd;
      break;
    case ids::OPT_mllvm:
      stage = &forLlvm;
      break;
    default:
      return false;
    }
    stage->insert(stage->end(), option.getValues().begin(), option.getValues().end());
    return true;
  }

  /// Takes an option that says which files are compiled, where, and as what.
  bool takeInputs(const Arg &option) {
    const unsigned id = option.getOption().getID();
    switch (id) {
    case ids::OPT_INPUT:
    case ids::OPT__DASH_DASH:
      for (const std::string word : option.getValues()) {
        if (!fromProject())
          throw Abandoned{{fmt::format("'{}' is no flag for clang; files come before --", word)}};
        if (!takeSource(word))
          flags.otherInputs.push_back(word);
      }
      return true;
    case ids::OPT_x:
      setLanguage(option.getValue());
      return true;
    case ids::OPT__SLASH_TC:
    case ids::OPT__SLASH_TP:
      flags.language = id == ids::OPT__SLASH_TC ? "c" : "c++";
      return true;
    case ids::OPT__SLASH_Tc:
    case ids::OPT__SLASH_Tp:
      if (takeSource(option.getValue()))
        flags.language = id == ids::OPT__SLASH_Tc ? "c" : "c++";
      return true;
    case ids::OPT_working_directory:
      flags.directory /= option.getValue();
      return true;
    default:
      return id == ids::OPT_driver_mode || id == ids::OPT_rsp_quoting;
    }
  }

  void observe(const Arg &argument) {
    const llvm::opt::Option &option = argument.getOption();
    if (option.matches(ids::OPT_O_Group))
      flags.optimizesForSize = argument.containsValue("s") || argument.containsValue("z");
    if (option.matches(ids::OPT_O_Group))
      flags.optimizes = !option.matches(ids::OPT_O0);
    else if (option.matches(ids::OPT__SLASH_O))
      flags.optimizes = optimizesAfter(argument.getValue(), flags.optimizes);
    else if (option.matches(ids::OPT_std_EQ))
      flags.hasCxxStandard = llvm::StringRef(argument.getValue()).contains("++");
    else if (option.matches(ids::OPT_fmodules))
      flags.cachesModules = true;
    else if (option.matches(ids::OPT_fopenmp) || option.matches(ids::OPT_fopenmp_EQ) ||
             option.matches(ids::OPT_fno_openmp))
      flags.openMp = !option.matches(ids::OPT_fno_openmp);
  }

  void readForFrontEnd(Words words, const char *carrier) {
    // GCC's preprocessor takes a file after these two. Clang's front end does not know them.
    for (std::string &word : words)
      if (word == "-MD" || word == "-MMD")
        word = "-dependency-file";
    parse(words, ids::CC1Option, [&](const Arg &option, Spelling spelling) {
      if (unpack(option))
        return;
      if (option.getOption().matches(ids::OPT_INPUT) ? keeps(FlagKind::Foreign, spelling)
                                                     : keeps(option, spelling))
        for (const std::string &word : spelling)
          flags.gccStyle.insert(flags.gccStyle.end(), {carrier, word});
    });
  }

  void readForLlvm(const Words &words) {
    Words joined; // `--name value` becomes `-name=value`.
    for (const std::string &word : words) {
      if (!word.starts_with('-') && !joined.empty())
        joined.back() += '=' + word;
      else
        joined.push_back(word.starts_with("--") ? word.substr(1) : word);
    }
    for (const std::string &flag : joined) {
      const FlagKind kind = flag.starts_with('-') ? kindOfLlvmFlag(flag) : FlagKind::Foreign;
      if (keeps(kind, Words{"-mllvm", flag}))
        flags.gccStyle.insert(flags.gccStyle.end(), {"-mllvm", flag});
      if (kind == FlagKind::Meaning)
        flags.forPolly.push_back(flag);
    }
  }

  ClangFlags &flags;
  fs::path source;
  fs::path base; ///< What the names of response files are relative to.
  Words forGccStyle, forPreprocessor, forFrontEnd, forLlvm;
  std::size_t responseBytes = 0;
  llvm::BumpPtrAllocator memory;
};

std::optional<Error> add(ClangFlags &flags, const Words &words, const fs::path &source) {
  try {
    Reader(flags, source).read(words);
    return std::nullopt;
  } catch (const Abandoned &abandoned) {
    return abandoned.error;
  }
}

} // namespace

std::optional<Error> ClangFlags::addFromUser(const Words &words) { return add(*this, words, {}); }

std::optional<Error> ClangFlags::addFromProject(const Words &words, const fs::path &source) {
  return add(*this, words, source);
}

} // namespace polydom::tool
