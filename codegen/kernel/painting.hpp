#pragma once

#include "codegen/kernel/interface.hpp"

// The program that draws pictures in 3D. It is the same for every case.
namespace lbm::codegen {

/// Along each axis of a picture's pixel.
constexpr int rays_per_pixel = 2;

/// The usual rays along a side of a Patch.
constexpr int patch_side = 16;

constexpr int palette_size = 256;
constexpr std::int64_t cubes_at_a_time = 1 << 23;

Declarations painting_structs();
Declarations painting_signatures();
std::string painting_program();

}  // namespace lbm::codegen
