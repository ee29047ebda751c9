#include "solver/geometry/bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "comm/failure.hpp"
#include "solver/geometry/parallel.hpp"
#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {
namespace {

// Tracing a mesh passes over all its triangles, and uses the threads by itself.
bool has_mesh(const io::Case& setup) {
  return std::ranges::any_of(setup.bodies, [](const io::Body& body) {
    return std::holds_alternative<io::MeshFile>(body.shape);
  });
}

}  // namespace

std::vector<std::uint8_t> BlockBodies::idle_cells(const io::Case& setup) const {
  std::vector<std::uint8_t> idle = solid;
  for (std::size_t i = 0; i < media.size(); ++i) {
    if (media[i] != 0 && setup.bodies[media[i] - 1].conducts()) idle[i] = 0;
  }
  return idle;
}

std::vector<comm::Box> pieces_to_trace(const io::Case& setup, const comm::Box& block) {
  if (setup.bodies.empty()) return {block};
  std::vector<comm::Box> pieces;
  comm::for_each_piece(block, has_mesh(setup) ? 1 << 27 : 1 << 21,
                       [&](const comm::Box& piece) { pieces.push_back(piece); });
  return pieces;
}

BodyFindings voxelise(const io::Case& setup, const codegen::Lattice& lattice,
                      std::span<const comm::Box> pieces, const comm::World& world,
                      const std::function<void(std::size_t piece, BlockBodies)>& take) {
  std::vector<PlacedBody> bodies;
  std::vector<std::int64_t> own_links(setup.bodies.size());
  std::vector<std::int64_t> won_links(setup.bodies.size());
  std::mutex counts_mutex;
  const auto trace = [&](std::int64_t piece) {
    BlockBodies found;
    if (!bodies.empty()) {
      std::vector<std::int64_t> counts;
      found = trace_bodies(bodies, setup.domain, lattice, pieces[piece], counts);
      const std::lock_guard lock(counts_mutex);
      std::ranges::transform(own_links, counts, own_links.begin(), std::plus());
      for (const BodyLink& link : found.links) ++won_links[link.body];
    }
    take(piece, std::move(found));
  };
  BodyFindings result;
  world.together([&] {
    bodies = place_bodies(setup, setup.domain);
    if (has_mesh(setup) || pieces.size() == 1) {
      for (std::int64_t piece = 0; piece < std::ssize(pieces); ++piece) trace(piece);
    } else {
      parallel_for(std::ssize(pieces), trace);
    }
    if (!bodies.empty()) result.probe_feet = find_probe_feet(setup, bodies);
  });
  if (bodies.empty()) return result;
  world.sum(own_links);
  world.sum(won_links);

  for (const PlacedBody& body : bodies) {
    result.complaints.push_back(own_links[body.index] == 0 ? no_link_complaint(setup, body) : "");
    result.torque_centers.push_back(
        setup.bodies[body.index].torque_center.value_or(body.shape.centre));
    result.warnings.insert(result.warnings.end(), body.warnings.begin(), body.warnings.end());
  }
  result.won_links = std::move(won_links);
  return result;
}

void BodyFindings::join(const BodyFindings& other) {
  for (std::size_t body = 0; body < complaints.size(); ++body) {
    if (other.complaints[body].empty()) complaints[body].clear();
    won_links[body] += other.won_links[body];
  }
}

std::vector<std::string> judge_bodies(const io::Case& setup, const BodyFindings& findings) {
  for (const std::string& complaint : findings.complaints) {
    if (!complaint.empty()) throw SharedFailure(complaint, ExitStatus::bad_input);
  }
  std::vector<std::string> warnings = findings.warnings;
  // A hidden body may heat one that conducts.
  if (setup.has_conduction()) return warnings;
  const std::vector<std::int64_t>& won_links = findings.won_links;
  if (const auto hidden = std::ranges::find(won_links, 0); hidden != won_links.end()) {
    const auto more = std::count(hidden + 1, won_links.end(), 0);
    warnings.push_back(fmt::format(
        "{}: other bodies hide this one{} from the fluid, so it feels no force. Check its position",
        setup.place_of("bodies." + setup.bodies[hidden - won_links.begin()].name),
        more > 0 ? fmt::format(" (and {} more)", more) : ""));
  }
  return warnings;
}

}  // namespace lbm::solver
