// Where a model runs.
#pragma once

#include <prefrank/speech/network.hpp>
#include <string>

namespace cli {

struct device_options {
  std::string device = "cpu";
  std::size_t threads = 0;
};

/// Also sets the number of threads. Throws device_error if CUDA is wanted and cannot be used.
prefrank::network_maker use_device(const device_options& options);

}  // namespace cli
