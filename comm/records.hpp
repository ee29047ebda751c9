#pragma once

#include <cstring>
#include <numeric>
#include <string>
#include <type_traits>
#include <vector>

#include "comm/world.hpp"

// Lists of plain structs between ranks, for set-up. Both calls are collective.
namespace lbm::comm {

/// Every rank's records, in rank order, on every rank.
template <typename Record>
std::vector<Record> gather_records(const std::vector<Record>& own, const World& world) {
  static_assert(std::is_trivially_copyable_v<Record>);
  const auto* first = reinterpret_cast<const char*>(own.data());
  std::vector<Record> all;
  for (const std::string& bytes : world.gather({first, first + own.size() * sizeof(Record)})) {
    if (bytes.empty()) continue;
    const std::size_t known = all.size();
    all.resize(known + bytes.size() / sizeof(Record));
    std::memcpy(static_cast<void*>(&all[known]), bytes.data(), bytes.size());
  }
  return all;
}

/// Sends each rank its list, and returns what all ranks sent to this one.
template <typename Record>
std::vector<Record> deliver_records(const std::vector<std::vector<Record>>& by_rank,
                                    const World& world) {
  static_assert(std::is_trivially_copyable_v<Record>);
  std::vector<Record> sent;
  std::vector<int> sent_counts;
  std::vector<int> sent_starts;
  for (const std::vector<Record>& records : by_rank) {
    sent_starts.push_back(static_cast<int>(sent.size()));
    sent_counts.push_back(static_cast<int>(records.size()));
    sent.insert(sent.end(), records.begin(), records.end());
  }
  std::vector<int> counts(world.size());
  MPI_Alltoall(sent_counts.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, world.communicator());
  std::vector<int> starts(world.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<Record> received(starts.back() + counts.back());
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(sizeof(Record), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Alltoallv(sent.data(), sent_counts.data(), sent_starts.data(), type, received.data(),
                counts.data(), starts.data(), type, world.communicator());
  MPI_Type_free(&type);
  return received;
}

}  // namespace lbm::comm
