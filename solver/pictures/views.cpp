// A picture in 3D: the scenery, an isosurface, and their legend.
#include <fmt/format.h>

#include "comm/records.hpp"
#include "io/pictures/legend.hpp"
#include "solver/pictures/flow_surface.hpp"
#include "solver/pictures/images.hpp"
#include "solver/pictures/scenery.hpp"

namespace lbm::solver {
namespace {

Camera shared_camera(const RunView& run, const io::ImageOutput& image) {
  std::vector<Camera> own;
  run.files.on_root([&] {
    if (own.emplace_back(place_camera(run.setup(), image)).misses(region_of(run.setup(), image)))
      throw InputError(run.setup().place_of(image.key + ".view") +
                       ": the camera sees nothing of the flow; let `to` lie within the domain or "
                       "the region, or leave it out");
  });
  return comm::gather_records(own, run.world).front();
}

class ViewDrawer {
 public:
  ViewDrawer(const RunView& run, const io::ImageOutput& image)
      : run_(run),
        image_(image),
        context_(run.level().block.context),
        camera_(shared_camera(run, image)),
        scenery_(run, image, camera_) {
    together_on(context_.device(), run_.world,
                [&] { program_ = context_.build(codegen::painting_program()); });
  }

  std::optional<io::Canvas> draw() const {
    const io::View& view = *image_.view;
    std::optional<Painter> painter;
    together_on(context_.device(), run_.world, [&] {
      painter.emplace(context_, program_, run_.setup().domain, camera_,
                      region_of(run_.setup(), image_));
    });
    io::Legend legend{.title = moment_in_words(run_, image_)};
    for (int axis = 0; axis < 3; ++axis)
      legend.axes[axis] = {camera_.right[axis], camera_.up[axis]};
    if (const auto bar = scenery_.draw(*painter)) legend.bars.emplace_back(view.surface, *bar);
    if (view.isosurface) {
      const FlowSurface surface(run_, image_);
      surface.draw(*painter);
      legend.title =
          fmt::format("{} = {}, {}", view.isosurface->quantity, surface.value_text(), legend.title);
      legend.bars.emplace_back(image_.quantity, surface.bar());
    }
    std::optional<io::Canvas> picture = painter->finish(run_.world);
    if (picture) io::draw_legend(legend, *picture);
    return picture;
  }

 private:
  const RunView& run_;
  const io::ImageOutput& image_;
  Context& context_;
  Camera camera_;
  Scenery scenery_;
  cl::Program program_;
};

}  // namespace

DrawImage view_drawer(const RunView& run, const io::ImageOutput& image) {
  return [drawer = std::make_shared<ViewDrawer>(run, image)] { return drawer->draw(); };
}

}  // namespace lbm::solver
