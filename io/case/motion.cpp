#include "io/case/motion.hpp"

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"
#include "io/files/text.hpp"

namespace lbm::io {

double Motion::angular_velocity_at(double time) const {
  return turning ? turning_unit * (*turning)(time) : 0;
}

Vector3 Motion::displacement_at(double time) const {
  Vector3 shift{};
  for (int i = 0; i < 3; ++i) shift[i] = displacement[i] ? (*displacement[i])(time) : 0;
  return shift;
}

// The unit of time may be any, so the samples grow in proportion.
void Motion::follow(double end, double longest_path,
                    const std::function<void(const Vector3&, double)>& visit) const {
  constexpr int samples_per_doubling = 128;
  constexpr int doublings = 40;
  double path = 0;
  double earlier = 0;
  Vector3 before = displacement_at(0);
  try {
    for (int i = -doublings * samples_per_doubling;
         i < doublings * samples_per_doubling && earlier < end && path < longest_path; ++i) {
      const double time = std::min(std::exp2(1.0 * i / samples_per_doubling), end);
      const Vector3 now = displacement_at(time);
      double gone = std::hypot(now[0] - before[0], now[1] - before[1], now[2] - before[2]);
      if (gone < std::max(least_shift, 1e-8 * std::hypot(now[0], now[1], now[2]))) gone = 0;
      const double speed = gone / (time - earlier) + radius * std::abs(angular_velocity_at(time));
      visit(now, speed);
      path += speed * (time - earlier);
      earlier = time;
      before = now;
    }
  } catch (const InputError&) {
    return;  // The run reports it, if it gets that far.
  }
}

double Motion::peak_speed(double end, double longest_path) const {
  double peak = 0;
  follow(end, longest_path, [&](const Vector3&, double speed) { peak = std::max(peak, speed); });
  // Few digits, so that the time step does not hang on the last bits of a sine.
  return with_digits(peak > 1e-100 ? peak : 0, 5);
}

}  // namespace lbm::io
