#pragma once

#include "io/case/case.hpp"

// What may be a duct's end, by the mesh's shape alone. A normal may point to either side.
namespace lbm::solver {

/// Finds the centre, the normal, the area and the warp.
io::DuctEnd end_from(std::vector<io::DuctEnd::Facet> facets,
                     std::vector<io::DuctEnd::Segment> outline);

/// The holes that are nearly flat, and then the flat faces that have a sharp edge all round. In 2D
/// only the edges that cross `cut_height` count.
std::vector<io::DuctEnd> holes_and_caps(const io::MeshFile& file, std::optional<double> cut_height);

/// Throws an InputError that starts with the file's name.
io::DuctEnd part_of_mesh(const io::MeshFile& file, const std::string& part);

}  // namespace lbm::solver
