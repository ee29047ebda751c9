#pragma once

#include "io/case/duct_end.hpp"

namespace lbm::solver {

/// The speed of developed laminar flow through a duct's end, with a mean of 1. It is the same all
/// along the normal.
struct EndProfile {
  io::Formula speed;
  double peak = 1;
};

EndProfile developed_profile_of(const io::DuctEnd& end, int dimensions);

}  // namespace lbm::solver
