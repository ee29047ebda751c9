#include <fmt/format.h>

#include <cmath>

#include "io/case/reader/sections.hpp"
#include "io/case/reader/voxel_body.hpp"

namespace lbm::io::sections {
namespace {

constexpr std::size_t most_bodies = 20'000;
constexpr std::size_t most_moving_bodies = 1000;

/// A mesh has three coordinates in a 2D case too.
Vector3 read_triple(const Entry& entry) {
  Vector3 result{};
  int axis = 0;
  for (const Entry& item : entry.items(3, "[x, y, z]")) result[axis++] = item.number();
  return result;
}

Vector3 read_pair_or_triple(const Entry& entry, double third) {
  if (entry.node().children.size() == 3 && !entry.node().uneven_commas) return read_triple(entry);
  Vector3 result = entry.vector();
  if (entry.reading().dimensions == 2) result[2] = third;
  return result;
}

Sphere read_sphere(const Entry& body) {
  return {body.need("center", "give the centre's position").vector(),
          body.need("radius", "give half the diameter").positive()};
}

Cylinder read_cylinder(const Entry& body, int dimensions) {
  const Sphere section = read_sphere(body);
  Cylinder cylinder{section.center, section.radius, {}};
  const Entry axis = body.get("axis", "z");
  cylinder.axis = read_direction(axis);
  if (dimensions == 2) {
    if (cylinder.axis[0] != 0 || cylinder.axis[1] != 0) {
      axis.fail("a cylinder in 2D is a disc; use z, or a box for a strip");
    }
    body.refuse("length", "a cylinder in 2D is a disc");
  }
  if (const auto length = body.find("length")) cylinder.length = length->positive();
  return cylinder;
}

Cuboid read_cuboid(const Entry& body, const Domain& domain) {
  const Entry max = body.need("max", "give the high corner");
  Cuboid box{body.need("min", "give the low corner").vector(), max.vector()};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    if (box.max[axis] > box.min[axis]) continue;
    max.fail(
        fmt::format("{} is not above min's {} along {}; swap them, or give a sheet some thickness",
                    box.max[axis], box.min[axis], "xyz"[axis]));
  }
  if (domain.dimensions == 2) {
    box.min[2] = -domain.spacing / 2;
    box.max[2] = domain.spacing / 2;
  }
  return box;
}

MeshFile read_mesh_file(const Entry& body, int dimensions) {
  MeshFile mesh{body.need("file", "name an STL, OBJ or PLY file").input_file()};
  const Entry scale = body.get("scale", 1.0);
  if (scale.is_list()) {
    mesh.scale = read_pair_or_triple(scale, 1);
  } else {
    mesh.scale.fill(scale.number());
  }
  for (const double factor : mesh.scale) {
    if (factor == 0) scale.fail("0 flattens the mesh; use 1, or 0.001 for millimetres to metres");
  }
  const Entry rotate = body.get("rotate", Words(3, "0"));
  if (dimensions == 2 && rotate.is_scalar()) {
    mesh.rotate[2] = rotate.number();
  } else {
    mesh.rotate = read_triple(rotate);
  }
  if (const auto pivot = body.find("rotate_about"))
    mesh.rotate_about = read_pair_or_triple(*pivot, 0);
  mesh.translate = read_pair_or_triple(body.get_vector("translate"), 0);
  return mesh;
}

Body read_body(const Entry& entry, const Case& setup) {
  Words keys = shape_keys();
  keys.insert(keys.end(), {"surface", "boundary", "torque_center", "scalars", "motion"});
  entry.allow(keys);
  Body body = read_shape(entry, setup.domain);
  const std::string shape = entry.find("shape")->word();
  const Entry surface = entry.get("surface", shape == "voxels" ? "staircase" : "interpolated");
  const auto kind = surface.choice({"interpolated", "staircase", "smoothed"});
  body.staircase = kind == 1;
  if (kind == 2) {
    if (shape != "voxels") surface.fail("only voxels have steps to smooth; use interpolated");
    std::get<VoxelFile>(body.shape).is_smoothed = true;
  }
  const Entry boundary = entry.section("boundary");
  boundary.expand_word("type");
  boundary.allow(boundary_keys());
  body.boundary = read_boundary(boundary, setup, std::nullopt);
  if (body.staircase && body.boundary.has_wall_model) {
    boundary.find("wall_model")
        ->fail(fmt::format("a staircase has no true surface to model; give the body surface: {}",
                           shape == "voxels" ? "smoothed" : "interpolated"));
  }
  read_solid_scalars(entry, setup, body);
  read_motion(entry, setup, body);
  if (!setup.fluid) entry.refuse("torque_center", without_fluid);
  if (const auto center = entry.find("torque_center")) body.torque_center = center->vector();
  entry.refuse_rest("the shape is " + shape);
  return body;
}

Projection read_projection(const Entry& area, const Case& setup) {
  area.allow({"projected", "along"});
  const Entry body = area.need("projected", "name the body whose shadow it is, or give a number");
  const Words names = body_names(with_bodies_at_rest(setup).bodies);
  return {names[body.choice(names)],
          static_cast<int>(area.get("along", "x").choice(axis_names(setup.domain.dimensions)))};
}

}  // namespace

