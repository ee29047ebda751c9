#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include "io/geometry/stl.hpp"

namespace lbm::testing {

using Triangles = std::vector<io::StlTriangle>;

/// Two triangles for each face, in the order x low, x high, y low and so on. Half face inwards.
inline Triangles box_mesh(const io::StlVertex& low, const io::StlVertex& high) {
  Triangles triangles;
  for (int face = 0; face < 6; ++face) {
    const auto corner = [&](int bits) {
      io::StlVertex vertex;
      for (int i = 0; i < 3; ++i) {
        const int axis = (face / 2 + i) % 3;
        vertex[axis] = ((2 * bits + face % 2) >> i & 1) != 0 ? high[axis] : low[axis];
      }
      return vertex;
    };
    triangles.push_back({corner(0), corner(1), corner(3)});
    triangles.push_back({corner(0), corner(3), corner(2)});
  }
  return triangles;
}

/// Rings of latitude; the triangles at the poles are collapsed.
inline Triangles sphere_mesh(const io::StlVertex& centre, double radius, int rings) {
  const auto vertex = [&](int ring, int slice) {
    const double down = std::numbers::pi * ring / rings;
    const double around = std::numbers::pi * slice / rings;
    const double across = radius * std::sin(down);
    return io::StlVertex{static_cast<float>(centre[0] + across * std::cos(around)),
                         static_cast<float>(centre[1] + across * std::sin(around)),
                         static_cast<float>(centre[2] + radius * std::cos(down))};
  };
  Triangles triangles;
  for (int i = 0; i < rings; ++i) {
    for (int j = 0; j < 2 * rings; ++j) {
      triangles.push_back({vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1)});
      triangles.push_back({vertex(i, j), vertex(i + 1, j + 1), vertex(i, j + 1)});
    }
  }
  return triangles;
}

inline std::string binary_stl(const Triangles& triangles, std::string header = "") {
  header.resize(80);
  const auto count = static_cast<std::uint32_t>(triangles.size());
  std::string bytes = header + std::string(reinterpret_cast<const char*>(&count), sizeof count);
  for (const io::StlTriangle& triangle : triangles) {
    bytes.append(12, '\0');
    bytes.append(reinterpret_cast<const char*>(&triangle), sizeof triangle);
    bytes.append("\x1F\x7C");
  }
  return bytes;
}

}  // namespace lbm::testing
