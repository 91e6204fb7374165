// The arguments of the commands that train and use a judge, and the functions that run them.
#pragma once

#include "devices.hpp"
#include "options.hpp"

namespace cli {

struct train_options : common_options {
  std::string device = "cpu";
  std::string out;
  std::string report;
  std::optional<std::int64_t> steps;
  std::size_t batch = 32;
  std::size_t accumulate = 1;
  std::size_t validations = 20;
  double learning_rate = 2e-3;
  double weight_decay = 0.2;
  double layer_decay = 1;
  double clip = 1;
  int rate = prefrank::audio_format{}.rate;
  std::string head = "small";
  std::vector<std::string> changes;  ///< Settings, as KEY=VALUE.
  bool remix = false;
  bool plain_mixes = false;
  bool exact = false;
};

struct evaluate_options : common_options {
  std::string device = "cpu";
  std::string model;
  std::string against;
  std::string split;  ///< Empty: the test pairs if there are any, and otherwise all.
};

struct score_options : device_options {
  std::string model;
  std::vector<std::string> files;
  std::string format = "table";
};

void train(const train_options& options);
void evaluate(const evaluate_options& options);
void score(const score_options& options);
void compare(const score_options& options);

}  // namespace cli
