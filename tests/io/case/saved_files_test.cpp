#include <gmock/gmock.h>

#include <locale>

#include "tests/io/case/cases.hpp"

namespace lbm::testing::cases {
namespace {

using ::testing::HasSubstr;

std::string replaced_all(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string widened(const std::string& latin, std::size_t width, bool big_endian) {
  std::string bytes(latin.size() * width, '\0');
  for (std::size_t i = 0; i < latin.size(); ++i)
    bytes[i * width + (big_endian ? width - 1 : 0)] = latin[i];
  return bytes;
}

TEST(SavedCase, EveryEncodingAndLineEndGivesTheSameCase) {
  const std::string clean = cavity + "output: {probes: {café: {at: [0.5, 0.5]}}}\n";
  const std::string latin = replaced_all(clean, "é", "\xe9");
  const std::vector<std::string> variants{
      "\xef\xbb\xbf" + clean,
      replaced_all(clean, "\n", "\r\n"),
      replaced_all(clean, "\n", "\r"),
      replaced_all(clean, "\n", " \t\n\t\n\t# note\n"),
      replaced_all(clean, ": ", ":\t"),
      "%YAML 1.2\n---\n" + clean + "...\n---\n",
      clean + "\x1a",
      latin,
      "\xff\xfe" + widened(replaced_all(latin, "\n", "\r\n"), 2, false),
      "\xfe\xff" + widened(latin, 2, true),
      widened(latin, 2, false),
      widened(latin, 4, false),
      widened(latin, 4, true),
      replaced_all(replaced_all(clean, "128", "1.28e2"), "100", "+0100"),
      replaced_all(replaced_all(clean, "wall", "Wall"), "30", "'3_0'")};
  for (const std::string& variant : variants) {
    EXPECT_EQ(parsed(variant).resolved_yaml, parsed(clean).resolved_yaml) << variant;
  }
}

TEST(SavedCase, AnchorsAndMergeKeysAreExpanded) {
  const std::string plain = cube + R"(boundaries:
  x_min: {type: velocity, velocity: [1, 0, 0], sponge: 1}
  x_max: {type: velocity, velocity: [2, 0, 0]}
  y_min: {type: velocity, velocity: [1, 0, 0]})";
  const std::string anchored = cube + R"(shared:
  inlet: &inlet {type: velocity, velocity: [1, 0, 0]}
boundaries:
  x_min: {<<: [*inlet, {type: slip, sponge: 1}]}
  x_max: {velocity: [2, 0, 0], <<: *inlet}
  y_min: *inlet)";
  EXPECT_EQ(parsed(anchored).resolved_yaml, parsed(plain).resolved_yaml);
}

TEST(SavedCase, AGermanLocaleChangesNothing) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const Settings settings{"fluid.reynolds=1234.5*2.125", "run.time=1000.25"};
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new German));
  const io::Case setup = parsed(cavity, settings);
  std::locale::global(before);
  EXPECT_EQ(setup.fluid->viscosity, 1 / (1234.5 * 2.125));
  EXPECT_EQ(setup.resolved_yaml, parsed(cavity, settings).resolved_yaml);
}

TEST(SavedCase, WaveformsAreReadAsSpreadsheetsSaveThem) {
  const Folder folder;
  const auto factor = [&](const std::string& table) {
    folder.write("w.csv", table);
    return io::read_case(folder.write("c.yaml", cavity),
                         {"boundaries.y_max.time_factor.table=w.csv"})
        .faces[3][0]
        .boundary.time_factor;
  };
  for (const char* table :
       {"0,1\n0.5,2.5\n", "\xef\xbb\xbfPump 3\r\n\r\ntime;factor\r\n0;1\r\n0,5;2,5\r\n;\r\n",
        "# t q\n  0   1\n  5e-1   2.5", "t\tq\n0\t1\n0,5\t2,5\n",
        "\"0\",\"1\",\n\"0,5\",\"2,5\",\n"}) {
    EXPECT_EQ(factor(table)(0.25), 1.75) << table;
    EXPECT_EQ(factor(table)(-1), 1);
    EXPECT_EQ(factor(table)(9), 2.5);
  }
  for (const auto& [table, cause] : std::vector<std::pair<std::string, std::string>>{
           {"0,1\n0,5,2,5\n", "w.csv:2: the row has 4 values"},
           {"0,1\n1,2\n1,3\n", "w.csv:3: the time 1 does not come after 1"},
           {"0s,1\n1,2\n2,3\n", "w.csv:1: \"0s\" is not a number"},
           {"0,1\n1,nan\n", "w.csv:2: \"nan\" is not a number"},
           {"0.5;1\n1;1,000\n", "w.csv:2: numbers have both points and commas"},
           {"t,q\nn/a,1\n1,2\n2,3\n", "w.csv:2: \"n/a\" is not a number"},
           {"0,1\n#N/A,2\n2,3\n", "w.csv:2: \"#N/A\" is not a number"},
           {"t,q\n0,1\n", "fewer than two rows"}}) {
    EXPECT_THAT(complaint_of([&, &table = table] { factor(table); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace lbm::testing::cases
