#include "solver/pictures/flow_surface.hpp"

#include <fmt/format.h>

#include "comm/records.hpp"
#include "io/fields/cell_file.hpp"
#include "io/files/text.hpp"
#include "solver/observers/level_reader.hpp"
#include "solver/observers/quantities.hpp"

namespace lbm::solver {
namespace {

constexpr double isosurface_samples = 1 << 16;

double quantile_of(std::span<const double> sorted, double share) {
  return sorted[std::llround(share * static_cast<double>(sorted.size() - 1))];
}

/// Vortices may fill the domain or a thousandth of it. So their value is taken among the cells that
/// stand out from the mean, and not among all.
double usual_isovalue(const std::string& quantity, std::span<const double> sorted) {
  if (sorted.empty()) return 0;
  if (quantity != "q_criterion" && quantity != "vorticity")
    return (quantile_of(sorted, 0.005) + quantile_of(sorted, 0.995)) / 2;
  double mean_size = 0;
  for (const double value : sorted)
    mean_size += std::abs(value) / static_cast<double>(sorted.size());
  const std::span strong(std::ranges::upper_bound(sorted, mean_size), sorted.end());
  if (strong.empty()) return mean_size > 0 ? mean_size : 1;
  return std::max(quantile_of(strong, 0.3), quantile_of(sorted, 0.96));
}

/// What other ranks own of the cells round a block's cubes, in six boxes that may be empty.
std::vector<comm::Box> boxes_round(const comm::Box& block, comm::Box around) {
  std::vector<comm::Box> boxes;
  for (int axis = 0; axis < 3; ++axis) {
    boxes.insert(boxes.end(), 2, around);
    boxes[2L * axis].high[axis] = around.low[axis] = std::max(around.low[axis], block.low[axis]);
    boxes[2L * axis + 1].low[axis] = around.high[axis] =
        std::min(around.high[axis], block.high[axis]);
  }
  for (comm::Box& box : boxes) box = box.empty() ? comm::Box{} : box;
  return boxes;
}

StagedQuantities staged_from(Context& context, const std::vector<io::Field>& fields,
                             std::span<const double> values) {
  Bytes bytes;
  std::vector<std::int64_t> starts;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    starts.push_back(std::ssize(bytes));
    std::ranges::copy(io::field_bytes(fields, field, values), std::back_inserter(bytes));
  }
  return {context.lend(bytes), starts};
}

}  // namespace

io::ColourBar colour_bar_for(std::span<const double> values, double offset,
                             const io::ColourRange& given, bool symmetric) {
  if (given) return {(*given)[0], (*given)[1], symmetric};
  if (values.empty()) return {offset, offset + 1, symmetric};
  const auto [low, high] =
      io::colour_bar_ends(quantile_of(values, 0.01), quantile_of(values, 0.99), symmetric);
  return {offset + low, offset + high, symmetric};
}

FlowSurface::FlowSurface(const RunView& run, const io::ImageOutput& image)
    : run_(run), image_(image) {
  const io::Isosurface& given = image.view.value().isosurface.value();
  for (const std::string& name : {given.quantity, image.quantity})
    fields_.push_back({name, components_of(name), io::NumberType::float32});
  fields_.push_back({"solid"});
  const std::vector<Sample> samples =
      given.value && image.range ? std::vector<Sample>{} : sorted_samples();
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), [](const Sample& sample) { return sample[0]; });
  value_ = given.value ? *given.value - offset_of_quantity(run, given.quantity)
                       : usual_isovalue(given.quantity, values);

  // The colours are those of the samples whose values are most like the surface's.
  const std::int64_t below = std::ranges::lower_bound(values, value_) - values.begin();
  const std::int64_t reach =
      std::max<std::int64_t>(20, std::min(below, std::ssize(values) - below) / 3);
  std::vector<double> colours;
  for (std::int64_t i = std::max<std::int64_t>(0, below - reach);
       i < std::min(below + reach, std::ssize(values)); ++i)
    colours.push_back(samples[i][1]);
  std::ranges::sort(colours);
  bar_ = colour_bar_for(colours, offset_of_quantity(run, image.quantity), image.range, false);
}

std::string FlowSurface::value_text() const {
  return fmt::format(
      "{:.12g}", image_.view->isosurface->value.value_or(offset_of_quantity(run_, fields_[0].name) +
                                                         io::with_digits(value_, 4)));
}

