#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/case/reader/positions.hpp"
#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

constexpr std::int64_t most_probe_points = 1'000'000;

comm::SampleGrid read_sample_grid(const Entry& entry, const Domain& domain) {
  const auto region = entry.find("region");
  comm::SampleGrid grid{region ? read_region(*region, domain) : comm::Box{{}, domain.cells}};
  const Entry stride = entry.get("stride", 1.0);
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    grid.stride[axis] =
        (stride.is_list() ? stride.components()[axis] : stride).integer(1, most_cells_per_axis);
  }
  return grid;
}

/// Of the fields or the averages.
template <typename Sampled>
void read_level_and_grid(const Entry& entry, const Case& setup, Sampled& output) {
  if (const auto level = entry.find("level"))
    output.level = static_cast<int>(level->integer(0, setup.finest_level()));
  output.grid = read_sample_grid(entry, setup.domain.at_level(output.level.value_or(0)));
  if (setup.finest_level() > 0 && !output.level && comm::product(output.grid.stride) > 1)
    entry.find("stride")->fail("needs a single grid; give level too, or leave it out");
}

FieldsOutput read_fields_output(const Entry& entry, const Case& setup) {
  FieldsOutput fields{read_schedule(entry, {"quantities", "region", "stride", "level"})};
  const Words known =
      with_scalar_names({"velocity", "speed", "pressure", "vorticity", "q_criterion"}, setup);
  const Entry quantities =
      entry.get("quantities", with_scalar_names({"velocity", "pressure"}, setup));
  for (const Entry& item : quantities.items()) {
    const std::string& name = known[item.choice(known)];
    if (text::is_among(name, fields.quantities)) item.fail(name + " is listed twice; keep one");
    fields.quantities.push_back(name);
  }
  if (fields.quantities.empty()) quantities.fail("is empty; list some, or write fields: false");
  read_level_and_grid(entry, setup, fields);
  return fields;
}

ProbeOutput read_probe_output(const Entry& entry, const Domain& domain) {
  ProbeOutput probe{entry.key(), read_schedule(entry, {"at", "from", "to", "points"})};
  if (const auto at = entry.find("at")) {
    entry.refuse_rest("at already lists the points");
    const std::vector<Entry> items = at->items();
    if (items.empty()) at->fail("is empty; list points, such as [[0.5, 0.5]]");
    for (const Entry& item : items.front().is_list() ? items : std::vector{*at}) {
      probe.points.push_back(read_point(item, domain));
    }
    return probe;
  }
  const Vector3 from = read_point(entry.need("from", "give from, to and points, or at"), domain);
  const Vector3 to = read_point(entry.need("to", "give the line's other end"), domain);
  const std::int64_t count =
      entry.need("points", "say how many lie on the line").integer(2, most_probe_points);
  for (std::int64_t i = 0; i < count; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(count - 1);
    probe.points.push_back({std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share),
                            std::lerp(from[2], to[2], share)});
  }
  return probe;
}

void read_probe_outputs(const Entry& section, Case& setup) {
  std::size_t points = 0;
  for (const Entry& entry : section.named()) {
    if (entry.is_off()) continue;
    setup.output.probes.push_back(read_probe_output(entry, setup.domain));
    points += setup.output.probes.back().points.size();
    if (points > most_probe_points) {
      entry.fail(fmt::format("over the limit of {} probe points in all; use output.fields",
                             most_probe_points));
    }
  }
}

AveragesOutput read_averages_output(const Entry& entry, const Case& setup) {
  entry.allow({"start_time", "sample", "write", "region", "stride", "level"});
  AveragesOutput averages{entry.get("start_time", 0.0).not_negative(),
                          read_schedule(entry.section("sample"), {}, {Schedule::Unit::steps, 10}),
                          read_schedule(entry.section("write"))};
  read_level_and_grid(entry, setup, averages);
  if (const auto clock = entry.section("sample").find("every_minutes")) {
    clock->fail("the averages would depend on the machine's speed; use every_steps or every_time");
  }
  return averages;
}

