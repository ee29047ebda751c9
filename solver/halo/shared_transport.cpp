// Each device copies into its rank's part of a shared window, and out of the neighbours' parts. The
// host copies nothing, and the messages are empty.
#include <map>

#include "comm/transport/shared_window.hpp"
#include "solver/device/pinned_bytes.hpp"
#include "solver/halo/staged_transport.hpp"

namespace lbm::solver {
namespace {

class WindowPath : public HostPath {
 public:
  WindowPath(const TransportSite& site, const comm::CopyPlan& plan)
      : turn_bytes_((plan.bytes(&comm::Route::sent) + 255) / 256 * 256),
        window_(site.world, 2 * turn_bytes_) {
    using Starts = std::array<std::int64_t, 2>;
    const std::vector<std::int64_t> offsets = plan.offsets(&comm::Route::sent);
    std::vector<Starts> own_starts;
    for (std::size_t i = 0; i < plan.routes.size(); ++i)
      own_starts.push_back({offsets[i], turn_bytes_ + offsets[i]});
    const std::vector<Starts> peer_starts = comm::swap_along(plan, own_starts, site.world);

    messages = comm::notices_along(plan);
    site.together([&] {
      const auto pinned = [&](int rank) {
        return parts_.try_emplace(rank, site.block.context, window_.part_of(rank))
            .first->second.bytes()
            .data();
      };
      for (int turn = 0; turn < 2; ++turn) {
        outgoing[turn] = pinned(site.world.rank()) + turn * turn_bytes_;
        for (std::size_t i = 0; i < plan.routes.size(); ++i) {
          incoming[turn].push_back(pinned(plan.routes[i].rank) + peer_starts[i][turn]);
        }
      }
    });
  }

  void synchronise() const override { window_.synchronise(); }

 private:
  std::int64_t turn_bytes_;
  comm::SharedWindow window_;
  std::map<int, PinnedBytes> parts_;
};

}  // namespace

std::unique_ptr<Transport> make_shared_transport(const TransportSite& site,
                                                 const comm::CopyPlan& plan) {
  auto path = std::make_unique<WindowPath>(site, plan);
  std::unique_ptr<Transport> transport;
  site.together(
      [&] { transport = std::make_unique<StagedTransport>(site, plan, std::move(path)); });
  return transport;
}

}  // namespace lbm::solver
