// A stopping rule of one's own, certified by the compiler. Link with prefrank::certify.
#include <iostream>
#include <prefrank/comparator/simulated_listeners.hpp>
#include <prefrank/experiment/run.hpp>
#include <prefrank/select/merge_guarantees.hpp>
#include <prefrank/stopping/certify.hpp>
#include <prefrank/stopping/laws.hpp>

/// Stops at a lead that shrinks from 12 votes as the duel drags on.
struct closing_lead {
  static constexpr int cap() { return 120; }
  static constexpr bool stop(int votes, int wins) {
    const int lead = 2 * wins > votes ? 2 * wins - votes : votes - 2 * wins;
    return lead >= 12 - votes / 16;
  }
};

static_assert(prefrank::check_stopping_laws(closing_lead{}));
static_assert(prefrank::certify(closing_lead{}, 0.0877).error <= 0.05);
static_assert(prefrank::check_every_order(closing_lead{}, 3).sorts);
static_assert(prefrank::worst_case_votes(closing_lead{}, 30) <= 15000);

int main() {
  const auto exact = prefrank::certify(closing_lead{}, 0.0877);
  std::cout << "error " << exact.error << ", " << exact.mean_votes << " votes\n";

  prefrank::simulated_listeners panel({0.0, 2.0, 1.0});
  prefrank::listening_test test{panel.participants(), prefrank::merge_rank{closing_lead{}}};
  if (run(test, panel) == prefrank::test_status::done)
    std::cout << "the best is system " << test.selector().order()->front() << '\n';
}
