#include "solver/pictures/scenery.hpp"

#include "solver/geometry/body_cells.hpp"
#include "solver/observers/quantities.hpp"
#include "solver/pictures/flow_surface.hpp"
#include "solver/pictures/shading.hpp"

namespace lbm::solver {
namespace {

constexpr io::Colour body_colour{175, 180, 190};
constexpr io::Colour moving_colour{225, 120, 70};
constexpr io::Colour wall_colour{240, 240, 240};

constexpr std::int64_t most_drawn_voxels = std::int64_t{1} << 28;

/// A sheet has the values of the side that its facets face.
void turn_towards(const io::Vector3& eye, Skin& skin) {
  for (std::size_t facet = 0; facet < skin.size(); ++facet) {
    const auto [a, b, c] = skin.facet(facet);
    if (inner(cross(stepped(b, -1, a), stepped(c, -1, a)), stepped(eye, -1, a)) < 0)
      std::swap(skin.facets[3 * facet], skin.facets[3 * facet + 1]);
  }
}

/// Fine enough for a round shape to look round, whatever the cells.
double drawn_spacing(const io::Body& body) {
  if (const auto* ball = std::get_if<io::Sphere>(&body.shape)) return ball->radius / 10;
  if (const auto* rod = std::get_if<io::Cylinder>(&body.shape)) return rod->radius / 12;
  return INFINITY;
}

}  // namespace

Scenery::Scenery(const RunView& run, const io::ImageOutput& image, const Camera& camera)
    : run_(run), image_(image), region_(region_of(run.setup(), image)) {
  const io::Case setup = io::with_bodies_at_rest(run.setup());
  const std::size_t resting = run.setup().bodies.size();
  std::vector<int> plain;
  for (int index = 0; index < std::ssize(setup.bodies); ++index) {
    const io::Body& body = setup.bodies[index];
    if (index < resting && image.colours_bodies()) {
      const auto make_skin = [&](double spacing) {
        Skin skin = with_short_edges(skin_of(setup, index, std::min(spacing, drawn_spacing(body))),
                                     2 * spacing);
        turn_towards(camera.eye, skin);
        return skin;
      };
      coloured_.emplace_back(FacetValues(run, index, make_skin), paint_for(body.invert));
    } else if (index < resting && std::holds_alternative<io::VoxelFile>(body.shape)) {
      add_voxels(index);
    } else {
      plain.push_back(index);
    }
  }
  run.files.on_root([&] {
    for (const int index : plain) {
      const io::Body& body = setup.bodies[index];
      Model& model = models_.emplace_back(Model{
          smooth_corners(skin_of(setup, index, drawn_spacing(body))), paint_for(body.invert)});
      if (index < resting) continue;
      model.paint.colour = moving_colour;
      model.moving_body = index - resting;
    }
    const bool is_enclosed =
        std::ranges::any_of(setup.bodies, &io::Body::invert) || !voxels_.empty();
    if (!is_enclosed) add_far_walls(camera);
  });
}

/// What encloses the fluid would hide whatever else there is to see.
Paint Scenery::paint_for(bool encloses) const {
  const bool has_others = run_.setup().bodies.size() + run_.setup().moving_bodies.size() > 1;
  const bool is_backdrop =
      encloses && (image_.view->isosurface || (has_others && !image_.colours_bodies()));
  return {.colour = is_backdrop ? wall_colour : body_colour, .is_backdrop = is_backdrop};
}

void Scenery::add_far_walls(const Camera& camera) {
  const io::Case& setup = run_.setup();
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const double place = setup.domain.origin[axis] + (face % 2) * setup.domain.size[axis];
    if (!io::is_mostly(setup.faces[face], io::Boundary::Type::wall) ||
        (camera.eye[axis] > place) == (face % 2 == 1))
      continue;
    for (const int corner : {0, 1, 3, 0, 3, 2}) {
      Corner& own = walls_.emplace_back(Corner{.normal = vector_of(comm::step_towards(face))});
      own.point[axis] = place;
      for (const int i : {1, 2})
        own.point[(axis + i) % 3] = ((corner & i) != 0 ? region_.max : region_.min)[(axis + i) % 3];
    }
  }
}

void Scenery::add_voxels(int body) {
  const io::Case& setup = run_.setup();
  const comm::World& world = run_.world;
  Voxels voxels{.level = setup.finest_level() + 1};
  comm::Box all;
  comm::Box own;
  world.together([&] {
    PlacedBody placed;
    io::Domain grid;
    do {
      grid = setup.domain.at_level(--voxels.level);
      placed = place_body(setup, body, grid);
      all = placed.invert ? comm::Box{{}, grid.cells} : placed.cells_near(grid);
      if (image_.region)
        all =
            comm::intersection(all, image_.region->scaled(3, voxels.level - setup.finest_level()));
    } while (voxels.level > 0 && all.volume() > most_drawn_voxels);
    // The cubes reach one cell beyond, so that the surface closes.
    voxels.cubes = {comm::moved(all.low, {-1, -1, -1}), all.high};
    const std::int64_t layers = voxels.cubes.extent()[2];
    voxels.cubes.high[2] = voxels.cubes.low[2] + layers * (world.rank() + 1) / world.size();
    voxels.cubes.low[2] += layers * world.rank() / world.size();
    own = comm::intersection(all, voxels.cubes.grown(3, 2));
    voxels.cells = solid_cells(placed, grid, own);
  });
  const auto solid = static_cast<double>(world.sum(voxels.cells.part_in(voxels.cubes).size()));
  const double shown = comm::product(
      image_.region ? image_.region->scaled(3, voxels.level - setup.finest_level()).extent()
                    : setup.domain.at_level(voxels.level).cells);
  const bool encloses = solid > shown / 2;
  if (encloses) voxels.cells = comm::CellSet(own) - voxels.cells;
  voxels.paint = paint_for(encloses);
  voxels_.push_back(std::move(voxels));
}

