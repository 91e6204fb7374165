// A file or standard input, whose first bytes have been read to see what it is.
#pragma once

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "prefrank/io/row_source.hpp"
#include "prefrank/io/text.hpp"

namespace prefrank::io::detail {

class input_file {
 public:
  static constexpr std::size_t first_bytes = 1U << 20U;

  std::string name;
  std::string bytes;  ///< The latest that were read.

  /// "-" is standard input. Throws input_error unless it could be text.
  explicit input_file(const std::string& path)
      : name(path == "-" ? "standard input" : path),
        file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb")) {
    if (!file_) fail("cannot be opened: " + std::generic_category().message(errno));
    read(first_bytes);
    if (trimmed(bytes).empty()) fail("the file is empty");
    constexpr std::string_view save_as_csv = "; open it, and save the sheet as \"CSV UTF-8\"";
    if (bytes.starts_with("PK\x03\x04"))
      fail("this is an Excel workbook, or another zip file" + std::string(save_as_csv));
    if (bytes.starts_with("\xD0\xCF\x11\xE0"))
      fail("this is an Excel workbook" + std::string(save_as_csv));
    if (bytes.starts_with("\x1F\x8B")) fail("this is a gzip file; unpack it first");
    if (bytes.starts_with("PAR1\x15"))
      fail("this is a Parquet file; save it as CSV or as JSON lines");
    if (std::string_view(bytes).substr(0, 8).find('\0') != std::string_view::npos)
      throw input_error(name + ", line 1: " + std::string(not_text));
  }

  /// Whether it starts as a JSON object does, or as a list of them.
  [[nodiscard]] bool is_json() const {
    std::string start;
    for (const char c : trimmed(bytes).substr(0, 4096))
      if (start.size() < 2 && std::string_view(" \t\r\n").find(c) == std::string_view::npos)
        start += c;
    return is_one_of(start, {"{\"", "[{", "[]", "[["});
  }

  void read(std::size_t count) {
    bytes.resize(count);
    bytes.resize(std::fread(bytes.data(), 1, count, file_.get()));
    if (std::ferror(file_.get()) != 0)
      fail("cannot be read: " + std::generic_category().message(errno));
  }

 private:
  struct close_unless_stdin {
    void operator()(std::FILE* file) const {
      if (file != stdin) static_cast<void>(std::fclose(file));
    }
  };

  [[noreturn]] void fail(const std::string& cause) const { throw input_error(name + ": " + cause); }

  std::unique_ptr<std::FILE, close_unless_stdin> file_;
};

}  // namespace prefrank::io::detail
