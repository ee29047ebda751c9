#include "solver/conduction/contact_plan.hpp"

#include <unordered_map>

namespace lbm::solver {

ContactPlan plan_contacts(const Problem& problem, const Walls& walls, const comm::World& world) {
  if (!walls.conductors) return {};
  const comm::Box domain{{}, problem.setup.domain.cells};
  const codegen::Lattice& axes = codegen::scalar_lattice(problem.physics.dimensions);
  std::vector<comm::Relay::Wish> wishes;
  std::unordered_map<std::int64_t, std::uint32_t> numbers;
  const auto wish_for = [&](const comm::Index3& cell, int direction, int scalar) {
    const std::int64_t key =
        (domain.index_of(cell) * axes.size() + direction) * std::ssize(problem.physics.scalars) +
        scalar;
    const auto [known, is_new] = numbers.try_emplace(key, wishes.size());
    if (is_new) wishes.push_back({key, problem.decomposition.owner(cell)});
    return known->second;
  };
  ContactPlan plan;
  std::unordered_map<std::int64_t, const ContactEnd*> ends;
  for (const ContactEnd& end : walls.conductors->contacts) {
    const comm::Index3 cell = walls.block.cell_at(end.cell);
    const std::uint32_t own = wish_for(cell, end.direction, end.scalar);
    ends[wishes[own].key] = &end;
    comm::Index3 next = comm::moved(cell, axes.velocities[end.direction]);
    const bool wraps = problem.setup.domain.periodic[(end.direction - 1) / 2];
    if (wraps) next = comm::wrapped(next, domain.high);
    // An end that is joined to itself passes nothing.
    const bool has_other = domain.contains(next) && problem.holds(next);
    plan.slots.push_back(
        {own, has_other ? wish_for(next, codegen::opposite(end.direction), end.scalar) : own});
  }
  plan.offers = comm::Relay(wishes, world);
  for (auto& pair : plan.slots) {
    for (std::uint32_t& slot : pair) slot = static_cast<std::uint32_t>(plan.offers.slot_of(slot));
  }
  for (const std::int64_t key : plan.offers.made()) plan.ends.push_back(ends[key]);
  return plan;
}

}  // namespace lbm::solver
