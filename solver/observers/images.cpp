#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/files/text.hpp"
#include "io/pictures/picture.hpp"
#include "solver/device/numbers.hpp"
#include "solver/observers/cell_values.hpp"
#include "solver/observers/level_reader.hpp"
#include "solver/observers/quantities.hpp"

namespace lbm::solver {
namespace {

/// A solid is grey, unless it has a value of its own.
double shown_value(double value, bool is_solid) {
  return is_solid && value == 0 ? std::nan("") : value;
}

constexpr std::int64_t most_image_samples = 1600;

io::FileSeries image_series(const io::Domain& domain, const io::ImageOutput& image) {
  std::string stem = io::safe_file_name(image.quantity);
  if (domain.dimensions == 3)
    stem += fmt::format("_{}{}", axis_names.at(image.normal), image.layer);
  return {"images", stem, ".png"};
}

/// That of the finest level whose cells a picture can still show.
io::Domain image_domain(const io::Case& setup, const io::ImageOutput& image) {
  comm::Index3 cells = setup.domain.cells;
  cells[image.normal] = 1;
  int level = 0;
  while (level < setup.finest_level() &&
         std::ranges::max(cells) << (level + 1) <= most_image_samples)
    ++level;
  return setup.domain.at_level(level);
}

/// The plane's cells, thinned out if there are more than a picture needs.
comm::SampleGrid image_grid(const io::Domain& domain, const io::ImageOutput& image) {
  comm::SampleGrid grid{.region = {{}, domain.cells}};
  grid.region.low[image.normal] =
      std::min(static_cast<std::int64_t>(std::ldexp(image.position, domain.level)),
               domain.cells[image.normal] - 1);
  grid.region.high[image.normal] = grid.region.low[image.normal] + 1;
  const comm::Index3 extent = grid.region.extent();
  const std::int64_t stride = (std::ranges::max(extent) - 1) / most_image_samples + 1;
  for (int axis = 0; axis < 3; ++axis) {
    grid.stride[axis] = std::min(stride, extent[axis]);
    grid.region.low[axis] += (grid.stride[axis] - 1) / 2;
  }
  return grid;
}

/// Collective. Of a vector, the component across the plane.
std::vector<double> image_values(const RunView& run, const io::ImageOutput& image,
                                 const comm::SampleGrid& grid) {
  const comm::Box all = grid.points();
  const int components = components_of(image.quantity);
  const QuantityReader reader(
      run, {{image.quantity, components, io::NumberType::float64}, {"solid"}}, grid);
  std::vector<double> values(all.volume());
  run.world.together([&] {
    comm::for_each_piece(grid.points_in(run.walls.block), 1 << 18, [&](const comm::Box& box) {
      const QuantityBytes bytes = reader.read(box);
      const std::vector<double> numbers = to_numbers(bytes[0], io::NumberType::float64);
      comm::for_each_cell(box, [&](const comm::Index3& point) {
        const std::int64_t index = box.index_of(point);
        values[all.index_of(point)] =
            shown_value(numbers[index * components + (components == 1 ? 0 : image.normal)],
                        bytes[1][index] != std::byte{0});
      });
    });
  });
  run.world.share(values);
  return values;
}

/// The same on the root, from the levels of a refined grid.
std::vector<double> resampled_image_values(const RunView& run, const io::ImageOutput& image,
                                           int level, const comm::SampleGrid& grid) {
  const int components = components_of(image.quantity);
  const LevelReader reader(run, {{image.quantity, components, io::NumberType::float64}, {"solid"}});
  const std::vector<double> all =
      reader.resample(level, grid, run.world.is_root() ? grid.points() : comm::Box{});
  std::vector<double> values;
  for (std::size_t first = 0; first < all.size(); first += components + 1) {
    values.push_back(shown_value(all[first + (components == 1 ? 0 : image.normal)],
                                 all[first + components] != 0));
  }
  return values;
}

io::Picture image_frame(const RunView& run, const io::ImageOutput& image, const io::Domain& domain,
                        const comm::SampleGrid& grid) {
  const auto picture_axis = [&](int axis) {
    return io::PictureAxis{axis_names.at(axis), domain.origin[axis],
                           domain.origin[axis] + domain.size[axis],
                           static_cast<int>(grid.points().extent()[axis])};
  };
  const std::string& quantity = image.quantity;
  std::string title = quantity;
  if (domain.dimensions == 3) {
    const char* normal = axis_names.at(image.normal);
    if (components_of(quantity) > 1) title += fmt::format(" along {}", normal);
    title +=
        fmt::format(" at {} = {:.6g}", normal, domain.centre_of(grid.region.low)[image.normal]);
  }
  return {.title = fmt::format("{}, t = {:.6g} (step {})", title, run.time(), run.step()),
          .across = picture_axis(image.normal == 0 ? 1 : 0),
          .up = picture_axis(image.normal == 2 ? 1 : 2),
          .range = image.range,
          .centred = quantity == "vorticity" || quantity == "q_criterion"};
}

}  // namespace

Observer image_observer(const RunView& run, const io::ImageOutput& image) {
  const io::FileSeries series = image_series(run.setup().domain, image);
  run.files.announce(series);
  return {Observer::Kind::file, image.schedule, [&run, &image, series] {
            const std::filesystem::path file = run.files.claim(series, run.step());
            const io::Domain domain = image_domain(run.setup(), image);
            const comm::SampleGrid grid = image_grid(domain, image);
            io::Picture picture = image_frame(run, image, domain, grid);
            picture.values = run.problem.cells
                                 ? resampled_image_values(run, image, domain.level, grid)
                                 : image_values(run, image, grid);
            run.files.on_root([&] { io::draw_picture(picture).write_png(file); });
          }};
}

}  // namespace lbm::solver
