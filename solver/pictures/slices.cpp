// A quantity on a plane of cells.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/pictures/picture.hpp"
#include "solver/observers/cell_values.hpp"
#include "solver/observers/level_reader.hpp"
#include "solver/observers/quantities.hpp"
#include "solver/pictures/images.hpp"

namespace lbm::solver {
namespace {

constexpr std::int64_t most_image_samples = 1600;

/// The image's region on a level, one cell thick.
comm::Box slice_cells(const io::Case& setup, const io::ImageOutput& image, int level) {
  const comm::Index3 cells = setup.domain.at_level(level).cells;
  comm::Box box = image.region
                      ? image.region->scaled(setup.domain.dimensions, level - setup.finest_level())
                      : comm::Box{{}, cells};
  const int normal = image.slice.normal;
  box.low[normal] = std::min(static_cast<std::int64_t>(std::ldexp(image.slice.position, level)),
                             cells[normal] - 1);
  box.high[normal] = box.low[normal] + 1;
  return box;
}

class SliceDrawer {
 public:
  SliceDrawer(const RunView& run, const io::ImageOutput& image) : run_(run), image_(image) {
    // The finest level whose cells a picture can still show.
    int level = run.setup().finest_level();
    while (level > 0 &&
           std::ranges::max(slice_cells(run.setup(), image, level).extent()) > most_image_samples)
      --level;
    domain_ = run.setup().domain.at_level(level);
    const comm::Box cells = slice_cells(run.setup(), image, level);
    image.is_mean && !run.problem.cells ? take_averaged_points(cells) : thin_out(cells);
    // The averages have no speed of their own.
    const std::string name =
        image.is_mean && image.quantity == "speed" ? "velocity" : image.quantity;
    fields_ = {{name, components_of(name), io::NumberType::float64}, {"solid"}};
  }

  std::optional<io::Canvas> operator()() const {
    io::Picture picture = frame();
    picture.values = run_.problem.cells ? resampled_values() : own_values();
    if (!run_.world.is_root()) return std::nullopt;
    return io::draw_picture(picture);
  }

 private:
  void thin_out(const comm::Box& cells) {
    shown_ = grid_.region = cells;
    const comm::Index3 extent = cells.extent();
    const std::int64_t stride = (std::ranges::max(extent) - 1) / most_image_samples + 1;
    for (int axis = 0; axis < 3; ++axis) {
      grid_.stride[axis] = std::min(stride, extent[axis]);
      grid_.region.low[axis] += (grid_.stride[axis] - 1) / 2;
    }
    points_ = grid_.points();
  }

  void take_averaged_points(comm::Box cells) {
    grid_ = run_.setup().output.averages->grid;
    const int normal = image_.slice.normal;
    cells.low[normal] -= grid_.stride[normal] - 1;
    points_ = grid_.points_in(cells);
    shown_ = grid_.cells_under(points_);
  }

  /// Of the vorticity, the component across the plane. A solid is grey, unless it has a value.
  double shown_value(const double* components, bool is_solid) const {
    const io::Field& field = fields_.front();
    const double value = field.name == "velocity"
                             ? std::hypot(components[0], components[1], components[2])
                             : components[field.components == 1 ? 0 : image_.slice.normal];
    return is_solid && value == 0 ? std::nan("") : value;
  }

  QuantityBytes read_means(int level, const comm::Box& points) const {
    return run_.simulation.level(level).read_averages(quantities_of(run_, fields_), points);
  }

  std::vector<double> own_values() const {
    const QuantityReader reader(run_, fields_, grid_);
    std::vector<double> values(points_.volume());
    const auto read_piece = [&](const comm::Box& box) {
      const QuantityBytes bytes = image_.is_mean ? read_means(0, box) : reader.read(box);
      const std::vector<double> numbers = to_numbers(bytes[0], io::NumberType::float64);
      comm::for_each_cell(box, [&](const comm::Index3& point) {
        const std::int64_t index = box.index_of(point);
        values[points_.index_of(point)] = shown_value(&numbers[index * fields_.front().components],
                                                      bytes[1][index] != std::byte{0});
      });
    };
    run_.world.together([&] {
      comm::for_each_piece(comm::intersection(points_, grid_.points_in(run_.walls.block)),
                           cells_per_transfer, read_piece);
    });
    run_.world.share(values);
    return values;
  }

  std::vector<double> resampled_values() const {
    const LevelReader reader =
        image_.is_mean ? LevelReader(run_, fields_, std::bind_front(&SliceDrawer::read_means, this))
                       : LevelReader(run_, fields_);
    const std::vector<double> all =
        reader.resample(domain_.level, grid_, run_.world.is_root() ? points_ : comm::Box{});
    const int components = fields_.front().components;
    std::vector<double> values;
    for (std::size_t first = 0; first < all.size(); first += components + 1)
      values.push_back(shown_value(&all[first], all[first + components] != 0));
    return values;
  }

  io::Picture frame() const {
    const auto picture_axis = [&](int axis) {
      const auto edge = [&](std::int64_t cell) {
        return domain_.origin[axis] + domain_.size[axis] * (1.0 * cell / domain_.cells[axis]);
      };
      return io::PictureAxis{axis_names.at(axis), edge(shown_.low[axis]), edge(shown_.high[axis]),
                             static_cast<int>(points_.extent()[axis])};
    };
    const std::string& quantity = image_.quantity;
    const int normal = image_.slice.normal;
    std::string title = quantity;
    if (domain_.dimensions == 3) {
      if (components_of(quantity) > 1) title += fmt::format(" along {}", axis_names.at(normal));
      title += fmt::format(" at {} = {:.6g}", axis_names.at(normal),
                           domain_.centre_of(shown_.low)[normal]);
    }
    return {.title = title + ", " + moment_in_words(run_, image_),
            .across = picture_axis(normal == 0 ? 1 : 0),
            .up = picture_axis(normal == 2 ? 1 : 2),
            .range = image_.range,
            .centred = quantity == "vorticity" || quantity == "q_criterion",
            .offset = offset_of_quantity(run_, quantity)};
  }

  const RunView& run_;
  const io::ImageOutput& image_;
  io::Domain domain_;
  comm::Box shown_;
  comm::SampleGrid grid_;
  comm::Box points_;
  std::vector<io::Field> fields_;
};

}  // namespace

DrawImage slice_drawer(const RunView& run, const io::ImageOutput& image) {
  return SliceDrawer(run, image);
}

}  // namespace lbm::solver
