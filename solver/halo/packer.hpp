#pragma once

#include "comm/copy_plan.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// Where a route's values lie among some buffers.
struct Placement {
  int buffer = 0;
  std::int64_t offset = 0;  ///< In bytes.
};

/// Copies one side of a plan's routes between a state and buffers, in one launch. A route's values
/// lie one component after another, x fastest.
class Packer {
 public:
  using Side = comm::Region comm::Route::*;

  Packer(const Block& block, const comm::CopyPlan& plan, Side side,
         const std::vector<Placement>& placements);

  /// With the routes one after another in a single buffer.
  Packer(const Block& block, const comm::CopyPlan& plan, Side side);

  void pack(int state, const Buffers& to, cl::Event* done = nullptr);
  void unpack(int state, const Buffers& from, cl::Event* done = nullptr,
              const Events* after = nullptr);

 private:
  const Block& block_;
  std::int64_t cells_ = 0;
  cl::Buffer regions_;
  cl::Buffer components_;
  cl::Buffer indices_;  ///< Of the cells, in a packed layout.
  Kernel kernel_;
};

}  // namespace lbm::solver
