#pragma once

#include <cmath>

#include "io/case/text/words.hpp"
#include "solver/apps/run_options.hpp"
#include "solver/permeability/permeability.hpp"

namespace lbm::solver {

inline CLI::Validator number_strictly_between(double least, double most,
                                              const std::string& remedy) {
  return {[=](const std::string& text) {
            const double value = io::text::to_number(text).value_or(least);
            return value > least && value < most ? "" : "'" + text + "' will not do; " + remedy;
          },
          ""};
}

inline void read_solid_option(const std::string& text, io::VoxelFile& image) {
  const auto number = [&](const std::string& word) {
    if (const auto value = io::text::to_number(CLI::detail::trim_copy(word))) return *value;
    throw CLI::ValidationError("--solid", "'" + text +
                                              "' is neither values, such as 1,2, nor a range, "
                                              "such as 128:255 or 128:");
  };
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos || text == ":") {
    for (const std::string& word : CLI::detail::split(text, ',')) {
      image.solid_values.push_back(number(word));
    }
    return;
  }
  image.solid_min = colon == 0 ? -HUGE_VAL : number(text.substr(0, colon));
  image.solid_max = colon + 1 == text.size() ? HUGE_VAL : number(text.substr(colon + 1));
  if (image.solid_max < image.solid_min) {
    throw CLI::ValidationError("--solid", "the range ends below its start; swap the two");
  }
}

inline std::vector<double> read_voxel_option(const std::string& text) {
  std::vector<double> sides;
  for (const std::string& word : CLI::detail::split(text, ',')) {
    const std::string complaint = number_strictly_between(
        1e-12, 1e12, "give a positive length with no unit, such as 2.5e-6")(word);
    if (!complaint.empty()) throw CLI::ValidationError("--voxel", complaint);
    sides.push_back(io::text::to_number(word).value());
  }
  return sides;
}

/// Other keys would change what the mean velocity stands for.
inline std::string objection_to_override(const std::string& text) {
  if (text.starts_with("method.collision"))
    return "only with trt is the permeability independent of the viscosity; leave this out";
  for (const char* start : {"method.", "checkpoint", "output.fields", "output.images",
                            "run.max_minutes=", "run.steps="}) {
    if (text.starts_with(start)) return "";
  }
  return "only keys of method, checkpoint, output.fields and output.images, run.max_minutes and "
         "run.steps may change; for others, run an axis' case file";
}

inline void add_image_options(CLI::App& app, io::VoxelFile& image) {
  add_path(app, "image", image.file, "IMAGE",
           "A TIFF stack or a folder of slices, .npy, MetaImage, NRRD, HDF5 or raw values")
      ->required();
  app.add_option_function<std::string>(
         "--solid", [&](const std::string& text) { read_solid_option(text, image); },
         "The values that are solid, or their range with its ends")
      ->type_name("V,V|MIN:MAX")
      ->required();
  CLI::Option* cells =
      app.add_option_function<std::vector<std::int64_t>>(
             "--cells",
             [&](const std::vector<std::int64_t>& counts) {
               std::ranges::copy(counts, image.cells.begin());
             },
             "A raw file's voxels along each axis")
          ->type_name("NX,NY,NZ")
          ->delimiter(',')
          ->expected(2, 3)
          ->check(number_strictly_between(0, 1 << 20, "give counts, such as 400,400,600"));
  CLI::Option* dtype =
      app.add_option("--dtype", image.dtype, "A raw file's type, such as uint8 or float32")
          ->type_name("TYPE")
          ->needs(cells);
  cells->needs(dtype);
  app.add_option("--dataset", image.dataset, "An HDF5 file's dataset")
      ->type_name("NAME")
      ->excludes(cells);
}

inline void add_permeability_options(CLI::App& app, PermeabilityRequest& request) {
  add_image_options(app, request.image);
  app.add_option_function<std::string>(
         "--voxel", [&](const std::string& text) { request.voxel_size = read_voxel_option(text); },
         "A voxel's side, or one for each axis; in metres if the millidarcy are to hold")
      ->type_name("SIZE")
      ->required();
  app.add_option_function<std::string>(
         "--surface", [&](const std::string& word) { request.is_smoothed = word == "smoothed"; },
         "A smooth surface through the voxels' steps, or the steps themselves (smoothed)")
      ->type_name("smoothed|staircase")
      ->check(CLI::IsMember({"smoothed", "staircase"}).description(""));
  app.add_option("--axes", request.axes, "The directions of the flow (all)")
      ->type_name("xyz")
      ->check([](const std::string& text) {
        const bool is_right = !text.empty() &&
                              text.find_first_not_of("xyz,") == std::string::npos &&
                              text.front() != ',';
        return is_right ? "" : "give some of the letters x, y and z";
      });
  app.add_option_function<std::string>(
         "--sides",
         [&](const std::string& word) {
           request.sides =
               static_cast<Sides>(std::ranges::find(sides_names, word) - sides_names.begin());
         },
         "What lies beyond the faces along the flow (sealed)")
      ->type_name("sealed|periodic|mirrored")
      ->check(CLI::IsMember(std::vector<std::string>(sides_names.begin(), sides_names.end()))
                  .description(""));
  app.add_option("--tolerance", request.tolerance,
                 "Stop when the permeability is within this share of its final value (0.001)")
      ->type_name("SHARE")
      ->check(number_strictly_between(0, 1, "give a share between 0 and 1, such as 0.001"));
  add_run_options(app, request.run);
  app.get_option("--set")->check(objection_to_override);
}

}  // namespace lbm::solver
