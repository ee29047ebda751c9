#include "solver/setup/ringing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "solver/setup/time_course.hpp"

namespace lbm::solver {
namespace {

/// How far sound travels that a sliding wall or a body force makes. It makes none along a periodic
/// axis in which all is uniform.
double reach_of(const io::Case& setup, const io::VectorFormula& push) {
  const io::Domain& domain = setup.domain;
  double reach = 4 * domain.spacing;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    if (push[axis].is_zero()) continue;
    if (domain.periodic[axis] && push[axis].is_constant() && !setup.has_bodies()) continue;
    reach = std::max(reach, domain.size[axis]);
  }
  return reach;
}

/// The same for a moving body. Sound must keep up over a few of its widths, and over all of a duct
/// that it blocks; and the domain's lowest note must lie above the motion's.
double reach_of(const io::Domain& domain, const io::Motion& motion) {
  io::Vector3 widths{};
  double longest = 0;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    widths[axis] = std::min(motion.extent[axis], domain.size[axis]);
    longest = std::max(longest, domain.size[axis]);
  }
  double reach = longest / 6;
  for (int along = 0; along < domain.dimensions; ++along) {
    double blocked = domain.size[along];
    for (int axis = 0; axis < domain.dimensions; ++axis)
      blocked *= axis == along ? 1 : widths[axis] / domain.size[axis];
    reach = std::max(reach, blocked);
  }
  // A rod's length does not count.
  std::ranges::sort(widths);
  return std::min(std::max(reach, 4 * widths[domain.dimensions == 3 ? 1 : 2]), longest);
}

/// Turns what varies in time into limits. The fluid in a duct is a spring, whose lowest note has a
/// wave four lengths long. What leaves then differs from what enters by about 2.5 times the drive's
/// second difference over a radian of that note.
class Ringing {
 public:
  Ringing(io::Case& setup, const Drive& drive, double end, std::vector<StepLimit>& limits)
      : setup_(setup),
        drive_(drive),
        end_(end),
        samples_(samples_per_factor(setup)),
        limits_(limits) {
    // Past the end of a short run, so that a start-up is seen to be one.
    const double passage = drive.expected_speed > 0
                               ? drive.length / drive.expected_speed
                               : 20 * usual_time_step(setup) * drive.length / setup.domain.spacing;
    horizon_ = std::clamp(end, 20 * passage, 1000 * passage);
  }

  void add_opening(const io::TimeFactor& factor, double idle, const std::string& key,
                   double length) {
    if (factor.is_one()) return;
    const TimeCourse course = course_of(factor, idle);
    if (const std::optional<double> jump = course.first_jump()) warn_of_jump(*jump, key, "it");
    add_limit(course.smooth_lag(0.0025, drive_.friction), key, length);
  }

  void add_push(const io::TimeFactor& factor, const std::string& key, double length) {
    if (!factor.is_one()) add_speed(course_of(factor, 0), key, length);
  }

  void add_motion(const io::Motion& motion, const std::string& key) {
    const double length = reach_of(setup_.domain, motion);
    if (motion.turning)
      add_body_speed([&](double time, double) { return (*motion.turning)(time); }, key, length);
    for (const std::optional<io::TimeFactor>& path : motion.displacement) {
      if (path) add_path(*path, key, length);
    }
  }

 private:
  /// `speed_at` takes a time, and a moment so brief that a corner seldom falls within it.
  void add_body_speed(const std::function<double(double, double)>& speed_at, const std::string& key,
                      double length) {
    const auto sampled = [&](double start, double duration) {
      const double interval = duration / samples_;
      return TimeCourse([&](double time) { return speed_at(start + time, interval / 256); },
                        interval, samples_);
    };
    TimeCourse course = resolved([&](double time) { return sampled(0, time); });
    if (const std::optional<double> jump = course.first_jump()) {
      // A brief stroke only looks like a jump from afar.
      const double window = course.interval() * samples_ / 256;
      const double start = std::max(*jump - 0.75 * window, 0.0);
      const TimeCourse close = sampled(start, window);
      if (const std::optional<double> real = close.first_jump()) {
        warn_of_jump(start + *real, key, "its speed");
      } else {
        course = close;
      }
    }
    add_speed(course, key, length);
  }

