// Times a fit in memory, on a file's votes with one row for each, and prints the seconds without
// and with intervals. benchmarks/peers.py runs it. usage: study_fit VOTES
#include <chrono>
#include <prefrank/aggregate/assess.hpp>
#include <prefrank/io/read_data.hpp>

namespace {

template <class Job>
double best_seconds(Job job) {
  double best = prefrank::math::infinity;
  double spent = 0;
  for (int run = 0; run < 20 && spent < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    job();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
    spent += took.count();
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  prefrank::vote_table votes = prefrank::io::read_votes(argc > 1 ? argv[1] : "-");
  for (prefrank::vote v : std::exchange(votes.rows, {})) {  // The reader merges equal rows.
    const auto count = static_cast<std::size_t>(std::exchange(v.count, 1));
    votes.rows.insert(votes.rows.end(), count, v);
  }
  prefrank::random_engine{1}.shuffle(votes.rows);
  const prefrank::bradley_terry model;
  fmt::print("{} {}\n", best_seconds([&] { return model(votes); }),
             best_seconds([&] { return assess(model, votes).rank_intervals(); }));
}
