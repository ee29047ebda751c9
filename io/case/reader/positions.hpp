#pragma once

#include "io/case/case.hpp"
#include "io/case/reader/entry.hpp"

// The places within the domain that outputs name.
namespace lbm::io::sections {

/// In cells: a position this near a face or a cell's edge counts as on it.
constexpr double position_slack = 1e-6;

/// A coordinate in cells from the low face.
double cells_from_origin(const Domain& domain, int axis, double coordinate);

std::int64_t layer_holding(const Domain& domain, int axis, double coordinate);
double read_coordinate(const Entry& entry, const Domain& domain, int axis);
Vector3 read_point(const Entry& entry, const Domain& domain);

/// The cells whose centres lie in the region. One too thin to hold a centre takes a single layer.
comm::Box read_region(const Entry& region, const Domain& domain);

}  // namespace lbm::io::sections
