#include <algorithm>
#include <map>
#include <stdexcept>

#include "codegen/model/symbolic_lattice.hpp"

namespace lbm::codegen {
namespace {

using GiNaC::ex;

struct Definition {
  std::string_view name;
  int dimensions;
  std::vector<int> shells;  // The squared lengths of its velocities.
  int inverse_cs2 = 0;      // Given for a scalar lattice, which has too few conditions to fix it.
};

const std::vector<Definition>& definitions() {
  static const std::vector<Definition> table{{"D2Q9", 2, {0, 1, 2}},  {"D3Q15", 3, {0, 1, 3}},
                                             {"D3Q19", 3, {0, 1, 2}}, {"D3Q27", 3, {0, 1, 2, 3}},
                                             {"D2Q5", 2, {0, 1}, 3},  {"D3Q7", 3, {0, 1}, 4}};
  return table;
}

int squared_length(const Velocity& c) { return c[0] * c[0] + c[1] * c[1] + c[2] * c[2]; }

std::vector<Velocity> velocities_of(const Definition& definition) {
  std::vector<Velocity> velocities{{0, 0, 0}};
  for (const int shell : definition.shells) {
    // Codes above 13 are those whose last nonzero component is positive.
    for (int code = 14; code < 27; ++code) {
      const Velocity c{code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
      if (squared_length(c) != shell || (definition.dimensions == 2 && c[2] != 0)) continue;
      velocities.push_back(c);
      velocities.push_back({-c[0], -c[1], -c[2]});
    }
  }
  return velocities;
}

ex gaussian_moment(const Exponents& exponents, const ex& cs2) {
  ex moment = 1;
  for (const int power : exponents) {
    for (int factor = power - 1; factor > 0; factor -= 2) moment *= factor * cs2;
  }
  return moment;
}

// One weight per shell, from as many of a Gaussian's even moments as there are shells.
void solve_weights(const Definition& definition, SymbolicLattice& lattice) {
  std::map<int, GiNaC::symbol> weight_of_shell;
  GiNaC::lst unknowns;
  for (const int shell : definition.shells) unknowns.append(weight_of_shell[shell]);
  const GiNaC::symbol cs2;
  const auto defect = [&](const Exponents& exponents) {
    ex sum = -gaussian_moment(exponents, cs2);
    for (const Velocity& c : lattice.velocities) {
      sum += weight_of_shell[squared_length(c)] * monomial(c, exponents);
    }
    return sum;
  };

  const std::array<Exponents, 4> conditions{{{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {2, 2, 2}}};
  GiNaC::lst equations;
  for (std::size_t i = 0; i < definition.shells.size(); ++i) {
    equations.append(defect(conditions.at(i)) == 0);
  }
  const ex weights = GiNaC::lsolve(equations, unknowns);

  // Fourth-order isotropy fixes the sound speed of a flow lattice.
  lattice.cs2 = definition.inverse_cs2 != 0
                    ? ex(GiNaC::numeric(1, definition.inverse_cs2))
                    : GiNaC::lsolve((defect({4, 0, 0}).subs(weights) / cs2).expand() == 0, cs2);
  lattice.sound_speed_squared = GiNaC::ex_to<GiNaC::numeric>(lattice.cs2).to_double();
  for (const Velocity& c : lattice.velocities) {
    const ex weight = ex(weight_of_shell[squared_length(c)]).subs(weights).subs(cs2 == lattice.cs2);
    lattice.exact_weights.push_back(weight);
    lattice.weights.push_back(GiNaC::ex_to<GiNaC::numeric>(weight).to_double());
  }
}

std::vector<SymbolicLattice> derive_all() {
  std::vector<SymbolicLattice> lattices;
  for (const Definition& definition : definitions()) {
    SymbolicLattice& lattice = lattices.emplace_back();
    lattice.name = definition.name;
    lattice.dimensions = definition.dimensions;
    lattice.velocities = velocities_of(definition);
    solve_weights(definition, lattice);
  }
  return lattices;
}

}  // namespace

const SymbolicLattice& symbolic_lattice(std::string_view name) {
  static const std::vector<SymbolicLattice> lattices = derive_all();
  for (const SymbolicLattice& lattice : lattices) {
    if (lattice.name == name) return lattice;
  }
  throw std::invalid_argument("no lattice is named " + std::string(name));
}

const Lattice& lattice_named(std::string_view name) { return symbolic_lattice(name); }

const Lattice& scalar_lattice(int dimensions) {
  return lattice_named(dimensions == 2 ? "D2Q5" : "D3Q7");
}

std::vector<std::string> flow_lattice_names() {
  std::vector<std::string> names;
  for (const Definition& definition : definitions()) {
    if (definition.inverse_cs2 == 0) names.emplace_back(definition.name);
  }
  return names;
}

int Lattice::index_of(const Velocity& velocity) const {
  const auto found = std::find(velocities.begin(), velocities.end(), velocity);
  return found == velocities.end() ? -1 : static_cast<int>(found - velocities.begin());
}

int monomial(const Velocity& velocity, const Exponents& exponents) {
  int product = 1;
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < exponents[axis]; ++i) product *= velocity[axis];
  }
  return product;
}

std::vector<Exponents> moments_of_order(int dimensions, int lowest, int highest) {
  std::vector<Exponents> moments;
  for (int order = lowest; order <= highest; ++order) {
    for (int x = 2; x >= 0; --x) {
      for (int y = 2; y >= 0; --y) {
        const int z = order - x - y;
        if (z >= 0 && z <= (dimensions == 3 ? 2 : 0)) moments.push_back({x, y, z});
      }
    }
  }
  return moments;
}

}  // namespace lbm::codegen
