#pragma once

#include <span>

#include "io/case/case.hpp"
#include "io/case/reader/entry.hpp"

// Each function reads its part of the file into the case, and may rely on those above it.
namespace lbm::io::sections {

constexpr std::int64_t most_cells_per_axis = std::int64_t{1} << 30;
constexpr std::int64_t most_steps = 1'000'000'000'000'000;
constexpr const char* without_fluid = "the case has no fluid";

void read_constants(const Entry& root);
void read_domain(const Entry& root, Case& setup);
void read_fluid(const Entry& root, Case& setup);
void read_scalars(const Entry& root, Case& setup);
void read_faces(const Entry& root, Case& setup);
void read_bodies(const Entry& root, Case& setup);
void read_openings(const Entry& root, Case& setup);
void read_refinements(const Entry& root, Case& setup);

/// Finds the largest speeds and forces and the ranges of pressure, from a fixed sample.
void sample_drives(Case& setup);

void read_method(const Entry& root, Case& setup);
void read_run(const Entry& root, Case& setup);
void read_output(const Entry& root, Case& setup);
void read_surface_outputs(const Entry& root, Case& setup);
void read_images(const Entry& root, Case& setup);
void read_until(const Entry& root, Case& setup);

/// `fluid.viscosity`, where it is a map.
codegen::ShearLaw read_shear_law(const Entry& entry);

/// x, y and in 3D z.
Words axis_names(int dimensions);

/// An axis by its name, or any vector along it, as a unit vector.
Vector3 read_direction(const Entry& entry);

Words body_names(const std::vector<Body>& bodies);
Words scalar_names(const Case& setup);

/// The flow's quantities if there is a fluid, and then the scalars.
Words with_scalar_names(Words flow_quantities, const Case& setup);

/// One of those that output.surfaces knows.
std::string read_surface_quantity(const Entry& entry, const Case& setup, bool is_averaged,
                                  const std::string& key_for_means);

/// Those of a body whose boundary has been read.
void read_solid_scalars(const Entry& entry, const Case& setup, Body& body);

/// Likewise, and after those.
void read_motion(const Entry& entry, const Case& setup, Body& body);

/// Sets its radius and speed, from points of the body's surface.
void find_motion_speed(const Case& setup, std::span<const Vector3> surface, Motion& motion);

/// `others` are the entry's keys apart from the schedule's.
Schedule read_schedule(const Entry& entry, const Words& others = {}, Schedule usual = {});

/// The keys that give a shape, and a body that has only those.
Words shape_keys();
Body read_shape(const Entry& entry, const Domain& domain);

/// The keys of a boundary, wherever it lies.
Words boundary_keys();

/// `face` is an index into Case::faces, or none on a body.
Boundary read_boundary(const Entry& entry, const Case& setup, std::optional<int> face);

/// Faces, patches, openings and bodies each have a file in fluxes/. Only patches may share one.
void claim_flux_name(const Entry& entry, const std::string& name, const std::string& kind);

/// The first patch whose `where` holds at the point.
std::size_t patch_index_at(const Face& face, const Vector3& point);

/// A formula of t, or a table.
TimeFactor read_time_factor(const Entry& entry);

}  // namespace lbm::io::sections
