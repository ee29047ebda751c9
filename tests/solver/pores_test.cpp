#include "solver/permeability/pores.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace lbm::solver {
namespace {

class HeldImage : public io::VoxelImage {
 public:
  HeldImage(const comm::Index3& cells, const std::function<bool(const comm::Index3&)>& is_solid)
      : VoxelImage({cells}) {
    comm::for_each_cell(box(), [&](const comm::Index3& at) { solid_.push_back(is_solid(at)); });
  }

  bool is_solid(const comm::Index3& at) const { return solid_[box().index_of(at)] != 0; }

  std::vector<std::uint8_t> solid_in(const comm::Box& part) const override {
    std::vector<std::uint8_t> solid;
    comm::for_each_cell(part, [&](const comm::Index3& at) { solid.push_back(is_solid(at)); });
    return solid;
  }

 private:
  std::vector<std::uint8_t> solid_;
};

/// Floods voxel by voxel, and remembers how far along the axis it has come.
bool conducts(const HeldImage& image, const comm::Index3& start, int axis, bool repeats) {
  const comm::Index3 cells = image.header().cells;
  std::map<comm::Index3, std::int64_t> distances{{start, 0}};
  std::array<bool, 6> touches{};
  for (std::vector<comm::Index3> front{start}; !front.empty();) {
    const comm::Index3 at = front.back();
    front.pop_back();
    for (int side = 0; side < 6; ++side) {
      comm::Index3 next = comm::moved(at, comm::step_towards(side));
      touches[side] = touches[side] || !image.box().contains(next);
      if (repeats) next[side / 2] = (next[side / 2] + cells[side / 2]) % cells[side / 2];
      if (!image.box().contains(next) || image.is_solid(next)) continue;
      const std::int64_t distance = distances.at(at) + comm::step_towards(side)[axis];
      if (distances.emplace(next, distance).second) front.push_back(next);
      if (distances.at(next) != distance) return true;
    }
  }
  return !repeats && touches[2 * axis] && touches[2 * axis + 1];
}

void expect_as_flooded(const HeldImage& image, int axis, bool repeats, int& conducting_images) {
  const Pores pores(image);
  const Pores::Choice choice = repeats ? pores.winding(axis) : pores.spanning(axis);
  std::vector<std::uint8_t> row(image.header().cells[0]);
  std::int64_t count = 0;
  comm::for_each_cell(image.box(), [&](const comm::Index3& at) {
    pores.fill_row(choice, at[1], at[2], row);
    const bool expected = !image.is_solid(at) && conducts(image, at, axis, repeats);
    EXPECT_EQ(row[at[0]] == 0, expected);
    count += expected;
  });
  EXPECT_EQ(pores.voxels_in(choice), count);
  conducting_images += count > 0;
}

TEST(Pores, ThoseThatConductAreThoseThatAFloodFinds) {
  std::mt19937 random(1);
  const auto side = [&] { return static_cast<std::int64_t>(1 + random() % 7); };
  for (const bool repeats : {false, true}) {
    int conducting_images = 0;
    for (int draw = 0; draw < 300; ++draw) {
      const HeldImage image({side(), side(), side()}, [&](auto) { return random() % 100 < 62; });
      expect_as_flooded(image, draw % 3, repeats, conducting_images);
    }
    EXPECT_GT(conducting_images, 60);
    EXPECT_LT(conducting_images, 240);
  }
}

TEST(Pores, TheHydraulicRadiusIsVolumeOverSurface) {
  const comm::Box room{{1, 2, 1}, {6, 5, 3}};
  const Pores pores(HeldImage({8, 6, 4}, [&](const auto& at) { return !room.contains(at); }));
  EXPECT_DOUBLE_EQ(pores.hydraulic_radius(pores.all()), 30.0 / 62);
}

}  // namespace
}  // namespace lbm::solver
