#pragma once

#include <map>
#include <vector>

#include "io/case/case.hpp"

namespace lbm::solver {

struct PlacedBody;

/// The nearest place on any body's surface.
struct Foot {
  int body = 0;
  io::Vector3 offset{};  ///< From the point, in cells.
  io::Vector3 place{};   ///< On the body as the case gives it, where its formulas are evaluated.
};

/// By the probes' points, for those that lie within a cell of a body's surface.
using ProbeFeet = std::map<io::Vector3, Foot>;

ProbeFeet find_probe_feet(const io::Case& setup, const std::vector<PlacedBody>& bodies);

}  // namespace lbm::solver
