#include "solver/state/state_transfer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "comm/failure.hpp"
#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

using codegen::Given;

void load_piece(const Block& block, const comm::Box& piece, const std::vector<double>& given,
                Given kind, int first, int end) {
  const Bytes bytes = to_bytes(given, block.real());
  const cl::Buffer& staging = block.context.staging(std::ssize(bytes));
  block.context.write(staging, bytes);
  block
      .kernel("load_state", {{"count", piece.volume()},
                             {"low", block.local(piece.low)},
                             {"extent", piece.extent()},
                             {"given", staging},
                             {"kind", static_cast<int>(kind)},
                             {"first", first},
                             {"end", end}})
      .run(piece.volume());
}

void read_component(const Block& block, int component, const comm::Box& box,
                    std::span<std::byte> bytes) {
  const int value_bytes = block.fields.state.value_bytes;
  comm::for_each_piece(box, 16 * cells_per_transfer, [&](const comm::Box& piece) {
    const cl::Buffer& staging = block.context.staging(piece.volume() * value_bytes);
    block
        .kernel("read_component", {{"count", piece.volume()},
                                   {"low", block.local(piece.low)},
                                   {"extent", piece.extent()},
                                   {"component", component},
                                   {"values", staging}})
        .run(piece.volume());
    block.context.read(staging, bytes.subspan(box.index_of(piece.low) * value_bytes,
                                              piece.volume() * value_bytes));
  });
}

// A formula in lattice units.
struct GivenField {
  io::Formula formula;
  double offset = 0;
  double unit = 1;
  std::map<int, io::Formula> in_media;  ///< In the bodies that conduct; 0 in the others.

  bool is_uniform() const { return formula.is_constant() && in_media.empty(); }
};

std::map<int, io::Formula> in_bodies(const io::Case& setup, std::size_t scalar,
                                     io::Formula io::SolidScalar::*formula) {
  std::map<int, io::Formula> formulas;
  for (int body = 0; body < std::ssize(setup.bodies); ++body) {
    if (setup.bodies[body].scalars.contains(scalar))
      formulas[body + 1] = setup.bodies[body].scalars.at(scalar).*formula;
  }
  return formulas;
}

/// See Physics::source_fields.
GivenField solid_times(const Problem& problem, std::size_t scalar) {
  GivenField times;
  for (int body = 0; body < std::ssize(problem.setup.bodies); ++body) {
    const auto& scalars = problem.setup.bodies[body].scalars;
    times.in_media[body + 1] =
        scalars.contains(scalar) ? problem.scalar_time(scalars.at(scalar).diffusivity) : -1;
  }
  return times;
}

// One field after another. A formula need not be finite inside a body.
std::vector<double> sample_fields(const std::vector<GivenField>& fields, const io::Domain& domain,
                                  const Walls& walls, const comm::Box& piece) {
  const std::int64_t cells = piece.volume();
  const std::int64_t width = piece.extent()[0];
  std::vector<double> values(fields.size() * cells);
  parallel_for(cells / width, [&](std::int64_t row) {
    for (std::size_t k = 0; k < fields.size(); ++k) {
      comm::Index3 cell = piece.cell_at(row * width);
      for (std::int64_t i = row * width; i < (row + 1) * width; ++i, ++cell[0]) {
        const auto in_body = fields[k].in_media.find(walls.medium_at(cell));
        const bool is_given = in_body != fields[k].in_media.end();
        if (walls.is_solid(cell) && !fields[k].is_uniform() && !is_given) continue;
        const io::Formula& formula = is_given ? in_body->second : fields[k].formula;
        values[k * cells + i] =
            (formula(domain.centre_of(cell)) - fields[k].offset) / fields[k].unit;
      }
    }
  });
  return values;
}

std::vector<GivenField> initial_fields(const Problem& problem) {
  const io::Case& setup = problem.setup;
  std::vector<GivenField> fields{
      {setup.initial.pressure, problem.units.pressure_level, problem.units.pressure()}};
  for (const io::Formula& velocity : setup.initial.velocity)
    fields.push_back({velocity, 0, problem.units.velocity()});
  for (std::size_t i = 0; i < setup.scalars.size(); ++i) {
    fields.push_back({setup.scalars[i].initial, problem.physics.scalars[i].offset,
                      problem.physics.scalars[i].scale,
                      in_bodies(setup, i, &io::SolidScalar::initial)});
  }
  return fields;
}

std::string lattice_array_name(const codegen::KernelSpec& spec, int lattice) {
  const int scalar = lattice - (spec.physics.flow ? 1 : 0);
  return scalar < 0 ? std::string(codegen::name_of(spec.storage()))
                    : fmt::format("scalars/{}", scalar);
}

