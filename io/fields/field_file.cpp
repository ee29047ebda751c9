#include "io/fields/field_file.hpp"

#include "io/files/text.hpp"
#include "io/hdf5/parallel_file.hpp"

namespace lbm::io {
namespace {

FileLayout layout_of_fields(const FieldFile& content) {
  const auto vector = [](const Vector3& value) {
    return Attribute::list(std::vector(value.begin(), value.end()));
  };
  FileLayout layout{.attributes = {{"step", Attribute::single(content.step)},
                                   {"time", Attribute::single(content.time)},
                                   {"origin", vector(content.origin)},
                                   {"spacing", vector(content.spacing)}}};
  if (const std::optional<AverageWindow>& window = content.window) {
    layout.attributes.insert({{"samples", Attribute::single(window->samples)},
                              {"start_step", Attribute::single(window->start_step)},
                              {"end_step", Attribute::single(window->end_step)},
                              {"start_time", Attribute::single(window->start_time)},
                              {"end_time", Attribute::single(window->end_time)}});
  }
  for (const Field& field : content.fields) {
    std::vector<std::uint64_t> shape(content.points.rbegin(), content.points.rend());
    if (field.components > 1) shape.push_back(field.components);
    layout.datasets.push_back(
        {safe_file_name(field.name), field.type, shape, {{"name", Attribute::text(field.name)}}});
  }
  return layout;
}

/// `count` values from the `first` of each record of `width`.
template <typename Stored>
std::vector<Stored> picked_values(const std::vector<double>& records, int width, int first,
                                  int count) {
  std::vector<Stored> picked(records.size() / width * count);
  auto next = picked.begin();
  for (std::size_t record = first; record < records.size(); record += width) {
    for (int i = 0; i < count; ++i) *next++ = static_cast<Stored>(records[record + i]);
  }
  return picked;
}

}  // namespace

void write_field_file(const FieldFile& content, const comm::Box& own, std::int64_t piece,
                      const FieldValues& values, const comm::World& world) {
  std::vector<comm::Box> pieces;
  comm::for_each_piece(own, piece, [&](const comm::Box& box) { pieces.push_back(box); });
  pieces.resize(world.max(static_cast<std::int64_t>(pieces.size())));
  int width = 0;
  for (const Field& field : content.fields) width += field.components;

  write_in_parallel(content.file, layout_of_fields(content), world, [&](const WriteSlab& write) {
    for (const comm::Box& box : pieces) {
      std::vector<double> records;
      world.together([&] {
        if (!box.empty()) records = values(box);
      });
      int first = 0;
      for (std::size_t index = 0; index < content.fields.size(); ++index) {
        const auto& [name, count, type] = content.fields[index];
        Slab slab = slab_of(box);
        if (count > 1) {
          slab.start.push_back(0);
          slab.count.push_back(count);
        }
        if (box.empty()) slab = {};
        if (!type) {
          write(index, slab, picked_values<std::uint8_t>(records, width, first, count).data());
        } else if (type == NumberType::float64) {
          write(index, slab, picked_values<double>(records, width, first, count).data());
        } else {
          write(index, slab, picked_values<float>(records, width, first, count).data());
        }
        first += count;
      }
    }
    return Attributes{};
  });
}

std::optional<FieldFile> describe_field_file(const std::filesystem::path& file) {
  try {
    const FileLayout layout = Hdf5Reader(file).layout();
    const auto numbers = [&](const std::string& name) {
      return attribute_value<std::vector<double>>(layout.attributes, name);
    };
    FieldFile content{
        .file = file,
        .step = attribute_value<std::vector<std::int64_t>>(layout.attributes, "step").front(),
        .time = numbers("time").front()};
    for (int axis = 0; axis < 3; ++axis) {
      content.points[axis] = static_cast<std::int64_t>(layout.datasets.at(0).shape.at(2 - axis));
      content.origin[axis] = numbers("origin").at(axis);
      content.spacing[axis] = numbers("spacing").at(axis);
    }
    for (const DatasetLayout& dataset : layout.datasets) {
      content.fields.push_back({attribute_value<std::string>(dataset.attributes, "name"),
                                dataset.shape.size() > 3 ? static_cast<int>(dataset.shape[3]) : 1,
                                dataset.type});
    }
    return content;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace lbm::io
