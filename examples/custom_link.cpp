// A link of one's own: the Cauchy distribution, whose heavy tails forgive a careless vote.
#include <cmath>
#include <iostream>
#include <numbers>
#include <prefrank/prefrank.hpp>

struct cauchit {
  PREFRANK_KERNEL static double probability(double gap) {
    return std::atan2(1, -gap) / std::numbers::pi;
  }

  static prefrank::log_terms log_probability(double gap) {
    const double p = probability(gap);
    const double slope = 1 / (std::numbers::pi * (1 + gap * gap) * p);
    return {std::log(p), slope, -slope * (slope + 2 * gap / (1 + gap * gap))};
  }
};

int main() {
  if (const auto laws = prefrank::check_link_laws(cauchit{}); !laws) {
    std::cerr << "broken law: " << laws.broken << '\n';
    return 1;
  }
  prefrank::vote_table votes;
  votes.add("new", "old", prefrank::outcome::a, {.count = 3});
  votes.add("new", "old", prefrank::outcome::b);
  const auto ranking = prefrank::glm<cauchit>{}(votes);
  std::cout << "gap " << ranking.score("new") - ranking.score("old") << '\n';
}
