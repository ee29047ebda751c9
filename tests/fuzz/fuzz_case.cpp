// Any text is either refused with a complaint that names the file, or gives a case whose resolved
// form reads back as itself. Lines that start with "#!" are also passed as --set overrides.
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "comm/failure.hpp"
#include "io/case/reader/read_case.hpp"
#include "io/case/text/words.hpp"

// GiNaC's number library keeps a few bytes from solving each lattice once.
extern "C" const char* __lsan_default_suppressions() { return "leak:libcln"; }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lbm;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  std::vector<std::string> settings;
  for (const std::string_view line : io::text::split(bytes, '\n')) {
    if (line.starts_with("#!")) settings.emplace_back(line.substr(2));
  }
  io::Case setup;
  try {
    setup = io::parse_case(bytes, "case.yaml", settings);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with("case.yaml")) return 0;
    throw;
  }
  const io::Case again = io::parse_case(setup.resolved_yaml);
  if (again.resolved_yaml != setup.resolved_yaml || again.physics != setup.physics) {
    fmt::print(stderr, "{}\nreads back as\n{}", setup.resolved_yaml, again.resolved_yaml);
    std::abort();
  }
  return 0;
}
