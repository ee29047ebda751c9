// Meshes and images as they come: repeated, overlapping, open, or touching at corners.
#include <numbers>
#include <random>

#include "tests/solver/voxelise.hpp"

namespace lbm::solver {
namespace {

using testing::box_mesh;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::sphere_mesh;
using testing::Triangles;

Triangles joined(const std::vector<Triangles>& parts) {
  Triangles all;
  for (const Triangles& part : parts) all.insert(all.end(), part.begin(), part.end());
  std::ranges::shuffle(all, std::mt19937(1));
  return all;
}

Triangles flipped(Triangles triangles) {
  for (io::StlTriangle& triangle : triangles) std::swap(triangle[0], triangle[1]);
  return triangles;
}

Triangles without(Triangles triangles, int first, int count) {
  triangles.erase(triangles.begin() + first, triangles.begin() + first + count);
  return triangles;
}

/// The wall over a line in the x-y plane.
Triangles extruded(const std::vector<std::array<float, 2>>& line, float low, float high) {
  Triangles triangles;
  for (std::size_t i = 0; i + 1 < line.size(); ++i) {
    const auto [x0, y0] = line[i];
    const auto [x1, y1] = line[i + 1];
    triangles.push_back({{{x0, y0, low}, {x1, y1, low}, {x1, y1, high}}});
    triangles.push_back({{{x0, y0, low}, {x1, y1, high}, {x0, y0, high}}});
  }
  return triangles;
}

Triangles square_tube(float from, float to, float low, float high) {
  return extruded({{from, from}, {to, from}, {to, to}, {from, to}, {from, from}}, low, high);
}

TEST_F(Voxelise, RepeatedTrianglesCountOnce) {
  const Triangles box = box_mesh({2.25, 3, 4}, {7, 8.125, 9});
  const Voxelised clean = run_one(mesh(box));
  for (const Triangles& untidy : {joined({box, box}), joined({box, flipped(box)}),
                                  joined({box, box, box}), joined({box, without(box, 0, 7)})}) {
    const Voxelised found = run_one(mesh(untidy));
    expect_same(clean, found, 0);
    EXPECT_TRUE(found.warnings.empty());
  }
}

TEST_F(Voxelise, PartsThatShareAFaceOrOverlapAreOneBodyOrOneDuct) {
  const Triangles left = box_mesh({2.375, 2.25, 3.125}, {5.25, 8, 9.0625});
  const Triangles right = box_mesh({5.25, 2.25, 3.125}, {9.6875, 8, 9.0625});
  const Triangles whole = box_mesh({2.375, 2.25, 3.125}, {9.6875, 8, 9.0625});
  const Triangles other_diagonals = box_mesh({5.25, 8, 3.125}, {9.6875, 2.25, 9.0625});
  const Triangles overlapping = box_mesh({4, 2.25, 3.125}, {9.6875, 8, 9.0625});
  for (const bool invert : {false, true}) {
    const Voxelised clean = run_one(mesh(whole), invert);
    for (const Triangles& untidy :
         {joined({left, right}), joined({left, left, right}), joined({left, without(right, 0, 2)}),
          joined({left, other_diagonals}), joined({left, overlapping}), joined({left, whole})}) {
      const Voxelised found = run_one(mesh(untidy), invert);
      expect_same(clean, found, 1e-8);
      EXPECT_TRUE(found.warnings.empty());
    }
  }
}

TEST_F(Voxelise, ASurfaceThatPassesThroughItselfIsUnited) {
  // A square bar that runs round a loop and through its own start. Its walls are one surface.
  using Line = std::vector<std::array<float, 2>>;
  const Line left{{0.75, 5.25}, {8.25, 5.25}, {8.25, 8.75}, {5.25, 8.75}, {5.25, 0.75}};
  const Line right{{0.75, 3.125}, {10.25, 3.125}, {10.25, 10.75}, {3.25, 10.75}, {3.25, 0.75}};
  const float low = 2.375;
  const float high = 6.625;
  Triangles bar = joined({extruded(left, low, high), extruded(right, low, high),
                          extruded({left.front(), right.front()}, low, high),
                          extruded({left.back(), right.back()}, low, high)});
  for (std::size_t i = 0; i + 1 < left.size(); ++i) {
    for (const float z : {low, high}) {
      const auto at = [&](const auto& point) { return io::StlVertex{point[0], point[1], z}; };
      bar.push_back({at(left[i]), at(left[i + 1]), at(right[i + 1])});
      bar.push_back({at(left[i]), at(right[i + 1]), at(right[i])});
    }
  }
  const Triangles boxes = joined({box_mesh({0.75, 3.125, low}, {10.25, 5.25, high}),
                                  box_mesh({8.25, 4, low}, {10.25, 10, high}),
                                  box_mesh({4, 8.75, low}, {10.25, 10.75, high}),
                                  box_mesh({3.25, 0.75, low}, {5.25, 10.75, high})});
  for (const bool invert : {false, true}) {
    const Voxelised found = run_one(mesh(bar), invert);
    EXPECT_EQ(is_solid(found, {4, 4, 4}), !invert);
    EXPECT_EQ(is_solid(found, {6, 6, 4}), invert);
    expect_same(run_one(mesh(boxes), invert), found, 1e-8);
    expect_tight(found);
  }

  // It holds 2 x 1 x 2 cells where the bar crosses itself.
  const Triangles cavity = box_mesh({3.375, 3.25, 3.25}, {4.75, 4.125, 4.875});
  const Voxelised hollow = run_one(mesh(joined({bar, cavity})));
  EXPECT_EQ(solid_count(hollow), solid_count(run_one(mesh(boxes))) - 4);
  expect_tight(hollow);
}

TEST_F(Voxelise, ABranchOpensIntoTheDuctThatItEnters) {
  const Triangles duct = square_tube(1.25, 6.375, -1, 13);
  const Triangles branch = box_mesh({3.125, 3.0625, 4.3125}, {13, 5.1875, 8.125});
  const Voxelised closed =
      run_one(mesh(joined({box_mesh({1.25, 1.25, -1}, {6.375, 6.375, 13}), branch})), true);
  EXPECT_EQ(solid_count(closed), 1728 - 25 * 12 - 6 * 2 * 4);
  for (const BodyLink& link : closed.links) {
    const auto [x, y, z] = point_met(link);
    ASSERT_FALSE(x > 3 && y > 3.1 && y < 5.1 && z > 4.4 && z < 8.1);
  }
  expect_same(closed, run_one(mesh(joined({duct, without(branch, 0, 4)})), true), 1e-8);
}

TEST_F(Voxelise, ABlockOfCubesIsSolidThroughout) {
  std::vector<Triangles> cubes;
  comm::for_each_cell({{1, 1, 1}, {9, 9, 9}}, [&](const comm::Index3& cell) {
    const auto at = [&](int axis, int more) { return static_cast<float>(cell[axis] + more); };
    cubes.push_back(box_mesh({at(0, 0), at(1, 0), at(2, 0)}, {at(0, 1), at(1, 1), at(2, 1)}));
  });
  EXPECT_EQ(solid_count(run_one(mesh(joined(cubes)))), 512);
}

TEST_F(Voxelise, OnlyAPartWhollyWithinAnotherIsACavity) {
  const auto count = [&](const std::vector<Triangles>& parts) {
    return solid_count(run_one(mesh(joined(parts))));
  };
  // These share an edge.
  EXPECT_EQ(count({box_mesh({1, 1, 1}, {9, 4, 4}), box_mesh({1, 1, 1}, {4, 9, 4})}), 2 * 72 - 27);

  // The bump lies within the ball's bounding box.
  const Triangles ball = sphere_mesh({6, 6, 6}, 5.5, 16);
  const Triangles bump = box_mesh({7, 7, 7}, {11, 11, 11});
  const Voxelised two_bodies = run({{"ball", mesh(ball)}, {"bump", mesh(bump)}});
  EXPECT_EQ(count({ball, bump}), solid_count(two_bodies));
  EXPECT_EQ(count({without(ball, 100, 3), without(bump, 0, 1)}), solid_count(two_bodies));

  const Triangles outer = box_mesh({1, 1, 1}, {11, 11, 11});
  const Triangles cavity = box_mesh({3, 3, 3}, {9, 9, 9});
  EXPECT_EQ(count({outer, outer, cavity, flipped(cavity)}), 1000 - 216);
  EXPECT_EQ(count({without(outer, 0, 1), without(cavity, 5, 1)}), 1000 - 216);
  EXPECT_EQ(count({outer, cavity, box_mesh({5, 5, 5}, {7, 7, 7})}), 1000 - 216 + 8);
  // A post through the wall fills its share of the cavity.
  EXPECT_EQ(count({outer, cavity, box_mesh({0, 5, 5}, {6, 7, 7})}), 1000 - 216 + 12 + 4);

  // Two buildings without floors.
  EXPECT_EQ(count({without(box_mesh({1, 1, 0}, {11, 11, 3}), 8, 2),
                   without(box_mesh({4, 4, 0}, {8, 8, 9}), 8, 2)}),
            300 + 16 * 6);
}

TEST_F(Voxelise, OpenSheetsEncloseNothing) {
  std::vector<Triangles> blades;
  std::vector<Triangles> star;
  std::vector<std::array<float, 2>> arc;
  for (int i = 0; i < 7; ++i) {
    const auto around = [&](double radius, double turns) {
      const double angle = 2 * std::numbers::pi * turns * i / 7 + 0.3;
      return std::array{static_cast<float>(6 + radius * std::cos(angle)),
                        static_cast<float>(6 + radius * std::sin(angle))};
    };
    blades.push_back(extruded({around(2, 1), around(5.5, 1)}, 2, 10));
    star.push_back(extruded({{6, 6}, around(5.5, 1)}, 2, 10));
    arc.push_back(around(5, 0.65));
  }
  const Triangles pleats = extruded({{1, 2}, {3, 9}, {5, 2}, {7, 9}, {9, 2}, {11, 9}}, -1, 13);
  const Triangles louvres =
      joined({extruded({{1, 4}, {8, 11}}, 1, 11), extruded({{4, 1}, {11, 8}}, 1, 11)});
  const Triangles tube = square_tube(3, 9, 2, 10);
  for (const Triangles& sheets : {joined(blades), joined(star), extruded(arc, 1, 11), pleats,
                                  louvres, joined({tube, flipped(tube)})}) {
    const Voxelised found = run_one(mesh(sheets));
    expect_tight(found);
    EXPECT_EQ(solid_count(found), 0);
    EXPECT_THAT(found.warnings, ElementsAre(HasSubstr("enclose nothing")));
  }
  blades.push_back(without(box_mesh({4, 4, 1}, {8, 8, 11.25}), 10, 1));
  EXPECT_EQ(solid_count(run_one(mesh(joined(blades)))), 160);
}

TEST_F(Voxelise, OpenMeshesThatEncloseSomethingAreFilled) {
  // No two triangles of this box share a vertex.
  Triangles cracked = box_mesh({2.25, 1.75, 2}, {10.25, 9.875, 10.375});
  for (io::StlTriangle& triangle : cracked) {
    const io::StlTriangle whole = triangle;
    for (io::StlVertex& vertex : triangle) {
      for (int axis = 0; axis < 3; ++axis) {
        vertex[axis] += (whole[0][axis] + whole[1][axis] + whole[2][axis] - 3 * vertex[axis]) / 300;
      }
    }
  }
  EXPECT_EQ(solid_count(run_one(mesh(cracked))), 512);
  EXPECT_EQ(solid_count(run_one(mesh(square_tube(2, 10, 5, 6)))), 64);
  // A quarter of a box, open on two faces of the domain.
  const Triangles quarter = without(without(box_mesh({0, 0, 3}, {5, 5, 9}), 4, 2), 0, 2);
  EXPECT_EQ(solid_count(run_one(mesh(quarter))), 150);
  for (const float overhang : {0.0F, 2.0F}) {
    const Triangles annulus =
        joined({square_tube(1, 11, 0, 12), square_tube(4, 8, -overhang, 12 + overhang)});
    EXPECT_EQ(solid_count(run_one(mesh(annulus), true)), 12 * (144 - 100 + 16));
  }
}

TEST_F(Voxelise, NoLinkSlipsBetweenVoxelsThatTouch) {
  setup.domain.periodic = {true, true, true};
  // Where x + y + z is a multiple of 4, voxels touch only along edges, yet make walls.
  std::string labels;
  comm::for_each_cell(all(), [&](const comm::Index3& cell) {
    labels += static_cast<char>((cell[0] + cell[1] + cell[2]) % 4 == 0 ? 1 + cell[0] % 2 : 0);
  });
  const auto image = [&](const std::vector<double>& solid) {
    return io::VoxelFile{saved(labels), "", {12, 12, 12}, "uint8", solid};
  };
  for (const BlockBodies& found :
       {run_one(image({1, 2}), false, true), run_one(image({1, 2})),
        run_one(image({0}), true, true),
        run({{"odd", image({2}), false, true}, {"even", image({1}), false, true}})}) {
    expect_tight(found);
    std::size_t meeting_a_wall = 0;
    comm::for_each_cell(all(), [&](const comm::Index3& cell) {
      const std::int64_t layer = (cell[0] + cell[1] + cell[2]) % 4;
      for (const auto& [x, y, z] : lattice().velocities) {
        if (layer != 0 && (layer + x + y + z <= 0 || layer + x + y + z >= 4)) ++meeting_a_wall;
      }
    });
    EXPECT_EQ(found.links.size(), meeting_a_wall);
  }
}

}  // namespace
}  // namespace lbm::solver
