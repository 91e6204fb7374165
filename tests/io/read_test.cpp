#include <prefrank/io/read_prior.hpp>
#include <prefrank/io/result_table.hpp>

#include "support/scratch.hpp"

using namespace prefrank;

namespace {

io::dataset read_text_table(const std::string& text, const io::read_options& options = {}) {
  scratch folder;
  return io::read_data({folder.write("t.csv", text)}, options);
}

/// "x>y y=z", sorted, with a count of n written n times.
std::string spelled(const vote_table& votes) {
  std::vector<std::string> parts;
  for (const vote& v : votes.rows) {
    const bool swap =
        v.result == outcome::tie ? votes.systems[v.a] > votes.systems[v.b] : grade_of(v.result) < 0;
    parts.insert(parts.end(), static_cast<std::size_t>(v.count),
                 votes.systems[swap ? v.b : v.a] + (v.result == outcome::tie ? "=" : ">") +
                     votes.systems[swap ? v.a : v.b]);
  }
  std::sort(parts.begin(), parts.end());
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() ? "" : " ").append(part);
  return text;
}

std::string votes_in(const std::string& text, const io::read_options& options = {}) {
  return spelled(read_text_table(text, options).groups.at(0).votes);
}

std::string notes_of(const io::dataset& data) { return as_afterword(data.notes).str(); }

constexpr const char* plain_header = "system_a,system_b,winner\n";

}  // namespace

TEST_CASE("files as people save them give the clean file's votes", "[read]") {
  const std::string text = GENERATE(
      "system_a,system_b,winner\nx,y,a\nx,y,a\ny,z,b\nx,z,tie\n",
      "system_a;system_b;winner\r\nx;y;a\r\nx;y;a\r\ny;z;b\r\nx;z;tie",
      "system_a\tsystem_b\twinner\rx\ty\ta\rx\ty\ta\ry\tz\tb\rx\tz\ttie\r",
      "\uFEFF\"System A\",\"SYSTEM-B\", Winner \n x , y , A\n\"x \",y\u00A0,a\ny,z,B\nx,z,TIE\n",
      "My \"pilot\" test,,\n\nsep=,\nsystem_a,system_b,winner,\n\nx,y,a,\n,,\nx,y,a\n  \ny,z,b\n"
      "x,z,tie\n,,,\n",
      "winner,count,system_b,system_a\na,2.0,y,x\nb,,z,y\ntie,1,z,x\na,0,z,x\n",
      "system_a,system_b,winner\nx,y,a\nx,y,a\nsystem_a,system_b,winner\ny,z,b\nx,z,tie\n",
      "left,right,winner\nx,y,left\ny,x,right\ny,z,right\nx,z,draw\n",
      "model_a,model_b,winner,text\nx,y,model_a,\"two\nlines, \"\"quoted\"\"\"\nx,y,model_a,\n"
      "y,z,model_b,\nx,z,tie (bothbad),\n",
      "condition_A,condition_B,is_A_selected\nx,y,1\ny,x,0\ny,z,0\nx,z,0.5\n",
      "worker,left,right,label\n1,x,y,x\n2,y,x,x\n1,y,z,z\n1,x,z,tie\n",
      "system_a,system_b,grade\nx,y,3\ny,x,-1\ny,z,-2\nx,z,0\n");
  CAPTURE(text);
  CHECK(votes_in(text) == "x=z x>y x>y z>y");
}

