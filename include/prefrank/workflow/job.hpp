// What all jobs share. A job is one call that takes its input and its options, and returns a
// result. It prints nothing and keeps no state.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "prefrank/core/error.hpp"
#include "prefrank/core/name_table.hpp"
#include "prefrank/core/note.hpp"
#include "prefrank/core/parallel.hpp"
#include "prefrank/core/phrases.hpp"
#include "prefrank/inference/difference.hpp"
#include "prefrank/io/result_table.hpp"

namespace prefrank::workflow {

namespace detail {
using namespace prefrank::detail;
}

struct job_control {
  std::size_t threads = 0;  ///< Zero means one for each core.
  /// Called with (stage, steps done, steps), by one thread at a time.
  std::function<void(const std::string&, std::size_t, std::size_t)> progress{};
  speller spell{};  ///< How a page that the job writes names options.

  [[nodiscard]] parallel_options stage(const std::string& name) const {
    if (!progress) return {threads};
    return {threads, std::bind_front(progress, name)};
  }
};

enum class output_format : std::uint8_t { table, csv, json, markdown, latex };
constexpr auto words_for(output_format /*any*/) {
  return std::array{"table", "csv", "json", "markdown", "latex"};
}

using named_cells = std::vector<std::pair<std::string, io::table_cell>>;

/// A result as tables, so that every front end shows the same columns.
struct job_result {
  /// By name. A format with room for one table takes the last.
  std::vector<std::pair<std::string, io::result_table>> tables{};
  named_cells fields{};  ///< Single values. A note says the same in words.
  std::vector<note> notes{};
  std::vector<std::string> paragraphs{};  ///< To follow the tables in a paper.

  /// Throws std::invalid_argument if there is none of that name.
  [[nodiscard]] const io::result_table& table(std::string_view name) const {
    for (const auto& [own, found] : tables)
      if (own == name) return found;
    throw std::invalid_argument("the result has no table " + io::in_quotes(name));
  }
};

/// A mean number of votes, rounded.
inline io::table_cell whole_votes(double votes) {
  return static_cast<std::size_t>(std::llround(votes));
}

namespace detail {

inline void add_interval(named_cells& cells, const interval& found,
                         const std::string& prefix = "") {
  cells.insert(cells.end(), {{prefix + "se", found.se},
                             {prefix + "lower", found.lower},
                             {prefix + "upper", found.upper}});
}

inline void add_test(named_cells& cells, const difference& d) {
  cells.emplace_back("p_holm", d.adjusted_p);
  cells.emplace_back("differs", std::isnan(d.adjusted_p) ? io::table_cell{} : d.differs());
}

/// Throws if a baseline is given and is no system.
inline void check_baseline(const std::string& baseline, const name_table& systems,
                           const std::string& where = "") {
  if (!baseline.empty() && !systems.find(baseline))
    throw input_error(where + "the baseline " + io::in_quotes(baseline) +
                      " is not one of the systems: " + listed({systems.begin(), systems.end()}));
}

}  // namespace detail

}  // namespace prefrank::workflow
