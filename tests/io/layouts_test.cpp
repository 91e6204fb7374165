// Other tools' files, and tables that could be misread.
#include <fmt/format.h>

#include <prefrank/io/read_prior.hpp>
#include <prefrank/io/read_rated_clips.hpp>

#include "support/scratch.hpp"

using namespace prefrank;

namespace {

using flag_list = std::vector<std::string>;

constexpr std::array voices{"ada", "bix", "cor"};

int rating_of(std::size_t listener, std::size_t sentence, std::size_t voice) {
  return static_cast<int>(4 - voice +
                          (listener * 7 + sentence * 2 + listener * voice * sentence) % 3) -
         1;
}

/// A row for each rating. In `row`, {0} is the listener, {1} the sentence, {2} the system, {3} the
/// score.
std::string long_table(std::string text, const std::string& row) {
  for (std::size_t l = 0; l < 6; ++l)
    for (std::size_t u = 0; u < 3; ++u)
      for (std::size_t s = 0; s < 3; ++s)
        text += fmt::format(fmt::runtime(row), l, u, voices.at(s), rating_of(l, u, s)) + '\n';
  return text;
}

/// In `heading`, {0} is the sentence and {1} the system.
std::string survey_headings(const std::string& heading) {
  std::string text;
  for (std::size_t k = 0; k < 9; ++k)
    text += ',' + fmt::format(fmt::runtime(heading), k / 3, voices.at(k % 3));
  return text + '\n';
}

/// A row for each listener, which starts as `start` says.
std::string survey_rows(const std::string& start) {
  std::string text;
  for (std::size_t l = 0; l < 6; ++l) {
    text += fmt::format(fmt::runtime(start), l);
    for (std::size_t k = 0; k < 9; ++k) text += fmt::format(",{}", rating_of(l, k / 3, k % 3));
    text += '\n';
  }
  return text;
}

/// A row for each listener and sentence.
std::string wide_table(std::string text, const std::string& start) {
  for (std::size_t k = 0; k < 18; ++k)
    text += fmt::format(fmt::runtime(start), k / 3, k % 3) +
            fmt::format(",{},{},{}\n", rating_of(k / 3, k % 3, 0), rating_of(k / 3, k % 3, 1),
                        rating_of(k / 3, k % 3, 2));
  return text;
}

std::string listeners_in_columns() {
  std::string text =
      "condition,utterance,subject_1,subject_2,subject_3,subject_4,subject_5,subject_6\n";
  for (std::size_t k = 0; k < 9; ++k) {
    text += fmt::format("{},u{}", voices.at(k % 3), k / 3);
    for (std::size_t l = 0; l < 6; ++l) text += fmt::format(",{}", rating_of(l, k / 3, k % 3));
    text += '\n';
  }
  return text;
}

std::string qualtrics_table() {
  return "StartDate,Status,Progress,ResponseId" + survey_headings("Q{0}_{1}") +
         "Start Date,Response Type,Progress,Response ID" + survey_headings("\"Rate\nu{0} - {1}\"") +
         R"("{""ImportId"":""startDate""}",x,y,z)" + survey_headings("id{0}{1}") +
         "today,1,100,R_preview,1,1,5,1,1,5,1,1,5\n" + survey_rows("today,0,100,R_{}");
}

std::string clean_ratings() {
  return long_table("listener,utterance,system,score\n", "p{0},u{1},{2},{3}");
}

void check_same_ranking(const nlohmann::json& found, const nlohmann::json& expected,
                        const flag_list& fields) {
  REQUIRE(found["systems"].size() == expected["systems"].size());
  for (const auto& system : expected["systems"])
    for (const std::string& key : fields)
      CHECK_THAT(field(found, system["name"], key), near(system[key], 1e-6));
}

}  // namespace

