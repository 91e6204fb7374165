// The arguments of each command, and the functions that run them.
#pragma once

#include <cstdint>
#include <optional>
#include <prefrank/io/columns.hpp>
#include <prefrank/stopping/tolerance.hpp>
#include <string>
#include <vector>

namespace cli {

struct common_options {
  std::vector<std::string> files;
  prefrank::io::read_options read;
  std::string prior;
  std::string format = "table";
  std::uint64_t seed = 1;
  std::size_t threads = 0;
};

struct selector_options {
  std::optional<double> epsilon;
  double delta = prefrank::tolerance{}.delta;
};

struct rank_options : common_options {
  std::string model = "btl";
};

struct simulate_options : common_options {
  std::vector<std::string> selectors;
  selector_options selector;
  std::vector<std::size_t> budgets;
  std::size_t repeats = 100;
  std::size_t batch = 1;
  std::string model = "btl";
};

void rank(const rank_options& options);
void simulate(const simulate_options& options);

}  // namespace cli
