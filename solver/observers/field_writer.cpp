#include "solver/observers/field_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/observers/quantities.hpp"

namespace lbm::solver {
namespace {

/// A region may change on a restart, and the earlier files still need their own mesh.
std::string mesh_name(const comm::Box& region, const io::Domain& domain) {
  if (region == comm::Box{{}, domain.cells}) return "mesh.h5";
  return fmt::format("mesh-{}-{}.h5", fmt::join(region.low, "x"), fmt::join(region.high, "x"));
}

}  // namespace

FieldWriter::FieldWriter(const RunView& run, const comm::SampleGrid& grid, std::optional<int> level,
                         const std::string& to_fields)
    : run_(run), grid_(grid), level_(level) {
  if (level || !run.problem.cells) return;
  for (const RunView& view : run.levels()) {
    const io::Domain& domain = view.setup().domain;
    listed_.push_back({domain, view.problem.cells->owned.part_in(
                                   grid.region.scaled(domain.dimensions, domain.level))});
  }
  const std::string name = mesh_name(grid.region, run.setup().domain);
  mesh_ = io::mesh_of(listed_);
  mesh_->file = to_fields + name;
  unwritten_mesh_ = run.files.announce("fields/" + name);
}

io::FieldFile FieldWriter::describe(const std::filesystem::path& file,
                                    std::vector<io::Field> fields) const {
  const io::Domain domain = run_.setup().domain.at_level(level_.value_or(0));
  for (io::Field& field : fields) field = field_of(run_.problem, field.name, field.components);
  fields.push_back({"solid"});
  io::FieldFile content{.file = file,
                        .step = run_.step(),
                        .time = run_.time(),
                        .points = grid_.points().extent(),
                        .origin = domain.centre_of(grid_.region.low),
                        .fields = std::move(fields),
                        .mesh = mesh_};
  for (int axis = 0; axis < 3; ++axis) content.spacing[axis] = domain.spacing * grid_.stride[axis];
  return content;
}

void FieldWriter::write_plain(const io::FieldFile& content,
                              const std::function<QuantityBytes(const comm::Box&)>& read) const {
  const auto values = [&](const comm::Box& points) {
    QuantityBytes bytes;
    run_.world.together([&] {
      if (!points.empty()) bytes = read(points);
    });
    return bytes;
  };
  io::write_field_file(content, grid_.points_in(run_.walls.block), values, run_.world);
}

void FieldWriter::write_refined(const io::FieldFile& content, const LevelReader& reader) {
  if (!mesh_) return write_resampled(content, reader);
  if (!unwritten_mesh_.empty()) io::write_mesh_file(unwritten_mesh_, listed_, run_.world);
  unwritten_mesh_.clear();
  io::write_cell_file(content, listed_, std::bind_front(&LevelReader::fetch, &reader), run_.world);
}

void FieldWriter::write_resampled(const io::FieldFile& content, const LevelReader& reader) const {
  comm::Box slab = grid_.points();
  const int axis = slab.high[2] > 1 ? 2 : 1;
  slab.low[axis] = slab.high[axis] * run_.world.rank() / run_.world.size();
  slab.high[axis] = slab.high[axis] * (run_.world.rank() + 1) / run_.world.size();
  std::vector<Bytes> fields(content.fields.size());
  const auto values = [&](const comm::Box& points) {
    const std::vector<double> all = reader.resample(level_.value(), grid_, points);
    for (std::size_t i = 0; i < fields.size(); ++i)
      fields[i] = io::field_bytes(content.fields, i, all);
    return QuantityBytes(fields.begin(), fields.end());
  };
  io::write_field_file(content, slab, values, run_.world);
}

}  // namespace lbm::solver
