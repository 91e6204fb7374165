// How many votes `adaptive` saves, and whether it stays sound on votes that stray from the model.
// usage: study_savings [REPEATS [FILE.svg]]. With a file, it only draws the README's plot.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <prefrank/io/read_prior.hpp>
#include <prefrank/prefrank.hpp>
#include <prefrank/report/line_chart.hpp>

#include "support/random_votes.hpp"

namespace {

using namespace prefrank;
using curve = std::vector<curve_point>;

std::string data_file(const std::string& name) {
  const char* const folder = std::getenv("PREFRANK_SHARED");
  return std::string(folder != nullptr ? folder : "../shared") + "/data/" + name;
}

/// Another selector's pairs, with the other way of drawing utterances.
template <class Selector>
struct redrawn {
  Selector inner;
  utterance_draw draw;
  pick next(const test_state& state) {
    pick picked = inner.next(state);
    picked.utterances = draw;
    return picked;
  }
};

void draw(const std::string& path, const std::vector<std::pair<std::string, curve>>& curves) {
  io::line_chart chart{"32 systems, votes derived from VCC2020's English ratings", "Votes",
                       "SRCC with the truth", io::axis_scale::logarithmic};
  for (const auto& [name, points] : curves) {
    chart.lines.push_back({name, chart.lines.size()});
    for (const auto [votes, srcc] : points) chart.lines.back().points.push_back({votes, srcc});
  }
  std::ofstream(path) << to_svg(chart).insert(
      5, R"(style="font: 11px sans-serif; background: #fff" )");
}

void savings(const std::string& panel, const std::string& other_panel, std::size_t repeats,
             const std::string& plot = "") {
  const auto ratings = io::read_data({data_file("ratings/vcc2020_" + panel + ".csv")},
                                     {.exclude = {{"system", "ref"}}})
                           .groups[0]
                           .ratings;
  std::vector<std::string> notes;
  const auto mos = io::read_prior(data_file("ratings/vcc2020_" + other_panel + ".csv"), notes)
                       .scores_of(ratings.systems);
  const ranking truth = bradley_terry{}(derived_votes{ratings}.population());
  const auto measure = [&](const auto& select, const std::vector<double>& earlier,
                           const std::vector<std::size_t>& budgets,
                           vote_scale scale = vote_scale::forced_choice) {
    const auto fit = [&](const vote_table& votes) {
      return fit_grades_if_any(votes, [&](bool grades) {
        if (earlier.empty()) return grades ? graded_glm{}(votes) : bradley_terry{}(votes);
        const prior guess{truth.systems, earlier};
        return grades ? graded_glm_with_prior{guess}(votes) : glm_with_prior{guess}(votes);
      });
    };
    return srcc_curve(simulate(derived_votes{ratings, {scale}}, any_selector::of(select),
                               std::function{fit}, truth,
                               {.budgets = budgets, .repeats = repeats}));
  };
  if (const std::vector<std::size_t> some{500, 1000, 2000, 4000, 8000}; !plot.empty()) {
    draw(plot, {{"adaptive, with a prior", measure(adaptive{{.earlier_scores = mos}}, mos, some)},
                {"adaptive", measure(adaptive{}, {}, some)},
                {"bias equalization", measure(bias_equalization{}, {}, some)},
                {"balanced", measure(pair_balanced{}, {}, some)}});
    return;
  }
  std::vector<std::size_t> ladder{500};
  while (ladder.back() < 60000) ladder.push_back(ladder.back() * 5 / 4);
  const auto sweep = [&](const std::vector<double>& start) {
    curve points;
    for (int k = 0; k < 14; ++k) {
      const hoeffding_rule rule{{.epsilon = 0.5 * std::pow(0.82, k)}};
      points.push_back(measure(merge_rank{rule, start}, {}, {no_budget})[0]);
    }
    return points;
  };
  const std::vector<std::size_t> budgets{1000, 2000, 4000, 8000};
  const auto with_prior = [&](const std::vector<double>& earlier) {
    return measure(adaptive{{.earlier_scores = earlier}}, earlier, budgets);
  };
  const curve alone = with_prior({});
  const curve informed = with_prior(mos);
  const curve paper = measure(bias_equalization{}, {}, ladder);

  fmt::print("\nVotes from the {} panel, prior from the {} panel\n", panel, other_panel);
  for (const auto& [name, baseline] :
       {std::pair{"bias equalization", paper},
        {"balanced", measure(pair_balanced{}, {}, ladder)},
        {"merge-random (U)", sweep({})},
        {"merge-sorted (U)", sweep(mos)},
        {"bias equalization, prior in its fit", measure(bias_equalization{}, mos, ladder)},
        {"bias equalization, utterances by system",
         measure(redrawn<bias_equalization<>>{bias_equalization{}, utterance_draw::by_system}, {},
                 ladder)}})
    fmt::print("  against {:<42} alone {:.2f}  with the prior {:.2f}\n", name,
               saving(baseline, alone), saving(baseline, informed));

  std::vector<double> reversed = mos;
  for (double& x : reversed) x = -x;
  std::vector<double> shuffled = mos;
  random_engine{1}.shuffle(shuffled);
  for (const auto& [name, ours] :
       {std::pair{"alone", alone},
        {"with the prior", informed},
        {"reversed prior", with_prior(reversed)},
        {"shuffled prior", with_prior(shuffled)},
        {"aim: scores", measure(adaptive{{.aim = aim::scores}}, {}, budgets)},
        {"utterances by pair",
         measure(redrawn<adaptive<>>{adaptive{}, utterance_draw::by_pair}, {}, budgets)},
        {"ties allowed", measure(adaptive{}, {}, budgets, vote_scale::with_ties)},
        {"graded", measure(adaptive{}, {}, budgets, vote_scale::graded)},
        {"graded, with prior",
         measure(adaptive{{.earlier_scores = mos}}, mos, budgets, vote_scale::graded)}}) {
    fmt::print("  {:<20} {:.2f}  by budget:", name, saving(paper, ours));
    for (const curve_point point : ours) fmt::print(" {:.2f}", saving(paper, {&point, 1}));
    fmt::print("\n");
  }
}

/// Means over the sources, and the standard error of the difference in SRCC.
template <class Source>
void soundness(const std::string& name, const std::vector<Source>& sources,
               const std::vector<std::size_t>& budgets, std::size_t repeats) {
  const auto count = static_cast<double>(sources.size());
  std::vector<std::array<double, 5>> sums(budgets.size());
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const simulation_options options{.budgets = budgets, .repeats = repeats, .seed = s};
    const auto ours = simulate(sources[s], adaptive{}, bradley_terry{}, options);
    const auto even = simulate(sources[s], pair_balanced{}, bradley_terry{}, options);
    for (std::size_t k = 0; k < budgets.size(); ++k) {
      const std::array add{ours[k].srcc().mean, even[k].srcc().mean,
                           std::pow(std::hypot(ours[k].srcc().sd, even[k].srcc().sd), 2) / count /
                               static_cast<double>(repeats),
                           ours[k].lcc().mean, even[k].lcc().mean};
      for (std::size_t m = 0; m < add.size(); ++m) sums[k].at(m) += add.at(m) / count;
    }
  }
  fmt::print("\n{}: adaptive against balanced\n", name);
  for (std::size_t k = 0; k < budgets.size(); ++k)
    fmt::print("  {:>6} votes  SRCC {:.4f} {:.4f} (se {:.4f})  LCC {:.4f} {:.4f}\n", budgets[k],
               sums[k][0], sums[k][1], std::sqrt(sums[k][2]), sums[k][3], sums[k][4]);
}

}  // namespace

