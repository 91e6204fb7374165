// What the parts of the GPU check print: comparisons with the CPU, and timings beside PyTorch's.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

class report {
 public:
  explicit report(bool quick) : quick_(quick) {}

  /// Only small comparisons are wanted, and no timings.
  [[nodiscard]] bool quick() const { return quick_; }
  [[nodiscard]] int failures() const { return failures_; }

  void expect(const std::string& what, bool holds) {
    failures_ += holds ? 0 : 1;
    std::printf("%-6s %s\n", holds ? "ok" : "FAILED", what.c_str());
  }

  /// Each value must be within tolerance * (1 + |expected|). NaN fails.
  template <class Found, class Expected>
  void compare(const std::string& what, const Found& found, const Expected& expected,
               double tolerance) {
    if (found.size() != expected.size()) return expect(what + ": the sizes differ", false);
    double worst = 0;
    for (std::size_t i = 0; i < found.size() && !std::isnan(worst); ++i) {
      const auto wanted = static_cast<double>(expected[i]);
      const double error =
          std::abs(static_cast<double>(found[i]) - wanted) / (1 + std::abs(wanted));
      if (!(error <= worst)) worst = error;
    }
    char errors[64];
    std::snprintf(errors, sizeof errors, ": error %.1e, allowed %.1e", worst, tolerance);
    expect(what + errors, worst <= tolerance);
  }

  /// Prints and returns the median of warm runs, in milliseconds. `action` must wait for the GPU.
  template <class Action>
  static double time(const std::string& what, Action action, std::size_t repeats = 9) {
    using clock = std::chrono::steady_clock;
    action();
    std::vector<double> times(repeats);
    for (double& taken : times) {
      const auto start = clock::now();
      action();
      taken = std::chrono::duration<double, std::milli>(clock::now() - start).count();
    }
    std::ranges::sort(times);
    std::printf("%-6s %s: %.2f ms\n", "time", what.c_str(), times[repeats / 2]);
    return times[repeats / 2];
  }

  /// Runs "SCRIPT ARGUMENTS" where python3 has PyTorch with CUDA. Each line "what<TAB>milliseconds"
  /// that it prints is set beside the next of our times, or else the last.
  void time_pytorch(const std::string& arguments, const std::vector<double>& ours);

 private:
  bool quick_;
  int failures_ = 0;
};

// The parts, which main.cpp runs in turn.
void check_runtime(report& out);
void check_pair_scoring(report& out);
void check_network(report& out);
