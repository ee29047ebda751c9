#include "solver/geometry/bodies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "comm/failure.hpp"
#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {

BlockBodies voxelise(const io::Case& setup, const codegen::Lattice& lattice, const comm::Box& block,
                     const comm::World& world) {
  if (setup.bodies.empty()) return {};
  std::vector<PlacedBody> bodies;
  std::vector<std::int64_t> own_links;
  BlockBodies result;
  world.together([&] {
    bodies = place_bodies(setup, setup.domain);
    result = trace_bodies(bodies, setup.domain, lattice, block, own_links);
    result.probe_feet = find_probe_feet(setup, bodies);
  });
  std::vector<std::int64_t> won_links(bodies.size());
  for (const BodyLink& link : result.links) ++won_links[link.body];
  world.sum(own_links);
  world.sum(won_links);

  for (const PlacedBody& body : bodies) {
    if (own_links[body.index] == 0) {
      throw SharedFailure(no_link_complaint(setup, body), ExitStatus::bad_input);
    }
    result.torque_centers.push_back(
        setup.bodies[body.index].torque_center.value_or(body.shape.centre));
    result.warnings.insert(result.warnings.end(), body.warnings.begin(), body.warnings.end());
  }
  if (const auto hidden = std::ranges::find(won_links, 0); hidden != won_links.end()) {
    const auto more = std::count(hidden + 1, won_links.end(), 0);
    result.warnings.push_back(fmt::format(
        "{}: other bodies hide this one{} from the fluid, so it feels no force. Check its position",
        setup.place_of("bodies." + setup.bodies[hidden - won_links.begin()].name),
        more > 0 ? fmt::format(" (and {} more)", more) : ""));
  }
  return result;
}

}  // namespace lbm::solver
