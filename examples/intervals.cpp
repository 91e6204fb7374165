// Intervals and diagnostics from the library.
#include <iostream>
#include <prefrank/aggregate/assess.hpp>

int main() {
  prefrank::vote_table votes;
  votes.add("new", "old", prefrank::outcome::a, {.count = 7});
  votes.add("new", "old", prefrank::outcome::b, {.count = 3});

  const auto result = prefrank::assess(prefrank::bradley_terry{}, votes);
  const auto gap = result.compare(votes.systems.id("new"), votes.systems.id("old")).gap;
  std::cout << "gap " << gap.estimate << ", from " << gap.lower << " to " << gap.upper << '\n';
  for (const auto& note : result.notes) std::cout << note << '\n';
}
