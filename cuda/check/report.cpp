#include "report.hpp"

#include <sys/wait.h>

#include <array>
#include <cstdlib>

#include "scripts.hpp"

void report::time_pytorch(const std::string& arguments, const std::vector<double>& ours) {
  // The scripts go through the environment, which needs no quoting, and into files, where imports
  // and torch.compile look for them.
  constexpr const char* launcher = R"(
import os, runpy, sys, tempfile
try:
    import torch
except ImportError:
    sys.exit(77)
if not torch.cuda.is_available():
    sys.exit(77)
with tempfile.TemporaryDirectory() as folder:
    for key, text in os.environ.items():
        if key.startswith("PREFRANK_SCRIPT_"):
            with open(f"{folder}/{key[16:]}.py", "w") as file:
                file.write(text)
    sys.path.insert(0, folder)
    runpy.run_path(f"{folder}/{sys.argv.pop(1)}.py", run_name="__main__")
)";
  const std::string command = "python3 -c '" + std::string(launcher) + "' " + arguments;
  for (const auto& [name, text] : scripts)
    setenv(("PREFRANK_SCRIPT_" + std::string(name)).c_str(), text, 1);
  FILE* const pipe = popen(command.c_str(), "r");
  std::size_t timed = 0;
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
                theirs, theirs / ours.at(std::min(timed++, ours.size() - 1)));
  }
  const int status = pclose(pipe);
  if (WIFEXITED(status) && (WEXITSTATUS(status) == 77 || WEXITSTATUS(status) == 127))
    std::printf("%-6s there is no python3 with PyTorch for CUDA\n", "skip");
  else if (status != 0)
    expect("the PyTorch script", false);
}
