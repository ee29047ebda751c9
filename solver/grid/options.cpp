#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "comm/failure.hpp"
#include "solver/grid/spec.hpp"

namespace lbm::solver {
namespace {

bool is_power_of_two(int number, std::int64_t most) {
  return number > 0 && number <= most && std::has_single_bit(static_cast<unsigned>(number));
}

int power_of_two_within(int number, std::int64_t most) {
  return static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::clamp<std::int64_t>(number, 1, most))));
}

std::optional<std::string> tile_objection(const codegen::KernelSpec& spec, const Device& device) {
  if (spec.marching_local_bytes() > device.local_memory_bytes) {
    return fmt::format("the tile needs {} bytes of local memory, and the device has {}",
                       spec.marching_local_bytes(), device.local_memory_bytes);
  }
  if (spec.marching_group() > device.largest_work_group) {
    return fmt::format("the tile needs {} items in a group, and the device allows {}",
                       spec.marching_group(), device.largest_work_group);
  }
  return std::nullopt;
}

void fit_tile(codegen::KernelSpec& spec, const Device& device) {
  codegen::KernelShape& shape = spec.shape;
  const codegen::Layout& layout = spec.layout;
  const bool has_rows = layout.dimensions == 3;
  auto& [width, rows] = shape.tile;
  const int lanes = shape.cells_per_item;
  width = static_cast<int>(
      std::clamp<std::int64_t>(width / lanes * lanes, lanes, layout.padded_width()));
  rows = has_rows ? static_cast<int>(std::clamp<std::int64_t>(rows, 1, layout.cells[1])) : 1;
  while (tile_objection(spec, device) && (rows > 1 || width > lanes)) {
    if (rows > 4 || (rows > 1 && width <= std::max(32, lanes))) {
      --rows;
    } else {
      width = std::max(width / lanes / 2, 1) * lanes;
    }
  }

  // A small block is marched in shorter stretches, so that there are groups for the whole device.
  const auto pieces = [](std::int64_t cells, int each) { return (cells + each - 1) / each; };
  const std::int64_t tiles =
      pieces(layout.cells[0], width) * (has_rows ? pieces(layout.cells[1], rows) : 1);
  shape.depth = std::max(shape.depth, 1);
  while (shape.depth > 4 && tiles * pieces(layout.cells[layout.dimensions - 1], shape.depth) <
                                (device.is_gpu ? 4 : 2) * device.compute_units) {
    shape.depth /= 2;
  }
}

}  // namespace

std::optional<HaloKind> halo_named(std::string_view name) {
  const auto* found = std::ranges::find(halo_names, name);
  if (found == halo_names.end()) return std::nullopt;
  return static_cast<HaloKind>(found - halo_names.begin());
}

void require_halo_suits(std::optional<HaloKind> halo, const Device& device) {
  if (halo != HaloKind::device || device.shares_memory) return;
  throw InputError(
      fmt::format("--halo device: {} cannot share its memory, which takes an NVIDIA GPU whose "
                  "driver has cl_khr_external_memory. "
                  "Use --halo shared, or leave it out.",
                  device.name));
}

codegen::Storage choose_storage(const Problem& problem, bool on_gpu) {
  using codegen::Storage;
  const std::optional<codegen::FlowPhysics>& flow = problem.physics.flow;
  const bool is_allowed = flow && !codegen::storage_objection(flow->collision, Storage::moments);
  // On a CPU the extra arithmetic pays only against the bytes of 27 populations.
  const bool is_faster = on_gpu || problem.link_lattice().size() == 27;
  return problem.setup.method.storage.value_or(is_allowed && is_faster ? Storage::moments
                                                                       : Storage::populations);
}

std::optional<std::string> shape_objection(const Problem& problem, const Device& device,
                                           const EngineOptions& options) {
  const codegen::KernelShape& shape = options.shape;
  if (!is_power_of_two(shape.cells_per_item, 16)) return "cells per item must be 1, 2, 4, 8 or 16";
  for (const int items : shape.reduction_groups) {
    if (is_power_of_two(items, device.largest_work_group)) continue;
    return fmt::format("a reduction's group must be a power of two up to {}",
                       device.largest_work_group);
  }
  if (options.storage == codegen::Storage::populations) {
    if (shape.work_group >= 1 && shape.work_group <= device.largest_work_group) return std::nullopt;
    return fmt::format("a work-group must have 1 to {} items", device.largest_work_group);
  }
  if (shape.tile[0] < 1 || shape.tile[0] % shape.cells_per_item != 0 || shape.tile[1] < 1 ||
      shape.depth < 1) {
    return "a tile must be whole items wide, and have a row and a layer at least";
  }
  return tile_objection(make_spec(problem, 0, device, options), device);
}

codegen::KernelShape fitted_shape(const Problem& problem, const Device& device,
                                  EngineOptions options) {
  codegen::KernelShape& shape = options.shape;
  shape.cells_per_item = power_of_two_within(shape.cells_per_item, 16);
  shape.work_group =
      static_cast<int>(std::clamp<std::int64_t>(shape.work_group, 1, device.largest_work_group));
  for (int& items : shape.reduction_groups)
    items = power_of_two_within(items, device.largest_work_group);
  codegen::KernelSpec spec = make_spec(problem, 0, device, options);
  if (spec.format.has_moments()) fit_tile(spec, device);
  return spec.shape;
}

std::string kernel_source(const Problem& problem, int rank, const Device& device,
                          const EngineOptions& options) {
  return codegen::generate_program(make_spec(problem, rank, device, options));
}

}  // namespace lbm::solver
