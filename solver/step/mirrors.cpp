#include "solver/step/mirrors.hpp"

namespace lbm::solver {

Mirrors::Mirrors(const Block& block, const Problem& problem) : block_(block) {
  const codegen::KernelSpec& spec = block.spec();
  const io::Domain& domain = problem.setup.domain;

  // The block and the ghost cells that halos fill.
  comm::Box known = block.box;
  for (int axis = 0; axis < 3; ++axis) {
    if (spec.layout.beyond[axis] != codegen::Beyond::ghosts) continue;
    if (domain.periodic[axis] || known.low[axis] > 0) --known.low[axis];
    if (domain.periodic[axis] || known.high[axis] < domain.cells[axis]) ++known.high[axis];
  }

  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int outward = face % 2 == 0 ? -1 : 1;
    comm::Box layer = known;
    layer.low[axis] = face % 2 * (domain.cells[axis] - 1);
    layer.high[axis] = layer.low[axis] + 1;
    if (!is_mirror(problem.setup, face) || comm::intersection(layer, block.box).empty()) continue;

    const std::vector<codegen::MirrorImage> images = spec.format.mirror_images(axis, outward);
    codegen::Table table = block.program.table("MirrorImage");
    for (const auto& [ghost, inside, sign] : images)
      table.add({{"ghost", ghost}, {"inside", inside}, {"sign", sign}});
    Face& mirror = faces_.emplace_back(
        Face{.images = block.context.upload(table.bytes()), .cells = layer.volume()});
    for (int state = 0; state < 2; ++state) {
      mirror.kernels[state] = block.kernel("fill_mirror",
                                           {{"count", mirror.cells},
                                            {"low", block.local(layer.low)},
                                            {"extent", layer.extent()},
                                            {"outward", outward * spec.layout.stride[axis]},
                                            {"images", mirror.images},
                                            {"image_count", images.size()}},
                                           state);
    }
  }
}

void Mirrors::fill(PhaseClock& clock) const {
  for (const Face& face : faces_) {
    face.kernels[block_.present()].run(face.cells, clock.time(&PhaseSeconds::links));
  }
}

}  // namespace lbm::solver
