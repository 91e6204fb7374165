#include "inputs.hpp"
#include "policies.hpp"

namespace cli {

void rank(const rank_options& options) {
  results output{{{"systems", {}}}};
  const auto data = load_data(options, output.notes);
  if (data.kind != prefrank::io::data_kind::votes)
    throw prefrank::input_error("rank takes votes, and these are ratings");
  const auto prior = load_prior(options, data, output.notes);
  for (const auto& group : data.groups) {
    const prefrank::ranking ranked = make_aggregator(options.model, prior)(group.votes);
    const auto ranks = ranked.ranks();
    for (const auto id : ranked.order()) {
      row cells = start_row(options, group.name);
      cells.insert(cells.end(), {{"rank", ranks[id]},
                                 {"name", ranked.systems[id]},
                                 {"score", ranked.scores[id]},
                                 {"component", std::size_t{ranked.component[id]} + 1}});
      output.tables[0].second.add(std::move(cells));
    }
    if (ranked.components() > 1)
      output.notes.push_back(about(options, group.name, "no vote joins the components"));
  }
  print(output, options.format);
}

}  // namespace cli
