// Results go to standard output. Notes and progress go to standard error.
#pragma once

#include <prefrank/workflow/job.hpp>
#include <string>
#include <vector>

namespace cli {

namespace io = prefrank::io;
namespace workflow = prefrank::workflow;

/// Spells one of the library's options or jobs as a flag or a command.
std::string as_flag(prefrank::remedy named);

void print_text(const std::string& text);
void print(const workflow::job_result& result, workflow::output_format format);

/// Puts the notes from reading a job's input before the job's own.
template <class Result>
Result with_notes_first(const std::vector<prefrank::note>& notes, Result result) {
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

/// These go out at once, and clear any progress bar first.
void print_status(const std::string& line);
void print_note(const prefrank::note& remark);

/// Prints each clip's problem, and then throws, so that the exit status says so.
void fail_for_clips(const std::vector<std::string>& problems);

/// Draws a bar while standard error is a terminal.
void show_progress(const std::string& stage, std::size_t done, std::size_t total);

}  // namespace cli
