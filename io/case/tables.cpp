#include "io/case/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/case/text/words.hpp"
#include "io/files/text.hpp"

namespace lbm::io {
namespace {

/// Such as "ux", "uy" for the prefix "u" in 2D.
void append_axis_columns(text::Words& columns, const std::string& prefix, int dimensions) {
  for (int axis = 0; axis < dimensions; ++axis) columns.push_back(prefix + "xyz"[axis]);
}

/// The same for what turns about the axes: in 2D, about z alone.
void append_turning_columns(text::Words& columns, const std::string& prefix, int dimensions) {
  if (dimensions == 3) append_axis_columns(columns, prefix, 2);
  columns.push_back(prefix + "z");
}

text::Words with_scalar_columns(text::Words columns, const Case& setup, const std::string& prefix) {
  for (const Scalar& scalar : setup.scalars) columns.push_back(prefix + scalar.name);
  return columns;
}

text::Words flux_surfaces(const Case& setup) {
  text::Words names;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (!setup.faces[face].empty()) names.emplace_back(face_names[face]);
    for (const Patch& patch : setup.faces[face]) {
      if (!patch.name.empty() && !text::is_among(patch.name, names)) names.push_back(patch.name);
    }
  }
  for (const Opening& opening : setup.openings) names.push_back(opening.name);
  for (const Body& body : setup.bodies) names.push_back(body.name);
  for (const Body& body : setup.moving_bodies) names.push_back(body.name);
  return names;
}

bool is_open_surface(const Case& setup, const std::string& name) {
  const auto is_it = [&](const auto& owner) {
    return owner.name == name && owner.boundary.is_open();
  };
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    if (name == face_names[face]) return has_opening(setup.faces[face]);
    if (std::ranges::any_of(setup.faces[face], is_it)) return true;
  }
  return std::ranges::any_of(setup.openings, is_it) || std::ranges::any_of(setup.bodies, is_it);
}

TableLayout table_layout(const std::string& folder, const std::string& name,
                         const Schedule& schedule, const text::Words& columns,
                         std::size_t points = 1, std::size_t coordinates = 0) {
  TableLayout table{folder.empty() ? name : folder + "/" + name, table_file(folder, name), schedule,
                    points, coordinates};
  for (std::size_t point = 1; point <= points; ++point) {
    for (std::size_t i = 1 + coordinates; i < columns.size(); ++i) {
      table.series.push_back(points == 1 ? columns[i] : fmt::format("{}@{}", columns[i], point));
    }
  }
  return table;
}

}  // namespace

std::vector<std::string> monitor_columns(const Case& setup) {
  text::Words columns{"time", "mass", "kinetic_energy", "max_speed", "residual"};
  append_axis_columns(columns, "mean_u", setup.domain.dimensions);
  columns = with_scalar_columns(columns, setup, "mean_");
  return setup.output.has_means ? with_scalar_columns(columns, setup, "fluid_mean_") : columns;
}

std::vector<std::string> flux_columns(const Case& setup, const std::string& surface) {
  text::Words columns = with_scalar_columns({"time", "flow_rate"}, setup, "");
  if (!setup.output.has_means || !is_open_surface(setup, surface)) return columns;
  columns.emplace_back("pressure");
  return with_scalar_columns(columns, setup, "mean_");
}

std::vector<std::string> force_columns(const Case& setup, const Body& body) {
  const int dimensions = setup.domain.dimensions;
  text::Words columns{"time"};
  append_axis_columns(columns, "f", dimensions);
  append_turning_columns(columns, "m", dimensions);
  if (setup.reference.gives_coefficients()) {
    append_axis_columns(columns, "c", dimensions);
  }
  if (body.motion) {
    append_axis_columns(columns, "", dimensions);
    append_axis_columns(columns, "u", dimensions);
    append_turning_columns(columns, "w", dimensions);
    columns.emplace_back("power");
  } else if (setup.output.splits_forces) {
    append_axis_columns(columns, "friction_", dimensions);
  }
  return columns;
}

std::vector<std::string> probe_columns(const Case& setup) {
  text::Words columns{"time"};
  append_axis_columns(columns, "", setup.domain.dimensions);
  append_axis_columns(columns, "u", setup.domain.dimensions);
  columns.emplace_back("p");
  return with_scalar_columns(columns, setup, "");
}

std::string table_file(const std::string& folder, const std::string& name) {
  return (folder.empty() ? "" : folder + "/") + safe_file_name(name) + ".csv";
}

std::vector<TableLayout> tables_of(const Case& setup) {
  const Output& output = setup.output;
  std::vector<TableLayout> tables;
  if (output.monitor) {
    tables.push_back(table_layout("", "monitor", *output.monitor, monitor_columns(setup)));
    for (const std::string& name : flux_surfaces(setup)) {
      tables.push_back(table_layout("fluxes", name, *output.monitor, flux_columns(setup, name)));
    }
  }
  if (output.forces) {
    for (const auto* bodies : {&setup.moving_bodies, &setup.bodies}) {
      for (const Body& body : *bodies)
        tables.push_back(
            table_layout("forces", body.name, *output.forces, force_columns(setup, body)));
    }
  }
  for (const ProbeOutput& probe : output.probes) {
    if (probe.points.size() > most_followed_points) continue;
    tables.push_back(table_layout("probes", probe.name, probe.schedule, probe_columns(setup),
                                  probe.points.size(), setup.domain.dimensions));
  }
  return tables;
}

}  // namespace lbm::io
