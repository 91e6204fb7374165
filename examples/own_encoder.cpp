// Trains PrefSQA on an encoder of the user's own, with clips that are made in memory.
#include <cmath>
#include <iostream>
#include <prefrank/nn/cpu.hpp>
#include <prefrank/speech/encoder_laws.hpp>
#include <prefrank/speech/network_of.hpp>
#include <prefrank/speech/prefsqa.hpp>
#include <prefrank/speech/training.hpp>

namespace {

namespace nn = prefrank::nn;

template <nn::backend B>
class waveform_encoder {
 public:
  struct options {
    static constexpr std::string_view name = "waveform";
    int width = 16;
    void describe(auto field) { field("width", width, 1, 1024); }
  };

  waveform_encoder(const nn::scope<B>& at, const options& sizes, int /*rate*/)
      : width_(sizes.width),
        filters_(at / "filters", 1, width_, {.taps = 9, .stride = 32}, nn::activation::gelu) {}

  prefrank::encoding<B> operator()(nn::tape& t, const nn::sequence<B>& waveforms) const {
    const nn::sequence<B> frames = filters_(t, waveforms);
    return {{frames.frames}, frames.clips};
  }

  [[nodiscard]] nn::idx width() const { return width_; }
  static nn::idx states() { return 1; }
  static nn::idx shortest() { return 1; }

 private:
  nn::idx width_;
  nn::convolution<B> filters_;
};

/// A hum, and the same with hiss. The first of each pair wins.
prefrank::training_batch hums(std::uint64_t number) {
  prefrank::random_engine random{number};
  prefrank::training_batch batch;
  for (std::int64_t pair = 0; pair < 8; ++pair) {
    for (const double hiss : {0.5, 1.5}) {
      std::vector<float> samples(1000);
      for (double phase = random.uniform(); float& x : samples)
        x = static_cast<float>(std::sin(phase += 0.1) + hiss * (random.uniform() - 0.5));
      batch.clips.push_back(prefrank::standard_clip(samples, {}));
    }
    batch.pairs.push_back({.a = 2 * pair, .b = 2 * pair + 1, .wins = 1});
  }
  return batch;
}

prefrank::validation_result validate(const prefrank::network& model) {
  const auto scores = model.score(hums(1000).clips);
  double right = 0;
  for (std::size_t k = 0; k < scores.size(); k += 2)
    right += scores[k].score > scores[k + 1].score ? 1 : 0;
  return {.accuracy = right / 8};
}

}  // namespace

int main() {
  using cpu = nn::cpu<float>;
  using encoder = waveform_encoder<cpu>;
  const auto settings = prefsqa_settings({}, prefrank::head_options::small(), encoder::options{});
  const auto model = prefrank::make_network<prefrank::prefsqa<cpu, encoder>>(settings, 1);
  const auto run = prefrank::train(*model, {.batch = hums, .validate = validate}, {.steps = 100});
  std::cout << "accuracy " << run.best().validation.accuracy << '\n';
  return prefrank::check_encoder_laws<cpu, encoder>({}, 16000).broken.empty() ? 0 : 1;
}
