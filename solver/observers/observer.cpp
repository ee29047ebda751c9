#include "solver/observers/observer.hpp"

namespace lbm::solver {

std::vector<RunView> RunView::levels() const {
  std::vector<RunView> views;
  views.reserve(problem.levels());
  for (int number = 0; number < problem.levels(); ++number) views.push_back(at_level(number));
  return views;
}

std::vector<Observer> make_observers(const RunView& run) {
  const io::Case& setup = run.setup();
  const io::Output& output = setup.output;
  std::vector<Observer> observers;
  if (output.monitor) {
    observers.push_back(monitor_observer(run, *output.monitor));
    if (!run.walls.surfaces.empty() || setup.has_bodies())
      observers.push_back(flux_observer(run, *output.monitor));
  }
  if (output.forces && setup.fluid && setup.has_bodies()) {
    observers.push_back(force_observer(run, *output.forces));
  }
  for (const io::ProbeOutput& probe : output.probes)
    observers.push_back(probe_observer(run, probe));
  if (output.fields) observers.push_back(field_observer(run, *output.fields));
  for (const io::ImageOutput& image : output.images) {
    observers.push_back(image_observer(run, image));
  }
  if (output.averages) {
    observers.push_back(average_sampler(run, *output.averages));
    observers.push_back(average_observer(run, *output.averages));
  }
  for (const io::SurfaceOutput& surface : output.surfaces)
    observers.push_back(surface_observer(run, surface));
  observers.push_back(checkpoint_observer(run));
  return observers;
}

}  // namespace lbm::solver
