// The web server. Only http.cpp sees cpp-httplib.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace cli::live {

inline constexpr std::size_t most_body_bytes = 4096;

struct request {
  bool posts = false;  ///< Otherwise it gets.
  std::string path;
  std::string type{};
  std::string body{};
};

struct response {
  int status = 200;
  std::string type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers{};
};

class web_server {
 public:
  /// Port 0 is any free one. Throws input_error if the address cannot be had.
  web_server(const std::string& host, int port);

  [[nodiscard]] int port() const { return port_; }

  /// Until SIGINT or SIGTERM. No other thread may have been started before the server was made.
  void run(const std::function<response(const request&)>& respond);

 private:
  class engine;
  std::shared_ptr<engine> engine_;
  int port_;
};

}  // namespace cli::live