/// Without the domain's outermost cells, whose gradient would need the host's help.
comm::Box FlowSurface::cells_on(int level) const {
  const Problem& problem = run_.problem.at_level(level);
  comm::Box cells{{}, problem.setup.domain.cells};
  for (int axis = 0; axis < 3; ++axis) {
    if (cells.high[axis] < 8) continue;
    ++cells.low[axis];
    --cells.high[axis];
  }
  if (image_.region)
    cells =
        comm::intersection(cells, image_.region->scaled(3, level - run_.setup().finest_level()));
  return problem.cells ? comm::intersection(cells, problem.cells->valid.bounds()) : cells;
}

std::vector<FlowSurface::Sample> FlowSurface::sorted_samples() const {
  double cells = 0;
  for (const RunView& view : run_.levels()) {
    const comm::Box box = cells_on(view.problem.level());
    cells += static_cast<double>(std::min(box.volume(), view.walls.fluid_cells));
  }
  const std::int64_t stride = std::llround(std::max(1.0, std::cbrt(cells / isosurface_samples)));
  std::vector<Sample> own;
  for (const RunView& view : run_.levels()) {
    const comm::SampleGrid grid{cells_on(view.problem.level()), {stride, stride, stride}};
    const QuantityReader reader(view, fields_, grid, /*with_offsets=*/false);
    const auto add_samples = [&](const comm::Box& points) {
      const QuantityBytes bytes = reader.read(points);
      const std::array numbers{to_numbers(bytes[0], io::NumberType::float32),
                               to_numbers(bytes[1], io::NumberType::float32)};
      const auto size_of = [&](int field, std::int64_t i) {
        const double* first = &numbers[field][i * fields_[field].components];
        return fields_[field].components == 1 ? first[0] : std::hypot(first[0], first[1], first[2]);
      };
      for (std::int64_t i = 0; i < points.volume(); ++i) {
        if (bytes[2][i] == std::byte{0} && view.problem.owns(grid.cell_of(points.cell_at(i))))
          own.push_back({size_of(0, i), size_of(1, i)});
      }
    };
    run_.world.together([&] {
      comm::for_each_piece(grid.points_in(view.walls.block), cells_per_transfer, add_samples);
    });
  }
  std::vector<Sample> all = comm::gather_records(own, run_.world);
  std::ranges::sort(all);
  return all;
}

void FlowSurface::draw(Painter& painter) const {
  for (const RunView& view : run_.levels()) draw_level(view, painter);
}

// A coarser level steps one layer under the next, so between them the levels leave no gap.
void FlowSurface::draw_level(const RunView& view, Painter& painter) const {
  const int level = view.problem.level();
  const comm::Box& block = view.walls.block;
  const comm::SampleGrid grid{cells_on(level)};
  const comm::Box cubes =
      comm::intersection(block, {grid.region.low, comm::moved(grid.region.high, {-1, -1, -1})});
  const auto cells_round = [&](const comm::Box& box) {
    return box.empty()
               ? comm::Box{}
               : comm::intersection(grid.region,
                                    comm::Box{box.low, comm::moved(box.high, {1, 1, 1})}.grown(3));
  };
  const QuantityReader reader(view, fields_, grid, /*with_offsets=*/false);
  const LevelReader others(
      run_, fields_, [&](int, const comm::Box& box) { return reader.read(grid.points_in(box)); });
  const std::vector<comm::Box> seams = boxes_round(block, cells_round(cubes));
  std::vector<std::vector<double>> seam_values;
  seam_values.reserve(seams.size());
  for (const comm::Box& seam : seams) seam_values.push_back(others.fetch(level, seam));

  Context& context = view.level().block.context;
  const std::array components{fields_[0].components, fields_[1].components};
  const auto draw_all = [&] {
    std::vector<StagedQuantities> staged;
    staged.reserve(seams.size());
    for (const auto& values : seam_values) staged.push_back(staged_from(context, fields_, values));
    comm::for_each_piece(cubes, codegen::cubes_at_a_time, [&](const comm::Box& piece) {
      const comm::Box own = comm::intersection(block, cells_round(piece));
      painter.choose_cells(cells_round(piece));
      painter.place_cells(reader.stage(grid.points_in(own)), own, components);
      for (std::size_t i = 0; i < seams.size(); ++i)
        painter.place_cells(staged[i], seams[i], components);
      if (view.problem.cells) painter.keep_cells(view.problem.cells->valid);
      painter.draw_cubes(piece, level, value_,
                         {.bar = bar_, .offset = offset_of_quantity(run_, image_.quantity)});
    });
  };
  together_on(context.device(), run_.world, draw_all);
}

}  // namespace lbm::solver
