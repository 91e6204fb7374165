// The arguments of the commands of a live test, and the functions that run them.
#pragma once

#include "live/test_settings.hpp"

namespace cli {

struct serve_options : common_options {
  std::string audio;
  std::string database;
  std::string host = "127.0.0.1";
  int port = 8000;
  live::test_settings test;
  std::set<std::string> given;  ///< The names of the flags on the command line.
};

struct export_options {
  std::string database;
  std::string format = "csv";
  bool listeners = false;
};

void serve(const serve_options& options);
void export_votes(const export_options& options);

}  // namespace cli
