#pragma once

#include "io/pictures/canvas.hpp"
#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// Collective. Those of output.images, and of their films.
std::vector<Observer> image_observers(const RunView& run);

/// Why this machine cannot make the case's films, if it cannot.
std::optional<std::string> films_objection(const io::Case& setup);

/// Collective. Draws the present state; only the root gets the picture.
using DrawImage = std::function<std::optional<io::Canvas>()>;

// Both are collective.
DrawImage slice_drawer(const RunView& run, const io::ImageOutput& image);
DrawImage view_drawer(const RunView& run, const io::ImageOutput& image);

/// The end of a picture's title: the present time, or the stretch that the means cover.
std::string moment_in_words(const RunView& run, const io::ImageOutput& image);

}  // namespace lbm::solver
