// From the scores of clips to a table of system against system. Compiled by nvcc, it uses a GPU.
#include <cmath>
#include <iostream>
#include <vector>

#ifdef __CUDACC__
#include <prefrank/cuda/gpu_pairs.cuh>
using device = prefrank::gpu_pairs;
#else
#include <prefrank/speech/pair_scorer.hpp>
using device = prefrank::cpu_pairs;
#endif

// A preference of one's own: each clip counts for its score less one standard deviation.
struct cautious_gap {
  template <class T>
  PREFRANK_KERNEL T operator()(prefrank::clip_score<T> a, prefrank::clip_score<T> b) const {
    return (a.score - std::sqrt(a.variance)) - (b.score - std::sqrt(b.variance));
  }
};

int main() try {
  // Two systems say two utterances. Each clip has a score and a variance.
  const std::vector<prefrank::clip_score<float>> scores{{2, 0.75}, {1, 0.75}, {1, 0.25}, {1, 0.25}};
  const std::vector<prefrank::system_id> system{0, 0, 1, 1};
  const std::vector<prefrank::utterance_id> utterance{0, 1, 0, 1};
  const prefrank::scored_clips clips{
      .scores = scores, .system = system, .systems = 2, .utterance = utterance, .utterances = 2};

  const prefrank::pair_scorer<device> scorer;
  const auto table = scorer.sum_probabilities(clips, prefrank::pair_scope::same_utterance);
  std::cout << table.wins(0, 1) << " of " << table.pairs(0, 1) << '\n';  // 1.23106 of 2

  if (const auto laws = prefrank::check_preference_laws(cautious_gap{}); !laws) {
    std::cerr << "broken law: " << laws.broken << '\n';
    return 1;
  }
  const auto wins = prefrank::pair_scorer<device, cautious_gap>{}.count_wins(clips);
  std::cout << wins.wins(0, 1) << " of " << wins.pairs(0, 1) << '\n';
} catch (const prefrank::device_error& error) {
  std::cerr << error.what() << '\n';
  return 77;
}
