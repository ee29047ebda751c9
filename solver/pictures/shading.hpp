#pragma once

#include "solver/geometry/skin.hpp"
#include "solver/pictures/painter.hpp"

// From a body's facets to triangles that look smooth.
namespace lbm::solver {

/// With its edges halved until none is longer, or the facets become too many.
Skin with_short_edges(const Skin& skin, double longest);

/// Three for each facet. A corner's normal and value are means over the facets that meet there
/// without a crease. `values` has a value and its weight for each facet, or is empty.
std::vector<Corner> smooth_corners(const Skin& skin,
                                   std::span<const std::array<double, 2>> values = {});

}  // namespace lbm::solver
