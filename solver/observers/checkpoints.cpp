#include "solver/observers/checkpoints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <sstream>

#include "io/case/reader/read_case.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "solver/levels/hierarchy.hpp"
#include "solver/observers/average_window.hpp"
#include "solver/observers/observer.hpp"

namespace lbm::solver {
namespace {

std::string scalar_name_key(std::size_t index) { return fmt::format("scalar_{}", index); }

/// What any run that takes up a state must have in common with the one that saved it.
std::map<std::string, std::string> frame_texts(const Problem& problem) {
  const comm::Index3& cells = problem.setup.domain.cells;
  return {{"grid", fmt::format("{} x {} x {}", cells[0], cells[1], cells[2])},
          {"lattice", problem.link_lattice().name}};
}

std::map<std::string, double> frame_numbers(const Problem& problem) {
  return {{"spacing", problem.units.length}, {"time_step", problem.units.time}};
}

/// What a checkpoint that lacks the number was written with.
double saved_or(const io::Snapshot& snapshot, const std::string& name, double released) {
  return snapshot.number(name).value_or(released);
}

void save_inheritance(const Problem& problem, io::Snapshot& snapshot) {
  if (problem.setup.output.has_means) snapshot.numbers["has_means"] = {1};
  if (!problem.physics.flow) return;
  for (const codegen::ScalarPhysics& scalar : problem.physics.scalars) {
    snapshot.numbers["scalar_offsets"].push_back(scalar.offset);
  }
  snapshot.numbers["pressure_level"] = {problem.units.pressure_level};
  snapshot.numbers["force_level"] = {problem.units.force_level};
  snapshot.numbers["magic"] = {problem.physics.flow->magic};
  snapshot.numbers["central_walls"] = {problem.has_central_walls ? 1.0 : 0.0};
  const io::Output& output = problem.setup.output;
  if (output.forces && output.splits_forces) snapshot.numbers["splits_forces"] = {1};
}

/// Whether a changed key only says in other words, or leaves open, what the checkpoint holds.
bool is_inherited(const std::string& change, const Problem& problem, const Inheritance& saved) {
  const Units& units = problem.units;
  if (change.starts_with("method.lattice_velocity:") ||
      change.starts_with("method.relaxation_time:")) {
    return units.time == saved.time_step;
  }
  if (change.starts_with("method.magic:"))
    return problem.physics.flow && problem.physics.flow->magic == saved.magic;
  return change.starts_with("reference.pressure:") &&
         units.pressure_level == saved.pressure_level && units.force_level == saved.force_level;
}

void save_checkpoint(const RunView& run, const std::string& physics) {
  const io::Case& setup = run.setup();
  io::Snapshot snapshot = run.simulation.snapshot();
  run.diagnostics.save(snapshot);
  snapshot.texts.merge(frame_texts(run.problem));
  for (const auto& [name, number] : frame_numbers(run.problem)) snapshot.numbers[name] = {number};
  save_inheritance(run.problem, snapshot);
  save_average_request(run.problem, snapshot);
  snapshot.texts["case"] = setup.resolved_yaml;
  snapshot.texts["physics"] = physics;
  if (!run.files.origin.empty()) snapshot.texts["origin"] = run.files.origin;
  snapshot.texts["version"] = LBM_VERSION;
  for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
    snapshot.texts[scalar_name_key(index)] = setup.scalars[index].name;
  }

  if (run.problem.cells) snapshot.texts["refinement"] = levels_signature(run.problem);
  for (int level = 0; setup.packs_checkpoints() && level < snapshot.levels(); ++level) {
    snapshot.at_level(level).fluid_in =
        std::bind_front(&SolidCells::fluid_bytes, &run.walls.at_level(level).idle());
  }

  // A restart goes on from this step, so the rows up to it must be safe first.
  run.files.flush_tables(true);
  snapshot.texts["tables"] = run.files.table_extents();
  io::write_checkpoint(run.files.claim(io::checkpoint_series, run.step()), snapshot, run.world);
  run.files.on_root([&] {
    const std::vector<std::int64_t> steps = io::checkpoint_series.steps_in(run.files.folder());
    const std::size_t keep = std::max(1, setup.checkpoint.value_or(io::Checkpointing{}).keep);
    for (std::size_t index = 0; index + keep < steps.size(); ++index) {
      std::filesystem::remove(run.files.folder() / io::checkpoint_series.name_at(steps[index]));
    }
  });
}

void renumber_scalars(const io::Case& setup, io::Snapshot& snapshot) {
  std::map<std::string, std::string> new_names;
  for (std::size_t old = 0; snapshot.texts.contains(scalar_name_key(old)); ++old) {
    std::string& new_name = new_names[fmt::format("scalars/{}", old)];
    for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
      if (setup.scalars[index].name == snapshot.texts[scalar_name_key(old)]) {
        new_name = fmt::format("scalars/{}", index);
      }
    }
  }
  for (int level = 0; level < snapshot.levels(); ++level) {
    std::vector<io::Array>& arrays = snapshot.at_level(level).arrays;
    for (io::Array& array : arrays) {
      if (const auto found = new_names.find(array.spec.name); found != new_names.end())
        array.spec.name = found->second;
    }
    std::erase_if(arrays, [](const io::Array& array) { return array.spec.name.empty(); });
  }
}

std::vector<std::string> changes_of_key(const std::string& key, const Problem& problem,
                                        const io::Snapshot& snapshot) {
  std::vector<std::string> changes =
      io::physics_changes(snapshot.texts.at("physics"), io::physics_of(problem.setup));
  std::erase_if(changes, [&](const std::string& change) { return !change.starts_with(key); });
  return changes;
}

