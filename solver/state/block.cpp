#include "solver/state/block.hpp"

namespace lbm::solver {

Block::Block(Compute& compute, comm::Box box, const FlagTables& tables)
    : box(box),
      flags(compute.upload(tables.flags)),
      first_entries(compute.upload(tables.first_entries)),
      cuts(compute.upload(tables.cuts)),
      overflow(compute.allocate(sizeof(cl_uint4))) {
  const codegen::KernelSpec& spec = compute.spec();
  const std::int64_t real = io::size_of(compute.real());
  for (Buffers& buffers : states) {
    for (int first = 0; first < spec.format.size(); first += spec.components_per_buffer) {
      const int components = std::min(spec.components_per_buffer, spec.format.size() - first);
      buffers.push_back(compute.allocate(components * spec.layout.size *
                                         codegen::stored_bytes(spec.format.precision)));
    }
  }
  corrections = compute.allocate(std::ssize(tables.link_ends) * spec.format.flow_components * real);
  sources = compute.allocate(
      (spec.physics.source_fields() * spec.layout.size + 1 + codegen::KernelSpec::timed_steps) *
      real);
  std::int64_t sponge_cells = 0;
  for (const codegen::SpongeSlab& slab : spec.sponge_slabs()) sponge_cells += slab.volume();
  sponge_means = compute.allocate(sponge_cells * (1 + spec.physics.dimensions) * real);
}

}  // namespace lbm::solver
