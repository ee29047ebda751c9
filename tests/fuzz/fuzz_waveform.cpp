// Any bytes are either refused or give a table whose times rise.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "comm/failure.hpp"
#include "io/case/text/waveform.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto [times, values, warnings] =
        lbm::io::text::parse_waveform({reinterpret_cast<const char*>(data), size}, "table.csv");
    if (times.size() != values.size() || !std::is_sorted(times.begin(), times.end())) std::abort();
  } catch (const lbm::InputError&) {
    return 0;
  }
  return 0;
}
