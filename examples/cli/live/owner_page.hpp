// The owner's view of a live test.
#pragma once

#include "ledger.hpp"
#include "test_settings.hpp"

namespace cli::live {

std::string owner_page(const ledger& book, const test_settings& settings, const std::string& status,
                       const std::vector<std::string>& notes);

}  // namespace cli::live
