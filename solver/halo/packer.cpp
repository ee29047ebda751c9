#include "solver/halo/packer.hpp"

namespace lbm::solver {
namespace {

std::vector<Placement> in_one_buffer(const std::vector<std::int64_t>& offsets) {
  std::vector<Placement> placements;
  placements.reserve(offsets.size());
  for (const std::int64_t offset : offsets) placements.push_back({0, offset});
  return placements;
}

}  // namespace

Packer::Packer(const Block& block, const comm::CopyPlan& plan, Side side)
    : Packer(block, plan, side, in_one_buffer(plan.offsets(side))) {}

Packer::Packer(const Block& block, const comm::CopyPlan& plan, Side side,
               const std::vector<Placement>& placements)
    : block_(block) {
  codegen::Table table = block.program.table("HaloRegion");
  const codegen::Layout& layout = block.spec().layout;
  std::vector<cl_int> components;
  std::vector<std::int64_t> indices;
  // Each item searches the table from its start, so the largest regions come first.
  for (std::size_t i = plan.routes.size(); i-- > 0;) {
    const comm::Region& region = plan.routes[i].*side;
    cells_ += region.count();
    for (std::int64_t k = 0; layout.is_packed() && k < region.count(); ++k)
      indices.push_back(layout.index_of(region.cell(k)));
    table.add({{"low", region.cells.low},
               {"extent", region.cells.extent()},
               {"first_value", placements[i].offset / plan.value_bytes},
               {"buffer", placements[i].buffer},
               {"end_item", cells_},
               {"first_component", components.size()},
               {"components", region.components.size()}});
    components.insert(components.end(), region.components.begin(), region.components.end());
  }
  regions_ = block.context.upload(table.bytes());
  components_ = block.context.upload(components);
  Arguments arguments{{"regions", regions_},
                      {"count", cells_},
                      {"components", components_},
                      {"halo", Buffers{cl::Buffer()}},
                      {"is_packing", true}};
  if (layout.is_packed()) {
    indices_ = block.context.upload(block.program.index_bytes(indices));
    arguments.emplace_back("indices", indices_);
  }
  kernel_ = block.kernel("move_halo", arguments);
}

void Packer::pack(int state, const Buffers& to, cl::Event* done) {
  kernel_.set("source", block_.states[state])
      .set("halo", to)
      .set("is_packing", true)
      .run(cells_, done);
}

void Packer::unpack(int state, const Buffers& from, cl::Event* done, const Events* after) {
  kernel_.set("source", block_.states[state])
      .set("halo", from)
      .set("is_packing", false)
      .run(cells_, done, after);
}

}  // namespace lbm::solver
