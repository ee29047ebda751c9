#pragma once

#include "io/fields/field_file.hpp"
#include "solver/observers/observer.hpp"

// A field over the whole of one level's grid, on every rank, in the case's units and the order of
// a field file. Both are collective, and throw a SharedFailure for an unknown name.
namespace lbm::solver {

struct WholeField {
  io::Field field;
  comm::Index3 cells{};
  Bytes values;
};

WholeField read_whole_field(const RunView& run, const std::string& name, int level);

/// The velocity, the pressure or a scalar. Its lattice becomes the equilibrium of the new values
/// and its other present ones. Other levels get them by interpolation. The fluid within a moving
/// body keeps its velocity, and takes the mean change of the others.
void set_whole_field(const RunView& run, const std::string& name, int level,
                     std::span<const double> values);

}  // namespace lbm::solver
