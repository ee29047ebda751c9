#include "solver/halo/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "solver/halo/packer.hpp"

namespace lbm::solver {
namespace {

/// Packed values that depend on the cell's place in the domain, so that a ghost has its owner's.
std::vector<std::uint16_t> pattern_of(const Block& block, const comm::CopyPlan& plan,
                                      Packer::Side side, int round) {
  const comm::Box domain{{}, block.spec().domain_cells};
  std::vector<std::uint16_t> words;
  words.reserve(plan.bytes(side) / 2);
  for (const comm::Route& route : plan.routes) {
    const comm::Region& region = route.*side;
    std::vector<std::uint64_t> places;
    for (std::int64_t i = 0; i < region.count(); ++i) {
      comm::Index3 cell = region.cell(i);
      for (int axis = 0; axis < 3; ++axis)
        cell[axis] = (cell[axis] + block.box.low[axis] + domain.high[axis]) % domain.high[axis];
      places.push_back(domain.index_of(cell));
    }
    for (const int component : region.components) {
      for (const std::uint64_t place : places) {
        const std::uint64_t bits =
            ((place * 4096 + component) * 4 + round + 1) * 0x9e3779b97f4a7c15;
        // These make an ordinary number in every precision.
        for (int word = 0; word < plan.value_bytes / 2; ++word)
          words.push_back(0x2000 | (bits >> (51 - 13 * word) & 0x1fff));
      }
    }
  }
  return words;
}

}  // namespace

void check_transport(Transport& transport, const TransportSite& site, const comm::CopyPlan& plan) {
  const Block& block = site.block;
  const auto on_routes = [&](const std::function<void()>& work) {
    site.together([&] {
      if (!plan.routes.empty()) work();
    });
  };
  cl::Buffer scratch;
  std::optional<Packer> cells;
  std::optional<Packer> ghosts;
  on_routes([&] {
    scratch = block.context.borrow(
        std::max(plan.bytes(&comm::Route::sent), plan.bytes(&comm::Route::received)));
    cells.emplace(block, plan, &comm::Route::sent);
    ghosts.emplace(block, plan, &comm::Route::received);
  });
  // The third round uses the memory of the first again.
  for (int round = 0; round < 3; ++round) {
    // What a device may refuse comes before any message, so that no rank is left waiting for one.
    on_routes([&] {
      const std::vector<std::uint16_t> sent = pattern_of(block, plan, &comm::Route::sent, round);
      block.context.write(scratch, std::as_bytes(std::span(sent)));
      cells->unpack(0, {scratch});
      transport.start(0);
      block.context.queue().finish();
    });
    // The peers wait for these messages and cannot agree on a failure, so one here ends the run.
    if (!plan.routes.empty()) on_device(block.context.device(), [&] { transport.send(); });
    on_routes([&] {
      transport.finish(0);
      const std::vector<std::uint16_t> expected =
          pattern_of(block, plan, &comm::Route::received, round);
      std::vector<std::uint16_t> received(expected.size());
      ghosts->pack(0, {scratch});
      block.context.read(scratch, std::as_writable_bytes(std::span(received)));
      if (received != expected)
        throw Failure(
            fmt::format("rank {} received wrong values in the self-test", site.world.rank()));
    });
  }
}

double time_transport(Transport& transport, const TransportSite& site, const comm::CopyPlan& plan) {
  constexpr int rounds = 4;
  double least = std::numeric_limits<double>::infinity();
  for (int sample = 0; sample < 3; ++sample) {
    site.world.barrier();
    const double start = MPI_Wtime();
    for (int round = 0; round < rounds && !plan.routes.empty(); ++round) {
      transport.start(0);
      transport.send();
      transport.finish(0);
    }
    site.block.context.queue().finish();
    least = std::min(least, site.world.max(MPI_Wtime() - start) / rounds);
  }
  return least;
}

}  // namespace lbm::solver