/// Only these cases get the means by default.
bool wants_means(const Case& setup) {
  const auto has_transfer = [](const Boundary* boundary) {
    return std::ranges::count(boundary->scalars, ScalarCondition::Kind::transfer,
                              &ScalarCondition::kind) > 0;
  };
  return !setup.openings.empty() || setup.has_windkessel() || setup.has_conduction() ||
         std::ranges::any_of(boundaries_of(setup), has_transfer);
}

std::optional<double> read_statistics_start(const Entry& entry) {
  entry.allow({"start_time"});
  const Entry start = entry.get("start_time", "auto");
  if (start.is_auto()) return std::nullopt;
  return start.not_negative();
}

}  // namespace

Words with_scalar_names(Words flow_quantities, const Case& setup) {
  if (!setup.fluid) flow_quantities.clear();
  for (const Scalar& scalar : setup.scalars) flow_quantities.push_back(scalar.name);
  return flow_quantities;
}

Schedule read_schedule(const Entry& entry, const Words& others, Schedule usual) {
  const Words units{"every_steps", "every_time", "every_minutes"};
  Words keys = units;
  keys.insert(keys.end(), others.begin(), others.end());
  entry.allow(keys);
  auto given = entry.one_of(units);
  if (!given && usual.unit == Schedule::Unit::at_end) return usual;
  if (!given) given = entry.get(units[static_cast<int>(usual.unit) - 1], usual.every);
  if (given->key() == "every_steps") {
    return {Schedule::Unit::steps, static_cast<double>(given->integer(1, most_steps))};
  }
  return {given->key() == "every_time" ? Schedule::Unit::time : Schedule::Unit::minutes,
          given->positive()};
}

void read_output(const Entry& root, Case& setup) {
  const Entry section = root.section("output");
  section.allow({"directory", "monitor", "forces", "fields", "images", "probes", "averages",
                 "statistics", "surfaces"});
  Output& output = setup.output;
  const auto directory = section.find("directory");
  output.directory =
      directory ? std::filesystem::path(directory->word()) : "output" / setup.file.stem();

  if (const Entry entry = section.section("monitor"); !entry.is_off()) {
    output.monitor = read_schedule(entry, {"means"}, {Schedule::Unit::steps, 100});
    const auto means = entry.find("means");
    output.has_means = means ? means->flag() : wants_means(setup);
  }
  if (setup.fluid && setup.has_bodies()) {
    if (const Entry entry = section.section("forces"); !entry.is_off()) {
      output.forces = read_schedule(entry, {"friction"}, {Schedule::Unit::steps, 10});
    }
  } else if (const auto entry = section.find("forces"); entry && !entry->is_off()) {
    section.refuse("forces", setup.fluid ? "the case has no bodies" : without_fluid);
  }
  if (const Entry entry = section.section("fields"); !entry.is_off()) {
    output.fields = read_fields_output(entry, setup);
  }
  if (const auto entry = section.find("probes"); entry && !entry->is_off()) {
    read_probe_outputs(*entry, setup);
  }
  if (const auto entry = section.find("averages"); entry && !entry->is_off()) {
    output.averages = read_averages_output(*entry, setup);
  }
  if (const auto entry = section.find("statistics")) {
    output.statistics_start = read_statistics_start(*entry);
  }
  if (const Entry entry = root.section("checkpoint"); !entry.is_off()) {
    setup.checkpoint = {read_schedule(entry, {"keep", "packed"}, {Schedule::Unit::minutes, 30}),
                        static_cast<int>(entry.get("keep", 2.0).integer(1, 1'000'000))};
    if (const auto packed = entry.find("packed")) setup.checkpoint->packed = packed->flag();
    if (!setup.packs_checkpoints() && setup.finest_level() > 0)
      entry.find("packed")->fail("only a packed checkpoint can hold levels; remove this key");
  }
}

}  // namespace lbm::io::sections
