#include "solver/openings/opening_meter.hpp"

namespace lbm::solver {
namespace {

Grouping links_of_openings(const Walls& walls, const Grouping& all) {
  Grouping open{.starts = {0}};
  for (std::size_t surface = 0; surface < walls.surfaces.size(); ++surface) {
    if (walls.surfaces[surface].boundary.is_open())
      open.order.insert(open.order.end(), all.order.begin() + all.starts[surface],
                        all.order.begin() + all.starts[surface + 1]);
    open.starts.push_back(std::ssize(open.order));
  }
  return open;
}

}  // namespace

OpeningMeter::OpeningMeter(const Block& block, const Problem& problem, const Walls& walls,
                           const LinkTables& tables)
    : OpeningMeter(block, problem, links_of_openings(walls, tables.by_surface)) {}

OpeningMeter::OpeningMeter(const Block& block, const Problem& problem, const Grouping& links)
    : scalars_(std::ssize(problem.physics.scalars)),
      by_surface_(block, links.starts),
      order_(block.context.upload(links.order)),
      weights_(block.context.upload(to_bytes(problem.link_lattice().weights, block.real()))) {}

std::vector<OpeningTotals> OpeningMeter::totals(const comm::World& world, Arguments rules) const {
  rules.insert(rules.end(), {{"order", order_}, {"weights", weights_}});
  const std::vector<comm::ExactSum> sums =
      summed_over_ranks(by_surface_.run("sum_openings", rules), 3 + 2 * scalars_, world);
  std::vector<OpeningTotals> totals;
  for (auto next = sums.begin(); next != sums.end();) {
    OpeningTotals& total = totals.emplace_back();
    total.scalars.resize(2 * scalars_);
    for (double* sum : {&total.weight, &total.density, &total.traffic}) *sum = (next++)->value();
    for (double& sum : total.scalars) sum = (next++)->value();
  }
  return totals;
}

}  // namespace lbm::solver
