#include "solver/moving/moving_bodies.hpp"

#include <fmt/format.h>

#include "solver/moving/saved_state.hpp"

namespace lbm::solver {
namespace {

using codegen::BodySum;

/// For each body and scalar: its value as held, and 1 if it has one.
std::vector<double> held_values(const Problem& problem, const std::vector<MovingShape>& shapes) {
  std::vector<double> values;
  for (const MovingShape& shape : shapes) {
    auto held = problem.physics.scalars.begin();
    for (const io::ScalarCondition& condition :
         problem.setup.moving_bodies[shape.body].boundary.scalars) {
      const bool is_given = condition.gives_value();
      values.insert(values.end(),
                    {is_given ? (condition.amount({}) - held->offset) / held->scale : 0,
                     is_given ? 1.0 : 0.0});
      ++held;
    }
  }
  return values;
}

/// About that of its fastest point.
double top_speed(const MovingShape& shape, const BodyState& state, const io::Motion& motion,
                 double spacing) {
  double radius = motion.radius / spacing;
  for (int axis = 0; axis < 3 && motion.is_free(); ++axis) {
    if (!shape.endless[axis])
      radius = std::max(radius, (shape.bounds.max[axis] - shape.bounds.min[axis]) / 2);
  }
  return length_of(state.velocity) + radius * length_of(state.spin);
}

template <typename Component>
Wrench wrench_of(const Component& nth) {
  return {{nth(0), nth(1), nth(2)}, {nth(3), nth(4), nth(5)}};
}

int drag_group(const Context& context) {
  return std::min(context.usual_group(), codegen::drag_tile_cells);
}

/// Enough to fill the device a few times: a group that finds nothing to do is not free.
std::int64_t groups_for(std::int64_t tiles, const Context& context) {
  // A CPU takes one item after another through all of a group's tiles, which must stay in its
  // cache.
  const std::int64_t most = context.device().is_gpu ? drag_group(context) : 4;
  const std::int64_t each =
      std::clamp<std::int64_t>(tiles / 32 / context.device().compute_units, 1, most);
  return (tiles + each - 1) / each;
}

std::string sums_name(int level) { return fmt::format("motion_sums_{}", level); }

}  // namespace

MovingBodies::MovingBodies(Block& block, const Problem& problem,
                           const std::vector<MovingShape>& shapes,
                           const std::vector<comm::HaloSide>& sides)
    : block_(block), problem_(problem), shapes_(shapes), tables_(block, problem, shapes) {
  if (shapes.empty()) return;
  if (std::ranges::any_of(shapes, &MovingShape::may_leave_level)) room_.emplace(problem);
  for (const comm::HaloSide& side : sides) {
    for (int face = 0; face < 6; ++face)
      sent_faces_ |= side.direction == comm::step_towards(face) ? 1 << face : 0;
  }
  by_body_.emplace(block, tables_.cell_starts());
  for (const MovingShape& shape : shapes)
    has_free_body_ |= problem.setup.moving_bodies[shape.body].motion->is_free();
  arguments_ = {
      {"tiles", tables_.tiles()},
      {"domain_cells", problem.setup.domain.cells},
      {"body_scalars", block.context.upload(to_bytes(held_values(problem, shapes), block.real()))},
      {"sent_faces", sent_faces_}};
  const std::int64_t tiles = tables_.cell_starts().back() / codegen::drag_tile_cells;
  drag_groups_ = groups_for(tiles, block.context);
  Arguments counted = arguments_;
  counted.insert(counted.end(), {{"count", tiles}, {"takes_sent", false}, {"is_start", false}});
  for (int state = 0; state < 2; ++state) drag_[state] = block.kernel("drag_fluid", counted, state);
}

void MovingBodies::stand_at(std::vector<BodyState> states) {
  planned_ = std::move(states);
  tables_.write_poses(planned_);
  block_.moving.first_pose = 0;
}

void MovingBodies::initialise() {
  if (shapes_.empty()) return;
  restore({}, false);
  own_sums_.assign(shapes_.size() * sums_per_body(), {});
  for (const bool sent_cells : {true, false}) drag_and_sum(0, sent_cells, /*is_start=*/true);
}

void MovingBodies::require_clear_start(const comm::World& world) {
  if (!has_free_body_) return;
  world.sum(own_sums_);
  for (std::size_t body = 0; body < shapes_.size(); ++body) {
    const io::Body& given = problem_.setup.moving_bodies[shapes_[body].body];
    if (!given.motion->is_free() ||
        own_sums_[body * sums_per_body() + BodySum::squeezed].value() == 0)
      continue;
    throw SharedFailure(problem_.setup.place_of("bodies." + given.name) +
                            ": it starts within a wall or another body, or across a face of the "
                            "domain, and would be "
                            "thrown out. A free body must be whole and clear, even at a plane of "
                            "symmetry. Move it, or "
                            "join overlapping parts in one mesh",
                        ExitStatus::bad_input);
  }
}

void MovingBodies::restore(const io::Snapshot& snapshot, bool same_run) {
  if (shapes_.empty()) return;
  std::vector<BodyState> states;
  for (const MovingShape& shape : shapes_)
    states.push_back(restored_state(problem_, shape, block_.step, snapshot));
  stand_at(std::move(states));
  departure_.reset();
  const std::ptrdiff_t count = std::ssize(shapes_) * sums_per_body();
  const std::vector<double> saved = same_run ? snapshot.numbers.at(sums_name(problem_.level()))
                                             : std::vector<double>(sums_.size() * count);
  auto first = saved.begin();
  for (std::vector<double>& sums : sums_) {
    sums.assign(first, first + count);
    first += count;
  }
}

void MovingBodies::save(io::Snapshot& snapshot) const {
  if (shapes_.empty()) return;
  for (std::size_t body = 0; body < shapes_.size(); ++body)
    save_state(problem_, shapes_[body], present(body), snapshot);
  for (const std::vector<double>& sums : sums_)
    std::ranges::copy(sums, std::back_inserter(snapshot.numbers[sums_name(problem_.level())]));
}

void MovingBodies::check(std::size_t body, const BodyState& state, std::int64_t step) {
  const MovingShape& shape = shapes_[body];
  const io::Body& given = problem_.setup.moving_bodies[shape.body];
  if (const double speed = top_speed(shape, state, *given.motion, problem_.units.length);
      !(speed < 0.5)) {
    throw SharedFailure(
        fmt::format("{}: at t = {:.6g} it moves at {:.3g}, which is {:.2g} cells a step, near the "
                    "lattice's speed of sound or above it. {}",
                    problem_.setup.place_of("bodies." + given.name + ".motion"),
                    static_cast<double>(step) * problem_.units.time,
                    speed * problem_.units.velocity(), speed,
                    given.motion->is_free()
                        ? "Give its top speed as method.max_velocity, or if the flow is diverging "
                          "use more cells"
                        : "Take any jump out of its formulas, or use a shorter time step"),
        given.motion->is_free() ? ExitStatus::diverged : ExitStatus::bad_input);
  }
  if (!shape.may_leave_level || departure_ || step % Room::steps_between_checks != 0) return;
  if (const auto objection = room_->objection(shape, shape.skin, state, step))
    departure_ = {step, *objection};
}

std::optional<std::string> MovingBodies::departure() const {
  if (!departure_ || block_.step < departure_->step) return std::nullopt;
  return departure_->objection;
}

void MovingBodies::plan(std::int64_t steps) {
  std::vector<BodyState> states;
  for (std::int64_t step = block_.step; step < block_.step + steps; ++step) {
    for (std::size_t body = 0; body < shapes_.size(); ++body) {
      const MovingShape& shape = shapes_[body];
      const BodyState now =
          step == block_.step ? present(body) : states[states.size() - shapes_.size()];
      try {
        states.push_back(
            problem_.setup.moving_bodies[shape.body].motion->is_free()
                ? next_free(problem_, shape, now, step, coming_wrench(body), contact_wrench(body))
                : next_prescribed(problem_, shape, now, step));
      } catch (const InputError& error) {
        throw SharedFailure(error.what(), error.status());
      }
      check(body, states.back(), step + 1);
    }
  }
  stand_at(std::move(states));
}

void MovingBodies::move(std::int64_t ready_until, std::int64_t last_step) {
  if (shapes_.empty()) return;
  if (block_.moving.first_pose + std::ssize(shapes_) < std::ssize(planned_)) {
    block_.moving.first_pose += std::ssize(shapes_);
  } else {
    plan(has_free_body_ ? 1 : ready_until - block_.step);
  }
  is_measured_ = has_free_body_ || block_.step + 2 >= last_step;
  if (is_measured_) own_sums_.assign(shapes_.size() * sums_per_body(), {});
}

void MovingBodies::drag(bool sent_cells, PhaseClock& clock) {
  if (shapes_.empty() || (sent_cells && sent_faces_ == 0)) return;
  const int next = 1 - block_.present();
  if (!is_measured_) {
    if (drag_groups_ == 0) return;
    drag_[next]
        .set("step", block_.step)
        .set("first_pose", block_.moving.first_pose)
        .set("takes_sent", sent_cells)
        .run_groups({drag_groups_, 1, 1}, drag_group(block_.context),
                    clock.time(&PhaseSeconds::links));
    return;
  }
  drag_and_sum(next, sent_cells, /*is_start=*/false);
}

void MovingBodies::drag_and_sum(int state, bool sent_cells, bool is_start) {
  Arguments arguments = arguments_;
  arguments.insert(arguments.end(), {{"takes_sent", sent_cells},
                                     {"is_start", is_start},
                                     {"source", block_.states[state]},
                                     {"target", block_.states[1 - state]}});
  auto total = own_sums_.begin();
  for (const Reduced& body : by_body_->run("drag_and_sum", arguments)) {
    for (const comm::ExactSum& sum : body.sums) *total++ += sum;
  }
}

void MovingBodies::finish_step(const comm::World& world) {
  if (!is_measured_) return;
  world.sum(own_sums_);
  std::rotate(sums_.begin(), sums_.end() - 1, sums_.end());
  std::ranges::transform(own_sums_, sums_[0].begin(), &comm::ExactSum::value);
  for (std::size_t body = 0; body < shapes_.size(); ++body) {
    if (!problem_.setup.moving_bodies[shapes_[body].body].motion->is_free()) continue;
    // The fluid within lags and overshoots, which a light body would take for a force from outside.
    const std::size_t first = body * sums_per_body();
    const std::size_t slip =
        first + BodySum::scalars + problem_.physics.scalars.size() + BodySum::slip;
    for (std::size_t k = 0; k < 6; ++k)
      sums_[0][first + BodySum::force + k] += sums_[0][slip + k] - sums_[1][slip + k];
  }
}

// The lattice hardly damps momentum that alternates from step to step.
double MovingBodies::mean_sum(std::size_t body, int sum) const {
  const std::size_t index = body * sums_per_body() + sum;
  return (sums_[0][index] + sums_[1][index]) / 2;
}

Wrench MovingBodies::fluid_wrench(std::size_t body) const {
  return wrench_of([&](int k) { return mean_sum(body, BodySum::force + k); });
}

// A force that acts late feeds the sound in a closed box. This looks ahead, without raising what
// alternates from step to step.
Wrench MovingBodies::coming_wrench(std::size_t body) const {
  constexpr double steps_ahead = 1.2;
  return wrench_of([&](int k) {
    const std::size_t index = body * sums_per_body() + BodySum::force + k;
    return sums_[0][index] + steps_ahead / 2 * (sums_[0][index] - sums_[2][index]);
  });
}

Wrench MovingBodies::contact_wrench(std::size_t body) const {
  const double* sums =
      &sums_[0][body * sums_per_body() + BodySum::scalars + problem_.physics.scalars.size()];
  const double weights = sums[BodySum::contact_weight];
  if (weights == 0) return {};
  return wrench_of([&](int k) { return 1 / weights * sums[BodySum::contact + k]; });
}

std::vector<std::uint8_t> MovingBodies::covered(std::span<const comm::Index3> cells) const {
  std::vector<std::uint8_t> marks(cells.size());
  if (shapes_.empty()) return marks;
  std::vector<std::array<cl_int, 4>> listed;
  for (const auto& [x, y, z] : cells)
    listed.push_back({static_cast<cl_int>(x), static_cast<cl_int>(y), static_cast<cl_int>(z), 0});
  const cl::Buffer input = block_.context.lend(std::as_bytes(std::span(listed)));
  const cl::Buffer output = block_.context.borrow(std::ssize(marks));
  block_
      .kernel("mark_covered", {{"count", cells.size()}, {"cells", input}, {"marks", output}},
              block_.present())
      .run(std::ssize(cells));
  block_.context.read(output, std::as_writable_bytes(std::span(marks)));
  return marks;
}

void MovingBodies::read(std::vector<MovingTotals>& totals) const {
  const Units& units = problem_.units;
  for (std::size_t body = 0; body < shapes_.size(); ++body) {
    const MovingShape& shape = shapes_[body];
    const io::Body& given = problem_.setup.moving_bodies[shape.body];
    const BodyState& state = present(body);
    const auto [force, torque] = fluid_wrench(body);
    const io::Vector3 drawn_centre = point_at(problem_.setup.domain, shape.centre);
    const io::Vector3 lever =
        state.orientation.of(stepped(drawn_centre, -1, given.torque_center.value_or(drawn_centre)));
    // Sliding along a curved wall gives up to about this many cells' faces.
    constexpr double stray_faces = 4;
    MovingTotals& total = totals[shape.body] = {
        .position = point_at(problem_.setup.domain, state.position),
        .drawn_position = drawn_centre,
        .orientation = state.orientation,
        .velocity = stepped({}, units.velocity(), state.velocity),
        .spin = stepped({}, 1 / units.time, state.spin),
        .force = stepped({}, units.force(), force),
        .torque = stepped(stepped({}, units.torque(), torque), units.force(), cross(lever, force)),
        .power = (inner(force, state.velocity) + inner(torque, state.spin)) * units.force() *
                 units.velocity(),
        .is_pushed_into_wall =
            std::abs(mean_sum(body, BodySum::squeezed)) >
            (given.motion->is_free() ? 0 : stray_faces * problem_.physics.flow->speed)};
    for (const codegen::ScalarPhysics& held : problem_.physics.scalars)
      total.scalars.push_back(
          held.scale * units.flow_rate() *
          mean_sum(body, BodySum::scalars + static_cast<int>(total.scalars.size())));
  }
}

}  // namespace lbm::solver
