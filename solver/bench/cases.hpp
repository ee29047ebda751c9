#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/case/case.hpp"
#include "solver/bench/request.hpp"

namespace lbm::solver {

/// One combination from a request's lists. What is empty is left to the case.
struct Variant {
  std::string lattice;
  std::string collision;
  std::string precision;
  std::string storage;
  std::int64_t size = 0;  ///< 0 with a case file.

  int dimensions() const { return lattice.starts_with("D2") ? 2 : 3; }
  comm::Index3 cells() const { return {size, size, dimensions() == 3 ? size : 1}; }
  std::string name() const;
};

/// The sizes to take where the request gives none.
struct DefaultSizes {
  std::vector<std::int64_t> flat;
  std::vector<std::int64_t> solid;
};

/// One size, large enough that the device's memory sets the speed.
DefaultSizes saturating_size(const Device& device);

/// With the lattice slowest and then the size, so that neighbours have the same walls.
std::vector<Variant> variants_of(const BenchRequest& request, const DefaultSizes& defaults);

/// The lid-driven cavity at a relaxation time of 0.6, starting from a vortex. A periodic y axis
/// takes the lid away. Throws InputError.
io::Case cavity_case(const BenchRequest& request, const Variant& variant, const comm::Index3& cells,
                     const std::array<bool, 3>& periodic = {});

/// The request's case file, or else the cavity. Throws InputError.
io::Case bench_case(const BenchRequest& request, const Variant& variant);

}  // namespace lbm::solver
