// The text is one line for each key: its dotted path in quotes, a colon and the value.
#include <fmt/format.h>
#include <xxhash.h>

#include <fstream>
#include <memory>

#include "comm/failure.hpp"
#include "io/case/reader/read_case.hpp"
#include "io/case/text/words.hpp"

namespace lbm::io {
namespace {

std::map<std::string, std::string> physics_by_key(const std::string& physics) {
  std::map<std::string, std::string> values;
  for (const std::string_view line : text::split(physics, '\n')) {
    std::size_t end = 1;
    while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
    if (end + 3 <= line.size()) values.emplace(line.substr(1, end - 1), line.substr(end + 3));
  }
  return values;
}

void add_to_hash(XXH3_state_t& state, const std::filesystem::path& file, const std::string& place) {
  std::ifstream in(file, std::ios::binary);
  std::string piece(1 << 20, '\0');
  while (in) {
    in.read(piece.data(), static_cast<std::streamsize>(piece.size()));
    XXH3_64bits_update(&state, piece.data(), in.gcount());
  }
  if (!in.eof()) {
    throw InputError(fmt::format("{}: cannot read {}; put it back", place, file.string()));
  }
}

}  // namespace

std::string content_hash(const Case& setup, const std::string& key) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  const std::string place = setup.place_of(key);
  const std::filesystem::path& named = setup.input_files.at(key);
  if (std::error_code error; !is_directory(named, error)) add_to_hash(*state, named, place);
  if (const auto data = setup.data_files.find(key); data != setup.data_files.end()) {
    for (const std::filesystem::path& file : data->second) add_to_hash(*state, file, place);
  }
  return fmt::format("content {:016x}", XXH3_64bits_digest(state.get()));
}

std::string content_hash(const VoxelArray& array) {
  return fmt::format("{} x {} x {} of {}, content {:016x}", array.cells[0], array.cells[1],
                     array.cells[2], array.type.name(),
                     XXH3_64bits(array.values.data(), array.values.size()));
}

std::string physics_of(const Case& setup) {
  std::string result;
  for (const auto& [key, value] : setup.physics) {
    result += fmt::format("{}: {}\n", text::in_quotes(key),
                          setup.input_files.contains(key) ? content_hash(setup, key) : value);
  }
  return result;
}

std::vector<std::string> physics_changes(const std::string& before, const std::string& now) {
  auto old_values = physics_by_key(before);
  auto new_values = physics_by_key(now);
  for (const auto& entry : old_values) new_values.try_emplace(entry.first, "not given");
  std::vector<std::string> changes;
  for (const auto& [key, value] : new_values) {
    const std::string& old_value = old_values.try_emplace(key, "not given").first->second;
    if (value == old_value) continue;
    changes.push_back(fmt::format("{}: was {}, is now {}", key, old_value, value));
  }
  return changes;
}

}  // namespace lbm::io
