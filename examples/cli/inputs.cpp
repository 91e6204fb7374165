#include "inputs.hpp"

#include <fmt/ranges.h>

#include <prefrank/io/read_prior.hpp>

namespace cli {

namespace io = prefrank::io;

io::dataset load_rows(const common_options& options, notes& remarks) {
  io::dataset data = io::read_data(options.files, options.read);
  remarks.insert(remarks.end(), data.notes.begin(), data.notes.end());
  return data;
}

io::dataset load_data(const common_options& options, notes& remarks) {
  io::dataset data = load_rows(options, remarks);
  std::size_t out = 0;
  for (const io::data_group& group : data.groups) out += group.out.size();
  if (out > 0)
    remarks.push_back("left out " + prefrank::detail::counted(out, "trial") + " still out");
  const auto empty = [](const io::data_group& group) {
    return group.votes.total() == 0 && group.ratings.rows.empty();
  };
  if (std::all_of(data.groups.begin(), data.groups.end(), empty))
    throw prefrank::input_error(fmt::format("{}: there are no votes or ratings{}{}",
                                            fmt::join(options.files, ", "),
                                            remarks.empty() ? "" : "; ", fmt::join(remarks, "; ")));
  for (const io::data_group& group : data.groups)
    if (empty(group)) remarks.push_back(about(options, group.name, "there are no votes"));
  std::erase_if(data.groups, empty);
  return data;
}

const prefrank::name_table& systems_of(const io::data_group& group) {
  return group.ratings.rows.empty() ? group.votes.systems : group.ratings.systems;
}

std::optional<prefrank::prior> load_prior(const common_options& options,
                                          const prefrank::name_table& systems, notes& remarks) {
  if (options.prior.empty()) return std::nullopt;
  prefrank::prior earlier = io::read_prior(options.prior, remarks);
  io::match_prior(earlier, options.prior, systems, remarks);
  return earlier;
}

std::optional<prefrank::prior> load_prior(const common_options& options, const io::dataset& data,
                                          notes& remarks) {
  if (options.prior.empty()) return std::nullopt;
  prefrank::name_table all;
  for (const io::data_group& group : data.groups)
    for (const std::string& name : systems_of(group)) all.add(name);
  return load_prior(options, all, remarks);
}

void check_baseline(const std::string& baseline, const prefrank::name_table& systems,
                    const std::string& where) {
  if (!baseline.empty() && !systems.find(baseline))
    throw prefrank::input_error(where + "the baseline " + io::in_quotes(baseline) +
                                " is not one of the systems: " +
                                prefrank::detail::listed({systems.begin(), systems.end()}));
}

row start_row(const common_options& options, const std::string& group) {
  return options.read.by.empty() ? row{} : row{{"group", group}};
}

std::string about(const common_options& options, const std::string& group,
                  const std::string& note) {
  return options.read.by.empty() ? note
                                 : options.read.by + " " + io::in_quotes(group) + ": " + note;
}

}  // namespace cli
