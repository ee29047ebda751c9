#pragma once

namespace lbm::codegen {

/// A kinematic viscosity that depends on the shear rate, which is the root of 2 S:S.
struct ShearLaw {
  enum class Model { power_law, carreau_yasuda };
  Model model = Model::power_law;

  /// The power law's consistency, or Carreau and Yasuda's viscosity at rest.
  double scale = 1;
  double index = 1;

  double min = 0;  ///< These two bound the power law.
  double max = 0;

  double infinite_shear = 0;  ///< These three are Carreau and Yasuda's.
  double time = 0;
  double sharpness = 2;

  double at(double shear_rate) const;

  /// The same fluid, where these are the units.
  ShearLaw in_units(double viscosity_unit, double time_unit) const;

  /// In lattice units. A cell knows the product of its shear rate and its relaxation time, which
  /// Smagorinsky's `mixing_area` adds to. From that, some passes of Newton's method find the rate.
  double shear_rate_from(double product, double mixing_area, int passes) const;

  /// The fewest that give the viscosity to five digits in any cell.
  int passes_needed(double mixing_area) const;
};

}  // namespace lbm::codegen