const io::Array* saved_lattice(const codegen::KernelSpec& spec, const io::Snapshot& snapshot,
                               int lattice) {
  if (!spec.physics.flow || lattice > 0) return snapshot.find(lattice_array_name(spec, lattice));
  const io::Array* populations = snapshot.find("populations");
  return populations != nullptr ? populations : snapshot.find("moments");
}

void load_saved_lattice(const Block& block, const io::Array& saved, const io::ArraySpec& wanted,
                        int first) {
  if (saved.spec.extent != wanted.extent || saved.spec.velocities != wanted.velocities) {
    throw InputError(
        "the checkpoint's grid or lattice is not the case's. Use the case that wrote it");
  }
  const bool is_alike = saved.spec.name == wanted.name;
  const std::vector<codegen::Component>& components = block.spec().format.components;
  comm::for_each_piece(block.box, cells_per_transfer, [&](const comm::Box& piece) {
    std::vector<double> given;
    given.reserve(saved.spec.components() * piece.volume());
    for (int k = 0; k < saved.spec.components(); ++k) {
      // Scales are powers of two, so a state that keeps its format keeps its bits.
      const double scale = is_alike ? wanted.scales[k] / components[first + k].unit : 1;
      const double factor = saved.spec.scales[k] / scale;
      const double shift = is_alike ? (saved.spec.offsets[k] - wanted.offsets[k]) / scale : 0;
      for (const double stored : read_numbers(saved, k, piece)) {
        given.push_back(shift == 0 ? stored * factor : stored * factor + shift);
      }
    }
    load_piece(block, piece, given, is_alike ? Given::components : Given::other_storage, first,
               first + wanted.components());
  });
}

}  // namespace

void load_sources(const Block& block, const Problem& problem, const Walls& walls) {
  const codegen::Layout& layout = block.spec().layout;
  std::vector<GivenField> sources;
  for (std::size_t i = 0; i < problem.physics.scalars.size(); ++i) {
    if (!problem.physics.scalars[i].source_varies) continue;
    sources.push_back({problem.setup.scalars[i].source, 0,
                       problem.physics.scalars[i].scale / problem.units.time,
                       in_bodies(problem.setup, i, &io::SolidScalar::source)});
  }
  for (int axis = 0; problem.physics.flow && axis < 3; ++axis) {
    if (!problem.physics.flow->acceleration_varies[axis]) continue;
    sources.push_back({problem.setup.fluid->acceleration[axis], 0, problem.units.acceleration()});
  }
  for (std::size_t i = 0; i < problem.physics.scalars.size(); ++i) {
    if (problem.physics.scalars[i].conducts) sources.push_back(solid_times(problem, i));
  }
  std::int64_t array = 0;
  for (const GivenField& source : sources) {
    comm::for_each_piece(block.box, cells_per_transfer, [&](const comm::Box& piece) {
      const std::vector<double> given = sample_fields({source}, problem.setup.domain, walls, piece);
      const comm::Box cells = piece.relative_to(block.box.low);
      const std::int64_t first = layout.next_index(layout.address_of(cells.low));
      std::vector<double> held(
          layout.next_index(layout.address_of(comm::moved(cells.high, {-1, -1, -1})) + 1) - first);
      if (held.empty()) return;
      comm::for_each_cell(cells, [&](const comm::Index3& cell) {
        if (const std::int64_t n = layout.index_of(cell); n != 0)
          held[n - first] = given[cells.index_of(cell)];
      });
      block.context.write(block.sources, to_bytes(held, block.real()),
                          (array + first) * block.fields.sources.value_bytes);
    });
    array += layout.size;
  }
}

void load_force_factors(const Block& block, const Problem& problem, std::int64_t end) {
  if (!problem.physics.flow || !problem.physics.flow->has_time_factor) return;
  // A state is that after its own step's collision.
  const auto factor_of_state = [&](std::int64_t step) {
    return problem.setup.fluid->time_factor(static_cast<double>(step) * problem.units.time);
  };
  constexpr int timed_steps = codegen::KernelSpec::timed_steps;
  std::vector<double> factors(1 + timed_steps, factor_of_state(end));
  for (std::int64_t step = block.step; step < end; ++step) {
    factors[1 + step % timed_steps] = factor_of_state(step + 1);
  }
  block.context.write(block.sources, to_bytes(factors, block.real()), block.fields.sources.bytes());
}

