// Values that were computed elsewhere, in tests/fixtures.
#pragma once

#include <prefrank/speech/network.hpp>
#include <string>

inline std::string fixture(const std::string& name) {
  return PREFRANK_SOURCE_DIR "/tests/fixtures/" + name;
}

inline prefrank::tensor_map under(const prefrank::tensor_map& all, const std::string& prefix) {
  prefrank::tensor_map part;
  for (const auto& [name, tensor] : all)
    if (name.starts_with(prefix)) part[name.substr(prefix.size())] = tensor;
  return part;
}
