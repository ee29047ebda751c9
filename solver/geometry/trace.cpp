// From the imprints of a body's periodic images to a block's solid cells and links.
#include <algorithm>
#include <cmath>
#include <mutex>
#include <tuple>

#include "solver/geometry/parallel.hpp"
#include "solver/geometry/placed_body.hpp"
#include "solver/geometry/voxel_contacts.hpp"

namespace lbm::solver {
namespace {

/// A surface this near a face of the domain, in links, lies on it: a pipe's end is no lid.
constexpr double on_face_tolerance = 1e-3;

/// Fractions that differ by less are the same but for rounding.
constexpr double same_fraction = 1e-8;

struct ImageImprint {
  comm::Index3 image;
  Imprint imprint;  ///< Its region is in the block's own indices.
};

/// The cells that exist, directly or around a periodic axis.
comm::Box existing_cells(const io::Domain& grid) {
  comm::Box box{{}, grid.cells};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (grid.periodic[axis]) --box.low[axis], ++box.high[axis];
  }
  return box;
}

/// Calls combine(target value, source value) over the cells of `within` that the imprint has.
template <typename Value, typename Combine>
void overlay(const Imprint& source, const comm::Box& within, const comm::Box& target_box,
             std::vector<Value>& target, Combine&& combine) {
  comm::Box rows = comm::intersection(source.region, within);
  if (rows.empty()) return;
  const std::int64_t length = rows.extent()[0];
  rows.high[0] = rows.low[0] + 1;
  comm::for_each_cell(rows, [&](const comm::Index3& first) {
    const auto to = target.begin() + target_box.index_of(first);
    std::transform(to, to + length, source.inside.begin() + source.region.index_of(first), to,
                   combine);
  });
}

std::vector<ImageImprint> imprint_images(const PlacedBody& body, const io::Domain& grid,
                                         const codegen::Lattice& lattice, const comm::Box& cells) {
  std::vector<ImageImprint> result;
  comm::for_each_cell(body.images, [&](const comm::Index3& image) {
    const comm::Index3 shift{image[0] * grid.cells[0], image[1] * grid.cells[1],
                             image[2] * grid.cells[2]};
    const comm::Box region = comm::intersection(cells.relative_to(shift), body.reach);
    if (region.empty()) return;
    result.push_back({image, imprint_of(body.shape, region, lattice)});
    result.back().imprint.region = region.relative_to({-shift[0], -shift[1], -shift[2]});
  });
  return result;
}

/// Turns one body's cuts into links.
struct LinkTracer {
  const PlacedBody& body;
  const codegen::Lattice& lattice;
  comm::Box block;
  comm::Box existing;
  const Imprint* cover;  ///< For an inverted body, how many images hold each cell.

  /// `near` and `far` are the first and last hits as seen from `cell`.
  void add(const ImageImprint& source, const comm::Index3& cell, int direction,
           const SurfaceHit& near, const SurfaceHit& far, std::vector<BodyLink>& links) const {
    if (!block.contains(cell)) return;
    const codegen::Velocity& velocity = lattice.velocities[direction];
    const comm::Index3 end = comm::moved(cell, velocity);
    const auto value = [](const Imprint& imprint, const comm::Index3& at) {
      return imprint.inside[imprint.region.index_of(at)];
    };
    const bool starts_inside = value(source.imprint, cell) != 0;
    const bool ends_inside = value(source.imprint, end) != 0;
    SurfaceHit hit = near;
    if (body.invert) {
      // The fluid is the union of the images, so the surface of one inside another is no wall.
      const int fewest = std::min(value(*cover, cell), value(*cover, end));
      if (value(*cover, cell) == 0) return;
      if (fewest > 0 && !(starts_inside && ends_inside && fewest == 1)) return;
      if (!starts_inside) hit = far;
    } else if (starts_inside || (!ends_inside && body.staircase && body.shape.thick)) {
      return;
    }
    if (body.staircase || std::abs(hit.fraction - 0.5) < same_fraction) hit.fraction = 0.5;
    if (!existing.contains(end) && hit.fraction > 0.5 - on_face_tolerance) return;

    BodyLink link{block.index_of(cell), hit.fraction, hit.normal, body.index,
                  static_cast<std::uint8_t>(direction)};
    float heading = 0;
    for (int axis = 0; axis < 3; ++axis) heading += hit.normal[axis] * velocity[axis];
    for (int axis = 0; axis < 3; ++axis) {
      if (heading > 0) link.normal[axis] = -link.normal[axis];
      link.image[axis] = static_cast<std::int8_t>(source.image[axis]);
    }
    links.push_back(link);
  }

