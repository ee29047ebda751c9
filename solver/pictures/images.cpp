#include "solver/pictures/images.hpp"

#include <fmt/format.h>

#include "io/pictures/film.hpp"

namespace lbm::solver {
namespace {

io::FileSeries image_series(const io::ImageOutput& image) { return {"images", image.stem, ".png"}; }

/// Of the first sample and the last, if there are any. The surfaces' may have begun at a restart.
std::optional<std::array<std::int64_t, 2>> steps_of_means(const RunView& run,
                                                          const io::ImageOutput& image) {
  const std::optional<SurfaceMeter>& meter = run.level().surfaces;
  if ((image.view ? meter.value().samples() : run.simulation.average_samples()) == 0)
    return std::nullopt;
  return image.view ? meter->sampled_steps() : run.simulation.average_steps();
}

Observer image_observer(const RunView& run, const io::ImageOutput& image) {
  run.files.announce(image_series(image));
  return {Observer::Kind::file, image.schedule,
          [&run, &image, draw = image.view ? view_drawer(run, image) : slice_drawer(run, image)] {
            if (image.is_mean && !steps_of_means(run, image)) return;
            const std::filesystem::path file = run.files.claim(image_series(image), run.step());
            const std::optional<io::Canvas> picture = draw();
            run.files.on_root([&] { picture.value().write_png(file, image.view.has_value()); });
          }};
}

/// From the files, so that it has the frames from before a restart too.
Observer film_observer(const RunView& run, const io::ImageOutput& image) {
  const auto make_film = [&run, &image, film = run.files.announce(image.film)] {
    const io::FileSeries series = image_series(image);
    std::vector<std::filesystem::path> frames;
    for (const std::int64_t step : series.steps_in(run.files.folder()))
      frames.push_back(run.files.folder() / series.name_at(step));
    // The last checkpoint is yet to be written, and is worth more than the film.
    try {
      if (!frames.empty()) io::write_film(film, frames);
    } catch (const Failure& failure) {
      run.warn(fmt::format("{} was not made, though its frames are in images/: {}", film.string(),
                           failure.what()));
    }
  };
  return {Observer::Kind::file, {}, [&run, make_film] { run.files.on_root(make_film); }};
}

}  // namespace

std::vector<Observer> image_observers(const RunView& run) {
  std::vector<Observer> observers;
  for (const io::ImageOutput& image : run.setup().output.images) {
    observers.push_back(image_observer(run, image));
    if (!image.film.empty()) observers.push_back(film_observer(run, image));
  }
  return observers;
}

std::optional<std::string> films_objection(const io::Case& setup) {
  for (const io::ImageOutput& image : setup.output.images) {
    if (const auto objection = io::film_objection(image.film))
      return fmt::format("{}: {}", setup.place_of(image.key + ".film"), *objection);
  }
  return std::nullopt;
}

std::string moment_in_words(const RunView& run, const io::ImageOutput& image) {
  if (!image.is_mean) return fmt::format("t = {:.6g} (step {})", run.time(), run.step());
  const auto [first, last] = steps_of_means(run, image).value();
  const double time_step = run.problem.units.time;
  return fmt::format("mean from t = {:.6g} to {:.6g}", first * time_step, last * time_step);
}

}  // namespace lbm::solver
