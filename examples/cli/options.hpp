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
  std::string rule = "hoeffding";
  std::string guarantee = "duel";
  std::optional<double> epsilon;
  double delta = prefrank::tolerance{}.delta;
  std::string aim = "order";
  std::optional<double> precision{};
};

struct rank_options : common_options {
  std::string model = "btl";
  std::string ties;  ///< Empty: the model if the votes have grades, and otherwise half.
  bool position = false;
  std::string cluster = "auto";
  std::string intervals = "auto";
  std::string design = "auto";
  std::size_t bootstrap = 0;
  std::string baseline;
  bool pairs = false;
  std::string report;
};

struct simulate_options : common_options {
  std::vector<std::string> selectors;
  selector_options selector;
  std::vector<std::size_t> budgets;
  std::size_t repeats = 100;
  std::size_t batch = 1;
  std::string model = "btl";
  std::string prior_fit = "adaptive";
  std::string scale = "forced";
};

struct next_options : common_options {
  std::string systems;
  std::string audio;
  std::size_t count = 0;
  std::string selector_name = "adaptive";
  selector_options selector;
  std::optional<std::size_t> budget;
  std::optional<double> expire_to;
  std::string stage;
};

struct plan_options : common_options {
  std::size_t systems = 0;
  double spread = 0.6;
  std::optional<double> srcc;
  std::optional<double> lcc;
  std::vector<std::string> selectors = {"adaptive", "balanced"};
  selector_options selector;
  std::size_t batch = 1;
};

struct study_options : common_options {
  std::string report;
  std::size_t test_systems = 10;
  std::size_t repeats = 100;
  std::size_t budget = 5000;
};

void rank(const rank_options& options);
void simulate(const simulate_options& options);
void next(const next_options& options);
void plan(const plan_options& options);
void study(const study_options& options);

}  // namespace cli