void load_initial_state(const Block& block, const Problem& problem, const Walls& walls) {
  const io::Case& setup = problem.setup;
  const std::vector<GivenField> fields = initial_fields(problem);
  const bool is_uniform = std::ranges::all_of(fields, &GivenField::is_uniform);
  comm::for_each_piece(
      block.box, is_uniform ? 1 << 28 : cells_per_transfer, [&](const comm::Box& piece) {
        const comm::Box sampled =
            is_uniform ? comm::Box{piece.low, comm::moved(piece.low, {1, 1, 1})} : piece;
        load_piece(block, piece, sample_fields(fields, setup.domain, walls, sampled),
                   is_uniform ? Given::uniform_values : Given::values, 0,
                   block.spec().format.size());
      });
}

std::vector<double> initial_values(const Problem& problem, const Walls& walls,
                                   const comm::Box& box) {
  return sample_fields(initial_fields(problem), problem.setup.domain, walls, box);
}

void load_values(const Block& block, const comm::Box& box, const std::vector<double>& values) {
  load_piece(block, box, values, Given::values, 0, block.spec().format.size());
}

void load_lattice(int lattice, const Block& block, const comm::Box& box,
                  const std::vector<double>& values) {
  const codegen::StateFormat& format = block.spec().format;
  const bool is_last = lattice + 1 == std::ssize(format.lattices);
  load_piece(block, box, values, Given::values, format.first_component(lattice),
             is_last ? format.size() : format.first_component(lattice + 1));
}

std::vector<io::Array> state_arrays(const Block& block) {
  const codegen::KernelSpec& spec = block.spec();
  const codegen::StateFormat& format = spec.format;
  std::vector<io::Array> arrays(format.lattices.size());
  for (int k = 0; k < format.size(); ++k) {
    const codegen::Component& component = format.components[k];
    const codegen::Lattice& lattice = *format.lattices[component.lattice];
    const int scalar = component.lattice - (spec.physics.flow ? 1 : 0);
    const codegen::ScalarPhysics held =
        scalar < 0 ? codegen::ScalarPhysics{} : spec.physics.scalars[scalar];
    io::Array& array = arrays[component.lattice];
    array.available = block.box;
    array.spec.name = lattice_array_name(spec, component.lattice);
    array.spec.extent = spec.domain_cells;
    array.spec.type = format.precision != codegen::Precision::f16 ? block.real()
                      : component.is_moment                       ? io::NumberType::int16
                                                                  : io::NumberType::float16;
    array.spec.velocities = lattice.velocities;
    array.spec.scales.push_back(component.unit * held.scale);
    array.spec.offsets.push_back(lattice.weights[component.direction] * held.offset);
    array.read = [&block, first = format.first_component(component.lattice)](
                     int index, const comm::Box& box, std::span<std::byte> bytes) {
      read_component(block, first + index, box, bytes);
    };
  }
  return arrays;
}

void load_saved_state(const Block& block, const Problem& problem, const Walls& walls,
                      const io::Snapshot& snapshot) {
  const std::vector<io::Array> arrays = state_arrays(block);
  std::vector<const io::Array*> saved;
  saved.reserve(arrays.size());
  for (int lattice = 0; lattice < std::ssize(arrays); ++lattice) {
    saved.push_back(saved_lattice(block.spec(), snapshot, lattice));
  }
  if (std::ranges::count(saved, nullptr) > 0) load_initial_state(block, problem, walls);
  for (int lattice = 0; lattice < std::ssize(arrays); ++lattice) {
    if (saved[lattice] == nullptr) continue;
    load_saved_lattice(block, *saved[lattice], arrays[lattice].spec,
                       block.spec().format.first_component(lattice));
  }
}

std::vector<DeviceArray> sponge_arrays(const Block& block, const comm::Box& bounds) {
  const codegen::KernelSpec& spec = block.spec();
  std::vector<DeviceArray> arrays;
  for (const codegen::SpongeSlab& slab : spec.sponge_slabs()) {
    const codegen::Sponge& sponge = spec.physics.flow->sponges[arrays.size()];
    const comm::Box layer = comm::intersection(sponge_layer(sponge, spec.domain_cells), bounds);
    comm::Box held;
    for (int i = 0; i < 3; ++i) {
      held.low[i] = block.box.low[i] + slab.low[i] - layer.low[i];
      held.high[i] = held.low[i] + slab.extent[i];
    }
    arrays.push_back(DeviceArray::plain(
        fmt::format("sponges/{}", io::face_names.at(sponge.face)), layer.extent(), block.real(),
        1 + spec.physics.dimensions, comm::intersection(layer, block.box).relative_to(layer.low)));
    arrays.back().add_packed(block.sponge_means, slab.first, held);
  }
  return arrays;
}

}  // namespace lbm::solver
