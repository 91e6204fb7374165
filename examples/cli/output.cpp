#include "output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <prefrank/workflow/formats.hpp>
#include <system_error>

namespace cli {

void print_text(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
}

void print(const workflow::job_result& result, workflow::output_format format) {
  print_text(workflow::render(result, format, as_flag));
  for (const prefrank::note& remark : result.notes) print_note(remark);
}

void print_status(const std::string& line) {
  fmt::print(stderr, "{}{}\n", isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "", io::printable(line));
}

void print_note(const prefrank::note& remark) { print_status("note: " + remark.text.str(as_flag)); }

void fail_for_clips(const std::vector<std::string>& problems) {
  if (problems.empty()) return;
  for (const std::string& problem : problems) print_status("prefrank: " + problem);
  throw prefrank::input_error(prefrank::detail::counted(problems.size(), "clip") +
                              " could not be scored");
}

std::string as_flag(prefrank::remedy named) {
  std::ranges::replace(named.name, '_', '-');
  const std::string words = named.name + (named.value.empty() ? "" : " ") + named.value;
  if (!named.is_job) return "--" + words;
  return named.name == "convert" ? "`./run fetch " + named.value + '`' : "`prefrank " + words + '`';
}

void show_progress(const std::string& stage, std::size_t done, std::size_t total) {
  constexpr std::size_t width = 30;
  const bool moves = done == 1 || done * 200 / total != (done - 1) * 200 / total;
  if (!moves || isatty(STDERR_FILENO) == 0) return;
  fmt::print(stderr, "\r\033[K");
  if (done < total)
    fmt::print(stderr, "{} [{:<{}}] {}/{}", io::printable(stage),
               std::string(done * width / total, '#'), width, done, total);
}

}  // namespace cli
