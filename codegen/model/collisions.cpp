#include <stdexcept>

#include "codegen/model/collision.hpp"

namespace lbm::codegen {
namespace {

constexpr std::array collisions{
    Collision{.name = "bgk", .collides = collide_bgk},
    Collision{.name = "trt", .collides = collide_trt},
    Collision{.name = "regularized", .relaxes = relax_at_one_rate, .closes = close_with_nothing},
    Collision{.name = "recursive", .relaxes = relax_at_one_rate, .closes = close_recursively},
    Collision{.name = "cumulant",
              .relaxes = relax_with_bulk_rate_one,
              .closes = close_as_gaussian,
              .needs_tensor_product = true},
};

}  // namespace

const Collision& collision_named(std::string_view name) {
  for (const Collision& collision : collisions) {
    if (collision.name == name) return collision;
  }
  throw std::invalid_argument("no collision is named " + std::string(name));
}

std::vector<std::string> collision_names() {
  std::vector<std::string> names;
  names.reserve(collisions.size());
  for (const Collision& collision : collisions) names.emplace_back(collision.name);
  return names;
}

std::optional<std::string> lattice_objection(std::string_view collision, std::string_view lattice) {
  if (!collision_named(collision).needs_tensor_product ||
      symbolic_lattice(lattice).is_tensor_product()) {
    return std::nullopt;
  }
  return "the " + std::string(collision) + " collision needs all 27 velocities, which " +
         std::string(lattice) + " lacks; use D3Q27, or another collision";
}

std::optional<std::string> storage_objection(std::string_view collision, Storage storage) {
  if (storage == Storage::populations || collision_named(collision).closes != nullptr) {
    return std::nullopt;
  }
  return "the " + std::string(collision) +
         " collision remembers moments above second order, which moment storage drops; use "
         "populations, or the regularized, recursive or cumulant collision";
}

}  // namespace lbm::codegen
