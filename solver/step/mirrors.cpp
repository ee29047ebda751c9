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

  codegen::Table faces = block.program.table("MirrorFace");
  codegen::Table images = block.program.table("MirrorImage");
  std::size_t first_image = 0;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int outward = face % 2 == 0 ? -1 : 1;
    comm::Box layer = known;
    layer.low[axis] = face % 2 * (domain.cells[axis] - 1);
    layer.high[axis] = layer.low[axis] + 1;
    if (!is_mirror(problem.setup, face) || comm::intersection(layer, block.box).empty()) continue;

    const std::vector<codegen::MirrorImage> own = spec.format.mirror_images(axis, outward);
    for (const auto& [ghost, inside, sign] : own)
      images.add({{"ghost", ghost}, {"inside", inside}, {"sign", sign}});
    comm::Index3 normal{};
    normal[axis] = outward;
    cells_ += layer.volume();
    faces.add({{"low", block.local(layer.low)},
               {"extent", layer.extent()},
               {"outward", normal},
               {"end_item", cells_},
               {"first_image", first_image},
               {"images", own.size()}});
    first_image += own.size();
  }
  if (cells_ == 0) return;

  faces_ = block.context.upload(faces.bytes());
  images_ = block.context.upload(images.bytes());
  for (int state = 0; state < 2; ++state) {
    kernels_[state] = block.kernel(
        "fill_mirrors", {{"faces", faces_}, {"count", cells_}, {"images", images_}}, state);
  }
}

void Mirrors::fill(PhaseClock& clock) const {
  if (cells_ > 0) kernels_[block_.present()].run(cells_, clock.time(&PhaseSeconds::links));
}

}  // namespace lbm::solver
