// Turns a model's name and flags into an aggregator.
#pragma once

#include <functional>
#include <optional>
#include <prefrank/aggregate/assess.hpp>
#include <prefrank/io/dataset.hpp>

namespace cli {

struct model_choice {
  std::string name;
  std::optional<prefrank::prior> prior{};
  bool grades = false;
  bool position = false;
};

struct model {
  std::function<prefrank::ranking(const prefrank::vote_table&)> aggregate;
  std::function<prefrank::assessment(const prefrank::io::data_group&,
                                     const prefrank::assess_options&)>
      assess;
};

model make_model(const model_choice& choice);

}  // namespace cli
