#include "codegen/kernel/tile_exchange.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

namespace lbm::codegen {
namespace {

struct Transfer {
  int direction = 0;
  int from_lane = 0;
  int to_lane = 0;
};

// By the sender's place relative to the receiver's; 0 is the item itself.
std::map<int, std::vector<Transfer>> transfers_of(const KernelSpec& spec) {
  const Lattice& lattice = *spec.format.lattices[0];
  const Tile tile = tile_of(spec);
  const int lanes = spec.shape.cells_per_item;
  std::map<int, std::vector<Transfer>> transfers;
  for (int q = 0; q < lattice.size(); ++q) {
    const Velocity& c = lattice.velocities[q];
    for (int lane = 0; lane < lanes; ++lane) {
      const int from = lane - c[0];
      const int column = from < 0 ? -1 : from / lanes;
      const int sender = column - c[1] * tile.ring_rows * (tile.columns + 2);
      transfers[sender].push_back({q, from - column * lanes, lane});
    }
  }
  return transfers;
}

std::string lane_of(const std::string& vector, int lane, int lanes) {
  return lanes == 1 ? vector : fmt::format("{}.s{:x}", vector, lane);
}

/// For each population, what stands in each lane.
using LaneTexts = std::vector<std::vector<std::string>>;

std::string assignments(std::string_view array, const LaneTexts& lanes) {
  std::string text;
  for (std::size_t q = 0; q < lanes.size(); ++q) {
    text += fmt::format("{}[{}] = (realv)({});\n", array, q, fmt::join(lanes[q], ", "));
  }
  return text;
}

}  // namespace

Tile tile_of(const KernelSpec& spec) {
  const bool has_rows = spec.layout.dimensions == 3;
  return {spec.shape.tile[0] / spec.shape.cells_per_item, has_rows ? spec.shape.tile[1] : 1,
          has_rows ? 1 : 0};
}

int passed_values(const KernelSpec& spec) {
  int count = 0;
  for (const auto& [sender, transfers] : transfers_of(spec)) {
    if (sender != 0) count += static_cast<int>(transfers.size());
  }
  return count;
}

// What goes to one neighbour travels in parcels of up to 16 bytes, one instruction each way.
// Parcels of one size share an array, and so one address.
Placeholders tile_exchange(const KernelSpec& spec) {
  const int lanes = spec.shape.cells_per_item;
  const std::size_t widest = 16 / real_bytes(spec.format.precision);
  const std::string real = spec.real_name();
  const auto type_of = [&](int size) { return size == 1 ? real : real + std::to_string(size); };
  LaneTexts arrived(spec.format.lattices[0]->size(), std::vector<std::string>(lanes));
  LaneTexts sent = arrived;
  std::map<int, int, std::greater<>> parcels_of_size;  // The widest first, so that none is padded.
  Placeholders text;
  for (const auto& [sender, transfers] : transfers_of(spec)) {
    for (std::size_t first = 0; first < transfers.size();) {
      const auto size =
          static_cast<int>(std::bit_floor(std::min(widest, transfers.size() - first)));
      const int slot = sender == 0 ? 0 : parcels_of_size[size]++;
      const std::string array = fmt::format("passing->of_{}[{}]", size, slot);
      const std::string parcel = fmt::format("parcel_{}_{}", size, slot);
      std::vector<std::string> contents;
      for (int i = 0; i < size; ++i) {
        const auto [q, from_lane, to_lane] = transfers[first++];
        contents.push_back(lane_of(fmt::format("f[{}]", q), from_lane, lanes));
        arrived[q][to_lane] = sender == 0 ? contents.back() : lane_of(parcel, i, size);
        sent[q][from_lane] = sender == 0 ? contents.back() : lane_of(array + "[place]", i, size);
      }
      if (sender == 0) continue;
      text["send"] += fmt::format("      {}[place] = ({})({});\n", array, type_of(size),
                                  fmt::join(contents, ", "));
      text["receive"] += fmt::format("    const {} {} = {}[place {} {}];\n", type_of(size), parcel,
                                     array, sender < 0 ? '-' : '+', std::abs(sender));
    }
  }
  for (const auto& [size, count] : parcels_of_size) {
    text["declare_passing"] += fmt::format("  {} of_{}[{}][PLACES];\n", type_of(size), size, count);
  }
  text["receive"] += assignments("    arrived", arrived);
  text["recall"] = assignments("      sent", sent);
  for (auto& [key, lines] : text) lines.pop_back();
  return text;
}

}  // namespace lbm::codegen
