#include "FlagKinds.h"

#include <clang/Options/Options.h>

#include <algorithm>
#include <span>

namespace polydom::tool {
namespace {

namespace ids = clang::options;

// Names are without their dashes. A `*` stands for any ending, since many options come in families.
// clang-format off
constexpr std::string_view aside[] = {
    // The output, and what is made in place of it.
    "o", "analyze*", "emit-*", "fdriver-only", "fembed-bitcode*", "fixit*", "fmodule-header*", "fmodules-driver",
    "code-completion-*", "verify*", "fno-integrated-cc1", "discard-value-names",
    // Further files.
    "as-secure-log-file", "dependency-*", "diagnostic-log-file", "dump*", "fcodegen-data-*", "fcrash-diagnostics*",
    "fmodule-output*", "fmodules-cache-path=", "fmodules-reduced-bmi", "foptimization-record-*",
    "fproc-stat-report*", "fsave-optimization-record*", "fstack-usage", "ftime-*", "fverify-debuginfo-*",
    "gen-*", "header-include-*", "module-dependency-dir", "opt-record-*", "save-*", "serialize-diagnostic*",
    "split-dwarf-*", "stack-usage-file", "stats-file*", "symbol-graph-dir=",
    // Printing.
    "###", "v", "H", "R*", "help*", "version", "print-*", "fdump-*", "fdebug-pass-*", "fdiagnostics-*",
    "show-includes", "time",
    // Instrumentation and profiles.
    "p", "pg", "coverage*", "fauto-profile*", "fcoverage-*", "fcreate-profile", "fcs-profile-*",
    "finstrument-function*", "fmemory-profile*", "fprofile-*", "fsanitize*", "fno-sanitize*", "ftest-coverage",
    "fxray-*", "mfentry", "mnop-mcount", "mrecord-mcount",
    // Assembling and linking.
    "Wa,", "Xassembler", "Xclangas", "Xanalyzer", "flto*", "ffat-lto-objects", "fsplit-lto-unit", "fthin*",
    "fvirtual-function-elimination", "fwhole-program-vtables",
    // The same for clang-cl.
    "EP", "P", "FA", "Fa", "Fd", "Fe*", "Fi*", "Fo*", "Fp*", "Yc", "Yu", "d1*", "link", "showFilenames*",
    "showIncludes*"};

constexpr std::string_view foreign[] = {
    // Plugins, and places to find programs.
    "add-plugin", "fpass-plugin=", "fplugin*", "load", "plugin*", "mmlir", "B", "ccc-*", "config-*", "specs*",
    // Code for devices, which takes further programs.
    "Xarch_*", "Xcuda-*", "Xoffload-*", "Xopenmp-*", "cuda-*", "fopenmp-targets=", "fsycl*", "hip*", "offload*",
    // It fits only the compiler and the flags that made it.
    "include-pch",
    // Clang accepts it, and does nothing.
    "funsigned-bitfields"};

constexpr std::string_view asideInPolly[] = {
    "polly-dot*", "polly-dump-*", "polly-export*", "polly-print-*", "polly-report", "polly-show*", "polly-view-*",
    "polly-use-llvm-names"};
// clang-format on

bool isListed(std::string_view name, std::span<const std::string_view> list) {
  return std::ranges::any_of(list, [&](std::string_view entry) {
    return entry.ends_with('*') ? name.starts_with(entry.substr(0, entry.size() - 1)) : name == entry;
  });
}

} // namespace

FlagKind kindOf(const llvm::opt::Option &option) {
  if (option.matches(ids::OPT_UNKNOWN) || isListed(option.getName(), foreign))
    return FlagKind::Foreign;
  if (isListed(option.getName(), aside) || option.hasFlag(ids::LinkerInput) ||
      option.matches(ids::OPT_Action_Group) || option.matches(ids::OPT_M_Group) ||
      option.matches(ids::OPT_DebugInfo_Group))
    return FlagKind::Aside;
  if (option.hasFlag(ids::Unsupported) || option.matches(ids::OPT_offload_Group) ||
      option.matches(ids::OPT_clang_ignored_gcc_optimization_f_Group))
    return FlagKind::Foreign;
  return FlagKind::Meaning;
}

FlagKind kindOfLlvmFlag(std::string_view flag) {
  const std::string_view name = flag.substr(1, flag.find('=') - 1);
  if (isListed(name, asideInPolly))
    return FlagKind::Aside;
  return name.starts_with("polly") || name.starts_with("scalar-evolution-") ? FlagKind::Meaning
                                                                            : FlagKind::Foreign;
}

} // namespace polydom::tool