TEST_CASE("ratings in other layouts give the clean file's result", "[layouts]") {
  const auto [text, flags] = GENERATE(table<std::string, flag_list>({
      {long_table("name,model,sample,score\n", "tester {0},{2},u{1},{3}"), {}},
      {long_table("condition;sentence_id;rating;User\n", "{2};u{1};{3};p{0}"), {}},
      {long_table("listener,utterance,system,score,\"Per-file\navg\"\n", "p{0},u{1},{2},{3},"), {}},
      {long_table("session_test_id,name,age,session_uuid,trial_id,rating_stimulus,rating_score,"
                  "rating_time,rating_comment\n",
                  "t,same,30,id{0},u{1},{2},{3},9,"),
       {}},
      {long_table("session_test_id,name,trial_id,stimuli_rating,stimuli,rating_time\n",
                  "t,p{0},u{1},\" {3} \",{2},9"),
       {}},
      {long_table("HITId,WorkerId,AssignmentStatus,Input.system,Input.utterance,Answer.score\nh,x,"
                  "Rejected,cor,u1,5\n",
                  "h,p{0},Approved,{2},u{1},{3}"),
       {}},
      {long_table(
           "",
           R"({{"user": {0}, "more": {{"score": [1]}}, "model": "{2}", "sample": "u{1}", "score": {3}.0}})"),
       {}},
      {long_table("audio_path,score,evaluator_id\n", "C:\\test\\{2}\\u{1}.WAV,{3},p{0}"),
       {"--file", "audio_path", "--pattern", "{system}/{utterance}.wav"}},
      {long_table("file,score,rater\n", "{2}_p225_{1}.wav,{3},p{0}"),
       {"--pattern", "{system}_{utterance+}.wav"}},
      {long_table("", "{2} u{1} {3} x p{0}"), {"--columns", "system,utterance,score,-,listener"}},
      {"Timestamp" + survey_headings("Sentence u{0} [{1}]") + survey_rows("10:0{}") +
           "Average,4,3,2,4,3,2,4,3,2\nStd Dev,1,1,1,1,1,1,1,1,1\n",
       {"--pattern", "Sentence {utterance} [{system}]"}},
      {qualtrics_table(), {"--pattern", "Rate {utterance} - {system}"}},
      {"when" + survey_headings("u{0}_{1}") + survey_rows("10:0{}"),
       {"--pattern", "{utterance}_{system}"}},
      {"when" + survey_headings("u{0} \u2013 {1}") + survey_rows("10:0{}"),
       {"--pattern", "{utterance} - {system}"}},
      {qualtrics_table(), {"--pattern", "Q{utterance}_{system}"}},
      {listeners_in_columns(), {"--pattern", "subject_{listener}"}},
      {wide_table("participant,utterance,years,ada,bix,cor\n", "p{0},u{1},{0}"),
       {"--exclude", "system=years"}},
  }));
  CAPTURE(text.substr(0, 300));
  scratch folder;
  check_same_ranking(folder.rank(text, flags).json(), folder.rank(clean_ratings()).json(),
                     {"score", "se", "mean", "mean_lower"});
}

TEST_CASE("votes in other layouts give the clean file's scores", "[layouts]") {
  const auto [text, flags] = GENERATE(table<std::string, flag_list>({
      {"left,right,winner,weight\nx,y,left,3\nx,y,right,1\ny,z,left,1\ny,z,right,1\n", {}},
      {"system_a,system_b,winner,count\nx,y,a,1.500\nx,y,b,0.5\ny,z,tie,0.25\n", {}},
      {"system_a,system_b,wins_a,wins_b,ties,count\nx,y,2,0,2,4\ny,z,1,1,,2\n", {}},
      {"id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n0,x,y,1,0,0\n1,y,x,0,0,1\n2,y,"
       "z,False,False,True\n",
       {}},
      {"condition_A,condition_B,is_A_selected\nx,y,0.75\ny,z,0.5\n", {}},
      {"\uFEFF[\n{\"model_a\": \"x\", \"model_b\": \"y\", \"winner\": \"model_a\"},\n{\"winner\": "
       "\"tie\", \"model_b\": \"y\",\n"
       "\"model_a\": \"x\", \"chat\": [{\"winner\": \"b\"}]}, {\"model_a\": \"z\", \"model_b\": "
       "\"y\", \"winner\": \"tie\", \"count\": 2}]",
       {}},
      {"session_test_id,trial_id,choice_reference,choice_non_reference,choice_answer\n"
       "t,1,y,x,incorrect\nt,1,x,y,undecided\nt,1,y,z,correct\nt,1,y,z,incorrect\nt,1,y,z,"
       "unknown\n",
       {}},
      {"file_a,file_b,winner\nx/1.wav,y/1.wav,a\ny/1.wav,x/1.wav,tie\nz/1.wav,y/1.wav,tie\n",
       {"--pattern", "{system}/{utterance}.wav"}},
      {"when,x or y?,y or z?\n1,x,same\n2,same,same\n", {"--pattern", "{system_a} or {system_b}?"}},
  }));
  CAPTURE(text);
  const auto found = scratch{}.rank(text, flags).json();
  CHECK_THAT(field(found, "x") - field(found, "y"), near(std::log(3.0), 1e-6));
  CHECK_THAT(field(found, "y") - field(found, "z"), near(0, 1e-6));
}

