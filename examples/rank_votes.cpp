#include <iostream>
#include <prefrank/prefrank.hpp>

int main() {
  using prefrank::outcome;
  prefrank::vote_table votes;
  votes.add("vocoder", "baseline", outcome::a, {.count = 3});
  votes.add("vocoder", "baseline", outcome::b);
  votes.add("natural", "vocoder", outcome::a, {.count = 3});
  votes.add("natural", "vocoder", outcome::b);
  const auto ranking = prefrank::bradley_terry{}(votes);
  for (const auto id : ranking.order())
    std::cout << ranking.systems[id] << ' ' << ranking.scores[id] << '\n';
}
