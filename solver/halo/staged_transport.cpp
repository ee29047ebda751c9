#include "solver/halo/staged_transport.hpp"

namespace lbm::solver {

StagedTransport::StagedTransport(const TransportSite& site, const comm::CopyPlan& plan,
                                 std::unique_ptr<HostPath> path)
    : site_(site),
      path_(std::move(path)),
      exchange_(site.world, path_->messages),
      sent_offsets_(plan.offsets(&comm::Route::sent)),
      received_offsets_(plan.offsets(&comm::Route::received)),
      packer_(site.block, plan, &comm::Route::sent),
      unpacker_(site.block, plan, &comm::Route::received),
      outgoing_(site.block.context.borrow(sent_offsets_.back())),
      incoming_(site.block.context.borrow(received_offsets_.back())),
      out_queue_(site.block.context.make_queue()),
      in_queue_(site.block.context.make_queue()) {
  constexpr std::int64_t most_joined_bytes = 1 << 19;
  for (std::size_t route = 0; route < plan.routes.size(); ++route) {
    if (route == 0 ||
        sent_offsets_[route + 1] - sent_offsets_[batches_.back().first_route] > most_joined_bytes) {
      batches_.push_back({.first_route = route});
    }
    batches_.back().end_route = route + 1;
  }
}

// The host's memory must outlast the copies.
StagedTransport::~StagedTransport() {
  clFinish(out_queue_());
  clFinish(in_queue_());
}

void StagedTransport::start(int state) {
  turn_ = 1 - turn_;
  Events packed(1);
  packer_.pack(state, {outgoing_}, packed.data());
  site_.clock.add(&PhaseSeconds::packing, packed[0]);
  site_.block.context.queue().flush();
  for (Batch& batch : batches_) {
    const std::int64_t offset = sent_offsets_[batch.first_route];
    out_queue_.enqueueReadBuffer(outgoing_, CL_FALSE, offset,
                                 sent_offsets_[batch.end_route] - offset,
                                 path_->outgoing[turn_] + offset, &packed, &batch.on_host);
    site_.clock.add(&PhaseSeconds::copies, batch.on_host);
  }
  out_queue_.flush();
}

void StagedTransport::send() {
  for (const Batch& batch : batches_) {
    batch.on_host.wait();
    // The packing followed the last round's unpacking, so only now is that round's memory free.
    if (batch.first_route == 0) exchange_.post_receives();
    path_->synchronise();
    for (std::size_t route = batch.first_route; route < batch.end_route; ++route)
      exchange_.send(route);
    copy_to_device(exchange_.arrivals());
  }
}

void StagedTransport::finish(int state) {
  for (std::vector<int> routes; !(routes = exchange_.wait_for_arrivals()).empty();)
    copy_to_device(routes);
  site_.clock.expect_wait();
  unpacker_.unpack(state, {incoming_}, site_.clock.time(&PhaseSeconds::packing), &on_device_);
  exchange_.wait();
}

void StagedTransport::copy_to_device(const std::vector<int>& routes) {
  if (routes.empty()) return;
  path_->synchronise();
  const std::vector<const std::byte*>& sources = path_->incoming[turn_];
  for (std::size_t next = 0; next < routes.size();) {
    const int first = routes[next++];
    const std::int64_t offset = received_offsets_[first];
    int end = first + 1;
    while (next < routes.size() && routes[next] == end &&
           sources[end] == sources[first] + (received_offsets_[end] - offset)) {
      ++next;
      ++end;
    }
    in_queue_.enqueueWriteBuffer(incoming_, CL_FALSE, offset, received_offsets_[end] - offset,
                                 sources[first], nullptr, on_device_.data());
    site_.clock.add(&PhaseSeconds::copies, on_device_[0]);
  }
  in_queue_.flush();
}

}  // namespace lbm::solver
