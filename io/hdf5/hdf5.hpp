#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "comm/box.hpp"
#include "io/hdf5/number_type.hpp"

// What the writers and readers of our HDF5 files share, with no need of the library's header.
namespace lbm::io {

struct Attribute {
  std::variant<std::string, std::vector<std::int64_t>, std::vector<double>> value;
  std::vector<std::uint64_t> shape;  ///< Empty for a text or a single number.

  static Attribute text(std::string text) { return {std::move(text)}; }

  template <typename Number>
  static Attribute single(Number number) {
    return {std::vector{number}};
  }

  /// A list, or with `columns` a table.
  template <typename Number>
  static Attribute list(std::vector<Number> numbers, std::uint64_t columns = 0) {
    const std::uint64_t size = numbers.size();
    return {std::move(numbers),
            columns == 0 ? std::vector{size} : std::vector{size / columns, columns}};
  }

  std::string_view bytes() const;
};

using Attributes = std::map<std::string, Attribute>;

/// HDF5's own words for what went wrong, or ours for content that we did not expect.
class Hdf5Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws Hdf5Error if it is missing, empty or of another type.
template <typename Value>
const Value& attribute_value(const Attributes& attributes, const std::string& name) {
  const auto found = attributes.find(name);
  const Value* value =
      found == attributes.end() ? nullptr : std::get_if<Value>(&found->second.value);
  if (value == nullptr || value->empty()) throw Hdf5Error("it lacks the attribute " + name);
  return *value;
}

struct DatasetLayout {
  std::string name;
  std::optional<NumberType> type;  ///< None means unsigned bytes.
  std::vector<std::uint64_t> shape;
  Attributes attributes;

  int value_bytes() const { return type ? size_of(*type) : 1; }
};

/// A dataset's place in a file's list is how it is named in reads and writes.
struct FileLayout {
  Attributes attributes;
  std::vector<DatasetLayout> datasets;
};

/// A box within a dataset, slowest axis first. With no axes it holds nothing.
struct Slab {
  std::vector<std::uint64_t> start;
  std::vector<std::uint64_t> count;
};

/// The slab (z, y, x) of a box of cells.
Slab slab_of(const comm::Box& box);

/// Owns an HDF5 identifier.
class Hdf5Handle {
 public:
  /// Throws Hdf5Error for the identifier that a failed call returns.
  explicit Hdf5Handle(std::int64_t id);
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(other.release()) {}
  Hdf5Handle& operator=(Hdf5Handle&&) = delete;
  ~Hdf5Handle();

  operator std::int64_t() const { return id_; }
  std::int64_t release();

 private:
  std::int64_t id_;
};

/// Throws Hdf5Error if a call's result is negative.
void check_hdf5(std::int64_t result);

/// Settings for opening a file: no locks, which some cluster file systems refuse, and the format of
/// HDF5 1.8, whose metadata carries checksums.
Hdf5Handle hdf5_access();

Hdf5Handle hdf5_type(std::optional<NumberType> type);
Hdf5Handle hdf5_space(const std::vector<std::uint64_t>& shape);

/// The selections for moving a slab between a dataset and a packed buffer.
struct SlabSpaces {
  Hdf5Handle memory;
  Hdf5Handle file;
};

SlabSpaces select_slab(const Hdf5Handle& dataset, const Slab& slab);

void write_attributes(std::int64_t object, const Attributes& attributes);
Attributes read_attributes(std::int64_t object);

/// A file from write_in_parallel, opened by one rank alone. Every call may throw Hdf5Error.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& file);

  const FileLayout& layout() const { return layout_; }
  void read(std::size_t dataset, const Slab& slab, void* values) const;

 private:
  Hdf5Handle file_;
  std::vector<Hdf5Handle> datasets_;
  FileLayout layout_;
};

/// The root attribute that lists a file's datasets in order, one on each line.
inline const std::string dataset_list = "datasets";

}  // namespace lbm::io