  void add_all(const ImageImprint& source, std::vector<BodyLink>& links) const {
    const auto mirrored = [](const SurfaceHit& hit) {
      return SurfaceHit{1 - hit.fraction, hit.normal};
    };
    for (int direction = 1; direction < lattice.size(); direction += 2) {
      for (const LinkCut& cut : source.imprint.cuts[direction / 2]) {
        const comm::Index3 start = source.imprint.region.cell_at(cut.start);
        add(source, start, direction, cut.first, cut.last, links);
        add(source, comm::moved(start, lattice.velocities[direction]), direction + 1,
            mirrored(cut.last), mirrored(cut.first), links);
      }
    }
  }
};

/// Sorts the links, and of each cell and direction keeps the first that no later one beats.
template <typename Beats>
void keep_one_of_each(std::vector<BodyLink>& links, Beats&& beats) {
  std::ranges::sort(links, [](const BodyLink& a, const BodyLink& b) {
    return std::tie(a.cell, a.direction, a.body, a.image) <
           std::tie(b.cell, b.direction, b.body, b.image);
  });
  std::size_t kept = 0;
  for (const BodyLink& link : links) {
    if (kept == 0 || link.cell != links[kept - 1].cell ||
        link.direction != links[kept - 1].direction) {
      links[kept++] = link;
    } else if (beats(link.fraction, links[kept - 1].fraction)) {
      links[kept - 1] = link;
    }
  }
  links.resize(kept);
}

void mark_medium(const PlacedBody& body, const BodyTrace& trace, const io::Domain& grid,
                 const comm::Box& cells, std::vector<std::uint16_t>& media) {
  const auto own = static_cast<std::uint16_t>(body.index + 1);
  for (const Imprint& solid : trace.solids) {
    overlay(solid, existing_cells(grid), cells, media,
            [own](std::uint16_t known, std::uint8_t inside) {
              return inside != 0 && (known == 0 || own < known) ? own : known;
            });
  }
}

/// Before the links that start in solids are dropped.
std::vector<BodyLink> inner_links_of(const std::vector<PlacedBody>& bodies, const io::Domain& grid,
                                     const codegen::Lattice& lattice, const comm::Box& block,
                                     const BlockBodies& traced) {
  const comm::Box cells = block.grown(grid.dimensions);
  std::vector<BodyLink> inner;
  const auto is_inner = [&](const BodyLink& link) {
    const int medium = traced.media[cells.index_of(block.cell_at(link.cell))];
    return medium != 0 && bodies[medium - 1].conducts && link.direction <= 2 * grid.dimensions;
  };
  std::ranges::copy_if(traced.links, std::back_inserter(inner), is_inner);
  for (const PlacedBody& body : bodies) {
    if (!body.conducts) continue;
    PlacedBody inside_out = body;
    inside_out.invert = !body.invert;
    const comm::Box near = body.invert ? block : comm::intersection(block, body.cells_near(grid));
    if (near.empty()) continue;
    for (BodyLink link : trace_body(inside_out, grid, lattice, near).links) {
      link.cell = block.index_of(near.cell_at(link.cell));
      if (is_inner(link)) inner.push_back(link);
    }
  }
  std::ranges::sort(inner, {}, [](const BodyLink& link) {
    return std::tie(link.cell, link.direction, link.body, link.fraction, link.image);
  });
  return inner;
}

}  // namespace

BodyTrace trace_body(const PlacedBody& body, const io::Domain& grid,
                     const codegen::Lattice& lattice, const comm::Box& block) {
  const comm::Box cells = block.grown(grid.dimensions);
  std::vector<ImageImprint> images = imprint_images(body, grid, lattice, cells);
  BodyTrace trace;
  LinkTracer tracer{body, lattice, block, existing_cells(grid), nullptr};
  if (!body.invert) {
    for (ImageImprint& image : images) {
      tracer.add_all(image, trace.links);
      image.imprint.cuts.clear();
      trace.solids.push_back(std::move(image.imprint));
    }
    return trace;
  }
  Imprint& cover = trace.solids.emplace_back(cells, lattice);
  for (const ImageImprint& image : images) {
    overlay(image.imprint, cells, cells, cover.inside,
            [](int count, int inside) { return std::min(2, count + inside); });
  }
  tracer.cover = &cover;
  for (const ImageImprint& image : images) tracer.add_all(image, trace.links);
  keep_one_of_each(trace.links, [](double a, double b) { return a > b + same_fraction; });
  for (std::uint8_t& value : cover.inside) value = value == 0 ? 1 : 0;
  return trace;
}

BlockBodies trace_bodies(const std::vector<PlacedBody>& bodies, const io::Domain& grid,
                         const codegen::Lattice& lattice, const comm::Box& block,
                         std::vector<std::int64_t>& link_counts) {
  const comm::Box cells = block.grown(grid.dimensions);
  BlockBodies result;
  result.solid.resize(cells.volume());
  if (std::ranges::any_of(bodies, &PlacedBody::conducts)) result.media.resize(cells.volume());
  link_counts.assign(bodies.size(), 0);

  const VoxelContacts contacts(bodies);

  std::mutex result_mutex;
  const auto add_body = [&](std::int64_t index) {
    const BodyTrace trace = trace_body(bodies[index], grid, lattice, block);
    link_counts[index] = std::ssize(trace.links);
    const std::lock_guard lock(result_mutex);
    for (const Imprint& solid : trace.solids) {
      overlay(solid, existing_cells(grid), cells, result.solid,
              [mark = contacts.mark_of(bodies[index])](std::uint8_t known, std::uint8_t inside) {
                return inside != 0 ? std::max(known, mark) : known;
              });
    }
    if (!result.media.empty()) mark_medium(bodies[index], trace, grid, cells, result.media);
    result.links.insert(result.links.end(), trace.links.begin(), trace.links.end());
  };
  // A few large bodies go one at a time, since each takes the memory of its whole box.
  if (std::ssize(bodies) > 4 * thread_count()) {
    parallel_for(std::ssize(bodies), add_body);
  } else {
    for (std::int64_t index = 0; index < std::ssize(bodies); ++index) add_body(index);
  }
  if (!result.media.empty())
    result.inner_links = inner_links_of(bodies, grid, lattice, block, result);
  std::erase_if(result.links, [&](const BodyLink& link) {
    return result.solid[cells.index_of(block.cell_at(link.cell))] != 0;
  });
  contacts.seal(result, lattice, block);
  keep_one_of_each(result.links, [](double a, double b) { return a < b - same_fraction; });
  return result;
}

}  // namespace lbm::solver
