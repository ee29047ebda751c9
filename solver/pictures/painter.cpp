#include "solver/pictures/painter.hpp"

#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

constexpr std::size_t corners_at_a_time = 3 << 18;

/// The rays within a triangle's bounds, as a box one deep. All, if it passes the eye.
comm::Box rays_round(std::span<const Corner> corners, const Camera& camera) {
  std::array<io::Vector3, 3> seen{};
  std::ranges::transform(corners, seen.begin(),
                         [&](const Corner& own) { return camera.seen(own.point); });
  const auto behind =
      std::ranges::count_if(seen, [](const io::Vector3& own) { return !(own[2] > 0); });
  comm::Box box{{}, {1, 1, behind == 3 ? 0 : 1}};
  for (int axis = 0; axis < 2; ++axis) {
    const auto ray_at = [&](double pixel, double shift) {
      return std::llround(codegen::rays_per_pixel *
                          std::clamp<double>(pixel + shift, 0, camera.size[axis]));
    };
    const auto [low, high] = std::minmax({seen[0][axis], seen[1][axis], seen[2][axis]});
    box.low[axis] = behind > 0 ? 0 : ray_at(low, -0.01);
    box.high[axis] = ray_at(behind > 0 ? INFINITY : high, 0.01);
  }
  return box;
}

std::array<float, 2> range_of(const Paint& paint) {
  const io::ColourBar bar = paint.bar.value_or(io::ColourBar{});
  return {static_cast<float>(bar.low - paint.offset), static_cast<float>(bar.high - bar.low)};
}

std::vector<std::array<std::uint8_t, 4>> palette_of(const Paint& paint) {
  std::vector<std::array<std::uint8_t, 4>> palette(codegen::palette_size);
  for (int i = 0; i < codegen::palette_size; ++i) {
    const double share = i / (codegen::palette_size - 1.0);
    std::ranges::copy(paint.bar ? io::colour_at(share, paint.bar->centred) : paint.colour,
                      palette[i].begin());
  }
  return palette;
}

}  // namespace

Painter::Painter(Context& context, const cl::Program& program, const io::Domain& domain,
                 const Camera& camera, const io::Cuboid& region)
    : context_(context),
      program_(program),
      domain_(domain),
      camera_(camera),
      region_(region),
      size_{codegen::rays_per_pixel * camera.size[0], codegen::rays_per_pixel * camera.size[1]},
      rays_(context.borrow(std::int64_t{8} * size_[0] * size_[1])),
      palette_(context.borrow(std::int64_t{4} * codegen::palette_size)),
      cells_(palette_) {}

// Single precision holds these well, wherever the domain lies and whatever its unit.
io::Vector3 Painter::in_cells(const io::Vector3& point) const {
  return stepped({}, 1 / domain_.spacing, stepped(point, -1, domain_.origin));
}

void Painter::run(const std::string& kernel, std::int64_t count, const Arguments& own,
                  const Paint& paint) {
  static const codegen::Declarations signatures = codegen::painting_signatures();
  constexpr double slack = 0.01;
  if (kernel.starts_with("draw")) {
    const auto palette = palette_of(paint);
    context_.write(palette_, std::as_bytes(std::span(palette)));
  }
  Kernel(context_, program_, kernel, signatures.at(kernel), own,
         {{"count", count},
          {"rays", rays_},
          {"size", size_},
          {"focal", codegen::rays_per_pixel * camera_.focal},
          {"eye", in_cells(camera_.eye)},
          {"right", camera_.right},
          {"up", camera_.up},
          {"forward", camera_.forward},
          {"clip_low", stepped(in_cells(region_.min), -slack, {1, 1, 1})},
          {"clip_high", stepped(in_cells(region_.max), slack, {1, 1, 1})},
          {"palette", palette_},
          {"range", range_of(paint)},
          {"is_backdrop", paint.is_backdrop},
          {"cells", cells_},
          {"cells_low", box_.low},
          {"cells_extent", box_.extent()}})
      .run(count);
}

