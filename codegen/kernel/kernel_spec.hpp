#pragma once

#include <string>
#include <vector>

#include "codegen/kernel/layout.hpp"
#include "codegen/kernel/state_format.hpp"
#include "codegen/moving_wall.hpp"
#include "codegen/shape.hpp"

namespace lbm::codegen {

/// Where a block keeps one sponge's running means: a component after another, x fastest.
struct SpongeSlab {
  Cell low{};  ///< In the block. Along x the slab is widened to whole granules.
  Cell extent{};
  std::int64_t first = 0;  ///< In the buffer of all the means.

  std::int64_t volume() const { return extent[0] * extent[1] * extent[2]; }
};

/// All that decides the text of a block's kernels.
struct KernelSpec {
  Physics physics;
  StateFormat format;
  Layout layout;
  Cell block_low{};
  Cell domain_cells{};
  std::optional<int> level;  ///< None on a grid that is not refined.
  KernelShape shape;

  /// How many moments of an item's cells lie side by side in memory: 1, 2 or 4. The cache answers
  /// a request for 16 bytes an item as soon as one for 4.
  int parcel = 1;
  int components_per_buffer = 1;  ///< Cuts no parcel.
  bool on_gpu = false;
  bool eliminate_common = true;
  bool bypass_cache = false;  ///< For a CPU whose cache the block overflows.
  bool skip_solid = false;    ///< Worth a wait for the flag where much of the block is solid.
  bool has_double = true;
  bool measures_surfaces = false;
  bool measures_openings = false;

  Storage storage() const { return format.has_moments() ? Storage::moments : Storage::populations; }
  int buffer_count() const { return (format.size() - 1) / components_per_buffer + 1; }
  std::vector<SpongeSlab> sponge_slabs() const;

  /// The types, in OpenCL C, that kernels compute with, and that they keep long sums in.
  std::string real_name() const { return format.precision == Precision::f64 ? "double" : "float"; }
  std::string widest_name() const { return has_double ? "double" : "float"; }
  std::string index_name() const { return layout.has_long_indices() ? "long" : "int"; }

  /// Observed in each cell: the density less one, three components of velocity, and the scalars.
  int value_count() const { return 4 + static_cast<int>(physics.scalars.size()); }

  /// Measured on a surface: the density less one, the shear, its size, and each scalar's flux.
  int surface_value_count() const { return value_count() + 1; }

  /// The device holds the time factors of this many steps.
  static constexpr int timed_steps = 64;

  /// A reduction yields this many maxima, then three limbs for each of this many sums.
  static constexpr int maximum_count = 2;
  int sum_count() const {
    return 7 + 2 * static_cast<int>(physics.scalars.size()) +
           (physics.has_free_bodies() ? BodySum::of_free_bodies : 0);
  }

  /// Whether tiles that meet a sponge need the kernel step_sponge_cells.
  bool has_sponge_kernel() const {
    return on_gpu && format.has_moments() && !physics.flow->sponges.empty();
  }

  /// Whether an item has one cell of packed rows, and finds the source of each link by itself.
  bool pulls_by_cell() const {
    return layout.is_packed() && shape.cells_per_item == 1 && !format.has_moments();
  }

  /// Whether there is the kernel step_and_leave_forces.
  bool leaves_forces() const {
    return pulls_by_cell() && !level && physics.flow && !physics.has_wall_model() &&
           !physics.has_conduction() && !physics.has_moving_bodies() &&
           format.precision != Precision::f16;
  }

  /// What a cell of a modelled wall remembers, in vectors of four: see wall_model.cl.
  int wall_memory_vectors() const {
    return 3 + 2 * ((static_cast<int>(physics.scalars.size()) + 3) / 4);
  }

  /// With moment storage: the items in a group of the step kernel, and its local memory.
  int marching_group() const;
  std::int64_t marching_local_bytes() const;
};

/// OpenCL C 1.2 with every kernel of a run. The same spec gives the same text in any process.
std::string generate_program(const KernelSpec& spec);

}  // namespace lbm::codegen
