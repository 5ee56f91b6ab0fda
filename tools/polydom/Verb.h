/// A verb of the command. To add one, write a file like DomainsVerb.cpp and list it here and in Main.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
} // namespace CLI

namespace polydom::tool {

/// The exit status.
enum class Status : std::uint8_t {
  Holds = 0,
  Refuted = 1,
  BadInput = 2,
  Unknown = 3,       ///< Nothing is refuted, but something is unknown or there was nothing to verify.
  InternalError = 4, ///< polydom has found a fault in itself, as under --audit.
};

/// A verb's command line. It stands in front of CLI11, which is slow to compile. `names` is "-j,--jobs" for
/// an option and "FILE" for a positional argument; `shape` stands for the value in the help.
class Options {
public:
  /// Takes the value, and returns what is wrong with it, or nothing.
  using Reader = std::function<std::string(const std::string &)>;

  Options(CLI::App &app, const std::vector<std::string> &afterDashes) : app(app), afterDashes(afterDashes) {}

  void flag(const std::string &names, bool &target, const std::string &help);
  void text(const std::string &names, const std::string &shape, std::string &target, const std::string &help);
  /// May be given any number of times.
  void texts(const std::string &names, const std::string &shape, std::vector<std::string> &target,
             const std::string &help);
  void number(const std::string &names, std::uint64_t &target, std::uint64_t least, std::uint64_t greatest,
              const std::string &help);
  void custom(const std::string &names, const std::string &shape, const Reader &read,
              const std::string &help);
  /// Takes everything after `--`.
  void rest(std::vector<std::string> &target);
  bool takesRest() const { return restTaken; }
  /// Shown at the end of the verb's help.
  void examples(const std::string &lines);

private:
  CLI::App &app;
  const std::vector<std::string> &afterDashes;
  bool restTaken = false;
};

class Verb {
public:
  virtual ~Verb() = default;
  /// Ties the options to members, which hold their values by the time of `run`.
  virtual void declare(Options &options) = 0;
  virtual Status run() = 0;
};

std::unique_ptr<Verb> trialVerb();
std::unique_ptr<Verb> domainsVerb();
std::unique_ptr<Verb> drawVerb();
std::unique_ptr<Verb> checkVerb();
std::unique_ptr<Verb> verifyVerb();
std::unique_ptr<Verb> regionsVerb();
std::unique_ptr<Verb> simplifyVerb();

} // namespace polydom::tool
