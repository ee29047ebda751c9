#include <fmt/format.h>
#include <fmt/ranges.h>

#include "codegen/expression/passes.hpp"
#include "codegen/expression/printer.hpp"
#include "codegen/expression/zero_inputs.hpp"
#include "codegen/kernel/constants.hpp"
#include "codegen/kernel/interface.hpp"
#include "codegen/kernel/parcels.hpp"
#include "codegen/kernel/text.hpp"
#include "codegen/kernel/tile_exchange.hpp"
#include "codegen/model/cell_model.hpp"
#include "codegen/model/coupling.hpp"
#include "codegen/model/marching.hpp"
#include "codegen/model/viscosity.hpp"
#include "codegen/model/wall_law.hpp"

namespace lbm::codegen {
namespace {

std::string title_of(const KernelSpec& spec) {
  const std::optional<FlowPhysics>& flow = spec.physics.flow;
  std::string title = flow ? flow->lattice + " " + flow->collision : "Pure diffusion";
  if (flow && flow->shear_law) title += " with a shear law";
  if (flow && flow->smagorinsky) title += " with Smagorinsky";
  if (!spec.physics.scalars.empty())
    title += fmt::format(", scalars: {}", spec.physics.scalars.size());
  return fmt::format("{}, {} in {} precision, for a {}", title, name_of(spec.storage()),
                     name_of(spec.format.precision), spec.on_gpu ? "GPU" : "CPU");
}

Placeholders type_names(const KernelSpec& spec) {
  const Precision precision = spec.format.precision;
  const std::string real = spec.real_name();
  const int lanes = spec.shape.cells_per_item;
  return {{"title", title_of(spec)},
          {"extensions", spec.has_double ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable" : ""},
          {"real", real},
          {"stored", precision == Precision::f16 ? "short" : real},
          {"mask", precision == Precision::f64 ? "long" : "int"},
          {"widest", spec.widest_name()},
          {"index", spec.index_name()},
          {"n", lanes == 1 ? "" : std::to_string(lanes)},
          {"v", "v"},
          {"_v", "_v"}};
}

// One function of a routine for each type that it is needed in.
class FunctionPrinter {
 public:
  explicit FunctionPrinter(const KernelSpec& spec) : spec_(spec) {}

  Instructions lowered(const Routine& routine) const {
    return form_fma(simplify(routine, spec_.eliminate_common));
  }

  void add(const Routine& routine, std::initializer_list<std::string_view> types,
           std::string_view name, std::initializer_list<std::string_view> inputs,
           std::initializer_list<std::string_view> results) {
    add(lowered(routine), types, name, inputs, results);
  }

  void add(const Instructions& code, std::initializer_list<std::string_view> types,
           std::string_view name, std::initializer_list<std::string_view> inputs,
           std::initializer_list<std::string_view> results) {
    for (const std::string_view type : types) {
      std::vector<std::string> parameters;
      for (const auto input : inputs)
        parameters.push_back(fmt::format("const {} {}[]", type, input));
      for (const auto result : results) parameters.push_back(fmt::format("{} {}[]", type, result));
      text_ += fmt::format("// {} operations.\nINLINE void {}{}({}) {{\n{}}}\n\n",
                           count_operations(code), name, type == "real" ? "" : "_v",
                           fmt::join(parameters, ", "),
                           print(code, type, spec_.format.precision == Precision::f64));
    }
  }

  const std::string& text() const { return text_; }

 private:
  const KernelSpec& spec_;
  std::string text_;
};

std::string model_functions(const KernelSpec& spec) {
  const Physics& physics = spec.physics;
  FunctionPrinter functions(spec);
  const Instructions collision = functions.lowered(derive_collision(physics, spec.storage()));
  functions.add(collision, {"realv"}, "collide", {"in", "source", "pull", "memory", "mean"},
                {"out", "next_mean"});
  if (spec.has_sponge_kernel()) {
    const auto is_of_sponge = [](const std::string& input) {
      return !input.starts_with("in[") && !input.starts_with("source[");
    };
    functions.add(with_zero_inputs(collision, is_of_sponge), {"realv"}, "collide_outside_sponges",
                  {"in", "source"}, {"out", "next_mean"});
  }
  if (spec.format.has_moments()) {
    functions.add(derive_rebuilding(*physics.flow), {"realv", "real"}, "rebuild", {"m"}, {"f"});
    functions.add(derive_marching(physics.flow->lattice), {"realv"}, "march",
                  {"f", "behind", "level"}, {"m", "next_behind", "next_level"});
    functions.add(derive_bouncing(physics.flow->lattice), {spec.on_gpu ? "real" : "realv"},
                  "bounce", {"f", "before"}, {"after"});
    functions.add(derive_projection(*physics.flow), {"real"}, "from_other_storage", {"f"}, {"m"});
  } else if (physics.flow) {
    functions.add(derive_rebuilding(*physics.flow), {"real"}, "from_other_storage", {"m"}, {"f"});
  }
  functions.add(derive_observation(physics, spec.storage()), {"realv", "real"}, "observe",
                {"state", "source"}, {"value"});
  functions.add(derive_equilibrium(physics, spec.storage()), {"real"}, "equilibrium",
                {"value", "source"}, {"state"});
  if (spec.level) {
    functions.add(derive_sampling(physics, spec.storage()), {"real"}, "sample_of", {"in", "source"},
                  {"sample"});
    functions.add(derive_interpolation(physics), {"real"}, "interpolate", {"corners", "offset"},
                  {"sample"});
    functions.add(derive_ghost_state(physics, spec.storage()), {"real"}, "ghost_state",
                  {"sample", "source", "ratio"}, {"state"});
  }
  if (physics.has_wall_model()) {
    functions.add(derive_friction_velocity(*physics.flow), {"real"}, "friction_velocity",
                  {"sample"}, {"friction"});
    functions.add(derive_wall_law(physics), {"real"}, "wall_law", {"sample"}, {"law"});
    functions.add(derive_wall_equilibrium(*physics.flow), {"real"}, "wall_equilibrium", {"value"},
                  {"f"});
  }
  if (physics.has_fitted_pressure() || (physics.flow && spec.measures_surfaces))
    functions.add(derive_viscosity(*physics.flow), {"real"}, "viscosity_at", {"shear_rate"},
                  {"viscosity"});
  if (physics.has_moving_bodies())
    functions.add(derive_drives(physics), {"real"}, "drives_at", {"value", "source"}, {"drive"});
  return functions.text();
}

// Where each stored population comes from, in the names that update.cl gives to the offsets.
std::string pull_statements(const StateFormat& format) {
  std::vector<std::string> lines;
  for (int k = 0; k < format.size(); ++k) {
    if (format.components[k].is_moment) continue;
    const auto by = [&](int axis, const char* rising, const char* level, const char* falling) {
      const int c = format.components[k].velocity[axis];
      return c > 0 ? rising : c < 0 ? falling : level;
    };
    lines.push_back(fmt::format("  pulled[{0}].all = {1}(SOURCE, {0}, address{2}{3}, at.x);", k,
                                by(0, "load_west", "load_here", "load_east"),
                                by(1, " + south", "", " + north"),
                                by(2, " + below", "", " + above")));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

std::string generate_program(const KernelSpec& spec) {
  Placeholders names = type_names(spec);
  names["constants"] = print_constants(spec);
  names["pull"] = pull_statements(spec.format);
  names["interface"] = print_interface(spec);
  names.merge(parcel_statements(spec));
  for (const auto& [kernel, members] : signatures_of(spec)) names[kernel] = parameter_text(members);
  Placeholders scalar_names = names;
  scalar_names["n"] = scalar_names["v"] = scalar_names["_v"] = "";

  std::string text = fill_template("prelude", names) + model_functions(spec);
  const char* encoding =
      spec.format.precision == Precision::f16 ? "encoding_half" : "encoding_plain";
  for (const char* part : {encoding, "accumulate"}) {
    text += fill_template(part, scalar_names) + fill_template(part, names);
  }
  std::vector<const char*> parts{"access", "update"};
  if (!spec.format.has_moments()) {
    parts.push_back("step_populations");
  } else {
    parts.insert(parts.end(), {"layers", spec.on_gpu ? "step_moments_gpu" : "step_moments_cpu"});
    if (spec.on_gpu) names.merge(tile_exchange(spec));
  }
  parts.insert(parts.end(), {"halo", "reduce", "links"});
  if (spec.physics.has_moving_bodies())
    parts.insert(parts.end(), {"moving_shapes", "moving_walls"});
  parts.insert(parts.end(), {"observe", "derive", "load"});
  if (spec.level) parts.push_back("levels");
  if (spec.physics.has_wall_model()) parts.push_back("wall_model");
  if (spec.physics.has_fitted_pressure()) parts.push_back("openings");
  if (spec.physics.has_conduction()) parts.push_back("contacts");
  if (spec.measures_surfaces) parts.push_back("surfaces");
  for (const char* part : parts) text += fill_template(part, names);
  return text;
}

}  // namespace lbm::codegen
