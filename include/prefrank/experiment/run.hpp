// Drives a listening test with a comparator until it ends.
#pragma once

#include <optional>
#include <vector>

#include "prefrank/comparator/concept.hpp"
#include "prefrank/experiment/listening_test.hpp"

namespace prefrank {

/// Asks up to `batch` trials before any is answered, as a crowd platform would. Trials that are
/// already out are put to the comparator first. Returns why the test ended.
///
/// A selector with no aim of its own, such as pair_balanced, needs a budget to end.
template <class Selector, class Comparator>
test_status run(listening_test<Selector>& test, Comparator&& listeners, std::size_t batch = 1) {
  static_assert(comparator<Comparator>,
                "a comparator is callable with a trial, and returns an outcome, an answer or an "
                "optional of one");
  detail::require(batch >= 1, "a batch has at least one trial");
  std::vector<trial> out;
  if (test.state().out() > 0)
    for (const trial_record& record : test.state().trials())
      if (record.status == trial_status::out) out.push_back(record.asked);
  do {
    for (const trial& asked : out) {
      if constexpr (comparator<Comparator>) {
        if (const std::optional<answer> given = listeners(asked)) {
          test.tell(asked.id, *given);
        } else {
          test.close_pair(asked.id);
        }
      }
    }
    out.clear();
    while (out.size() < batch) {
      const auto asked = test.ask();
      if (!asked) break;
      out.push_back(*asked);
    }
  } while (!out.empty());
  return test.status();
}

}  // namespace prefrank
