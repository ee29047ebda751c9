#include <fmt/format.h>

#include "io/case/evaluator.hpp"
#include "io/case/reader/sections.hpp"
#include "io/case/text/encoding.hpp"
#include "io/case/text/waveform.hpp"

namespace lbm::io::sections {
namespace {

void read_time_table(const Entry& entry, TimeFactor::Source& source) {
  entry.allow({"table", "period"});
  const Entry table = entry.need("table", "name a CSV file of times and factors");
  const std::filesystem::path file = table.input_file();
  text::Waveform waveform =
      text::parse_waveform(text::bytes_of(file), table.place() + ": " + file.string());
  for (const std::string& warning : waveform.warnings) entry.reading().warnings.push_back(warning);
  source.times = std::move(waveform.times);
  source.values = std::move(waveform.values);

  const auto period = entry.find("period");
  if (!period) return;
  source.period = period->positive();
  const double span = source.times.back() - source.times.front();
  if (span > *source.period * (1 + 1e-9)) {
    period->fail(
        fmt::format("shorter than the table, which spans {}; lengthen it or drop rows", span));
  }
  if (const double end = source.times.front() + *source.period; end > source.times.back()) {
    source.times.push_back(end);
    source.values.push_back(source.values.front());
  }
}

}  // namespace

TimeFactor read_time_factor(const Entry& entry) {
  TimeFactor::Source source{.place = entry.place()};
  if (entry.node().kind == text::Node::Kind::map) {
    read_time_table(entry, source);
  } else if (entry.is_scalar() && entry.word().ends_with(".csv")) {
    entry.fail("is a file, not a formula; write {table: " + entry.word() + "}");
  } else {
    source.formula = entry.formula(text::Variables::time);
  }
  return TimeFactor(std::make_shared<TimeFactor::Source>(std::move(source)));
}

}  // namespace lbm::io::sections
