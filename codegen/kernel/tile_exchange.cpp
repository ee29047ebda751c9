#include "codegen/kernel/tile_exchange.hpp"

#include <fmt/format.h>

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
Placeholders tile_exchange(const KernelSpec& spec) {
  const int lanes = spec.shape.cells_per_item;
  const std::size_t widest = 16 / real_bytes(spec.format.precision);
  const char* real = spec.format.precision == Precision::f64 ? "double" : "float";
  std::string declare;
  std::string send;
  std::string receive;
  std::vector<std::vector<std::string>> arrived(spec.format.lattices[0]->size(),
                                                std::vector<std::string>(lanes));
  int parcel = 0;
  for (const auto& [sender, transfers] : transfers_of(spec)) {
    for (std::size_t first = 0; first < transfers.size();) {
      const auto size =
          static_cast<int>(std::bit_floor(std::min(widest, transfers.size() - first)));
      const std::string name = fmt::format("parcel_{}", parcel);
      std::vector<std::string> contents;
      for (int i = 0; i < size; ++i) {
        const Transfer& transfer = transfers[first++];
        contents.push_back(
            lane_of(fmt::format("f[{}]", transfer.direction), transfer.from_lane, lanes));
        arrived[transfer.direction][transfer.to_lane] =
            sender == 0 ? contents.back() : lane_of(name, i, size);
      }
      if (sender == 0) continue;
      const std::string type = size == 1 ? real : real + std::to_string(size);
      declare += fmt::format("  local {} passing_{}[PLACES];\n", type, parcel);
      send += fmt::format("      passing_{}[place] = ({})({});\n", parcel, type,
                          fmt::join(contents, ", "));
      receive += fmt::format("      const {} {} = passing_{}[place {} {}];\n", type, name, parcel,
                             sender < 0 ? '-' : '+', std::abs(sender));
      ++parcel;
    }
  }
  for (std::size_t q = 0; q < arrived.size(); ++q) {
    receive += fmt::format("      arrived[{}] = (realv)({});\n", q, fmt::join(arrived[q], ", "));
  }
  for (std::string* text : {&declare, &send, &receive}) text->pop_back();
  return {{"declare_passing", declare}, {"send", send}, {"receive", receive}};
}

}  // namespace lbm::codegen
