// Ranks the votes on standard input. Link with prefrank::io.
#include <iostream>
#include <prefrank/aggregate/glm.hpp>
#include <prefrank/io/read_data.hpp>

int main() {
  const auto ranking = prefrank::thurstone{}(prefrank::io::read_votes("-"));
  for (const auto id : ranking.order()) std::cout << ranking.systems[id] << '\n';
}
