// Compares every kernel with the CPU and times it. Exits with 0 if all agree, 1 if not, 2 for a
// bad flag and 77 without a GPU.
#include <cstdio>
#include <exception>
#include <prefrank/cuda/runtime.cuh>
#include <string_view>

#include "report.hpp"

int main(int argc, char** argv) {
  const bool quick = argc == 2 && std::string_view{argv[1]} == "--quick";
  if (argc > 1 && !quick) {
    std::fputs(
        "usage: prefrank_gpu_check [--quick]\n"
        "  --quick  only small comparisons, as for compute-sanitizer\n",
        stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    std::printf("%s\n", prefrank::gpu::device_name().c_str());
  } catch (const prefrank::device_error& error) {
    std::printf("Skipped: %s\n", error.what());
    return 77;
  }
  report out{quick};
  for (const auto part : {check_runtime, check_pair_scoring, check_network}) {
    try {
      part(out);
    } catch (const std::exception& error) {
      out.expect(error.what(), false);
    }
  }
  std::printf("%d failed\n", out.failures());
  return out.failures() == 0 ? 0 : 1;
}
