#include "solver/bench/cases.hpp"

#include <fmt/format.h>

#include "io/case/reader/read_case.hpp"

namespace lbm::solver {
namespace {

std::vector<std::string> or_unset(const std::vector<std::string>& names) {
  return names.empty() ? std::vector<std::string>(1) : names;
}

std::vector<std::string> overrides_for(const BenchRequest& request, const Variant& variant) {
  std::vector<std::string> overrides = request.overrides;
  const auto set = [&](const char* key, const std::string& value) {
    if (!value.empty()) overrides.push_back(fmt::format("method.{}={}", key, value));
  };
  set("lattice", variant.lattice);
  set("collision", variant.collision);
  set("precision", variant.precision);
  set("storage", variant.storage);
  return overrides;
}

/// A YAML list of `count` items, less the empty ones.
std::string yaml_items(int count, const std::function<std::string(int)>& item) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    if (const std::string next = item(i); !next.empty()) text += (text.empty() ? "" : ", ") + next;
  }
  return text;
}

}  // namespace

std::string Variant::name() const {
  std::string text;
  for (const std::string& part :
       {lattice, collision, precision, storage, size > 0 ? fmt::format("size {}", size) : ""}) {
    if (!part.empty()) text += (text.empty() ? "" : " ") + part;
  }
  return text.empty() ? "the case" : text;
}

DefaultSizes saturating_size(const Device& device) {
  return device.is_gpu ? DefaultSizes{{4096}, {256}} : DefaultSizes{{2048}, {128}};
}

std::vector<Variant> variants_of(const BenchRequest& request, const DefaultSizes& defaults) {
  std::vector<Variant> variants;
  for (const std::string& lattice : or_unset(request.lattices)) {
    std::vector<std::int64_t> sizes = request.sizes;
    if (sizes.empty()) sizes = Variant{lattice}.dimensions() == 2 ? defaults.flat : defaults.solid;
    if (!request.case_file.empty()) sizes = {0};
    for (const std::int64_t size : sizes) {
      for (const std::string& collision : or_unset(request.collisions)) {
        for (const std::string& precision : or_unset(request.precisions)) {
          for (const std::string& storage : or_unset(request.storages)) {
            variants.push_back({lattice, collision, precision, storage, size});
          }
        }
      }
    }
  }
  return variants;
}

io::Case cavity_case(const BenchRequest& request, const Variant& variant, const comm::Index3& cells,
                     const std::array<bool, 3>& periodic) {
  const auto per_axis = [&](const std::function<std::string(int)>& item) {
    return yaml_items(variant.dimensions(), item);
  };
  const auto per_scalar = [&](const std::string& value) {
    return yaml_items(request.scalars, [&](int i) { return fmt::format("c{}: {}", i, value); });
  };
  // A device can be quicker on memory that is all zeros, so every value starts away from zero.
  const std::array<std::string, 3> vortex{"2*x*(1-x)*cos(2*pi*y)", "(2*x-1)/pi*sin(2*pi*y)",
                                          "0.05"};
  const std::array<std::string, 3> axis_names{"x", "y", "z"};
  const auto width = static_cast<double>(cells[0]);
  const double viscosity = (0.6 - 0.5) / 3 / (0.05 * width);

  std::string text = fmt::format(
      "domain: {{size: [{}], cells: [{}], periodic: [{}]}}\n"
      "fluid: {{viscosity: {}}}\n"
      "method: {{max_velocity: 1}}\n"
      "initial: {{velocity: [{}]}}\n"
      "run: {{steps: 1000000000}}\n",
      per_axis([&](int axis) { return fmt::format("{}", cells[axis] / width); }),
      per_axis([&](int axis) { return std::to_string(cells[axis]); }),
      per_axis([&](int axis) { return periodic[axis] ? axis_names[axis] : ""; }), viscosity,
      per_axis([&](int axis) { return vortex[axis]; }));
  std::string lid_scalars;
  if (request.scalars > 0) {
    text += fmt::format("scalars: {{{}}}\n",
                        per_scalar(fmt::format("{{diffusivity: {}, initial: x}}", viscosity)));
    lid_scalars = fmt::format(", scalars: {{{}}}", per_scalar("{value: 1}"));
  }
  if (!periodic[1]) {
    text += fmt::format("boundaries: {{y_max: {{type: wall, velocity: [{}]{}}}}}\n",
                        per_axis([](int axis) { return axis == 0 ? "1" : "0"; }), lid_scalars);
  }
  return io::parse_case(text, "cavity", overrides_for(request, variant));
}

io::Case bench_case(const BenchRequest& request, const Variant& variant) {
  if (request.case_file.empty()) return cavity_case(request, variant, variant.cells());
  return io::read_case(request.case_file, overrides_for(request, variant));
}

}  // namespace lbm::solver
