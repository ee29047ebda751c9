#pragma once

#include <deque>

#include "io/checkpoint/arrays.hpp"
#include "solver/device/phase_clock.hpp"
#include "solver/device/relay_buffer.hpp"
#include "solver/openings/circuit.hpp"
#include "solver/openings/pressure_plan.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// A block's fitted pressures and Windkessels on the device: see codegen/templates/openings.cl.
class PressureOpenings {
 public:
  /// Does not communicate.
  PressureOpenings(const Block& block, const Problem& problem, const Walls& walls,
                   const PressurePlan& plan, const LinkTables& tables, const cl::Buffer& factors);

  /// Takes over the Windkessels of `same_run`, or starts them at the initial pressure.
  void start(const io::Snapshot* same_run);

  /// Gives their compliances these pressures instead, in the case's units.
  void fill_windkessels(const std::vector<double>& pressures);

  /// At the block's step.
  const Circuit& circuit();

  /// For a kernel that takes the samples of this block's cells, and how many those are.
  const Arguments& sampling() const { return sampling_; }
  std::int64_t sampled_cells() const { return samples_.made(); }

  /// Writes the increments of the step that starts from the present state, from its samples.
  /// Collective.
  void apply(const comm::World& world, std::int64_t factor_row, const cl::Buffer& increments,
             PhaseClock* clock);

  /// A Windkessel's state, in lattice units. One that lies on another level has none.
  struct WindkesselState {
    double stored = 0;    ///< In the compliance at present, beyond what the circuit foresees.
    double pressure = 0;  ///< In the step that was last applied, above the circuit's base.
  };

  /// Collective. For each of the circuit's outlets.
  std::vector<std::optional<WindkesselState>> read_windkessels(const comm::World& world) const;

  /// Collective.
  void save(const comm::World& world, io::Snapshot& snapshot);

 private:
  void write_stored(const std::vector<double>& stored) const;
  void share_volumes(const comm::World& world) const;

  const Block& block_;
  const Problem& problem_;
  Circuit circuit_;
  RelayBuffer samples_;
  std::vector<int> first_ranks_;            // For each outlet.
  std::vector<std::int64_t> first_groups_;  // For each outlet, and then the end of their groups.
  std::int64_t groups_ = 0;
  bool shares_windkessel_;
  std::deque<cl::Buffer> tables_;
  cl::Buffer volumes_, states_;
  Arguments sampling_;
  std::array<Kernel, 2> fit_;
  Kernel settle_;
};

}  // namespace lbm::solver
