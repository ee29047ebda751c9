#include <fmt/format.h>

#include <cmath>

#include "io/output/text.hpp"
#include "solver/run/plan.hpp"

namespace lbm::solver {
namespace {

template <typename Triple>
std::string sides_text(const Triple& sides, int dimensions) {
  std::string text = fmt::format("{} x {}", sides[0], sides[1]);
  return dimensions == 3 ? fmt::format("{} x {}", text, sides[2]) : text;
}

std::string method_text(const Plan& plan) {
  const io::Method& method = plan.problem.setup.method;
  const std::string precision = fmt::format("{} precision", codegen::name_of(method.precision));
  if (!plan.problem.physics.flow) {
    return fmt::format("pure diffusion on {}, {}", plan.problem.link_lattice().name, precision);
  }
  return fmt::format("{}, {}{}, {}, {}", method.lattice, method.collision,
                     method.turbulence ? " with Smagorinsky" : "", precision,
                     codegen::name_of(plan.options.storage));
}

void add_flow_numbers(Account& account, const Problem& problem) {
  const io::Case& setup = problem.setup;
  const double viscosity = setup.fluid->viscosity;
  account.emplace_back(
      "Relaxation time",
      fmt::format("{:.6g} (viscosity {:.6g})", problem.physics.flow->relaxation_time, viscosity));
  if (const std::optional<double> speed = setup.method.max_velocity) {
    const double cells_per_step = *speed / problem.units.velocity();
    account.emplace_back("Mach number",
                         fmt::format("{:.3g} (speed {:.6g} is {:.3g} cells per step)",
                                     cells_per_step * std::sqrt(3.0), *speed, cells_per_step));
  }
  if (const auto& [velocity, length, area, pressure] = setup.reference; velocity && length) {
    account.emplace_back(
        "Reynolds number",
        fmt::format("{:.6g} ({:.4g} cells along the reference length)",
                    *velocity * *length / viscosity, *length / setup.domain.spacing));
  } else {
    account.emplace_back("Reynolds number",
                         "unknown without reference.velocity and reference.length");
  }
}

std::string kernel_shape_text(const Plan& plan) {
  const codegen::KernelShape& shape = plan.options.shape;
  const std::string group =
      plan.options.storage == codegen::Storage::moments
          ? fmt::format("tile {} x {}, depth {}", shape.tile[0], shape.tile[1], shape.depth)
          : fmt::format("work-group {}", shape.work_group);
  return fmt::format("{}, {} per item; {}", group, shape.cells_per_item, plan.shape_source);
}

}  // namespace

Account account_of(const Plan& plan) {
  const Problem& problem = plan.problem;
  const io::Case& setup = problem.setup;
  const int dimensions = setup.domain.dimensions;
  const comm::Decomposition& cut = problem.decomposition;
  Account account{
      {"Case", setup.file.string()},
      {"Grid", fmt::format("{} = {} cells, dx = {:.6g}", sides_text(setup.domain.cells, dimensions),
                           comm::product(setup.domain.cells), setup.domain.spacing)},
      {"Time", fmt::format("{} steps to t = {:.6g}, dt = {:.6g}", problem.last_step,
                           problem.last_step * problem.units.time, problem.units.time)},
      {"Method", method_text(plan)}};
  if (problem.physics.flow) add_flow_numbers(account, problem);
  for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
    account.emplace_back("Scalar", fmt::format("{}: relaxation time {:.6g} (diffusivity {:.6g})",
                                               setup.scalars[index].name,
                                               problem.physics.scalars[index].relaxation_time,
                                               setup.scalars[index].diffusivity));
  }
  account.insert(account.end(),
                 {{"Decomposition",
                   fmt::format("{} rank{} as {}, blocks of up to {} cells", cut.rank_count(),
                               cut.rank_count() == 1 ? "" : "s", sides_text(cut.ranks, dimensions),
                               sides_text(cut.block(0).extent(), dimensions))},
                  {"Device", plan.devices},
                  {"Kernel", kernel_shape_text(plan)},
                  {"Memory", fmt::format("{} per rank, on a device of {}",
                                         io::bytes_text(plan.footprint.device_bytes),
                                         io::bytes_text(plan.choice.device.memory_bytes))},
                  {"Checkpoint", io::bytes_text(plan.footprint.checkpoint_bytes) + " each on disk"},
                  {"Output", setup.output.directory.string()}});
  return account;
}

}  // namespace lbm::solver
