// Each of these adds one or two commands: their flags, and a callback that runs a job and prints
// it.
#pragma once

#include <CLI/CLI.hpp>
#include <stdexcept>

namespace cli {

void add_rank(CLI::App& app);
void add_next(CLI::App& app);
void add_simulate(CLI::App& app);
void add_plan(CLI::App& app);
void add_study(CLI::App& app);
void add_serve(CLI::App& app);
void add_records(CLI::App& app);
void add_pairs(CLI::App& app);
void add_train(CLI::App& app);
void add_evaluate(CLI::App& app);
void add_score(CLI::App& app);
void add_judge(CLI::App& app);
void add_fetch(CLI::App& app);

/// What --fail-if-worse throws. The exit status is 3.
struct worse_than_baseline : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace cli
