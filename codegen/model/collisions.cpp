#include <stdexcept>

#include "codegen/model/collision.hpp"

namespace lbm::codegen {
namespace {

constexpr std::array collisions{
    Collision{.name = "bgk", .population_operator = collide_bgk},
    Collision{.name = "trt", .population_operator = collide_trt, .has_two_rates = true},
    Collision{
        .name = "regularized", .relaxation = relax_at_one_rate, .closure = close_with_nothing},
    Collision{.name = "recursive", .relaxation = relax_at_one_rate, .closure = close_recursively},
    Collision{.name = "cumulant",
              .relaxation = relax_with_bulk_rate_one,
              .closure = close_as_gaussian,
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

bool has_two_rates(std::string_view collision) { return collision_named(collision).has_two_rates; }

bool has_closure(std::string_view collision) {
  return collision_named(collision).closure != nullptr;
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
  if (storage == Storage::populations || has_closure(collision)) {
    return std::nullopt;
  }
  return "the " + std::string(collision) +
         " collision remembers moments above second order, which moment storage drops; use "
         "populations, or the regularized, recursive or cumulant collision";
}

}  // namespace lbm::codegen
