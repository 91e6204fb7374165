// cpp-httplib 0.10 to 0.14 would read headers of any size, for any time. This ends a request that
// takes more than 64 KB or 20 seconds.
#pragma once

#include <httplib.h>
#undef _res  // From <resolv.h>. It is also the name of a parameter in Eigen.

#include <array>
#include <chrono>

namespace prefrank::live {

#ifndef PREFRANK_BOUND_REQUESTS
using bounded_server = httplib::Server;
#else
class bounded_server : public httplib::Server {
  using clock = std::chrono::steady_clock;

  class bounded_stream : public httplib::Stream {
   public:
    explicit bounded_stream(Stream& inner) : inner_(&inner) {}

    ssize_t read(char* to, std::size_t size) override {
      if (taken_ > 65536 || clock::now() > deadline_) return -1;
      const ssize_t count = inner_->read(to, size);
      taken_ += count;
      return count;
    }
    [[nodiscard]] bool has_read() const { return taken_ > 0; }
    ssize_t write(const char* from, std::size_t size) override { return inner_->write(from, size); }
    [[nodiscard]] bool is_readable() const override { return inner_->is_readable(); }
    [[nodiscard]] bool is_writable() const override { return inner_->is_writable(); }
    [[nodiscard]] socket_t socket() const override { return inner_->socket(); }
    void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
#ifndef PREFRANK_HTTPLIB_LACKS_LOCAL_ADDRESS
    void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
#endif

   private:
    Stream* inner_;
    ssize_t taken_ = 0;
    clock::time_point deadline_ = clock::now() + std::chrono::seconds(20);
  };

  bool process_and_close_socket(socket_t socket) override {
    bool spoke = false;
    const bool served = httplib::detail::process_client_socket(
        socket, read_timeout_sec_, 0, write_timeout_sec_, 0, [&](httplib::Stream& stream) {
          bounded_stream bounded(stream);
          bool closed = false;
          const bool done = process_request(bounded, true, closed, nullptr);
          spoke = bounded.has_read();
          return done;
        });
    // Closing on unread bytes resets the connection, and the client would miss the refusal.
    shutdown(socket, SHUT_WR);
    std::array<char, 16384> unread{};
    const auto end = clock::now() + std::chrono::seconds(5);
    while (spoke && clock::now() < end && recv(socket, unread.data(), unread.size(), 0) > 0) {
    }
    close(socket);
    return served;
  }
};
#endif

}  // namespace prefrank::live
