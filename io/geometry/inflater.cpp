#include "io/geometry/inflater.hpp"

#include <fmt/format.h>

#include <new>

#include "io/geometry/input_file.hpp"

namespace lbm::io {

Inflater::Inflater(std::istream& packed, std::filesystem::path file)
    : packed_(packed), file_(std::move(file)) {
  constexpr int either_header = 32;
  if (inflateInit2(&state_, MAX_WBITS + either_header) != Z_OK) throw std::bad_alloc();
}

bool Inflater::has_input() {
  if (state_.avail_in == 0) {
    state_.avail_in = packed_.read(input_.data(), std::ssize(input_)).gcount();
    state_.next_in = reinterpret_cast<Bytef*>(input_.data());
  }
  return state_.avail_in != 0;
}

std::size_t Inflater::read(std::span<char> bytes) {
  state_.next_out = reinterpret_cast<Bytef*>(bytes.data());
  state_.avail_out = bytes.size();
  while (state_.avail_out != 0 && !has_ended_) {
    if (!has_input()) {
      refuse_file(file_, "the compressed data end early, so the file is truncated. Copy it again");
    }
    const int status = inflate(&state_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      // bgzip and `cat` put several streams in a row.
      has_ended_ = !has_input() || *state_.next_in != 0x1F;
      inflateReset(&state_);
    } else if (status != Z_OK) {
      refuse_file(file_, fmt::format("the compressed data are damaged ({}). Copy the file again",
                                     state_.msg != nullptr ? state_.msg : zError(status)));
    }
  }
  return bytes.size() - state_.avail_out;
}

}  // namespace lbm::io
