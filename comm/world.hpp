#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "comm/exact_sum.hpp"

namespace lbm::comm {

/// Keeps MPI initialised for its lifetime, unless the program has seen to that itself.
class Session {
 public:
  /// Sets the defaults that we need of Open MPI. For a program that initialises MPI itself.
  static void prepare();

  Session();
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

 private:
  int was_initialised_ = 0;
};

/// The ranks of a run, and what they do together. Cheap to copy; it does not own its communicator.
class World {
 public:
  /// Collective.
  explicit World(MPI_Comm communicator = MPI_COMM_WORLD);

  MPI_Comm communicator() const { return communicator_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  int node_rank() const { return node_rank_; }
  int node_size() const { return node_size_; }
  int node_count() const { return node_count_; }

  void barrier() const;
  std::int64_t sum(std::int64_t value) const;
  std::int64_t min(std::int64_t value) const;
  std::int64_t max(std::int64_t value) const;
  double max(double value) const;  ///< NaN if any rank has NaN.
  bool any(bool value) const;
  void sum(std::span<ExactSum> sums) const;
  void sum(std::span<std::int64_t> values) const;

  /// Each value is one rank's, and +0 on the others; all ranks get every bit of it.
  void share(std::vector<double>& values) const;
  void share(std::span<std::byte> bytes) const;

  /// Leaves the largest of each on the root.
  void max_on_root(std::span<std::int64_t> values) const;
  void broadcast(std::string& text, int from = 0) const;

  /// Every rank's text, in rank order, on every rank.
  std::vector<std::string> gather(const std::string& text) const;

  /// Runs `work`, which must not communicate. If it throws on any rank, every rank throws a
  /// SharedFailure with the first such rank's message and status, so that nobody is left waiting.
  void together(const std::function<void()>& work) const;

 private:
  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 1;
  int node_rank_ = 0;
  int node_size_ = 1;
  int node_count_ = 1;
};

}  // namespace lbm::comm
