#include "sources.hpp"

#include <prefrank/comparator/replay.hpp>
#include <prefrank/core/tally.hpp>

namespace cli {

prefrank::rating_table comparable_ratings(const prefrank::rating_table& ratings, notes& remarks) {
  if (ratings.systems.size() < 2) throw prefrank::input_error("the ratings are of one system only");
  const auto votes = tally_of(prefrank::derived_votes{ratings}.population()).votes_by_system();
  prefrank::name_table kept;
  std::vector<std::string> dropped;
  for (prefrank::system_id i = 0; i < votes.size(); ++i) {
    if (votes[i] > 0) {
      kept.add(ratings.systems[i]);
    } else {
      dropped.push_back(ratings.systems[i]);
    }
  }
  if (kept.empty())
    throw prefrank::input_error(
        "no two systems share an utterance; pass --utterance none to compare across utterances");
  if (!dropped.empty())
    remarks.push_back("left out, for sharing no utterance with another system: " +
                      prefrank::detail::listed(dropped));
  return ratings.only(kept);
}

prefrank::any_source make_source(const prefrank::io::data_group& group, prefrank::vote_scale scale,
                                 notes& remarks) {
  if (group.ratings.rows.empty()) return prefrank::any_source::of(prefrank::replay{group.votes});
  remarks.emplace_back("votes are derived from ratings, and are more decisive than real votes");
  return prefrank::any_source::of(
      prefrank::derived_votes{comparable_ratings(group.ratings, remarks), {scale}});
}

void add_accuracy(row& cells, const prefrank::simulation_result& result) {
  cells.insert(cells.end(), {{"votes", whole(result.votes().mean)},
                             {"lcc", result.lcc().mean},
                             {"lcc_sd", result.lcc().sd},
                             {"srcc", result.srcc().mean},
                             {"srcc_sd", result.srcc().sd},
                             {"sorted_srcc", result.order_srcc().mean}});
}

}  // namespace cli