TEST_CASE("a reading that is in doubt is refused, with its cause", "[layouts]") {
  const std::string matrix = "ada,bix,cor\n0,7,9\n3,0,8\n1,2,0\n";
  const auto [text, flags, cause] = GENERATE_COPY(table<std::string, flag_list, std::string>({
      {matrix, {}, "matrix of wins"},
      {matrix, {"--wide"}, "matrix of wins"},
      {"name,ada,bix\nada,-,7\nbix,3,-\n", {}, "matrix of wins"},
      {wide_table("participant,utterance,years,ada,bix,cor\n", "p{0},u{1},{0}"),
       {},
       "column 'years'"},
      {wide_table("participant,height,ada,bix,cor\n", "p{0}{1},17{0}"), {}, "column 'height'"},
      {clean_ratings() + "p1,u1,cor,2625\n",
       {},
       "line 56: '2625' in column 'score' is far outside the other ratings' scale of 1 to 5"},
      {clean_ratings() + "p1,u1,cor,-99\n", {}, "line 56: '-99'"},
      {"listener,system_a,system_b,winner,commentp1,ada,bix,b,\np1,ada,bix,a,\n",
       {},
       "line 1: the header seems to run on"},
      {long_table("name,codec,score\n", "p{0},{2},{3}"),
       {},
       "'name' could be the system or the listener"},
      {"preferred,first,second\nx,x,y\ny,x,y\n",
       {},
       "--system-a first --system-b second --winner preferred"},
      {long_table("listener,sys,utt,mos_score\n", "p{0},{2},{1},{3}"), {}, "one rating a row"},
      {"system,score,count\nx,4,10\nx,5,2\ny,4,1\n", {}, "cannot be weighted"},
      {"system_a,system_b,winner,count,weight\nx,y,a,1,2\n", {}, "both a count and a weight"},
      {"condition_A,condition_B,is_A_selected\nx,y,70\n", {}, "not a share"},
      {long_table("", "{2},u{1},{3}"), {}, "no header; name its columns with --columns"},
      {long_table("", "{2},u{1},{3}"),
       {"--columns", "system,score"},
       "has 3 cells, and --columns names 2"},
      {"81,55,32\n77,60,41\n", {"--wide"}, "no header"},
      {listeners_in_columns(), {"--wide"}, "--pattern 'subject_{listener}'"},
      {"participant" + survey_headings("u{0}_{1}") + survey_rows("p{}"),
       {},
       "--pattern '{utterance}_{system}'"},
      {qualtrics_table(), {"--wide"}, "Qualtrics"},
      {long_table("audio_path,score\n", "{2}/u{1}.wav,{3}"),
       {},
       "--file audio_path --pattern '{system}/{utterance}.wav'"},
      {"file,score\nmy_tts_1.wav,3\n",
       {"--pattern", "{system}_{utterance}.wav"},
       "line 2: 'my_tts_1.wav' fits --pattern in two ways"},
      {"u1_my_tts,u2_my_tts\n3,4\n",
       {"--pattern", "{utterance}_{system}"},
       "'u1_my_tts' fits --pattern in two ways"},
      {"file,score\nx/1.wav,3\nx.wav,3\n",
       {"--pattern", "{system}/{utterance}.wav"},
       "line 3: 'x.wav' in column 'file' does not fit"},
      {"HITId,WorkerId,AssignmentStatus,Answer.url1,Answer.url2,Answer.q1,Answer.q2\nh,w,Approved,"
       "x/1.wav,y/1.wav,4,2\n",
       {},
       "MTurk"},
      {"PK\x03\x04zipped", {}, "Excel workbook"},
      {"{\"system\": \"x\", \"score\": 1}\n\n{\"system\": \"y\", \"score\": }\n",
       {},
       "line 3: this is not valid JSON"},
      {"{\"system\": \"x\", \"score\": 1, \"score\": 2}", {}, "the key 'score' twice"},
      {"{\"deep\": " + std::string(100'000, '['), {}, "over 64 levels"},
      {"[[1, 2]]", {}, "expected records"},
  }));
  CAPTURE(text.substr(0, 300));
  const command_result result = scratch{}.rank(text, flags);
  CHECK(result.status == 2);
  CHECK(result.err == containing{cause});
}

TEST_CASE("a heading on two lines, and both ratings of a BS.1116 row, are read", "[layouts]") {
  scratch folder;
  CHECK(field(folder.rank("\"Codec one\n(6 kbps)\",two\n81,55\n77,60\n90,48\n", {"--wide"}).json(),
              "Codec one (6 kbps)", "mean") == 248.0 / 3);
  const auto both =
      folder
          .rank(
              "session_test_id,name,trial_id,rating_reference,rating_non_reference,rating_"
              "reference_score,"
              "rating_non_reference_score\nt,p,1,reference,x,5,4\nt,q,1,reference,x,4.5,3\n")
          .json();
  CHECK(std::pair{field(both, "reference", "mean"), field(both, "x", "mean")} ==
        std::pair{4.75, 3.5});
  CHECK(folder.rank(clean_ratings() + "p1,u1,cor,2625\n", {"--any-score"}).status == 0);
}

TEST_CASE("a name in another Unicode form is the same name", "[layouts]") {
  const auto found = scratch{}
                         .rank("system_a,system_b,winner\ncaf\u00E9,y,cafe\u0301\ncafe\u0301,y,b\n",
                               {"--baseline", "cafe\u0301"})
                         .json();
  CHECK(found["systems"].size() == 2);
  CHECK(field(found, "caf\u00E9") == 0);
}

TEST_CASE("priors and rated clips take the same layouts", "[layouts]") {
  scratch folder;
  const std::string records =
      long_table("", R"({{"name": "p{0}", "model": "{2}", "file": "{2}.wav", "rating": {3}}})");
  CHECK(io::read_prior(folder.write("prior.jsonl", records), {}).systems().size() == 3);
  for (const char* voice : voices) folder.write(std::string(voice) + ".wav", "");
  CHECK(io::read_rated_clips(folder.path("prior.jsonl"), {}, {}).clips.size() == 3);
  CHECK(failure_of([&] {
          io::read_prior(folder.write("p.csv", clean_ratings() + "p,u,cor,44\n"), {});
        }) == containing{"line 56"});
}

TEST_CASE("next takes a platform's results beside its batch", "[layouts]") {
  scratch folder;
  const std::string systems = folder.write("systems", "x\ny\n");
  const std::string batch =
      folder.write("batch.csv", "trial,system_a,system_b,winner\n1,x,y,\n2,y,x,\n3,x,y,\n");
  const std::string header =
      "HITId,WorkerId,AssignmentStatus,Input.trial,Input.system_a,Input.system_b,Input.winner,"
      "Answer.";
  const std::string rows = "\nh,w,Approved,1,x,y,,a\nh,v,Rejected,2,y,x,,a\n";
  const auto next = [&](const std::string& answer) {
    return folder.prefrank({"next", batch, "-", "--systems", systems, "--count", "1"},
                           header + answer + rows);
  };
  CHECK(next("winner").err ==
        containing{"2 trials out, this batch included (1 new trial, 1 vote so far)"});
  CHECK(next("choice").err == containing{"name the column of the winner"});
  CHECK(folder
            .prefrank({"next", "-", "--systems", systems, "--count", "1"},
                      "system_a,system_b,winner,weight\nx,y,a,0.5\n")
            .err == containing{"needs whole votes"});
}

TEST_CASE("the files of real listening tests give their known results", "[.shared]") {
  const auto rank = [](const std::string& name, flag_list flags = {}) {
    flags.insert(flags.begin(), {"rank", shared_file("cases/files/" + name), "--format", "json"});
    return scratch{}.prefrank(flags);
  };
  for (const auto& [name, flags] : std::vector<std::pair<std::string, flag_list>>{
           {"name_is_listener.csv", {}},
           {"two_line_header.csv", {}},
           {"listener_per_column.csv", {"--pattern", "subject_{listener}"}},
           {"system_in_path.csv",
            {"--file", "audio_path", "--pattern", "{system}/{utterance}.wav"}},
           {"google_forms.csv", {"--pattern", "Sentence {utterance} [{system}]"}},
           {"qualtrics.csv", {"--pattern", "Rate {utterance} - {system}"}}})
    check_same_ranking(rank(name, flags).json(), rank("ratings.csv").json(),
                       {"score", "se", "mean"});
  CHECK(rank("user_column.csv").err == containing{"6 listeners"});
  CHECK_THAT(field(rank("no_header.txt", {"--columns", "system,-,score,-,listener"}).json(), "ada",
                   "mean"),
             near(4.056, 1e-3));
  CHECK_THAT(field(rank("webmushra_mushra.csv").json(), "cor", "mean"), near(20 * 2.389, 0.02));
  CHECK_THAT(field(rank("two_line_header_wide.csv", {"--wide"}).json(), "Codec three", "mean"),
             near(39.8));
  CHECK_THAT(field(rank("arena_one_hot.csv").json(), "ada"), near(0.310, 1e-3));
  CHECK(entry(rank("system_means.csv").json(), "s29")["se"].is_null());
  for (const char* name : {"weight_column.csv", "arena.jsonl", "win_counts.csv",
                           "soft_outcomes.csv", "fractional_counts.csv"})
    CHECK_THAT(field(rank(name).json(), "cor"), near(-1.197, 1e-3));
  for (const auto& [name, cause] : {std::pair{"win_matrix_no_row_names.csv", "matrix of wins"},
                                    {"wide_extra_number.csv", "years_of_training"},
                                    {"out_of_scale.csv", "line 4: '2625'"},
                                    {"header_glued_to_row.csv", "line 1:"},
                                    {"mturk_batch.csv", "several ratings in a row"},
                                    {"ratings.xlsx", "Excel workbook"}})
    CHECK(rank(name).err == containing{cause});
}
