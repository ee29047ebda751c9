#include "solver/conduction/contacts.hpp"

#include "solver/boundary/scalar_rules.hpp"

namespace lbm::solver {
namespace {

codegen::Table table_of_ends(const Block& block, const Problem& problem, const Walls& walls,
                             const ContactPlan& plan) {
  const codegen::Lattice& axes = codegen::scalar_lattice(problem.physics.dimensions);
  const codegen::KernelSpec& spec = block.spec();
  codegen::Table table = block.program.table("ContactEnd");
  const ContactEnd none{.direction = 1};
  for (const ContactEnd* known : plan.ends) {
    const ContactEnd& end = known != nullptr ? *known : none;
    table.add(
        {{"own", end.own},
         {"other", end.other},
         {"back", end.back},
         {"conductance", end.conductance},
         {"cell", layout_index(walls, spec.layout, end.cell)},
         {"behind", end.other == 0 ? 0
                                   : layout_index(walls, spec.layout, end.cell,
                                                  comm::reversed(axes.velocities[end.direction]))},
         {"population", spec.format.first_population(end.scalar + (problem.physics.flow ? 1 : 0)) +
                            end.direction}});
  }
  return table;
}

std::vector<double> capacities_of_media(const io::Case& setup) {
  std::vector<double> capacities;
  for (int medium = 0; medium <= std::ssize(setup.bodies); ++medium) {
    for (std::size_t scalar = 0; scalar < setup.scalars.size(); ++scalar)
      capacities.push_back(capacity_of(setup, medium, scalar));
  }
  return capacities;
}

}  // namespace

Contacts::Contacts(const Block& block, const Problem& problem, const Walls& walls,
                   const ContactPlan& plan, const LinkTables& tables)
    : block_(block),
      count_(std::ssize(plan.slots)),
      offers_(block.context, plan.offers, std::int64_t{2} * io::size_of(block.real())),
      ends_(block.context.upload(table_of_ends(block, problem, walls, plan).bytes())),
      capacities_(
          block.context.upload(to_bytes(capacities_of_media(problem.setup), block.real()))) {
  codegen::Table contacts = block.program.table("Contact");
  for (std::size_t i = 0; i < plan.slots.size(); ++i) {
    contacts.add({{"over_capacity", 1 / walls.conductors.value().contacts[i].capacity},
                  {"own", plan.slots[i][0]},
                  {"other", plan.slots[i][1]},
                  {"link", tables.contacts[i]}});
  }
  contacts_ = block.context.upload(contacts.bytes());
  for (int state = 0; state < 2; ++state)
    offer_[state] = block.kernel(
        "offer_contacts",
        {{"count", offers_.made()}, {"offers", offers_.buffer()}, {"ends", ends_}}, state);
  join_ = block.kernel("join_contacts", {{"count", count_},
                                         {"offers", offers_.buffer()},
                                         {"contacts", contacts_},
                                         {"increments", contacts_}});
}

void Contacts::apply(const comm::World& world, const cl::Buffer& increments, PhaseClock* clock) {
  const auto run = [&](const Kernel& kernel, std::int64_t items) {
    if (items > 0)
      kernel.run(items, clock != nullptr ? clock->time(&PhaseSeconds::links) : nullptr);
  };
  run(offer_[block_.present()], offers_.made());
  offers_.carry(world);
  run(join_.set("increments", increments), count_);
}

}  // namespace lbm::solver
