#include "solver/device/numbers.hpp"

#include <bit>
#include <cstring>

namespace lbm::solver {
namespace {

template <typename Stored, typename Convert>
std::vector<double> widened(std::span<const std::byte> bytes, Convert convert) {
  std::vector<double> numbers(bytes.size() / sizeof(Stored));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Stored stored{};
    std::memcpy(&stored, &bytes[i * sizeof(Stored)], sizeof(Stored));
    numbers[i] = convert(stored);
  }
  return numbers;
}

// As codegen/templates/encoding_half.cl decodes it.
double half_to_double(std::int16_t bits) {
  return std::bit_cast<float>((static_cast<std::uint32_t>(bits) << 13) & 0x8fffe000U) * 0x1p112;
}

}  // namespace

Bytes to_bytes(std::span<const double> numbers, io::NumberType type) {
  const auto copied = [](auto bytes) { return Bytes(bytes.begin(), bytes.end()); };
  if (type == io::NumberType::float64) return copied(std::as_bytes(numbers));
  const std::vector<float> floats(numbers.begin(), numbers.end());
  return copied(std::as_bytes(std::span(floats)));
}

std::vector<double> to_numbers(std::span<const std::byte> bytes, io::NumberType type) {
  const auto as_it_is = [](auto stored) { return static_cast<double>(stored); };
  switch (type) {
    case io::NumberType::float64:
      return widened<double>(bytes, as_it_is);
    case io::NumberType::float32:
      return widened<float>(bytes, as_it_is);
    case io::NumberType::float16:
      return widened<std::int16_t>(bytes, half_to_double);
    default:
      return widened<std::int16_t>(bytes, as_it_is);
  }
}

std::vector<double> read_numbers(const io::Array& array, int component, const comm::Box& box) {
  Bytes bytes(box.volume() * io::size_of(array.spec.type));
  array.read(component, box, bytes);
  return to_numbers(bytes, array.spec.type);
}

}  // namespace lbm::solver
