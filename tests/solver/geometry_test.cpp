#include "tests/solver/voxelise.hpp"

namespace lbm::solver {
namespace {

using comm::Index3;
using testing::box_mesh;
using ::testing::HasSubstr;
using testing::sphere_mesh;
using testing::Triangles;

TEST_F(Voxelise, LinksMeetAWrappedSphereOnItsSurface) {
  setup.domain.periodic = {true, true, true};
  const io::Sphere sphere{{0.7, 11.2, 5.1}, 3.9};
  for (const bool invert : {false, true}) {
    const Voxelised found = run_one(sphere, invert);
    expect_tight(found);
    const double volume = 4.18879 * std::pow(sphere.radius, 3);
    EXPECT_NEAR(solid_count(found), invert ? 1728 - volume : volume, 8);
    for (const BodyLink& link : found.links) {
      for (int axis = 0; axis < 3; ++axis) {
        const double outward = (point_met(link)[axis] - sphere.center[axis]) / sphere.radius;
        ASSERT_NEAR(link.normal[axis], invert ? -outward : outward, 1e-6);
      }
    }
  }
}

TEST_F(Voxelise, ACentreOnTheSurfaceIsSolid) {
  make_flat();
  // Gauss's circle problem: 81 lattice points lie within radius 5, twelve of them on the circle.
  const io::Sphere disc{{5.5, 5.5, 0}, 5};
  EXPECT_EQ(solid_count(run_one(disc)), 81);
  EXPECT_EQ(solid_count(run_one(disc, true)), 144 - 69);
}

TEST_F(Voxelise, ASlantedCylinderHasItsSideAndItsCaps) {
  const io::Cylinder rod{{6, 6, 6}, 2.6, {0.6, 0, 0.8}, 7};
  const Voxelised found = run_one(rod);
  expect_tight(found);
  for (const BodyLink& link : found.links) {
    const auto [x, y, z] = point_met(link);
    const double along = 0.6 * (x - 6) + 0.8 * (z - 6);
    const double across = std::hypot(0.8 * (x - 6) - 0.6 * (z - 6), y - 6);
    ASSERT_NEAR(std::max(std::abs(along) - 3.5, across - 2.6), 0, 1e-8);
  }
}

TEST_F(Voxelise, ABoxIsTheSameAsAMeshAndAsVoxels) {
  // Diagonal links pass through this box's edges and corners, and through its triangles' edges.
  const Voxelised box = run_one(io::Cuboid{{3, 4, 5}, {7, 8, 9}});
  EXPECT_EQ(solid_count(box), 64);
  EXPECT_EQ(box.links.size(), 27 * 64 - 10 * 10 * 10);
  expect_same(box, run_one(mesh(box_mesh({3, 4, 5}, {7, 8, 9}))), 0);
  const io::VoxelFile image{
      saved(std::string(512, 7)), "", {8, 8, 8}, "uint8", {7}, 0, 0, {3, 4, 5}, {0.5, 0.5, 0.5}};
  expect_same(box, run_one(image, false, true), 0);
  expect_same(box, run_one(image), 1e-8);

  const io::VoxelFile bricks{image.file, "", {16, 2, 16},           "uint8",         {7},
                             0,          0,  {3.25, 3.875, 5.0625}, {0.25, 2, 0.125}};
  expect_same(run_one(io::Cuboid{bricks.origin, {7.25, 7.875, 7.0625}}), run_one(bricks), 1e-8);

  io::VoxelFile shifted = image;
  shifted.origin = {3.25, 3.875, 5.0625};
  const Voxelised off_grid = run_one(io::Cuboid{{3.25, 3.875, 5.0625}, {7.25, 7.875, 9.0625}});
  expect_same(off_grid, run_one(shifted), 1e-8);
  expect_same(off_grid, run_one(mesh(box_mesh({3.25, 3.875, 5.0625}, {7.25, 7.875, 9.0625}))),
              1e-8);
}

TEST_F(Voxelise, VerticesOnCellCentresLoseNoVolume) {
  const Voxelised found = run_one(mesh(box_mesh({2.5, 2.5, 2.5}, {8.5, 7.5, 6.5})));
  expect_tight(found);
  EXPECT_EQ(solid_count(found), 6 * 5 * 4);
}

TEST_F(Voxelise, AMeshIsScaledThenRotatedThenMoved) {
  io::MeshFile file = mesh(box_mesh({0, 0, 0}, {1000, 2000, 3000}));
  file.scale = {0.001, 0.001, 0.001};
  file.rotate = {90, 0, 90};
  file.translate = {4, 5, 6};
  const Voxelised found = run_one(file);
  expect_same(found, run_one(io::Cuboid{{4, 5, 6}, {7, 6, 8}}), 0);
  EXPECT_EQ(found.torque_centers[0], (io::Vector3{5.5, 5.5, 7}));
}

TEST_F(Voxelise, HolesAndWindingDoNotEmptyAMesh) {
  Triangles ball = sphere_mesh({6.1, 5.8, 6.3}, 4.4, 48);
  const Voxelised whole = run_one(mesh(ball));
  EXPECT_TRUE(whole.warnings.empty());
  expect_tight(whole);
  for (const BodyLink& link : whole.links) {
    const auto [x, y, z] = point_met(link);
    ASSERT_NEAR(std::hypot(x - 6.1, y - 5.8, z - 6.3), 4.4, 0.005);
    ASSERT_NEAR(link.normal[0], (x - 6.1) / 4.4, 0.04);
  }
  for (std::size_t i = 0; i < ball.size(); i += 3) std::swap(ball[i][0], ball[i][1]);
  expect_same(whole, run_one(mesh(ball)), 0);

  std::erase_if(ball, [i = 0](const auto&) mutable { return ++i % 41 == 0; });
  const Voxelised holed = run_one(mesh(ball));
  EXPECT_EQ(holed.solid, whole.solid);
  expect_tight(holed);
  EXPECT_THAT(holed.warnings, ::testing::ElementsAre(HasSubstr("open edges")));
}

TEST_F(Voxelise, OverlappingShellsAreUnitedAndAnInnerOneIsACavity) {
  const auto with = [](Triangles first, const Triangles& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  const Triangles box = box_mesh({1, 1, 1}, {7, 7, 7});
  EXPECT_EQ(solid_count(run_one(mesh(with(box, box_mesh({5, 5, 5}, {9, 9, 9}))))), 216 + 64 - 8);
  EXPECT_EQ(solid_count(run_one(mesh(with(box, box_mesh({3, 3, 3}, {5, 5, 5}))))), 216 - 8);
}

TEST_F(Voxelise, AThinSheetBlocksEveryLinkAcrossIt) {
  setup.domain.periodic = {false, true, true};
  Triangles sheet = box_mesh({6.2, 0, 0}, {7, 12, 12});
  sheet.resize(2);
  for (const BlockBodies& found :
       {run_one(mesh(sheet)), run_one(mesh(box_mesh({6.2, 0, 0}, {6.2001, 12, 12}))),
        run_one(io::Cuboid{{6.2, 0, 0}, {6.2001, 12, 12}})}) {
    expect_tight(found);
    EXPECT_EQ(solid_count(found), 0);
    EXPECT_EQ(found.links.size(), 2 * 9 * 144);
    for (const BodyLink& link : found.links) ASSERT_NEAR(point_met(link)[0], 6.2, 2e-4);
  }
  EXPECT_EQ(run_one(mesh(sheet), false, true).links.size(), 2 * 9 * 144);
}

TEST_F(Voxelise, ADuctsEndsAreNoWallsOnFacesOrAroundAPeriodicAxis) {
  for (const bool periodic : {false, true}) {
    setup.domain.periodic = {periodic, false, false};
    const Voxelised duct = run_one(io::Cuboid{{-5, 2.25, 3.125}, {20, 9.75, 8.375}}, true);
    expect_tight(duct);
    for (const float overhang : {0.0F, 3.0F}) {
      Triangles tube = box_mesh({-overhang, 2.25, 3.125}, {12 + overhang, 9.75, 8.375});
      expect_same(duct, run_one(mesh(tube), true), 1e-8);
      tube.erase(tube.begin(), tube.begin() + 4);
      expect_same(duct, run_one(mesh(tube), true), 1e-8);
    }
  }
}

TEST_F(Voxelise, AFlatCaseCutsAMeshAtZero) {
  make_flat();
  const Voxelised square = run_one(io::Cuboid{{2.25, 3, 0}, {7, 8.625, 0}});
  for (const float bottom : {-2.0F, -1.0F, 0.0F}) {
    expect_same(square, run_one(mesh(box_mesh({2.25, 3, bottom}, {7, 8.625, bottom + 2}))), 1e-8);
  }
  EXPECT_THAT(complaint(mesh(box_mesh({2, 3, 1}, {7, 8, 2}))), HasSubstr("z = 0"));
}

TEST_F(Voxelise, TheFirstBodyWinsWhereTwoOverlap) {
  const io::Sphere ball{{6, 6, 6}, 3};
  const Voxelised found = run({{"a", ball}, {"b", ball}, {"c", io::Sphere{{8, 6, 6}, 3}}});
  expect_tight(found);
  for (const BodyLink& link : found.links) {
    ASSERT_NE(link.body, 1);
    if (std::abs(point_met(link)[0] - 7) < 1e-6) continue;
    ASSERT_EQ(link.body, point_met(link)[0] < 7 ? 0 : 2);
  }
  EXPECT_THAT(found.warnings, ::testing::ElementsAre(HasSubstr("bodies.b")));
}

TEST_F(Voxelise, NothingDependsOnWhereBlocksAreCut) {
  setup.domain.periodic = {true, false, true};
  Triangles holed = sphere_mesh({1, 6.5, 10.5}, 3, 12);
  holed.erase(holed.begin() + 200, holed.begin() + 230);
  std::string stripes;
  for (int i = 0; i < 17 * 17 * 17; ++i) stripes += static_cast<char>(i % 29 < 2);
  const Voxelised whole =
      run({{"mesh", mesh(holed)},
           {"rod", io::Cylinder{{6, 6, 6}, 1.5, {0.6, 0.8, 0}, {}}},
           {"rock",
            io::VoxelFile{saved(stripes), "", {17, 17, 17}, "int8", {}, 1, 1, {}, {0.7, 0.7, 0.7}}},
           {"pipe", io::Cylinder{{6, 6, 6}, 5.7, {1, 0, 0}, {}}, true}});
  expect_tight(whole);

  std::vector<std::int64_t> counts;
  const auto bodies = place_bodies(setup, setup.domain);
  std::vector<BodyLink> joined;
  comm::for_each_piece(all(), 7, [&](const comm::Box& block) {
    const BlockBodies part = trace_bodies(bodies, setup.domain, lattice(), block, counts);
    comm::for_each_cell(block.grown(3), [&](const Index3& cell) {
      ASSERT_EQ(part.solid[block.grown(3).index_of(cell)] != 0, is_solid(whole, cell));
    });
    for (BodyLink link : part.links) {
      link.cell = all().index_of(block.cell_at(link.cell));
      joined.push_back(link);
    }
  });
  const auto key = [](const BodyLink& link) {
    return std::tuple(link.cell, link.direction, link.fraction, link.normal, link.body, link.image);
  };
  EXPECT_TRUE(std::ranges::equal(joined, whole.links, {}, key, key));
}

TEST_F(Voxelise, RefusesABodyThatDoesNothing) {
  const std::string far = complaint(mesh(box_mesh({2000, 2000, 2000}, {5000, 5000, 5000})));
  EXPECT_THAT(far, HasSubstr("bodies.part: the body misses the domain"));
  EXPECT_THAT(far, HasSubstr("[2000, 2000, 2000] to [5000, 5000, 5000]"));
  EXPECT_THAT(far, HasSubstr("[0, 0, 0] to [12, 12, 12]"));
  EXPECT_THAT(complaint(mesh(box_mesh({-900, -900, -900}, {900, 900, 900}))), HasSubstr("no link"));
  EXPECT_THAT(complaint(mesh(box_mesh({0, 0, 0}, {1e30, 5, 5}))), HasSubstr("too large"));
  EXPECT_THAT(complaint(io::Sphere{{6, 6, 6}, 0.003}), HasSubstr("no link"));
  EXPECT_THAT(complaint(io::VoxelFile{saved("1234567"), "", {2, 2, 2}, "uint8", {1}}),
              HasSubstr("has 7 bytes"));
  EXPECT_THAT(complaint(io::MeshFile{folder / "missing.stl"}), HasSubstr("missing.stl"));
}

}  // namespace
}  // namespace lbm::solver
