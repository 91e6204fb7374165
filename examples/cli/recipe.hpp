// Turns the flags of `train` into a model and a plan.
#pragma once

#include <prefrank/io/pair_list.hpp>
#include <prefrank/speech/training.hpp>

#include "judging.hpp"

namespace cli {

std::unique_ptr<prefrank::network> fresh_model(const train_options& options,
                                               prefrank::network_maker make,
                                               const prefrank::pair_list& learned);

prefrank::training_options schedule(const train_options& options, std::int64_t usual_steps);

}  // namespace cli
