// Gives libFuzzer's bytes to the reader that PREFRANK_READER names, and uses what comes out. A
// refusal is fine. Any other exception, a crash, a hang or too much memory is a finding.
#include <boost/algorithm/string/split.hpp>
#include <prefrank/audio/audio.hpp>
#include <prefrank/io/read_pairs.hpp>
#include <prefrank/io/read_prior.hpp>
#include <prefrank/live/site.hpp>
#include <prefrank/speech/model_file.hpp>
#include <prefrank/speech/pair_sets/assign_splits.hpp>
#include <prefrank/speech/pair_sets/rating_pairs.hpp>
#include <prefrank/workflow/rank.hpp>
#include <sstream>

#include "cli/devices.hpp"

namespace fuzzing {
namespace {

using namespace prefrank;

std::string file_of(std::string_view bytes) {
  std::ofstream("input", std::ios::binary) << bytes;
  return "input";
}

/// The length picks the flags, so the bytes are all table.
void table(std::string_view bytes) {
  const io::read_options read{.by = bytes.size() % 13 == 0 ? "group" : "",
                              .wide = bytes.size() % 11 == 0};
  const auto model = static_cast<workflow::model_kind>(bytes.size() % 3);
  to_csv(workflow::rank(io::read_data({file_of(bytes)}, read), {.model = model}).table("systems"));
}

void ratings(std::string_view bytes) {
  if (bytes.size() % 4 == 0) {
    io::read_prior(file_of(bytes), {});
  } else if (bytes.size() % 4 == 1) {
    pairs_from_ratings(io::read_rated_clips(file_of(bytes), {}, {}));
  } else {
    table(bytes);
  }
}

/// The first line is a pattern, or after a colon the columns of a table with no header.
void patterns(std::string_view bytes) {
  const std::string first(bytes.substr(0, bytes.find('\n')));
  io::read_options read;
  if (first.starts_with(':')) {
    boost::split(read.header, first.substr(1), [](char c) { return c == ','; });
  } else {
    read.pattern = first;
  }
  bytes.remove_prefix(std::min(first.size() + 1, bytes.size()));
  to_csv(workflow::rank(io::read_data({file_of(bytes)}, read)).table("systems"));
}

void pairs(std::string_view bytes) {
  pair_list list = io::read_pairs(file_of(bytes), {}, {});
  assign_splits(list, 1);
}

/// No change gets past a checksum. So lines of KEY=VALUE instead change a sound model's settings,
/// and it is signed again.
void models(std::string_view bytes) {
  if (bytes.find('\0') == std::string_view::npos) {
    static const auto sound =
        io::read_safetensors(PREFRANK_SOURCE_DIR "/tests/fixtures/model_v1.safetensors");
    io::tensor_file changed = sound;
    std::istringstream lines{std::string(bytes)};
    for (std::string key, value; std::getline(lines, key, '=') && std::getline(lines, value);)
      changed.metadata[key] = value;
    io::write_safetensors("input", changed);
  } else {
    file_of(bytes);
  }
  const workflow::thread_limit one(1);
  const auto model = load_model("input", cli::use_device(false).make_network);
  std::vector<float> samples(std::max<std::size_t>(model->shortest(), 500));
  for (float phase = 0; float& x : samples) x = std::sin(phase += 1);
  static_cast<void>(model->score(std::array{standard_clip(samples, model->format())}));
}

io::stimulus_set clicks() {
  for (const char* name : {"x/1", "x/2", "y/1", "y/2", "z/1"}) {
    const std::filesystem::path file = fmt::format("audio/{}.wav", name);
    std::filesystem::create_directories(file.parent_path());
    io::write_audio(file, std::array{0.1F, -0.1F}, 700'000);
  }
  return {io::read_audio_index("audio", {}, {}), false};
}

/// A request on each line: its path, and for a POST a space and the body. $T is the last trial's
/// token and $O the owner's path. At the line "full", the disk fills up or is cleared.
void requests(std::string_view bytes) {
  static const io::stimulus_set clips = clicks();
  live::test_settings settings;
  settings.ties = true;
  settings.trials = 3;
  settings.checks = bytes.size() % 2;
  settings.budget = 4;
  settings.expire = bytes.size() % 3 == 0 ? 0 : 300;
  bool full = false;
  const auto store = [&](std::size_t /*first*/, auto /*entries*/) {
    if (full) throw live::storage_error("full");
  };
  live::site pages(clips, {clips, settings, {}}, store);
  std::string token;
  std::istringstream lines{std::string(bytes)};
  for (std::string line; std::getline(lines, line);) {
    full = full != (line == "full");
    boost::replace_all(line, "$T", token);
    boost::replace_all(line, "$O", pages.owner_path());
    const std::size_t space = line.find(' ');
    const bool posts = space != std::string::npos;
    const auto reply = pages.respond(
        {posts, line.substr(0, space), "application/json", posts ? line.substr(space) : ""});
    if (reply.status == 500) std::abort();
    if (posts && reply.status == 200)
      token = nlohmann::json::parse(reply.body).value("trial", token);
  }
}

}  // namespace
}  // namespace fuzzing

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) try {
  using namespace fuzzing;
  static const auto read =
      std::map<std::string, void (*)(std::string_view)>{
          {"votes", table}, {"ratings", ratings}, {"json", table},       {"patterns", patterns},
          {"pairs", pairs}, {"models", models},   {"requests", requests}}
          .at(std::getenv("PREFRANK_READER"));
  read({bytes, size});
  return 0;
} catch (const prefrank::input_error&) {
  return 0;
} catch (const prefrank::convergence_error&) {
  return 0;
} catch (const std::invalid_argument&) {
  return 0;
}
