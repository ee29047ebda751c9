#include "solver/state/block.hpp"

namespace lbm::solver {
namespace {

Buffers allocate_in_parts(Context& context, const Field& field, int components_per_buffer) {
  Buffers buffers;
  for (int first = 0; first < field.components; first += components_per_buffer) {
    Field part = field;
    part.components = std::min(components_per_buffer, field.components - first);
    buffers.push_back(context.allocate(part.bytes()));
  }
  return buffers;
}

}  // namespace

Block::Block(Context& context, const Program& program, comm::Box box, const Fields& fields,
             const FlagTables& tables)
    : context(context),
      program(program),
      box(box),
      fields(fields),
      states{allocate_in_parts(context, fields.state, spec().components_per_buffer),
             allocate_in_parts(context, fields.next_state, spec().components_per_buffer)},
      flags(context.upload(tables.flags)),
      first_entries(context.upload(tables.first_entries)),
      cuts(context.upload(tables.cuts)),
      corrections(context.allocate(tables.corrections() * spec().format.flow_components *
                                   io::size_of(real()))),
      // The force's time factors follow the fields.
      sources(context.allocate(fields.sources.bytes() +
                               std::int64_t{1 + codegen::KernelSpec::timed_steps} *
                                   fields.sources.value_bytes)),
      sponge_means(context.allocate(fields.sponge_means.bytes())),
      overflow(context.allocate(sizeof(cl_uint4))) {
  if (const auto& rows = spec().layout.rows) {
    row_words = context.upload(rows->words());
    granule_addresses = context.upload(rows->granule_addresses());
  }
  if (tables.layer) {
    layer_words = context.upload(tables.layer->words());
    layer_cells = tables.layer->cells();
    layer = context.allocate(layer_cells * (1 + spec().physics.dimensions) * io::size_of(real()));
  }
  if (!tables.arrivals) return;
  roles = context.upload(tables.roles);
  arrival_words = context.upload(tables.arrivals->words());
  arrival_cells = tables.arrivals->cells();
  arrivals = context.allocate(arrival_cells * spec().format.size() * io::size_of(real()));
}

Kernel Block::kernel(const std::string& name, const Arguments& own, int source) const {
  return program.kernel(name, own,
                        {{"step", step},
                         {"block_low", box.low},
                         {"source", states[source]},
                         {"target", states[1 - source]},
                         {"flags", flags},
                         {"row_words", row_words},
                         {"granule_addresses", granule_addresses},
                         {"first_entries", first_entries},
                         {"cuts", cuts},
                         {"corrections", corrections},
                         {"sources", sources},
                         {"sponge_means", sponge_means},
                         {"overflow", overflow},
                         {"roles", roles},
                         {"arrival_words", arrival_words},
                         {"arrivals", arrivals},
                         {"arrival_cells", arrival_cells},
                         {"layer_words", layer_words},
                         {"wall_layer", layer},
                         {"layer_cells", layer_cells},
                         {"bodies", moving.bodies},
                         {"poses", moving.poses},
                         {"directory", moving.directory},
                         {"distances", moving.distances},
                         {"body_count", moving.count},
                         {"first_pose", moving.first_pose},
                         {"wraps", moving.wraps}});
}

Arguments Block::samples(const comm::SampleGrid& grid, const comm::Box& points,
                         Arguments more) const {
  Arguments all{{"low", local(grid.cell_of(points.low))},
                {"extent", points.extent()},
                {"stride", grid.stride},
                {"count", points.volume()}};
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
  return all;
}

void Block::clear() const {
  for (const Buffers& buffers : {states[0], states[1], Buffers{sponge_means, overflow}}) {
    for (const cl::Buffer& buffer : buffers) context.clear(buffer);
  }
}

}  // namespace lbm::solver
