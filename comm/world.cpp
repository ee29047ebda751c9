#include "comm/world.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <new>
#include <numeric>

#include "comm/failure.hpp"

namespace lbm::comm {
namespace {

constexpr std::int64_t longest_message = std::int64_t{1} << 30;

std::int64_t reduced(std::int64_t value, MPI_Op operation, MPI_Comm communicator) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, communicator);
  return value;
}

}  // namespace

void Session::prepare() {
  // Without mpirun, Open MPI would otherwise need ssh on PATH.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // Such runs would also share one temporary folder, and remove it under each other as they end.
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) {
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  }
  // A rank that waits must leave its core to other ranks, and to a CPU device's threads.
  setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
}

Session::Session() {
  prepare();
  MPI_Initialized(&was_initialised_);
  int provided = 0;
  if (was_initialised_ == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
}

Session::~Session() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (was_initialised_ == 0 && has_ended == 0) MPI_Finalize();
}

World::World(MPI_Comm communicator) : communicator_(communicator) {
  MPI_Comm_rank(communicator_, &rank_);
  MPI_Comm_size(communicator_, &size_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &node_rank_);
  MPI_Comm_size(node, &node_size_);
  MPI_Comm_free(&node);
  node_count_ = static_cast<int>(sum(node_rank_ == 0 ? 1 : 0));
}

void World::barrier() const { MPI_Barrier(communicator_); }

std::int64_t World::sum(std::int64_t value) const { return reduced(value, MPI_SUM, communicator_); }

std::int64_t World::min(std::int64_t value) const { return reduced(value, MPI_MIN, communicator_); }

std::int64_t World::max(std::int64_t value) const { return reduced(value, MPI_MAX, communicator_); }

double World::max(double value) const {
  // MPI_MAX may drop a NaN, or keep it on some ranks only.
  std::array<double, 2> largest{std::isnan(value) ? 0 : value, std::isnan(value) ? 1.0 : 0.0};
  MPI_Allreduce(MPI_IN_PLACE, largest.data(), 2, MPI_DOUBLE, MPI_MAX, communicator_);
  return largest[1] > 0 ? std::nan("") : largest[0];
}

bool World::any(bool value) const { return max(std::int64_t{value ? 1 : 0}) != 0; }

void World::sum(std::span<ExactSum> sums) const {
  std::vector<std::int64_t> limbs;
  for (ExactSum& term : sums) {
    term.normalise();
    limbs.insert(limbs.end(), term.limbs.begin(), term.limbs.end());
  }
  sum(limbs);
  auto next = limbs.begin();
  for (ExactSum& total : sums) {
    for (std::int64_t& limb : total.limbs) limb = *next++;
    total.normalise();
  }
}

void World::sum(std::span<std::int64_t> values) const {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM,
                communicator_);
}

void World::share(std::vector<double>& values) const {
  share(std::as_writable_bytes(std::span(values)));
}

void World::share(std::span<std::byte> bytes) const {
  for (std::int64_t start = 0; size_ > 1 && start < std::ssize(bytes); start += longest_message) {
    MPI_Allreduce(MPI_IN_PLACE, &bytes[start],
                  static_cast<int>(std::min(longest_message, std::ssize(bytes) - start)), MPI_BYTE,
                  MPI_BOR, communicator_);
  }
}

void World::max_on_root(std::span<std::int64_t> values) const {
  MPI_Reduce(is_root() ? MPI_IN_PLACE : values.data(), is_root() ? values.data() : nullptr,
             static_cast<int>(values.size()), MPI_INT64_T, MPI_MAX, 0, communicator_);
}

void World::broadcast(std::string& text, int from) const {
  auto length = static_cast<std::int64_t>(text.size());
  MPI_Bcast(&length, 1, MPI_INT64_T, from, communicator_);
  text.resize(length);
  for (std::int64_t start = 0; start < length; start += longest_message) {
    MPI_Bcast(text.data() + start, static_cast<int>(std::min(longest_message, length - start)),
              MPI_CHAR, from, communicator_);
  }
}

std::vector<std::string> World::gather(const std::string& text) const {
  const auto length = static_cast<int>(text.size());
  std::vector<int> lengths(size_);
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, communicator_);
  std::vector<int> starts(size_);
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(starts.back() + lengths.back(), '\0');
  MPI_Allgatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(),
                 MPI_CHAR, communicator_);
  std::vector<std::string> texts(size_);
  for (int rank = 0; rank < size_; ++rank) texts[rank] = joined.substr(starts[rank], lengths[rank]);
  return texts;
}

void World::together(const std::function<void()>& work) const {
  std::string message;
  ExitStatus status = ExitStatus::failed;
  bool failed = true;
  try {
    work();
    failed = false;
  } catch (const Failure& failure) {
    message = failure.what();
    status = failure.status();
  } catch (const std::bad_alloc&) {
    message = "Rank " + std::to_string(rank_) +
              " ran out of host memory. Ask for more memory, or spread the case over more nodes.";
  } catch (const std::exception& error) {
    message = error.what();
  }
  const auto first = static_cast<int>(min(failed ? rank_ : size_));
  if (first == size_) return;
  broadcast(message, first);
  const std::int64_t code = sum(rank_ == first ? static_cast<std::int64_t>(status) : 0);
  throw SharedFailure(message, static_cast<ExitStatus>(code));
}

}  // namespace lbm::comm
