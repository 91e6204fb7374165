// A selector of one's own: tested against the laws, then measured like the library's.
#include <iostream>
#include <prefrank/prefrank.hpp>

/// Compares every system with system 0 only, evenly.
struct against_anchor {
  static prefrank::pick next(const prefrank::test_state& state) {
    auto best = prefrank::pick::ran_out();
    int fewest = 0;
    for (prefrank::system_id other = 1; other < state.systems(); ++other) {
      const auto pair = state.pair(0, other);
      const int asked = pair.votes + pair.out;
      if (pair.eligible && (best == prefrank::pick::ran_out() || asked < fewest)) {
        best = prefrank::pick::pair(0, other);
        fewest = asked;
      }
    }
    return best;
  }
};

int main() {
  if (const auto laws = prefrank::check_selector_laws(against_anchor{}); !laws) {
    std::cerr << "broken law: " << laws.broken << '\n';
    return 1;
  }
  const prefrank::simulated_listeners panel{{0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4}};
  const auto srcc = [&](const auto& selector) {
    return simulate(panel, selector, prefrank::bradley_terry{}, {.budgets = {500}})[0].srcc().mean;
  };
  std::cout << "against_anchor " << srcc(against_anchor{}) << '\n'
            << "pair_balanced " << srcc(prefrank::pair_balanced{}) << '\n';
}
