// A live test's votes and listeners, as tables.
#pragma once

#include <prefrank/io/result_table.hpp>

#include "ledger.hpp"

namespace cli::live {

/// In the layout that `rank` and `train` read. Checks and unanswered trials are left out.
prefrank::io::result_table votes_table(const ledger& book);
prefrank::io::result_table listeners_table(const ledger& book);

}  // namespace cli::live