int main(int argc, char** argv) {
  const std::size_t repeats = argc > 1 ? std::stoul(argv[1]) : 200;
  if (argc > 2) {
    savings("english", "japanese", repeats, argv[2]);
    return 0;
  }
  for (const double spread : {0.3, 0.7}) {
    std::vector<simulated_listeners<>> panels;
    for (std::uint64_t k = 101; k <= 120; ++k)
      panels.push_back(panel_of(16, 0.8, {.pair_spread = spread, .pair_seed = k, .seed = k}));
    soundness(fmt::format("Simulated, pair effects of sd {}", spread), panels,
              {500, 2000, 8000, 20000}, repeats / 4);
  }
  if (!std::filesystem::exists(data_file(""))) {
    fmt::print("\nskipped the rest: no real data in {}\n", data_file(""));
    return 0;
  }
  soundness("soundquality",
            std::vector{replay{io::read_votes(data_file("votes/soundquality.csv"))}},
            {300, 1000, 3000, 6000, 10962}, 5 * repeats);
  std::vector<replay> videos;
  for (const auto& group :
       io::read_data({data_file("votes/video_quality.csv")}, {.by = "group"}).groups)
    videos.emplace_back(group.votes);
  soundness("video_quality", videos, {240, 480, 960, 1920}, repeats);
  savings("japanese", "english", repeats);
  savings("english", "japanese", repeats);
}
