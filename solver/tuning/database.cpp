#include "solver/tuning/database.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "comm/failure.hpp"
#include "io/files/files.hpp"

namespace lbm::solver {
namespace {

using TuningJson = nlohmann::ordered_json;

constexpr int tuning_schema = 1;

/// Visits an entry's members under the names that the file gives them.
template <typename Entry, typename Visit>
void for_each_member(Entry& entry, Visit&& visit) {
  visit("device", entry.device);
  visit("vendor", entry.vendor);
  visit("type", entry.type);
  visit("lattice", entry.kernel.lattice);
  visit("collision", entry.kernel.collision);
  visit("storage", entry.kernel.storage);
  visit("precision", entry.kernel.precision);
  visit("cells_per_item", entry.shape.cells_per_item);
  visit("work_group", entry.shape.work_group);
  visit("tile", entry.shape.tile);
  visit("depth", entry.shape.depth);
  visit("reduction_groups", entry.shape.reduction_groups);
  visit("measured", entry.measured);
}

void check_entry(const TuningEntry& entry) {
  if (entry.device.empty() && (entry.vendor.empty() || entry.type.empty())) {
    throw std::invalid_argument("it needs a device, or a vendor and a type");
  }
  const codegen::KernelShape& shape = entry.shape;
  for (const int size : {shape.cells_per_item, shape.work_group, shape.tile[0], shape.tile[1],
                         shape.depth, shape.reduction_groups[0], shape.reduction_groups[1]}) {
    if (size < 1 || size > 65536) throw std::invalid_argument("sizes run from 1 to 65536");
  }
  for (const int size :
       {shape.cells_per_item, shape.reduction_groups[0], shape.reduction_groups[1]}) {
    if (!std::has_single_bit(static_cast<unsigned>(size))) {
      throw std::invalid_argument("cells_per_item and reduction_groups must be powers of 2");
    }
  }
}

TuningEntry entry_from(TuningJson object) {
  TuningEntry entry;
  for_each_member(entry, [&](const char* key, auto& member) {
    if (object.contains(key)) object[key].get_to(member);
    object.erase(key);
  });
  if (!object.empty()) throw std::invalid_argument("unknown key " + object.begin().key());
  check_entry(entry);
  return entry;
}

/// One line for each entry, so that files are easy to compare and merge.
std::string tuning_text(const TuningDatabase& database) {
  const TuningJson unset = "";
  std::string lines;
  for (const TuningEntry& entry : database) {
    TuningJson object;
    for_each_member(entry, [&](const char* key, const auto& member) {
      if (TuningJson(member) != unset) object[key] = member;
    });
    lines += (lines.empty() ? "    " : ",\n    ") +
             object.dump(-1, ' ', false, TuningJson::error_handler_t::replace);
  }
  return fmt::format("{{\n  \"schema_version\": {},\n  \"entries\": [\n{}\n  ]\n}}\n",
                     tuning_schema, lines);
}

/// How many parts of the key the pattern names, or -1 if it does not match.
int match_strength(const KernelKey& pattern, const KernelKey& kernel) {
  // A tile that suits three dimensions is far too small as a single row.
  const bool needs_flat_tile = kernel.storage == "moments" && kernel.lattice.starts_with("D2");
  if (needs_flat_tile && pattern.lattice.empty()) return -1;
  int strength = 0;
  for (const auto part :
       {&KernelKey::lattice, &KernelKey::collision, &KernelKey::storage, &KernelKey::precision}) {
    if ((pattern.*part).empty()) continue;
    if (pattern.*part != kernel.*part) return -1;
    ++strength;
  }
  return strength;
}

}  // namespace

KernelKey kernel_key(const Problem& problem, codegen::Storage storage) {
  return {problem.link_lattice().name,
          problem.physics.flow ? problem.physics.flow->collision : "trt",
          std::string(name_of(storage)), std::string(name_of(problem.setup.method.precision))};
}

TuningEntry entry_for(const Device& device, const KernelKey& kernel,
                      const codegen::KernelShape& shape) {
  return {device.name, device.vendor, device.is_gpu ? "gpu" : "cpu", kernel, shape};
}

TuningDatabase parse_tuning(const std::string& text, const std::string& name) {
  TuningDatabase database;
  std::string place = name;
  try {
    TuningJson document = TuningJson::parse(text);
    if (document.at("schema_version") != tuning_schema) {
      throw std::invalid_argument(fmt::format("schema_version must be {}", tuning_schema));
    }
    for (TuningJson& object : document.at("entries")) {
      place = fmt::format("{}: entry {}", name, database.size() + 1);
      database.push_back(entry_from(std::move(object)));
    }
  } catch (const std::exception& error) {
    std::string_view cause = error.what();
    if (cause.starts_with("[json.")) cause.remove_prefix(cause.find(' ') + 1);
    throw InputError(fmt::format("{}: {}. Correct the file, or delete it and run lbm-bench tune.",
                                 place, cause));
  }
  return database;
}

const TuningDatabase& shipped_tuning() {
  static const TuningDatabase database = parse_tuning(
#include "embedded/tuning.json.inc"
      , "solver/tuning/tuning.json");
  return database;
}

std::optional<std::filesystem::path> user_tuning_file() {
  for (const auto& [variable, suffix] :
       {std::pair{"LBM_TUNING_FILE", ""}, std::pair{"XDG_CONFIG_HOME", "/lbm-solve/tuning.json"},
        std::pair{"HOME", "/.config/lbm-solve/tuning.json"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return std::string(value) + suffix;
  }
  return std::nullopt;
}

TuningDatabase read_tuning(const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::exists(file, error)) return {};
  const std::optional<std::string> text = io::file_content(file);
  if (!text) {
    throw InputError(
        fmt::format("{}: cannot be read. Set LBM_TUNING_FILE to a file that can.", file.string()));
  }
  return parse_tuning(*text, file.string());
}

void save_tuning(const std::filesystem::path& file, const TuningDatabase& entries) {
  TuningDatabase database = read_tuning(file);
  for (const TuningEntry& entry : entries) {
    std::erase_if(database, [&](const TuningEntry& old) {
      return old.device == entry.device && old.kernel == entry.kernel;
    });
    database.push_back(entry);
  }
  io::replace_file(file, tuning_text(database));
}

const TuningEntry* find_tuning(const TuningDatabase& database, TuningScope scope,
                               const Device& device, const KernelKey& kernel) {
  const TuningEntry own = entry_for(device, kernel, {});
  const TuningEntry* best = nullptr;
  int best_strength = -1;
  for (const TuningEntry& entry : database) {
    const bool applies =
        scope == TuningScope::device
            ? entry.device == own.device
            : entry.device.empty() && entry.vendor == own.vendor && entry.type == own.type;
    const int strength = match_strength(entry.kernel, kernel);
    if (applies && strength > best_strength) {
      best = &entry;
      best_strength = strength;
    }
  }
  return best;
}

}  // namespace lbm::solver
