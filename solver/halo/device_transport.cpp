// The packing kernel writes into the neighbours' device memory, and the messages are empty. A rank
// has a buffer for each peer, so that only one process holds a buffer at a time.
#include <fmt/format.h>

#include <algorithm>

#include "comm/transport/exchange.hpp"
#include "solver/device/external_memory.hpp"
#include "solver/halo/packer.hpp"
#include "solver/halo/transport.hpp"

namespace lbm::solver {
namespace {

/// What a rank tells a route's peer of the memory that it has for it.
struct Inbox {
  comm::HandleSocket::Address socket;
  std::int64_t bytes = 0;
  std::int64_t offset = 0;  ///< Of this route.
};

class DeviceTransport : public Transport {
 public:
  DeviceTransport(const TransportSite& site, const comm::CopyPlan& plan)
      : site_(site), peers_(plan.peers()), notices_(site.world, comm::notices_along(plan)) {
    std::vector<comm::HandleSocket> sockets;
    std::vector<Inbox> ours;
    site.together([&] {
      if (peers_.size() > codegen::halo_buffers) {
        throw Failure(
            fmt::format("a rank has more than {} neighbours on its node", codegen::halo_buffers));
      }
      memory_.emplace(site.block.context);
      sockets.resize(peers_.size());
      ours = make_inboxes(plan, sockets);
    });
    const std::vector<Inbox> theirs = comm::swap_along(plan, ours, site.world);
    const auto inbox_at = [&](std::size_t peer) {
      return theirs[std::ranges::find(plan.routes, peers_[peer], &comm::Route::rank) -
                    plan.routes.begin()];
    };
    site.together([&] {
      for (std::size_t i = 0; i < exported_.size(); ++i)
        sockets[i / 2].send(exported_[i], inbox_at(i / 2).socket);
    });
    site.together([&] {
      for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
        const Inbox inbox = inbox_at(peer);
        for (Buffers& buffers : outgoing_)
          buffers.push_back(memory_->import(sockets[peer].receive(inbox.socket), inbox.bytes));
      }
      packer_.emplace(site.block, plan, &comm::Route::sent, placements_of(plan, theirs));
      unpacker_.emplace(site.block, plan, &comm::Route::received, placements_of(plan, ours));
    });
  }

  ~DeviceTransport() override { clFinish(site_.block.context.queue()()); }

  void start(int state) override {
    turn_ = 1 - turn_;
    memory_->acquire(outgoing_[turn_]);
    packer_->pack(state, outgoing_[turn_], site_.clock.time(&PhaseSeconds::packing));
    delivered_ = memory_->release(outgoing_[turn_]);
    site_.block.context.queue().flush();
  }

  void send() override {
    notices_.post_receives();
    delivered_.wait();
    notices_.send_all();
  }

  void finish(int state) override {
    notices_.wait();
    site_.clock.expect_wait();
    memory_->acquire(incoming_[turn_]);
    unpacker_->unpack(state, incoming_[turn_], site_.clock.time(&PhaseSeconds::packing));
    memory_->release(incoming_[turn_]);
  }

  std::int64_t device_bytes() const override { return device_bytes_; }

 private:
  int peer_of(const comm::Route& route) const {
    return static_cast<int>(std::ranges::find(peers_, route.rank) - peers_.begin());
  }

  std::vector<Inbox> make_inboxes(const comm::CopyPlan& plan,
                                  const std::vector<comm::HandleSocket>& sockets) {
    constexpr std::int64_t line = 128;
    std::vector<Inbox> inboxes;
    std::vector<std::int64_t> sizes(peers_.size());
    for (const comm::Route& route : plan.routes) {
      const int peer = peer_of(route);
      inboxes.push_back({.socket = sockets[peer].address(), .offset = sizes[peer]});
      sizes[peer] += (route.received.values() * plan.value_bytes + line - 1) / line * line;
    }
    for (std::int64_t& bytes : sizes) {
      bytes = memory_->allocation_size(bytes);
      for (Buffers& buffers : incoming_) {
        exported_.push_back(memory_->allocate(bytes));
        buffers.push_back(memory_->import(exported_.back().duplicate(), bytes));
        device_bytes_ += bytes;
      }
    }
    for (std::size_t i = 0; i < inboxes.size(); ++i)
      inboxes[i].bytes = sizes[peer_of(plan.routes[i])];
    return inboxes;
  }

  std::vector<Placement> placements_of(const comm::CopyPlan& plan,
                                       const std::vector<Inbox>& inboxes) const {
    std::vector<Placement> placements;
    for (std::size_t i = 0; i < inboxes.size(); ++i)
      placements.push_back({peer_of(plan.routes[i]), inboxes[i].offset});
    return placements;
  }

  TransportSite site_;
  std::vector<int> peers_;
  comm::Exchange notices_;
  std::optional<ExternalMemory> memory_;
  std::vector<comm::Handle> exported_;  ///< Both turns' for each peer.
  std::array<Buffers, 2> incoming_;     ///< By turn and peer.
  std::array<Buffers, 2> outgoing_;
  std::optional<Packer> packer_;
  std::optional<Packer> unpacker_;
  cl::Event delivered_;
  std::int64_t device_bytes_ = 0;
  int turn_ = 0;
};

}  // namespace

std::unique_ptr<Transport> make_device_transport(const TransportSite& site,
                                                 const comm::CopyPlan& plan) {
  return std::make_unique<DeviceTransport>(site, plan);
}

}  // namespace lbm::solver