void require_same_domain(const Problem& problem, const io::Snapshot& snapshot,
                         const std::filesystem::path& file) {
  const io::Domain& domain = problem.setup.domain;
  std::vector<std::string> changes = changes_of_key("domain.origin", problem, snapshot);
  const bool is_flat = snapshot.texts.at("lattice").starts_with("D2");
  std::istringstream grid(snapshot.texts.at("grid"));
  std::vector<double> size(is_flat ? 2 : 3);
  bool is_alike = is_flat == (domain.dimensions == 2);
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    char times = 0;
    grid >> size[axis] >> times;
    size[axis] *= snapshot.numbers.at("spacing").at(0);
    is_alike = is_alike && std::abs(size[axis] - domain.size[axis]) <= 1e-6 * size[axis];
  }
  if (!is_alike) changes.push_back(fmt::format("domain.size: was [{:g}]", fmt::join(size, ", ")));
  if (changes.empty()) return;
  throw InputError(
      fmt::format("--restart-from: {} is of another domain:\n  {}\nThe grid may change, but not "
                  "what it covers.",
                  file.string(), fmt::join(changes, "\n  ")));
}

void require_same_frame(const Problem& problem, const io::Snapshot& snapshot,
                        const std::filesystem::path& file) {
  std::string changes;
  const auto note = [&](const std::string& name, const auto& saved, const auto& wanted) {
    changes += fmt::format("\n  {}: {} in the checkpoint, {} in the case", name, saved, wanted);
  };
  for (const auto& [name, text] : frame_texts(problem)) {
    if (snapshot.texts.at(name) != text) note(name, snapshot.texts.at(name), text);
  }
  for (const auto& [name, number] : frame_numbers(problem)) {
    const double saved = snapshot.numbers.at(name).at(0);
    if (std::abs(saved - number) > 1e-9 * number) note(name, saved, number);
  }
  if (changes.empty()) return;
  throw InputError(fmt::format(
      "--restart-from: {} does not fit the case:{}\nOn the same grid, the lattice and "
      "the time step must stay. To keep the time step, give neither method.lattice_velocity nor "
      "method.relaxation_time.",
      file.string(), changes));
}

}  // namespace

Observer checkpoint_observer(const RunView& run) {
  // Taken now, since an input file may be edited while the run goes on.
  std::string physics;
  run.files.on_root([&] { physics = io::physics_of(run.setup()); });
  run.world.broadcast(physics);
  return {Observer::Kind::checkpoint, run.setup().checkpoint.value_or(io::Checkpointing{}).schedule,
          [&run, physics] { save_checkpoint(run, physics); }};
}

Inheritance inheritance_from(const io::Snapshot& snapshot, bool same_run) {
  Inheritance inherited{.time_step = snapshot.numbers.at("time_step").at(0),
                        .pressure_level = saved_or(snapshot, "pressure_level", 0)};
  if (!same_run) return inherited;
  inherited.force_level = saved_or(snapshot, "force_level", 0);
  inherited.magic = saved_or(snapshot, "magic", codegen::creeping_magic);
  inherited.has_central_walls = saved_or(snapshot, "central_walls", 1) != 0;
  // Tables that the run has not yet begun may have any columns.
  const auto tables = snapshot.texts.find("tables");
  if (tables == snapshot.texts.end() || tables->second.find(",forces/") != std::string::npos)
    inherited.splits_forces = saved_or(snapshot, "splits_forces", 0) != 0;
  if (tables == snapshot.texts.end() || tables->second.find(",monitor.csv") != std::string::npos)
    inherited.has_means = saved_or(snapshot, "has_means", 0) != 0;
  const auto offsets = snapshot.numbers.find("scalar_offsets");
  inherited.scalar_offsets =
      offsets == snapshot.numbers.end() ? std::vector<double>{} : offsets->second;
  return inherited;
}

void require_same_physics(const Problem& problem, const io::Snapshot& snapshot,
                          const std::filesystem::path& file) {
  std::string changes;
  for (const std::string& change :
       io::physics_changes(snapshot.texts.at("physics"), io::physics_of(problem.setup))) {
    if (!is_inherited(change, problem, inheritance_from(snapshot, true)))
      changes += "\n  " + change;
  }
  if (changes.empty()) return;
  throw InputError(
      fmt::format("--restart: the case is not the one that {} belongs to:{}\nUndo the change or "
                  "repeat the earlier --set options. "
                  "Or begin a new run: from that state with --restart-from, or without --restart.",
                  file.string(), changes));
}

bool is_of_other_grid(const Problem& problem, const io::Snapshot& snapshot) {
  return snapshot.texts.at("grid") != frame_texts(problem).at("grid") ||
         !changes_of_key("domain.refine", problem, snapshot).empty();
}

void adapt_foreign_state(const Problem& problem, io::Snapshot& snapshot,
                         const std::filesystem::path& file) {
  if (is_of_other_grid(problem, snapshot)) {
    require_same_domain(problem, snapshot, file);
    snapshot.step = std::llround(static_cast<double>(snapshot.step) *
                                 snapshot.numbers.at("time_step").at(0) / problem.units.time);
  } else {
    require_same_frame(problem, snapshot, file);
  }
  if (snapshot.step > problem.last_step) {
    throw InputError(fmt::format(
        "{}: the run ends at step {}, but {} is already at step {} (time {:.6g}). Steps and time "
        "go on from there, so set a later end.",
        problem.setup.place_of(problem.setup.run.steps ? "run.steps" : "run.time"),
        problem.last_step, file.string(), snapshot.step, snapshot.step * problem.units.time));
  }
  renumber_scalars(problem.setup, snapshot);
}

}  // namespace lbm::solver
