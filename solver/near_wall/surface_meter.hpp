#pragma once

#include "solver/device/relay_buffer.hpp"
#include "solver/measure/reduction.hpp"
#include "solver/near_wall/surface_plan.hpp"
#include "solver/near_wall/wall_model.hpp"

namespace lbm::solver {

/// Where a foot's values lie among those that a SurfaceMeter gives, in its level's lattice units.
struct SurfaceValue {
  static constexpr int density_excess = 0;
  static constexpr int shear = 1;  ///< Three components, in 2D too.
  static constexpr int shear_size = 4;
  static constexpr int fluxes = 5;  ///< Of the scalars as they are held, into the fluid.
};

/// At half a cell from the wall.
inline double y_plus_of(const Problem& problem, double friction_velocity) {
  return friction_velocity / 2 / problem.physics.flow->viscosity();
}

/// Measures at Walls::measured on the device: see codegen/templates/surfaces.cl.
class SurfaceMeter {
 public:
  /// `factors` are the links', and `model` may be null. Does not communicate.
  SurfaceMeter(const Block& block, const Problem& problem, const Walls& walls,
               const SurfacePlan& plan, const LinkTables& tables, cl::Buffer factors,
               const WallModel* model);

  /// Collective. The first row of the factors must be that of the coming step.
  void measure(const comm::World& world);

  // These three take what was last measured.
  std::vector<double> values() const;
  std::vector<io::Vector3> frictions(const comm::World& world) const;  ///< By surface. Collective.
  void add_to_means();

  std::vector<double> means() const;
  std::int64_t samples() const { return window_[0]; }
  std::array<std::int64_t, 2> sampled_steps() const { return {window_[1], window_[2]}; }

  // Collective. The means go on only together with the fields' averages.
  void start(const comm::World& world, const io::Snapshot* same_run);
  void save(const comm::World& world, io::Snapshot& snapshot) const;

 private:
  std::int64_t value_count() const {
    return std::ssize(keys_) * block_.spec().surface_value_count();
  }
  std::vector<double> read(const cl::Buffer& buffer, io::NumberType type) const;

  const Block& block_;
  const WallModel* model_;
  std::vector<std::int64_t> keys_;
  RelayBuffer samples_;
  cl::Buffer factors_, cells_, feet_, terms_, scalars_, order_, values_, sums_;
  std::optional<Reduction> by_surface_;
  std::array<std::int64_t, 3> window_{};  // The samples, and the steps of the first and the last.
};

}  // namespace lbm::solver
