#include "solver/verify/reference_openings.hpp"

#include "solver/boundary/rules.hpp"
#include "solver/measure/readings.hpp"

namespace lbm::solver {
namespace {

constexpr int sampled_values = CellValue::scalars;

io::Vector3 velocity_in(const double* sample) { return {sample[1], sample[2], sample[3]}; }

double quadratic_part(const io::Vector3& c, const io::Vector3& u) {
  return 4.5 * inner(c, u) * inner(c, u) - 1.5 * inner(u, u);
}

}  // namespace

ReferenceOpenings::ReferenceOpenings(const Problem& problem, const Walls& walls,
                                     const comm::World& world)
    : problem_(problem),
      walls_(walls),
      world_(world),
      plan_(plan_pressures(problem, walls, world)),
      circuit_(problem, walls),
      stored_(circuit_.start(0)) {}

std::vector<double> ReferenceOpenings::gather_samples(const Observe& observe) const {
  const comm::Relay& relay = plan_.samples;
  std::vector<double> samples(relay.slots() * sampled_values);
  for (std::size_t slot = 0; slot < relay.made().size(); ++slot)
    std::copy_n(observe(problem_.bounds().cell_at(relay.made()[slot])).begin(), sampled_values,
                &samples[slot * sampled_values]);
  relay.carry(std::as_writable_bytes(std::span(samples).subspan(relay.kept() * sampled_values)),
              world_);
  return samples;
}

double ReferenceOpenings::returned(const FittedLink& link, std::size_t cell,
                                   const std::vector<double>& samples, double leaving,
                                   double held) const {
  using Constants = codegen::PressureConstants;
  const codegen::FlowPhysics& flow = *problem_.physics.flow;
  const io::Vector3& n = plan_.cells[cell].normal;
  const std::size_t first = cell * plan_.taps_per_cell;
  const double* own = &samples[std::size_t{plan_.slots[first]} * sampled_values];
  const io::Vector3 u = velocity_in(own);
  const double rho = 1 + own[0];
  const double inflow = std::max(inner(u, n), 0.0);
  if (walls_.surfaces[link.surface].boundary.is_total) held -= 1.5 * rho * inflow * inflow;

  std::array<double, 5> derivatives{};
  io::Vector3 fitted = u;
  double excess = held;
  for (std::size_t i = first; i < first + plan_.taps_per_cell; ++i) {
    const double* sample = &samples[std::size_t{plan_.slots[i]} * sampled_values];
    const io::Vector3 change = stepped(velocity_in(sample), -1, u);
    for (int k = 0; k < 5; ++k) derivatives[k] += plan_.taps[i].speed[k] * inner(change, n);
    fitted = stepped(fitted, plan_.taps[i].speed[5], change);
    excess += link.depth * plan_.taps[i].density * (sample[0] - held);
  }
  const io::Vector3 c = vector_of(problem_.link_lattice().velocities[link.direction]);
  const double w = problem_.link_lattice().weights[link.direction];
  const double a = inner(c, tangents_of(n)[0]);
  const double b = inner(c, tangents_of(n)[1]);
  const double at_cell = derivatives[0] * a + derivatives[1] * b;
  const double second =
      derivatives[2] * a * a + 2 * derivatives[3] * a * b + derivatives[4] * b * b;
  const double at_middle = at_cell + second / 2;
  const io::Vector3 middle =
      stepped(inflow > 0 ? stepped({}, inflow, n) : u, at_cell / 2 + second / 8, n);
  const double nu = flow.viscosity_at(std::hypot(derivatives[0], derivatives[1]));

  const double even = w * (excess + rho * quadratic_part(c, middle));
  const double even_curvature =
      w * rho * quadratic_part(c, n) * 2 * (at_middle * at_middle + inner(middle, n) * second);
  const auto odd_slope = [&](double rise) { return 3 * w * rho * inner(c, n) * rise; };
  const double sum = 2 * even - 6 * nu * odd_slope(at_middle) +
                     (2 * flow.magic_at(3 * nu) - 0.25) * even_curvature;
  const double explained = w * (own[0] + rho * (3 * inner(c, fitted) + quadratic_part(c, u))) -
                           (3 * nu - 0.5) * odd_slope(at_cell);
  const double damping =
      std::clamp(Constants::damping_gain * (length_of(u) - Constants::damped_reynolds * nu), 0.0,
                 Constants::most_damping);
  return sum - leaving + damping * (leaving - explained);
}

std::vector<double> ReferenceOpenings::advance(const Observe& observe, const Leaving& leaving) {
  const std::int64_t step = circuit_.step();
  std::vector<double> levels;
  std::vector<double> factors;
  world_.together([&] {
    circuit_.advance();
    for (const Surface& surface : walls_.surfaces) {
      levels.push_back(timed_density(problem_.units, surface.boundary,
                                     (static_cast<double>(step) + 0.5) * problem_.units.time));
      factors.push_back(surface.time_factor(step, problem_.units.time));
    }
  });
  for (const Circuit::Outlet& outlet : circuit_.outlets()) levels[outlet.surface] = outlet.base;
  const std::vector<double> samples = gather_samples(observe);
  std::vector<double> back(walls_.fitted.size());

  // Returns what flows out through each surface.
  const auto apply_levels = [&](double extra) {
    std::vector<comm::ExactSum> flows(levels.size());
    for (std::size_t i = 0, cell = 0; i < back.size(); ++i) {
      const FittedLink& link = walls_.fitted[i];
      if (i == plan_.cells[cell].end_link) ++cell;
      back[i] = returned(link, cell, samples, leaving(link),
                         link.density * factors[link.surface] + levels[link.surface] + extra);
      flows[link.surface].add(leaving(link) - back[i]);
    }
    world_.sum(flows);
    return flows;
  };
  // The flow is linear in the pressure, so two trials give it.
  const std::vector<comm::ExactSum> raised = apply_levels(1);
  const std::vector<comm::ExactSum> plain = apply_levels(0);
  for (std::size_t i = 0; i < stored_.size(); ++i) {
    const Circuit::Outlet& outlet = circuit_.outlets()[i];
    const double surplus = plain[outlet.surface].value() - outlet.flow;
    const double fall = plain[outlet.surface].value() - raised[outlet.surface].value();
    const double pressure =
        (outlet.keep * stored_[i] + outlet.resistance * surplus) / (1 + outlet.resistance * fall);
    stored_[i] = outlet.keep * stored_[i] + outlet.gain * (surplus - fall * pressure);
    levels[outlet.surface] += pressure;
  }
  apply_levels(0);
  return back;
}

}  // namespace lbm::solver
