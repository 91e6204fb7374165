// prefrank export, and prefrank withdraw
#include <prefrank/live/records.hpp>

#include "flags.hpp"

namespace cli {
namespace {

struct record_flags {
  std::string database;
  workflow::output_format format = workflow::output_format::csv;
  bool listeners = false;
  std::optional<prefrank::live::payment_list> payments;
  std::optional<double> bonus_per_vote;
  std::vector<std::string> withdrawing;
};

void run_export(record_flags& flags) {
  if (flags.payments) {
    print_text(export_payments(flags.database, *flags.payments, flags.bonus_per_vote, print_note));
  } else {
    print(prefrank::live::export_test(flags.database, flags.listeners), flags.format);
  }
}

void run_withdraw(record_flags& flags) {
  print(prefrank::live::withdraw(flags.database, flags.withdrawing), flags.format);
}

}  // namespace

void add_records(CLI::App& app) {
  constexpr const char* database_help = "A file from `prefrank serve`";
  const auto [command, flags] = add_command(app, "export", "The votes of a live test", run_export);
  command->add_option("database", flags->database, database_help)->required();
  add_format(*command, flags->format);
  command->add_flag("--listeners", flags->listeners,
                    "The listeners, their outcomes and their answers instead");
  auto* payments = add_word<prefrank::live::payment_list>(
                       *command, "--payments", flags->payments,
                       "A list for Prolific's bulk approval or bonuses instead")
                       ->excludes("--listeners", "--format");
  add_optional(*command, "--bonus-per-vote", flags->bonus_per_vote,
               "In the study's currency, such as 0.01")
      ->needs(payments);

  const auto [withdraw, own] = add_command(
      app, "withdraw", "Delete listeners' data from a live test, for good", run_withdraw);
  withdraw->add_option("database", own->database, database_help)->required();
  withdraw->add_option("listeners", own->withdrawing, "Their ids")->required();
}

}  // namespace cli
