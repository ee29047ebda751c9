// output.images: slices, views in 3D, and their films.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/case/reader/positions.hpp"
#include "io/case/reader/sections.hpp"
#include "io/files/text.hpp"

namespace lbm::io::sections {
namespace {

constexpr int least_picture_side = 64;
constexpr int most_picture_side = 4096;

std::string read_image_quantity(const Entry& map, const Case& setup, const std::string& usual) {
  Words flow{"speed", "ux", "uy", "uz", "pressure", "vorticity", "q_criterion"};
  if (setup.domain.dimensions == 2) std::erase(flow, "uz");
  const Words known = with_scalar_names(flow, setup);
  return known[map.get("quantity", setup.fluid ? usual : known.front()).choice(known)];
}

ColourRange read_colour_range(const Entry& map) {
  const auto range = map.find("range");
  if (!range) return std::nullopt;
  const std::vector<Entry> ends = range->items(2, "[low, high]");
  const std::array numbers{ends[0].number(), ends[1].number()};
  if (numbers[1] <= numbers[0]) range->fail("does not rise; write [low, high]");
  return numbers;
}

/// A plane with no position lies in the middle of `cells`, which are the finest level's.
Slice read_image_plane(const Entry& plane, const Case& setup, const comm::Box& cells) {
  const Words axes = axis_names(3);
  if (plane.is_scalar()) {
    if (plane.word().size() > 1) {
      plane.fail("is no plane; give the axis that it cuts, as z for the middle or as {z: 0.25}");
    }
    const auto axis = static_cast<int>(plane.choice(axes));
    const double middle = std::ldexp(cells.low[axis] + cells.high[axis], -1 - setup.finest_level());
    return {axis, static_cast<std::int64_t>(middle), middle};
  }
  plane.allow(axes);
  const auto given = plane.one_of(axes);
  if (!given) plane.fail("has no position; write it like {z: 0.25}");
  const int axis = given->key().front() - 'x';
  const double coordinate = read_coordinate(*given, setup.domain, axis);
  return {axis, layer_holding(setup.domain, axis, coordinate),
          cells_from_origin(setup.domain, axis, coordinate) + position_slack};
}

/// A refined grid keeps the means of all its cells.
void require_averaged_slice(const Entry& mean, const Case& setup, const ImageOutput& image) {
  if (image.quantity == "vorticity" || image.quantity == "q_criterion")
    mean.fail("the averages hold no " + image.quantity + "; show the velocity or the pressure");
  if (setup.finest_level() > 0) return;
  comm::Box cells = image.region.value_or(comm::Box{{}, setup.domain.cells});
  const comm::SampleGrid& averaged = setup.output.averages->grid;
  const int axis = image.slice.normal;
  cells.low[axis] = averaged.region.low[axis];
  cells.high[axis] = averaged.region.high[axis];
  if (averaged.points_in(cells).empty() || image.slice.layer < cells.low[axis] ||
      image.slice.layer >= cells.high[axis])
    mean.fail("output.averages has no cell of this picture; widen its region, or move the picture");
}

void read_slice(const Entry& entry, const Case& setup, ImageOutput& image) {
  const Domain finest = setup.domain.at_level(setup.finest_level());
  for (const char* key : {"isosurface", "surface", "size"}) {
    if (const auto found = entry.find(key))
      found->fail(finest.dimensions == 2 ? "a 2D case has no view in 3D; remove this key"
                                         : "only a view in 3D has this; add view: auto");
  }
  if (finest.dimensions == 2) {
    entry.refuse("plane", "a 2D case has only one");
  } else {
    image.slice = read_image_plane(entry.get("plane", "z"), setup,
                                   image.region.value_or(comm::Box{{}, finest.cells}));
  }
  image.quantity = read_image_quantity(entry, setup, "speed");
  image.range = read_colour_range(entry);
  if (image.is_mean) require_averaged_slice(*entry.find("mean"), setup, image);
  image.stem = safe_file_name(image.quantity);
  if (finest.dimensions == 3)
    image.stem += fmt::format("_{}{}", "xyz"[image.slice.normal], image.slice.layer);
  const auto finest_layer = [&](const Slice& slice) {
    return std::min(static_cast<std::int64_t>(std::ldexp(slice.position, finest.level)),
                    finest.cells[slice.normal] - 1);
  };
  if (image.region && (finest_layer(image.slice) < image.region->low[image.slice.normal] - 1 ||
                       finest_layer(image.slice) > image.region->high[image.slice.normal]))
    entry.find("plane")->fail("lies outside the image's region; move either");
  for (const ImageOutput& other : setup.output.images) {
    if (!other.view && other.quantity == image.quantity && other.is_mean == image.is_mean &&
        other.region == image.region && other.slice.normal == image.slice.normal &&
        finest_layer(other.slice) == finest_layer(image.slice)) {
      entry.fail("an earlier image shows the same quantity on the same plane; keep one");
    }
  }
}

void read_camera(const Entry& entry, View& view) {
  if (entry.is_auto()) return;
  if (entry.is_scalar()) entry.fail("is no view; write auto, or {from: [x, y, z], to: [x, y, z]}");
  entry.allow({"from", "to", "up"});
  if (const auto from = entry.find("from")) view.from = from->vector();
  if (const auto up = entry.find("up")) view.up = read_direction(*up);
  const auto to = entry.find("to");
  if (!to) return;
  view.to = to->vector();
  if (view.to == view.from) to->fail("is where the camera stands; give the point that it looks at");
}

/// Ducts and pores have few vortices to show.
bool is_passage(const Case& setup) {
  if (!setup.fluid || !setup.moving_bodies.empty()) return false;
  if (!setup.bodies.empty()) {
    return std::ranges::any_of(setup.bodies, [](const Body& body) {
      return body.invert || std::holds_alternative<VoxelFile>(body.shape);
    });
  }
  const bool has_wall = std::ranges::any_of(
      setup.faces, [](const Face& face) { return is_mostly(face, Boundary::Type::wall); });
  return has_wall && !setup.method.turbulence &&
         (std::ranges::any_of(setup.faces, has_opening) ||
          setup.fluid->largest_acceleration != Vector3{});
}

std::optional<Isosurface> read_isosurface(const Entry& image, const Case& setup) {
  if (image.find("surface") && !image.find("isosurface")) return std::nullopt;
  const Entry entry = image.section("isosurface");
  if (entry.is_off()) return std::nullopt;
  entry.expand_word("quantity");
  entry.allow({"quantity", "value"});
  Isosurface isosurface{
      read_image_quantity(entry, setup, is_passage(setup) ? "speed" : "q_criterion")};
  if (const Entry value = entry.get("value", "auto"); !value.is_auto())
    isosurface.value = value.number();
  return isosurface;
}

void read_view(const Entry& entry, const Case& setup, ImageOutput& image) {
  const Entry camera = *entry.find("view");
  if (setup.domain.dimensions == 2) camera.fail("a 2D case has no view in 3D; remove this key");
  entry.refuse("plane", "a view shows the whole region");
  View& view = image.view.emplace();
  read_camera(camera, view);
  if (const auto size = entry.find("size")) {
    const std::vector<Entry> sides = size->items(2, "[width, height]");
    for (int i = 0; i < 2; ++i)
      view.size[i] = static_cast<int>(sides[i].integer(least_picture_side, most_picture_side));
  }
  view.isosurface = read_isosurface(entry, setup);
  if (const auto surface = entry.find("surface")) {
    if (setup.bodies.empty())
      surface->fail("only a body at rest has surface values, and there is none; remove this key");
    surface->expand_word("quantity");
    surface->allow({"quantity", "range"});
    view.surface = read_surface_quantity(surface->need("quantity", "give one, such as pressure"),
                                         setup, image.is_mean, "mean");
    view.surface_range = read_colour_range(*surface);
  }
  if (image.is_mean && (view.isosurface || view.surface.empty()))
    entry.find("mean")->fail("a view has means only on the bodies; give surface and no isosurface");
  if (view.isosurface) {
    image.quantity = read_image_quantity(
        entry, setup, view.isosurface->quantity == "speed" ? "pressure" : "speed");
    image.range = read_colour_range(entry);
  } else {
    entry.refuse("quantity", "it colours the isosurface, and this view has none");
    if (!view.surface.empty() && !view.surface_range) view.surface_range = read_colour_range(entry);
  }
  image.stem = safe_file_name(view.isosurface        ? view.isosurface->quantity
                              : view.surface.empty() ? "bodies"
                                                     : view.surface) +
               "_3d";
}

void read_film(const Entry& film, const Case& setup, ImageOutput& image) {
  image.film = film.checked_name(film.word());
  const std::filesystem::path file(image.film);
  if (!text::is_among(text::lower_case(file.extension().string()), {".png", ".apng", ".mp4"}))
    film.fail("the ending does not say which format; use .png, which is animated, or .mp4");
  if (file.has_parent_path() || printable(image.film) != image.film ||
      image.film.find('\n') != std::string::npos)
    film.fail("a film goes into the output folder; give a plain name, such as flow.mp4");
  if (image.schedule.unit == Schedule::Unit::at_end)
    film.fail("would have a single frame; add every_time or every_steps to the image");
  if (std::ranges::count(setup.output.images, image.film, &ImageOutput::film) > 0)
    film.fail("an earlier image has a film of this name; give each its own");
}

ImageOutput read_image_output(const Entry& entry, const Case& setup) {
  ImageOutput image{
      .key = entry.path(),
      .schedule = read_schedule(entry, {"quantity", "plane", "range", "region", "mean", "film",
                                        "view", "isosurface", "surface", "size"})};
  if (const auto region = entry.find("region"))
    image.region = read_region(*region, setup.domain.at_level(setup.finest_level()));
  if (const auto mean = entry.find("mean")) {
    image.is_mean = mean->flag();
    if (image.is_mean && !setup.output.averages)
      mean->fail("does not say from when; add output.averages: {start_time: ...}");
  }
  entry.find("view") ? read_view(entry, setup, image) : read_slice(entry, setup, image);
  if (const auto film = entry.find("film")) read_film(*film, setup, image);
  const std::string stem = (image.is_mean ? "mean_" : "") + image.stem;
  image.stem = stem;
  for (int twin = 2; std::ranges::count(setup.output.images, image.stem, &ImageOutput::stem) > 0;
       ++twin)
    image.stem = fmt::format("{}-{}", stem, twin);
  return image;
}

}  // namespace

void read_images(const Entry& root, Case& setup) {
  for (const Entry& entry : root.section("output").section("images").items()) {
    if (!entry.is_off()) setup.output.images.push_back(read_image_output(entry, setup));
  }
}

}  // namespace lbm::io::sections
