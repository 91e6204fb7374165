// Votes from one's own source: first through a lambda, then through ask and tell.
#include <iostream>
#include <map>
#include <prefrank/prefrank.hpp>
#include <string>

int main() {
  const prefrank::roster systems{{"opus", "lyra", "codec2"}, {"sentence1", "sentence2"}};
  const std::map<std::string, double> meter{{"opus", 4.1}, {"lyra", 3.6}, {"codec2", 2.4}};
  const auto judge = [&](const prefrank::trial& trial) {
    const bool first = meter.at(systems.systems[trial.a]) > meter.at(systems.systems[trial.b]);
    return first ? prefrank::outcome::a : prefrank::outcome::b;
  };

  prefrank::listening_test sort{systems, prefrank::merge_rank{}};
  std::cout << to_string(prefrank::run(sort, judge)) << ':';
  if (const auto order = sort.selector().order())
    for (const auto id : *order) std::cout << ' ' << sort.systems()[id];

  prefrank::listening_test test{systems, prefrank::pair_balanced{}, {.budget = 30}};
  while (const auto trial = test.ask(test.listener("meter"))) test.tell(trial->id, judge(*trial));
  std::cout << '\n' << to_string(test.status()) << ": " << test.votes().total() << " votes\n";
}
