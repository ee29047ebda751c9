#include "solver/moving/saved_state.hpp"

namespace lbm::solver {
namespace {

const std::string motion_states_name = "motion_states";

/// For each body: its level's spacing and time step, and in those units its drawn centre and its
/// state.
constexpr std::size_t numbers_of_state = 24;

/// Calls visit(number, powers of length, powers of time) in the checkpoint's order.
template <typename State, typename Visit>
void for_each_number(State& state, Visit visit) {
  const auto each = [&](auto& vector, int length, int time) {
    for (auto& number : vector) visit(number, length, time);
  };
  each(state.position, 1, 0);
  visit(state.orientation.real, 0, 0);
  each(state.orientation.imaginary, 0, 0);
  each(state.velocity, 1, -1);
  each(state.spin, 0, -1);
  each(state.acceleration, 1, -2);
  each(state.spin_rate, 0, -2);
}

std::string name_key(std::size_t body) { return "moving_body_" + std::to_string(body); }

}  // namespace

void save_state(const Problem& level, const MovingShape& shape, const BodyState& state,
                io::Snapshot& snapshot) {
  std::vector<double>& numbers = snapshot.numbers[motion_states_name];
  numbers.resize(numbers_of_state * level.setup.moving_bodies.size());
  snapshot.texts[name_key(shape.body)] = level.setup.moving_bodies[shape.body].name;
  double* next = &numbers[numbers_of_state * shape.body];
  *next++ = level.units.length;
  *next++ = level.units.time;
  next = std::ranges::copy(shape.centre, next).out;
  for_each_number(state, [&](double number, int, int) { *next++ = number; });
}

BodyState restored_state(const Problem& level, const MovingShape& shape, std::int64_t step,
                         const io::Snapshot& snapshot) {
  BodyState state = starting_state(level, shape, step);
  std::size_t body = 0;
  for (;; ++body) {
    const auto name = snapshot.texts.find(name_key(body));
    if (name == snapshot.texts.end()) return state;
    if (name->second == level.setup.moving_bodies[shape.body].name) break;
  }
  const double* next = &snapshot.numbers.at(motion_states_name).at(numbers_of_state * body);
  const double length_ratio = *next++ / level.units.length;
  const double time_ratio = *next++ / level.units.time;
  const io::Vector3 saved_centre = stepped({}, length_ratio, {next[0], next[1], next[2]});
  next += 3;
  BodyState saved;
  for_each_number(saved, [&](double& number, int length, int time) {
    number = *next++ * std::pow(length_ratio, length) * std::pow(time_ratio, time);
  });
  const io::Motion& motion = *level.setup.moving_bodies[shape.body].motion;
  if (!motion.is_free()) {
    // Its tiles cover only the turns about its own axis.
    if (motion.turning && length_of(cross(saved.orientation.imaginary, motion.axis)) < 1e-6)
      state.orientation = saved.orientation;
    return state;
  }
  // It may have turned about a hinge until now.
  const io::Vector3 arm = saved.orientation.of(stepped(shape.centre, -1, saved_centre));
  if (length_of(arm) == 0) return saved;
  saved.position = stepped(saved.position, 1, arm);
  saved.velocity = stepped(saved.velocity, 1, cross(saved.spin, arm));
  return saved;
}

}  // namespace lbm::solver