void Scenery::draw_with_images(Painter& painter, std::vector<Corner> corners,
                               const Paint& paint) const {
  const io::Domain& domain = run_.setup().domain;
  comm::Box periods = comm::box_at({});
  for (int axis = 0; axis < 3 && !corners.empty(); ++axis) {
    if (!domain.periodic[axis]) continue;
    const auto [low, high] =
        std::ranges::minmax(corners, {}, [&](const Corner& own) { return own.point[axis]; });
    const auto count = [&](double length) { return length / domain.size[axis]; };
    periods.low[axis] = std::llround(std::ceil(count(region_.min[axis] - high.point[axis]) + 1e-9));
    periods.high[axis] = std::llround(std::ceil(count(region_.max[axis] - low.point[axis]) - 1e-9));
  }
  comm::Index3 shift{};
  comm::for_each_cell(periods, [&](const comm::Index3& next) {
    for (Corner& corner : corners) {
      for (int axis = 0; axis < 3; ++axis)
        corner.point[axis] += static_cast<double>(next[axis] - shift[axis]) * domain.size[axis];
    }
    shift = next;
    painter.draw_triangles(corners, paint);
  });
}

std::optional<io::ColourBar> Scenery::draw_coloured(Painter& painter) const {
  const std::string& quantity = image_.view->surface;
  const std::vector<io::Field> fields{{quantity == "wall_shear" ? "mean_shear_size" : quantity}};
  std::vector<std::vector<std::array<double, 2>>> values;
  std::vector<double> wetted;
  const double offset = quantity == "pressure" ? offset_of_quantity(run_, quantity) : 0;
  for (const auto& body : coloured_) {
    const std::vector<double> rows = body.first.read(fields, image_.is_mean);
    values.emplace_back();
    for (std::size_t i = 0; i < rows.size(); i += 2) {
      values.back().push_back({rows[i], rows[i + 1]});
      if (rows[i + 1] > 0) wetted.push_back(rows[i] - offset);
    }
  }
  std::ranges::sort(wetted);
  io::ColourBar bar = colour_bar_for(wetted, offset, image_.view->surface_range, quantity == "cp");
  // In other colours than the isosurface.
  bar.centred |= image_.view->isosurface.has_value();
  const auto draw_bodies = [&] {
    for (std::size_t body = 0; body < coloured_.size(); ++body) {
      const std::vector<Corner> corners =
          smooth_corners(coloured_[body].first.skin(), values[body]);
      // What the fluid does not touch has no value.
      std::array<std::vector<Corner>, 2> dry_and_wet;
      for (std::size_t i = 0; i < corners.size(); ++i)
        dry_and_wet[values[body][i / 3][1] > 0 ? 1 : 0].push_back(corners[i]);
      Paint paint = coloured_[body].second;
      draw_with_images(painter, std::move(dry_and_wet[0]), paint);
      paint.bar = bar;
      paint.offset = offset;
      draw_with_images(painter, std::move(dry_and_wet[1]), paint);
    }
  };
  run_.files.on_root([&] { on_device(run_.level().block.context.device(), draw_bodies); });
  return bar;
}

std::optional<io::ColourBar> Scenery::draw(Painter& painter) const {
  const std::vector<MovingTotals> poses = run_.simulation.moving_totals();
  const auto draw_plain = [&] {
    if (!walls_.empty()) painter.draw_triangles(walls_, {wall_colour});
    for (Model model : models_) {
      for (Corner& corner :
           std::span(model.corners).first(model.moving_body ? model.corners.size() : 0)) {
        const MovingTotals& pose = poses[*model.moving_body];
        corner.point = stepped(pose.position, 1,
                               pose.orientation.of(stepped(corner.point, -1, pose.drawn_position)));
        corner.normal = pose.orientation.of(corner.normal);
      }
      draw_with_images(painter, std::move(model.corners), model.paint);
    }
    for (const Voxels& voxels : voxels_) {
      comm::for_each_piece(voxels.cubes, codegen::cubes_at_a_time, [&](const comm::Box& piece) {
        painter.choose_cells(comm::Box{piece.low, comm::moved(piece.high, {1, 1, 1})}.grown(3));
        painter.fill_cells(voxels.cells);
        painter.draw_cubes(piece, voxels.level, 0.5, voxels.paint);
      });
    }
  };
  together_on(run_.level().block.context.device(), run_.world, draw_plain);
  return coloured_.empty() ? std::nullopt : draw_coloured(painter);
}

}  // namespace lbm::solver
