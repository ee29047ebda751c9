#include "solver/warnings/conduction_warnings.hpp"

#include <fmt/format.h>

#include "solver/warnings/warnings.hpp"

namespace lbm::solver {
namespace {

constexpr double most_brisk_capacity = 30;

std::optional<std::string> doubt_about_solid(const Problem& problem, const io::SolidScalar& solid) {
  const io::Case& setup = problem.setup;
  const std::string lighter = fmt::format(
      "capacity: 1 and diffusivity: {:.6g}{}", solid.capacity * solid.diffusivity,
      solid.source.is_zero() ? "" : fmt::format(", and {:g} times the source", solid.capacity));
  if (solid.capacity > most_brisk_capacity && (setup.run.steady || !setup.run.until.empty())) {
    return fmt::format(
        "with a capacity of {:g} the solid warms so slowly that the run takes long, or is taken "
        "for steady too soon. The same steady state comes far sooner with {}.",
        solid.capacity, lighter);
  }
  const codegen::Precision precision = setup.method.precision;
  if (precision == codegen::Precision::f16 ||
      (setup.has_slow_solids() && precision == codegen::Precision::f32)) {
    return fmt::format(
        "what a step brings to the solid may be lost in the rounding of {} precision, so its heat "
        "may not balance. Use a higher method.precision{}.",
        codegen::name_of(precision),
        solid.capacity > 1 && setup.fluid ? ", or for a steady state " + lighter : "");
  }
  // The flux in the solid follows the gradient with this lag.
  const double lag = problem.scalar_time(solid.diffusivity);
  if (lag < 10 || lag < 0.01 * static_cast<double>(problem.last_step)) return std::nullopt;
  return fmt::format(
      "its relaxation time is {:.3g} steps, over 1% of the run, so the solid rings instead of "
      "warming smoothly. Its steady state is right. Run for longer, or {}",
      lag,
      shorter_step_remedy(
          problem,
          problem.units.time *
              std::sqrt(0.01 * static_cast<double>(std::max<std::int64_t>(problem.last_step, 1)) /
                        lag)));
}

}  // namespace

void check_conduction(const Problem& problem, std::vector<std::string>& warnings) {
  int left = 3;
  for (const io::Body& body : problem.setup.bodies) {
    for (const auto& [scalar, solid] : body.scalars) {
      const std::optional<std::string> doubt = doubt_about_solid(problem, solid);
      if (!doubt || left-- <= 0) continue;
      warnings.push_back(problem.setup.place_of("bodies." + body.name + ".scalars." +
                                                problem.setup.scalars[scalar].name) +
                         ": " + *doubt);
    }
  }
}

}  // namespace lbm::solver
