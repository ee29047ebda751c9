#pragma once

namespace lbm::solver {

/// The size of each lattice unit in the case's units: multiply on the way out, divide on the way
/// in. In 2D, extensive quantities are per unit depth.
struct Units {
  int dimensions = 3;
  double length = 1;
  double time = 1;
  double density = 1;
  double pressure_level = 0;  ///< What the rest density stands for.
  double force_level = 0;     ///< The pressure that exerts no force.

  double velocity() const { return length / time; }
  double acceleration() const { return velocity() / time; }
  double diffusivity() const { return length * velocity(); }
  double area() const { return dimensions == 3 ? length * length : length; }
  double volume() const { return area() * length; }
  double mass() const { return density * volume(); }
  double force() const { return mass() * acceleration(); }
  double torque() const { return force() * length; }
  double flow_rate() const { return volume() / time; }

  /// The gauge pressure of a unit excess of lattice density.
  double pressure() const { return density * velocity() * velocity() / 3; }
  double density_excess(double at_pressure) const {
    return (at_pressure - pressure_level) / pressure();
  }
};

}  // namespace lbm::solver
