// What the commands that simulate share: their source of votes, and their measures.
#pragma once

#include <prefrank/comparator/any_source.hpp>
#include <prefrank/comparator/derived_votes.hpp>
#include <prefrank/experiment/simulate.hpp>
#include <prefrank/io/dataset.hpp>

#include "output.hpp"

namespace cli {

/// Without the systems that share no utterance with any other.
prefrank::rating_table comparable_ratings(const prefrank::rating_table& ratings, notes& remarks);

prefrank::any_source make_source(const prefrank::io::data_group& group, prefrank::vote_scale scale,
                                 notes& remarks);

/// Appends the columns that every simulation prints.
void add_accuracy(row& cells, const prefrank::simulation_result& result);

}  // namespace cli