void Painter::draw_triangles(std::span<const Corner> corners, const Paint& paint) {
  if (corners.size() > corners_at_a_time) {
    draw_triangles(corners.subspan(corners_at_a_time), paint);
    corners = corners.first(corners_at_a_time);
  }
  const codegen::Declarations structs = codegen::painting_structs();
  codegen::Table triangles(structs.at("Triangle"));
  codegen::Table patches(structs.at("Patch"));
  const auto with_value = [&](const Corner& corner) {
    const auto [x, y, z] = in_cells(corner.point);
    return std::array{x, y, z, corner.value - paint.offset};
  };
  std::int64_t triangle = 0;
  std::int64_t count = 0;
  for (; !corners.empty(); corners = corners.subspan(3)) {
    const comm::Box box = rays_round(corners.first(3), camera_);
    if (box.empty()) continue;
    triangles.add({{"a", with_value(corners[0])},
                   {"b", with_value(corners[1])},
                   {"c", with_value(corners[2])},
                   {"normal_a", corners[0].normal},
                   {"normal_b", corners[1].normal},
                   {"normal_c", corners[2].normal}});
    // Larger for a huge triangle, or many that pass the eye would fill the memory.
    const std::int64_t side =
        std::max<std::int64_t>(codegen::patch_side, std::ranges::max(box.extent()) / 32);
    for (std::int64_t y = box.low[1]; y < box.high[1]; y += side) {
      for (std::int64_t x = box.low[0]; x < box.high[0]; x += side, ++count) {
        patches.add(
            {{"low", std::array{x, y}},
             {"high", std::array{std::min(x + side, box.high[0]), std::min(y + side, box.high[1])}},
             {"triangle", triangle}});
      }
    }
    ++triangle;
  }
  run("draw_triangles", count,
      {{"triangles", context_.lend(triangles.bytes())},
       {"patches", context_.lend(patches.bytes())}},
      paint);
}

void Painter::choose_cells(const comm::Box& box) {
  box_ = box;
  if (box.volume() <= cell_room_) return;
  cell_room_ = box.volume();
  cells_ = context_.borrow(8 * cell_room_);
}

void Painter::place_cells(const StagedQuantities& source, const comm::Box& box,
                          const std::array<int, 2>& components) {
  const comm::Box part = comm::intersection(box, box_);
  run("place_cells", part.volume(),
      {{"low", part.low},
       {"extent", part.extent()},
       {"source", source.buffer},
       {"source_low", box.low},
       {"source_extent", box.extent()},
       {"starts", std::array{source.starts[0], source.starts[1], source.starts[2]}},
       {"components", components}});
}

void Painter::mark_cells(const comm::CellSet& cells, bool are_values) {
  Bytes marks(box_.volume());
  cells.for_each_run(box_, [&](const comm::Box& row) {
    std::fill_n(&marks[box_.index_of(row.low)], row.volume(), std::byte{1});
  });
  run("mark_cells", box_.volume(), {{"marks", context_.lend(marks)}, {"are_values", are_values}});
}

void Painter::draw_cubes(const comm::Box& cubes, int level, double value, const Paint& paint) {
  run("draw_cubes", cubes.volume(),
      {{"low", cubes.low},
       {"extent", cubes.extent()},
       {"spacing", std::ldexp(1.0, -level)},
       {"level", value}},
      paint);
}

std::optional<io::Canvas> Painter::finish(const comm::World& world) {
  std::vector<std::int64_t> merged(world.size() == 1 ? 0 : size_[0] * size_[1]);
  together_on(context_.device(), world,
              [&] { context_.read(rays_, std::as_writable_bytes(std::span(merged))); });
  world.max_on_root(merged);
  std::optional<io::Canvas> picture;
  together_on(context_.device(), world, [&] {
    if (!world.is_root()) return;
    context_.write(rays_, std::as_bytes(std::span(merged)));
    const std::span pixels = picture.emplace(camera_.size[0], camera_.size[1]).pixels();
    const cl::Buffer developed = context_.borrow(3 * std::ssize(pixels));
    run("develop", std::ssize(pixels), {{"pixels", developed}});
    context_.read(developed, std::as_writable_bytes(pixels));
  });
  return picture;
}

}  // namespace lbm::solver
