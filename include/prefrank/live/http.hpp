// The web server, on cpp-httplib.
#pragma once

#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <functional>
#include <future>
#include <string>
#include <utility>

#include "prefrank/core/error.hpp"
#include "prefrank/live/growing_pool.hpp"
#include "prefrank/live/request.hpp"

namespace prefrank::live {

inline constexpr std::size_t most_body_bytes = 4096;

class web_server : bounded_server {
 public:
  /// Port 0 is any free one. Throws input_error if the address cannot be had.
  web_server(const std::string& host, int port) : port_(port) {
    // A connection holds a thread, so none is kept open. Slow phones may still hold many.
    new_task_queue = [] { return new growing_pool; };
    allow_more_open_files();
    set_keep_alive_max_count(1);
    set_tcp_nodelay(true);
    set_write_timeout(30);
    // The default, SO_REUSEPORT, would let two servers share one port.
    set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_default_headers(
        {{"Cache-Control", "no-store"},
         {"Referrer-Policy", "no-referrer"},
         {"X-Content-Type-Options", "nosniff"},
         {"Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
          "connect-src 'self'; media-src blob:; img-src data:; base-uri 'none'; form-action "
          "'self'"}});
    set_pre_routing_handler([](const httplib::Request& asked, httplib::Response& reply) {
      // Replies go whole and plain. A list of ranges would multiply them, and Brotli is slow.
      auto& changed = const_cast<httplib::Request&>(asked);
      changed.ranges.clear();
      changed.headers.erase("Accept-Encoding");
      const int status = early_refusal(asked);
      if (status == 0) return HandlerResponse::Unhandled;
      reply.status = status;
      return HandlerResponse::Handled;
    });
    // NOLINTBEGIN(readability-redundant-string-cstr): cpp-httplib 0.10 takes no std::string here.
    if (port == 0) port_ = bind_to_any_port(host.c_str());
    if (port == 0 ? port_ < 0 : !bind_to_port(host.c_str(), port))
      throw input_error(
          fmt::format("cannot listen on {}, port {}: the port is taken or not allowed, or the "
                      "address is not this machine's",
                      host, port));
    // The library's queue holds 5 connections, and any more wait a second to try again.
    (void)::listen(svr_sock_, SOMAXCONN);
  }
  web_server(const web_server&) = delete;
  web_server(web_server&&) = delete;
  web_server& operator=(const web_server&) = delete;
  web_server& operator=(web_server&&) = delete;

  /// The library closes its socket only when it is stopped while it runs.
  ~web_server() override {
    if (!has_run_) close(svr_sock_);
  }

  [[nodiscard]] int port() const { return port_; }

  /// Answers requests until should_stop(), which this thread asks ten times a second.
  void run(const std::function<response(const request&)>& respond,
           const std::function<bool()>& should_stop) {
    const auto handle = [&](const httplib::Request& asked, httplib::Response& reply) {
      response given = respond(
          {asked.method == "POST", asked.path, asked.get_header_value("Content-Type"), asked.body});
      reply.status = given.status;
      reply.body = std::move(given.body);
      reply.set_header("Content-Type", given.type);
      for (const auto& [name, value] : given.headers) reply.set_header(name.c_str(), value);
    };
    // NOLINTEND(readability-redundant-string-cstr)
    Get(".*", handle).Post(".*", handle);
    has_run_ = true;
    auto listening = std::async(std::launch::async, [this] { return listen_after_bind(); });
    const auto has_ended = [&] {
      return listening.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
    };
    while (!has_ended() && !is_running()) {
    }
    try {
      while (!should_stop() && !has_ended()) {
      }
    } catch (...) {
      stop();
      throw;
    }
    stop();
    if (!listening.get()) throw std::runtime_error("the server could no longer accept connections");
  }

 private:
  /// Each connection is an open file, and the usual limit is 1024.
  static void allow_more_open_files() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur =
        std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 2 * growing_pool::most_threads));
    (void)setrlimit(RLIMIT_NOFILE, &limit);
  }

  /// The status for a request that is refused before its body is read, or zero.
  static int early_refusal(const httplib::Request& asked) {
    if (asked.path.size() > 256) return 414;
    if (asked.method == "GET" || asked.method == "HEAD") return 0;
    if (asked.method != "POST") return 405;
    if (!asked.has_header("Content-Length") || asked.has_header("Transfer-Encoding")) return 411;
    if (asked.has_header("Content-Encoding")) return 415;
    const auto length =
        std::strtoull(asked.get_header_value("Content-Length").c_str(), nullptr, 10);
    return length > most_body_bytes ? 413 : 0;
  }

  int port_;
  bool has_run_ = false;
};

}  // namespace prefrank::live
