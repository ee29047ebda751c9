#pragma once

namespace lbm::io {

enum class NumberType { float64, float32, float16, int16 };

constexpr int size_of(NumberType type) {
  return type == NumberType::float64 ? 8 : type == NumberType::float32 ? 4 : 2;
}

}  // namespace lbm::io