TEST_CASE("bad rows are refused with their line and cause", "[read]") {
  using namespace std::string_literals;
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {plain_header + "x,y,a\n\nx,y,skipped\n"s, "t.csv, line 4: 'skipped' in column 'winner'"},
      {"title\r\n"s + plain_header + "\"x\ny\",y,a\r\n\r\nx,y,1\r\n", "line 6: '1'"},
      {plain_header + "x,y,\n"s, "line 2: the winner is blank"},
      {plain_header + "x,y"s, "line 2: the winner is blank"},
      {plain_header + ",y,a\n"s, "line 2: a system's name is blank"},
      {plain_header + "x,y,z,a\n"s, "line 2: the row has 4 cells"},
      {plain_header + "x,y,a\n\"x,y,a\nx,y,b\n"s, "line 3: a quotation mark"},
      {plain_header + "x,y,a\nX,y,a\n"s, "line 3: the systems 'x' and 'X' differ only"},
      {plain_header + "caf\xE9,y,a\n"s, "line 2: this is not UTF-8"},
      {"\xFF\xFEs\0y\0s\0"s, "line 1: this is not UTF-8"},
      {"system_a,system_b,winner,count\nx,y,a,-1\n", "line 2: '-1' in column 'count'"},
      {"system_a;system_b;winner;count\nx;y;a;1.000\n", "or a thousands separator"},
      {"system_a,system_b,winner,Winner\nx,y,a,b\n", "two columns are named"},
      {"system_a,system_b,winner,flagged\nx,y,a,maybe\n", "neither true nor false"},
      {"system_a,system_b,winner,grade\nx,y,a,-2\n", "the grade and the winner disagree"},
      {"first,second,choice\nx,y,a\n", "The columns are 'first' (such as 'x'), 'second'"},
      {"system,utterance,score\nx,u,inf\n", "line 2: 'inf' in column 'score' is not a number"},
      {"system;utterance;score\nx;u;1,234\n", "decimal comma or a thousands separator"},
      {"listener,first,second,choice\nl,x,y,a\n",
       "`system_a = first` `system_b = second` `winner = choice`"},
      {"listener,sentence,sys,answer\nl,u,1,4\nl,u,2,5\n",
       "name its columns with `system` and `score`"},
      {" \n", "the file is empty"},
  }));
  CHECK(failure_of([&, &t = text] { read_text_table(t); }) == containing{message});
  CHECK(failure_of([] { io::read_data({"/no/such.csv"}); }) == containing{"cannot be opened"});
}

TEST_CASE("rows and line numbers survive the borders of blocks", "[read]") {
  std::string text = "system_a,system_b,winner,text\r\n";
  for (std::size_t k = 0; k < 60000; ++k)
    text += "x,y,a,\"" + std::string(k == 777 ? 200000 : k % 23, 'w') + "\n\"\r\n";
  CHECK(read_text_table(text).groups[0].votes.total() == 60000);
  CHECK(failure_of([&] { read_text_table(text + "x,y,?\r\n"); }) == containing{"line 120002:"});
  CHECK(failure_of([&] { read_text_table(text + "x,y,a,\"" + std::string(20U << 20U, 'w')); }) ==
        containing{"longer than 16 MB"});
}

TEST_CASE("systems named A and B: the other rows tell sides from names", "[read]") {
  const std::string head = plain_header;
  CHECK(votes_in(head + "B,A,a\n") == "B>A");
  CHECK(votes_in(head + "B,A,A\nB,C,A\n") == "B>A B>C");
  CHECK(votes_in(head + "B,A,A\nB,C,C\n") == "A>B C>B");
  CHECK(failure_of([&] { votes_in(head + "A,B,A\nB,A,A\n"); }) ==
        containing{"line 3: the winner 'A' could be a side or a system's name"});
  CHECK(votes_in(head + "B,A,A\n", {.winners = io::winner_form::names}) == "A>B");
  CHECK(votes_in(head + "B,A,A\n", {.winners = io::winner_form::sides}) == "B>A");
}

TEST_CASE("options map columns and labels, and merge or keep letter case", "[read]") {
  CHECK(votes_in("one,two,pick\n1,2,2\n2,1,2\n1,2,0\n", {.columns = {{io::role::system_a, "One"},
                                                                     {io::role::system_b, "two"},
                                                                     {io::role::winner, "pick"}},
                                                         .a_labels = {"1"},
                                                         .b_labels = {"2"},
                                                         .tie_labels = {"0"}}) == "1=2 1>2 2>1");
  const std::string mixed = plain_header + std::string("x,y,a\nX,y,a\n");
  CHECK(votes_in(mixed, {.letter_case = io::name_case::merge}) == "x>y x>y");
  CHECK(votes_in(mixed, {.letter_case = io::name_case::keep}) == "X>y x>y");
}

