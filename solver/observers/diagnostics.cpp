#include "solver/observers/diagnostics.hpp"

namespace lbm::solver {
namespace {

/// A state from another run may be taken up in the middle of an interval.
std::optional<double> settled(std::optional<double> residual, std::int64_t first_step,
                              std::int64_t step) {
  return step - step % residual_steps - first_step >= residual_steps ? residual : std::nullopt;
}

}  // namespace

Diagnostics::Diagnostics(Simulation& simulation, const io::Snapshot* resumed)
    : simulation_(simulation), first_step_(simulation.step()) {
  if (resumed == nullptr) return;
  first_step_ = static_cast<std::int64_t>(resumed->number("first_step").value_or(0));
  residual_ = resumed->number("residual");
}

void Diagnostics::update() {
  totals_.reset();
  if (simulation_.step() % residual_steps != 0) return;
  residual_ = simulation_.change(true);
}

const Totals& Diagnostics::totals() {
  if (!totals_) totals_ = simulation_.totals();
  return *totals_;
}

double Diagnostics::residual() { return residual_ ? *residual_ : simulation_.change(false); }

std::optional<double> Diagnostics::settled_residual() const {
  return settled(residual_, first_step_, simulation_.step());
}

void Diagnostics::save(io::Snapshot& snapshot) const {
  snapshot.numbers["first_step"] = {static_cast<double>(first_step_)};
  if (residual_) snapshot.numbers["residual"] = {*residual_};
}

std::optional<double> saved_residual(const io::Snapshot& snapshot) {
  return settled(snapshot.number("residual"),
                 static_cast<std::int64_t>(snapshot.number("first_step").value_or(0)),
                 snapshot.step);
}

}  // namespace lbm::solver
