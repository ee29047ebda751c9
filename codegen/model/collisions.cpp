#include "codegen/method.hpp"

namespace lbm::codegen {

std::vector<std::string> collision_names() {
  return {"bgk", "trt", "regularized", "recursive", "cumulant"};
}

std::optional<std::string> lattice_objection(std::string_view collision, std::string_view lattice) {
  if (collision != "cumulant" || lattice == "D2Q9" || lattice == "D3Q27") return std::nullopt;
  return "the cumulant collision needs every velocity of the cube; use D3Q27";
}

std::optional<std::string> storage_objection(std::string_view collision, Storage storage) {
  if (storage == Storage::populations || (collision != "bgk" && collision != "trt")) return {};
  return "this collision keeps moments above second order; use storage: populations";
}

}  // namespace lbm::codegen