TEST_CASE("every row that is left out is counted in a note", "[read]") {
  const auto data = read_text_table(
      "Results\nsystem_a,system_b,winner,trial,listener,flagged,state,colour\n"
      "x,y,a,1,l1,,ok\nx,y,a,1,l1,,ok\nx,y,b,1,l2,no,ok\nx,y,a,2,,,ok\nx,y,a,2,,,ok\n"
      "x,y,b,3,l3,TRUE,ok\nx,y,b,4,l4,,Invalid\nx,x,a,5,l1,,ok\nref,y,a,6,l1,,ok\n"
      "x,y,,1,,,ok\nx,y,,3,,,ok\ny,x,,7,,,ok\ny,x,,7,,,ok\n",
      {.exclude = {{"state", "invalid"}, {"system", "ref"}, {"state", "typo"}}});
  CHECK(spelled(data.groups[0].votes) == "x>y x>y x>y y>x");
  REQUIRE(data.groups[0].out.size() == 1);
  CHECK(data.groups[0].trials[data.groups[0].out[0].first] == "7");
  for (const char* note :
       {"skipped 1 line above the header", "1 row marked as flagged",
        "1 row repeating a trial and listener (first on line 4)", "1 row with state=invalid",
        "1 row with system=ref", "no row with state=typo", "1 row comparing a system with itself",
        "unused columns: 'colour'"})
    CHECK(notes_of(data) == containing{note});
  CHECK(failure_of([] {
          votes_in("system_a,system_b,winner,trial,listener\nx,y,a,1,l\nx,y,b,1,l\n");
        }) == containing{"line 3: listener 'l' already has a different vote for trial '1'"});
}

TEST_CASE("a no-break space inside a name is a space", "[read]") {
  CHECK(votes_in(plain_header + std::string("x\u00A01,y,a\nx 1,y,a\nx\u00A01,y,a\n")) ==
        "x 1>y x 1>y x 1>y");
}

TEST_CASE("several files join, and groups stay apart", "[read]") {
  scratch folder;
  const auto first = folder.write("1.csv", "g,system_a,system_b,winner\nq,x,y,a\np,x,y,b\n");
  const auto second = folder.write("2.csv", "left;right;winner;G\ny;z;left;q\n");
  const auto data = io::read_data({first, second}, {.by = "g"});
  REQUIRE(data.groups.size() == 2);
  CHECK(spelled(data.groups[0].votes) == "y>x");
  CHECK(spelled(data.groups[1].votes) == "x>y y>z");
  const auto ratings = folder.write("3.csv", "system,utterance,score\nx,u,1\n");
  CHECK(failure_of([&] { io::read_data({first, ratings}); }) ==
        containing{"cannot be read together"});
}

TEST_CASE("long and wide ratings give the same table", "[read]") {
  const std::string text =
      GENERATE("listener,system,utterance,score\nl,x,u,4.5\nl,y,u,2\nm,x,u,3.5\nm,y,u,NA\n",
               "Listener;System;Utterance;MOS\nl;x;u;4,5\nl;y;u;2e0\nm;x;u;+3,5\nm;y;u;\n",
               "listener,age,utterance,x,y,Remarks,Mean\nl,31,u,4.5,2,ok,3.25\nm,45,u,3.5,,,3."
               "5\nTotal,,,8,2\n");
  const auto data = read_text_table(text);
  REQUIRE(data.kind == io::data_kind::ratings);
  CHECK(data.groups[0].ratings.means() == std::vector<double>{4, 2});
  CHECK(data.groups[0].ratings.listeners.size() == 2);
  CHECK(notes_of(data) == containing{"left out 1 rating with no score"});
  CHECK(read_text_table("x,y\n1,2\n", {.wide = true}).groups[0].ratings.rows.size() == 2);
}

TEST_CASE("a prior lists the names that do not match", "[read]") {
  scratch folder;
  std::vector<std::string> notes;
  const prior earlier = io::read_prior(folder.write("p.csv", "system,score\nx,1\nw,2\n"), notes);
  io::match_prior(earlier, "p", {"x", "y"}, notes);
  CHECK(notes == std::vector<std::string>{"p: no prior for y", "p: names that match no system: w"});
  CHECK(failure_of([&] { io::match_prior(earlier, "p", {"y", "z"}, notes); }) ==
        containing{"names none of the systems"});
}

TEST_CASE("written text stays text, and reads back unchanged", "[read]") {
  const std::string name = GENERATE("=1+1", "-3dB", "'@x", "a,\"b\"", "two\nlines", "it's", "'q");
  io::result_table table;
  table.add({{"system_a", name}, {"system_b", "y"}, {"winner", "a"}});
  const std::string text = io::to_csv(table);
  CHECK(std::string("=+-@").find(text.at(text.find('\n') + 1)) == std::string::npos);
  CHECK(votes_in(text) == name + ">y");
  CHECK(io::printable("\033[31m\u009B\u00E9") == "\\x1b[31m\\x9b\u00E9");
}