  void add_path(const io::TimeFactor& path, const std::string& key, double length) {
    const std::size_t rows = path.table_times().size();
    if (rows == 0) {
      add_body_speed(
          [&](double time, double moment) { return (path(time + moment) - path(time)) / moment; },
          key, length);
      return;
    }
    // A table's speed is all jumps, so its displacement stands in.
    add_speed(resolved([&](double time) { return TimeCourse(path, time, samples_).swings(); }), key,
              length);
    if (rows > 2 || path.table_times().back() < end_) {
      warn(key,
           "a table is followed in straight lines, so the speed jumps at each row and the force "
           "may spike there. Its means hold; for its peaks, give a smooth formula.");
    }
  }

  /// `course_until` samples it up to a time.
  TimeCourse resolved(const std::function<TimeCourse(double)>& course_until) const {
    TimeCourse course = course_until(horizon_);
    for (int halvings = 3; course.is_ragged() && halvings <= 30; halvings += 3)
      course = course_until(std::ldexp(horizon_, -halvings));
    return course;
  }

  TimeCourse course_of(const io::TimeFactor& factor, double idle) const {
    return resolved([&](double time) { return TimeCourse(factor, time, samples_, idle); });
  }

  void add_speed(const TimeCourse& course, const std::string& key, double length) {
    add_limit(course.smooth_lag(0.04, 0), key, length);
  }

  void add_limit(std::optional<double> lag, const std::string& key, double length) {
    if (!lag) return;
    const double step =
        *lag * std::numbers::pi / 2 / std::sqrt(3.0) * setup_.domain.spacing / length;
    limits_.push_back(
        {key, "so that the varying drive does not ring", step, step, 1.6 * step, [](double) {
           return std::string(
               "it varies too fast for the lattice's sound to keep up, so the flow "
               "rings and lags as an incompressible one would not");
         }});
  }

  void warn_of_jump(double time, const std::string& key, std::string_view subject) {
    if (time >= end_) return;
    warn(key, fmt::format("{} jumps at t = {:.4g}, and the fluid rings after a jump at any time "
                          "step. Spread the change over some time.",
                          subject, time));
  }

  void warn(const std::string& key, const std::string& words) {
    const std::string warning = setup_.place_of(key) + ": " + words;
    if (std::ranges::count(setup_.warnings, warning) == 0) setup_.warnings.push_back(warning);
  }

  io::Case& setup_;
  const Drive& drive_;
  double end_;
  double horizon_;
  int samples_;
  std::vector<StepLimit>& limits_;
};

}  // namespace

void add_ringing_limits(io::Case& setup, const Drive& drive, double end,
                        std::vector<StepLimit>& limits) {
  Ringing ringing(setup, drive, end, limits);
  // An outflow acts on slow changes like a longer duct.
  double duct = drive.length;
  for (const io::Boundary* boundary : io::boundaries_of(setup)) {
    if (boundary->type == io::Boundary::Type::outflow) duct = 3 * drive.length;
  }
  const std::vector<std::string> paths = io::boundary_paths(setup);
  auto path = paths.begin();
  for (const io::Boundary* boundary : io::boundaries_of(setup)) {
    const std::string key = *path++ + ".time_factor";
    if (boundary->is_open()) {
      ringing.add_opening(boundary->time_factor, idle_factor(*boundary, drive), key, duct);
    } else {
      ringing.add_push(boundary->time_factor, key, reach_of(setup, boundary->velocity));
    }
  }
  ringing.add_push(setup.fluid->time_factor, "fluid.time_factor",
                   reach_of(setup, setup.fluid->acceleration));
  for (const io::Body& body : setup.moving_bodies)
    ringing.add_motion(*body.motion, "bodies." + body.name + ".motion");
}

}  // namespace lbm::solver
