#include <fmt/format.h>

#include <algorithm>

#include "io/case/reader/sections.hpp"
#include "io/case/tables.hpp"

namespace lbm::io::sections {
namespace {

/// Names may hold dots, so each table that the word begins with is tried.
Until read_watched_column(const Entry& entry, const std::vector<TableLayout>& tables) {
  const std::string& word = entry.word();
  const TableLayout* named = nullptr;
  for (const TableLayout& table : tables) {
    if (!word.starts_with(table.name + ".")) continue;
    named = &table;
    const std::string column = word.substr(table.name.size() + 1);
    if (!text::is_among(column, table.series)) continue;
    if (table.schedule.unit == Schedule::Unit::steps ||
        table.schedule.unit == Schedule::Unit::time) {
      return {table.name, column};
    }
    entry.fail(fmt::format("{} is written {}; give its output every_steps or every_time",
                           text::excerpt(table.name),
                           table.schedule.unit == Schedule::Unit::minutes
                               ? "by the clock, so the stop would depend on the machine's speed"
                               : "only at the end"));
  }
  if (named != nullptr) {
    const std::string column = word.substr(named->name.size() + 1);
    entry.fail(fmt::format("{} has no column {}; {}", text::excerpt(named->name),
                           text::excerpt(column), text::suggestion(column, named->series)));
  }
  Words names;
  for (const TableLayout& table : tables) names.push_back(table.name);
  if (names.empty()) entry.fail("the case writes no table; turn output.monitor on");
  if (text::is_among(word, names)) entry.fail("names no column; write TABLE.COLUMN");
  const std::string table = word.substr(0, word.rfind('.'));
  constexpr std::size_t most_offered = 16;
  if (!text::closest(table, names)) names.resize(std::min(names.size(), most_offered));
  entry.fail(fmt::format(
      "is TABLE.COLUMN, but the case has no table {}{}; {}", text::excerpt(table),
      table.starts_with("probes/") ? fmt::format(" of at most {} points", most_followed_points)
                                   : "",
      text::suggestion(table, names)));
}

}  // namespace

void read_run(const Entry& root, Case& setup) {
  const Entry section = root.need("run", "add run: {time: ...} or run: {steps: ...}");
  section.allow({"steps", "time", "max_minutes", "steady", "until"});
  const auto end = section.one_of({"steps", "time"});
  if (!end) section.fail("the run has no end; give steps or time");
  if (end->key() == "steps") {
    setup.run.steps = end->integer(0, most_steps);
  } else {
    setup.run.time = end->not_negative();
  }
  if (const auto limit = section.find("max_minutes")) setup.run.max_minutes = limit->positive();
  if (const auto steady = section.find("steady")) {
    if (steady->is_scalar() && text::to_flag(steady->word())) {
      steady->fail("expected a residual; give one such as 1e-6, or remove the key");
    }
    setup.run.steady = steady->positive();
  }
}

void read_until(const Entry& root, Case& setup) {
  const auto section = root.section("run").find("until");
  if (!section) return;
  const char* example = "write it like {column: monitor.mean_ux, within: 0.01}";
  const std::vector<Entry> entries = section->items();
  if (entries.empty()) section->fail(fmt::format("is empty; {}", example));
  const std::vector<TableLayout> tables = tables_of(setup);
  for (const Entry& entry : entries) {
    if (entry.is_scalar()) entry.fail(fmt::format("needs a column and a share; {}", example));
    entry.allow({"column", "within"});
    Until until = read_watched_column(entry.need("column", example), tables);
    const Entry within = entry.need("within", "give a share of the mean, such as 0.01");
    until.within = within.positive();
    if (until.within >= 1) within.fail("is a share, and must be below 1; write 0.01 for 1%");
    setup.run.until.push_back(until);
  }
}

}  // namespace lbm::io::sections