Vector3 read_direction(const Entry& entry) {
  Vector3 direction{};
  if (!entry.is_list()) {
    direction[entry.choice(axis_names(3))] = 1;
    return direction;
  }
  direction = read_triple(entry);
  const double length = std::hypot(direction[0], direction[1], direction[2]);
  if (!std::isnormal(length)) entry.fail("has no direction; give x, y, z or a vector along it");
  for (double& component : direction) component /= length;
  return direction;
}

Words body_names(const std::vector<Body>& bodies) {
  Words names;
  for (const Body& body : bodies) names.push_back(body.name);
  return names;
}

Words shape_keys() {
  return {"shape", "center", "radius",  "axis",      "length",       "min",   "max",
          "file",  "scale",  "rotate",  "translate", "dataset",      "cells", "dtype",
          "solid", "origin", "spacing", "invert",    "rotate_about", "array"};
}

Body read_shape(const Entry& entry, const Domain& domain) {
  const Words shapes{"sphere", "cylinder", "box", "mesh", "voxels"};
  const std::string& shape =
      shapes[entry.need("shape", "give " + text::alternatives(shapes)).choice(shapes)];
  Body body{.name = entry.key()};
  if (shape == "sphere") body.shape = read_sphere(entry);
  if (shape == "cylinder") body.shape = read_cylinder(entry, domain.dimensions);
  if (shape == "box") body.shape = read_cuboid(entry, domain);
  if (shape == "mesh") body.shape = read_mesh_file(entry, domain.dimensions);
  if (shape == "voxels") body.shape = read_voxel_file(entry, domain);
  body.invert = entry.get("invert", "false").flag();
  return body;
}

void read_bodies(const Entry& root, Case& setup) {
  const auto section = root.find("bodies");
  for (const Entry& entry : section ? section->named() : std::vector<Entry>{}) {
    if (setup.bodies.size() == most_bodies) {
      entry.fail(fmt::format("over the limit of {} bodies; join them in a mesh or a voxel image",
                             most_bodies));
    }
    claim_flux_name(entry, entry.key(), "body");
    Body body = read_body(entry, setup);
    (body.motion ? setup.moving_bodies : setup.bodies).push_back(std::move(body));
    if (setup.moving_bodies.size() > most_moving_bodies)
      entry.fail(fmt::format("over the limit of {} moving bodies; use fewer", most_moving_bodies));
  }
  if (const auto fluid = root.find("fluid"); fluid && !setup.has_free_body()) {
    if (const auto gravity = fluid->find("gravity"))
      gravity->fail(
          "it acts on free bodies alone, and the case has none; remove it, or push the fluid with "
          "fluid.acceleration");
  }
  const auto reference = root.find("reference");
  if (!reference) return;
  if (!setup.has_bodies()) reference->refuse("area", "the case has no bodies");
  if (const auto area = reference->find("area"); area && !setup.reference.area)
    setup.reference.projection = read_projection(*area, setup);
}

}  // namespace lbm::io::sections
