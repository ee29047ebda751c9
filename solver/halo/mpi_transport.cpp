// Nonblocking messages carry the values. This works between any ranks.
#include "solver/device/pinned_bytes.hpp"
#include "solver/halo/staged_transport.hpp"

namespace lbm::solver {
namespace {

class MessagePath : public HostPath {
 public:
  MessagePath(const Context& context, const comm::CopyPlan& plan)
      : sent_(context, plan.bytes(&comm::Route::sent) + 1),
        received_(context, plan.bytes(&comm::Route::received) + 1) {
    const std::vector<std::int64_t> from = plan.offsets(&comm::Route::sent);
    const std::vector<std::int64_t> to = plan.offsets(&comm::Route::received);
    messages = comm::notices_along(plan);
    for (std::size_t i = 0; i < messages.size(); ++i) {
      messages[i].send = sent_.bytes().subspan(from[i], from[i + 1] - from[i]);
      messages[i].receive = received_.bytes().subspan(to[i], to[i + 1] - to[i]);
      incoming[0].push_back(messages[i].receive.data());
    }
    incoming[1] = incoming[0];
    outgoing.fill(sent_.bytes().data());
  }

 private:
  // One byte more than the values, since OpenCL has no empty buffers.
  PinnedBytes sent_;
  PinnedBytes received_;
};

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(const TransportSite& site,
                                              const comm::CopyPlan& plan) {
  std::unique_ptr<Transport> transport;
  site.together([&] {
    transport = std::make_unique<StagedTransport>(
        site, plan, std::make_unique<MessagePath>(site.block.context, plan));
  });
  return transport;
}

}  // namespace lbm::solver
