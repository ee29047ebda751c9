#include "solver/tuning/candidates.hpp"

#include <span>

namespace lbm::solver {
namespace {

std::vector<std::array<int, 2>> candidate_tiles(bool on_gpu, int dimensions) {
  if (dimensions == 2) {
    if (on_gpu) return {{448, 1}, {256, 1}, {128, 1}, {512, 1}};
    return {{256, 1}, {512, 1}, {1024, 1}, {128, 1}};
  }
  if (on_gpu) return {{64, 5}, {32, 12}, {64, 8}, {32, 5}, {32, 8}, {64, 4}, {32, 16}};
  return {{256, 8}, {128, 16}, {256, 16}, {128, 8}, {64, 16}};
}

}  // namespace

std::vector<ShapePart> step_parts(codegen::Storage storage) {
  if (storage == codegen::Storage::populations) {
    return {ShapePart::cells_per_item, ShapePart::work_group};
  }
  return {ShapePart::cells_per_item, ShapePart::tile, ShapePart::depth};
}

std::vector<codegen::KernelShape> shapes_varying(const codegen::KernelShape& shape, ShapePart part,
                                                 bool on_gpu, int dimensions) {
  std::vector<codegen::KernelShape> shapes;
  const auto add = [&]() -> codegen::KernelShape& { return shapes.emplace_back(shape); };
  const auto by_device = [&](const std::vector<int>& gpu, const std::vector<int>& cpu) {
    return on_gpu ? gpu : cpu;
  };
  switch (part) {
    case ShapePart::cells_per_item:
      for (const int cells : by_device({2, 1, 4}, {16, 8, 4})) add().cells_per_item = cells;
      break;
    case ShapePart::work_group:
      for (const int items : by_device({128, 256, 64, 512}, {8, 32, 1})) add().work_group = items;
      break;
    case ShapePart::tile:
      for (const auto& tile : candidate_tiles(on_gpu, dimensions)) add().tile = tile;
      break;
    case ShapePart::depth:
      for (const int layers : {32, 64, 16, 128}) add().depth = layers;
      break;
    case ShapePart::first_reduction:
    case ShapePart::second_reduction:
      for (const int items : by_device({256, 128, 64}, {8, 1, 32})) {
        add().reduction_groups[part == ShapePart::first_reduction ? 0 : 1] = items;
      }
      break;
  }
  std::erase(shapes, shape);
  return shapes;
}

std::vector<std::byte> state_bits(Simulation& simulation) {
  std::vector<std::byte> bits;
  for (const io::Array& array : simulation.snapshot().arrays) {
    const std::size_t size = array.available.volume() * io::size_of(array.spec.type);
    for (int component = 0; size > 0 && component < array.spec.components(); ++component) {
      bits.resize(bits.size() + size);
      array.read(component, array.available, std::span(bits).last(size));
    }
  }
  const Totals totals = simulation.totals();
  std::vector<double> sums = totals.scalars;
  sums.insert(sums.end(), totals.velocity.begin(), totals.velocity.end());
  sums.insert(sums.end(), {totals.density_excess, totals.kinetic_energy, totals.max_speed});
  const std::span<const std::byte> sum_bits = std::as_bytes(std::span(sums));
  bits.insert(bits.end(), sum_bits.begin(), sum_bits.end());
  return bits;
}

}  // namespace lbm::solver
