#include "report.hpp"

#include <sys/wait.h>

#include <array>
#include <cstdlib>

void report::time_pytorch(const char* script, const std::string& arguments,
                          double our_milliseconds) {
  // The script goes through the environment, which needs no quoting, and into a file, where
  // torch.compile looks for its source.
  constexpr const char* launcher = R"(
import os, runpy, sys, tempfile
try:
    import torch
except ImportError:
    sys.exit(77)
if not torch.cuda.is_available():
    sys.exit(77)
with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
    print(os.environ["PREFRANK_SCRIPT"], file=file, flush=True)
    runpy.run_path(file.name, run_name="__main__")
)";
  const std::string command = "python3 -c '" + std::string(launcher) + "' " + arguments;
  FILE* const pipe =
      setenv("PREFRANK_SCRIPT", script, 1) == 0 ? popen(command.c_str(), "r") : nullptr;
  if (pipe == nullptr) return expect("starting python3", false);
  for (std::array<char, 512> text{}; std::fgets(text.data(), text.size(), pipe) != nullptr;) {
    const std::string line = text.data();
    const std::size_t tab = line.find('\t');
    if (tab == std::string::npos) {
      std::fputs(line.c_str(), stdout);
      continue;
    }
    const double theirs = std::strtod(&line[tab], nullptr);
    std::printf("%-6s   %s: %.2f ms, %.2f times ours\n", "time", line.substr(0, tab).c_str(),
                theirs, theirs / our_milliseconds);
  }
  const int status = pclose(pipe);
  if (WIFEXITED(status) && (WEXITSTATUS(status) == 77 || WEXITSTATUS(status) == 127))
    std::printf("%-6s there is no python3 with PyTorch for CUDA\n", "skip");
  else if (status != 0)
    expect("the PyTorch script", false);
}
