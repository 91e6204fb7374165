// Simulated listeners at once against `prefrank serve`, on loopback. Each fetches both clips, takes
// the time to play them, and votes. It prints their waits, and the exported ranking beside offline
// simulations of the same test.
// usage: study_live [LISTENERS [SECONDS_OF_A_CLIP]]
#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>
#include <prefrank/io/audio.hpp>
#include <prefrank/io/read_data.hpp>
#include <prefrank/prefrank.hpp>
#include <prefrank/speech/evaluation.hpp>

namespace live_study {
namespace {

namespace fs = std::filesystem;
using namespace prefrank;
using clock = std::chrono::steady_clock;
using nlohmann::json;

constexpr std::size_t systems = 32;
constexpr std::size_t utterances = 40;
constexpr std::size_t trials = 100;
constexpr int rate = 48000;

/// A clip's first sample is its system's id.
void write_clips(const fs::path& folder, const roster& members, double seconds) {
  std::vector<float> samples(static_cast<std::size_t>(seconds * rate) + 8);
  for (float phase = 0; float& x : samples) x = 0.1F * std::sin(phase += 0.1F);
  for (system_id s = 0; s < systems; ++s) {
    fs::create_directories(folder / members.systems[s]);
    samples[0] = static_cast<float>(s) / 32768;
    for (const std::string& name : members.utterances)
      io::write_audio(folder / members.systems[s] / (name + ".wav"), samples, rate);
  }
}

struct client {
  unsigned short port;
  std::vector<double> waits{};  ///< Milliseconds from a vote until the next trial's clips are here.
  boost::asio::io_context context{1};

  std::string send(const std::string& path, const json& body = {}) {
    namespace ip = boost::asio::ip;
    ip::tcp::socket socket(context);
    socket.connect({ip::address_v4::loopback(), port});
    const std::string text = body.is_null() ? "" : body.dump();
    socket.send(boost::asio::buffer(fmt::format(
        "{} {} HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
        text.empty() ? "GET" : "POST", path, text.size(), text)));
    std::string reply;
    std::array<char, 65536> piece{};
    for (boost::system::error_code end; !end;)
      reply.append(piece.data(), socket.read_some(boost::asio::buffer(piece), end));
    if (!reply.starts_with("HTTP/1.1 200")) throw std::runtime_error(reply.substr(0, 1000));
    return reply.erase(0, reply.find("\r\n\r\n") + 4);
  }

  void listen(std::size_t number, const std::vector<double>& truth, double seconds) {
    simulated_listeners ear(truth, {.seed = number + 1});
    const std::chrono::duration<double> playing(2 * seconds);
    std::this_thread::sleep_for(playing * random_engine{number}.uniform());
    json body{{"listener", std::to_string(number)}};
    for (std::string action = "/api/next";; action = "/api/vote") {
      const auto start = clock::now();
      const json turn = json::parse(send(action, body));
      if (turn.at("state") == "done") return;
      body["trial"] = turn.at("trial");
      const auto system_on = [&](char side) {
        return static_cast<system_id>(
            send(fmt::format("/audio/{}/{}", body["trial"].get<std::string>(), side)).at(44));
      };
      body["winner"] = ear({0, system_on('a'), system_on('b')}).result == outcome::a ? "a" : "b";
      waits.push_back(std::chrono::duration<double, std::milli>(clock::now() - start).count());
      std::this_thread::sleep_for(playing + std::chrono::milliseconds(1));
    }
  }
};

std::vector<double> sorted_waits(std::size_t listeners, const std::vector<double>& truth,
                                 double seconds) {
  std::FILE* const server = popen(
      fmt::format(
          "echo $$; exec \"$command\" serve audio --db test.db --port 0 --format csv --trials {}",
          trials)
          .c_str(),
      "r");
  int process = 0;
  unsigned short port = 0;
  if (server == nullptr ||
      std::fscanf(server, "%d page,link listener,http://127.0.0.1:%hu", &process, &port) != 2)
    throw std::runtime_error("the server did not start");
  const std::shared_ptr<void> stopper(nullptr, [&](auto) {
    kill(process, SIGTERM);
    pclose(server);
  });
  std::vector<double> waits;
  std::mutex mutex;
  const auto start = clock::now();
  parallel_for(listeners, {listeners}, [&](std::size_t number) {
    client person{port};
    person.listen(number, truth, seconds);
    const std::scoped_lock lock(mutex);
    waits.insert(waits.end(), person.waits.begin(), person.waits.end());
  });
  fmt::print("{} listeners, {} votes in {:.1f} s\n", listeners, waits.size(),
             std::chrono::duration<double>(clock::now() - start).count());
  std::ranges::sort(waits);
  return waits;
}

void compare_rankings(const roster& members, const std::vector<double>& truth, std::size_t budget) {
  if (std::system("\"$command\" export test.db > votes.csv") != 0)
    throw std::runtime_error("no export");
  const vote_table votes = io::read_data({"votes.csv"}).groups.at(0).votes.only(members.systems);
  std::vector<std::vector<double>> fits{bradley_terry{}(votes).scores};
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    listening_test test{members, adaptive{}, {budget, seed}};
    run(test, simulated_listeners(truth, {.seed = seed}));
    fits.push_back(bradley_terry{}(test.votes()).scores);
  }
  for (const bool by_rank : {true, false}) {
    std::vector<double> found;
    found.reserve(fits.size());
    for (const auto& fit : fits)
      found.push_back(by_rank ? spearman(fit, truth) : pearson(fit, truth));
    const auto offline = std::span(found).subspan(1);
    fmt::print("{}: live {:.4f}; offline {:.4f}, sd {:.4f}\n", by_rank ? "SRCC" : "LCC", found[0],
               mean(offline), standard_deviation(offline));
  }
}

void study(std::size_t listeners, double seconds) {
  const fs::path home = fs::canonical("/proc/self/exe").parent_path();
  setenv("command", (home / "prefrank").c_str(), 1);
  const fs::path folder = home.parent_path() / "live-study";
  fs::remove_all(folder);
  const roster members{name_table::numbered("s", systems), name_table::numbered("u", utterances)};
  write_clips(folder / "audio", members, seconds);
  fs::current_path(folder);
  const std::vector<double> truth = normal_draws(systems, 0.6, random_engine{1});
  const std::vector<double> waits = sorted_waits(listeners, truth, seconds);
  fmt::print("wait: median {:.1f} ms, 99th percentile {:.1f}, longest {:.1f}\n",
             percentile(waits, 50), percentile(waits, 99), waits.back());
  compare_rankings(members, truth, waits.size());
}

}  // namespace
}  // namespace live_study

int main(int argc, char** argv) try {
  live_study::study(argc > 1 ? std::stoul(argv[1]) : 200, argc > 2 ? std::stod(argv[2]) : 0.25);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
