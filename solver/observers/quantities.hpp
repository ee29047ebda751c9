#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/fields/field_file.hpp"
#include "solver/observers/outside_velocity.hpp"

namespace lbm::solver {

/// For a name in output.fields.quantities or output.images.quantity.
int components_of(const std::string& quantity);

/// As a field file holds it: in single precision, unless that would lose something. The flag of
/// solids is "solid".
io::Field field_of(const Problem& problem, const std::string& name, int components);

/// For the device to fill. A field with no type is the flag of solids.
std::vector<Quantity> quantities_of(const RunView& run, const std::vector<io::Field>& fields);

/// The level from which the solver holds the pressure or a scalar; 0 for other quantities.
double offset_of_quantity(const RunView& run, const std::string& name);

/// Reads quantities of the present state at a grid's points, in the case's units.
class QuantityReader {
 public:
  /// Collective, with the same grid on all ranks.
  QuantityReader(const RunView& run, const std::vector<io::Field>& fields,
                 const comm::SampleGrid& grid, bool with_offsets = true);
  QuantityReader(const QuantityReader&) = delete;
  QuantityReader& operator=(const QuantityReader&) = delete;

  /// The points lie in the rank's block.
  QuantityBytes read(const comm::Box& points) const;
  StagedQuantities stage(const comm::Box& points) const;

 private:
  LookOutside look_outside() const;

  RunView run_;
  comm::SampleGrid grid_;
  std::vector<Quantity> quantities_;
  std::optional<OutsideVelocity> outside_;
};

}  // namespace lbm::solver
