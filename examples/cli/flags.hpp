// The kinds of flag, and those that most commands have.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <prefrank/core/words.hpp>
#include <prefrank/io/columns.hpp>
#include <string>
#include <vector>

#include "commands.hpp"
#include "output.hpp"

namespace cli {

using choices = std::vector<std::string>;

inline constexpr std::int64_t most_votes = 20'000'000;

/// What every command has beside its job's options.
struct common_flags {
  std::vector<std::string> files;
  io::read_options read;
  workflow::output_format format = workflow::output_format::table;
};

template <class Options>
struct job_flags : common_flags {
  Options options{};
};

/// A command, with flags that live as long as it does. Once they are parsed, it calls run(flags).
template <class Flags>
std::pair<CLI::App*, Flags*> add_command(CLI::App& app, const std::string& name,
                                         const std::string& help, void (*run)(Flags&)) {
  const auto flags = std::make_shared<Flags>();
  return {app.add_subcommand(name, help)->callback([flags, run] { run(*flags); }), flags.get()};
}

inline CLI::Validator up_to(std::int64_t most, std::int64_t least = 1) {
  return CLI::Range(least, most);
}

template <prefrank::worded Enum>
CLI::Validator is_word_of() {
  const auto words = words_for(Enum{});
  return CLI::IsMember(choices(words.begin(), words.end()));
}

/// `value` is anything that takes an Enum.
template <prefrank::worded Enum>
CLI::Option* add_word(CLI::App& app, const std::string& flag, auto& value,
                      const std::string& help) {
  const auto take = [&value](const std::string& word) { value = prefrank::from_word<Enum>(word); };
  return app.add_option_function<std::string>(flag, take, help)->check(is_word_of<Enum>());
}

template <prefrank::worded Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Enum& value,
                        const std::string& help) {
  return add_word<Enum>(app, flag, value, help)->default_str(prefrank::word_of(value));
}

/// Two words, for false and for true.
inline CLI::Option* add_switch(CLI::App& app, const std::string& flag, bool& value,
                               const choices& words, const std::string& help) {
  const auto take = [&value, words](const std::string& word) { value = word == words[1]; };
  return app.add_option_function<std::string>(flag, take, help)
      ->check(CLI::IsMember(words))
      ->default_str(words[value ? 1 : 0]);
}

template <class T>
inline CLI::Option* add_optional(CLI::App& app, const std::string& flag, std::optional<T>& value,
                                 const std::string& help) {
  return app.add_option_function<T>(flag, [&value](const T& given) { value = given; }, help);
}

inline CLI::Option* add_count(CLI::App& app, const std::string& flag, auto& value,
                              const std::string& help) {
  return app.add_option(flag, value, help)->check(up_to(most_votes))->capture_default_str();
}

inline void add_format(CLI::App& command, workflow::output_format& format) {
  add_choice(command, "--format", format, "How to print results");
}

/// A system's name is spelled as the readers spell it.
inline CLI::Option* add_baseline(CLI::App& command, std::string& name, const std::string& help) {
  return command.add_option("--baseline", name, help)
      ->type_name("NAME")
      ->transform([](const std::string& given) { return io::plain_name(given); });
}

inline void add_seed(CLI::App& command, std::uint64_t& seed) {
  command.add_option("--seed", seed, "The same seed gives the same result")->capture_default_str();
}

inline void add_threads(CLI::App& command, workflow::job_control& control) {
  control.progress = show_progress;
  control.spell = as_flag;
  command.add_option("--threads", control.threads, "Default: all cores")->check(up_to(4096));
}

inline CLI::Option* add_report(CLI::App& command, std::filesystem::path& path) {
  return command.add_option("--report", path, "Also write one self-contained page")
      ->type_name("FILE.html");
}

inline void remove_flags(CLI::App& command, std::initializer_list<const char*> flags) {
  for (const char* flag : flags) command.remove_option(command.get_option(flag));
}

inline constexpr const char* audio_help =
    "A folder of system/utterance.ext, or a table of system, utterance and file";

}  // namespace cli
