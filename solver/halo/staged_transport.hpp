#pragma once

#include "comm/transport/exchange.hpp"
#include "solver/halo/packer.hpp"
#include "solver/halo/transport.hpp"

namespace lbm::solver {

/// The host's part of a staged transport.
struct HostPath {
  virtual ~HostPath() = default;

  /// Goes between the host's memory and the messages, in both directions.
  virtual void synchronise() const {}

  std::vector<comm::Message> messages;  ///< One for each route.

  /// For even rounds and for odd: where all that we send goes, and where each route's values
  /// arrive.
  std::array<std::byte*, 2> outgoing{};
  std::array<std::vector<const std::byte*>, 2> incoming;
};

/// Through host memory. The copies out and in have a queue each, so that they overlap each other as
/// well as the kernels.
class StagedTransport : public Transport {
 public:
  /// Does not communicate.
  StagedTransport(const TransportSite& site, const comm::CopyPlan& plan,
                  std::unique_ptr<HostPath> path);
  ~StagedTransport() override;

  void start(int state) override;
  void send() override;
  void finish(int state) override;
  std::int64_t device_bytes() const override {
    return sent_offsets_.back() + received_offsets_.back();
  }

 private:
  // Routes that leave the device together, so that small ones do not each pay for a command.
  struct Batch {
    std::size_t first_route = 0;
    std::size_t end_route = 0;
    cl::Event on_host;
  };

  void copy_to_device(const std::vector<int>& routes);

  TransportSite site_;
  std::unique_ptr<HostPath> path_;
  comm::Exchange exchange_;
  std::vector<std::int64_t> sent_offsets_;
  std::vector<std::int64_t> received_offsets_;
  std::vector<Batch> batches_;
  Packer packer_;
  Packer unpacker_;
  cl::Buffer outgoing_;
  cl::Buffer incoming_;
  cl::CommandQueue out_queue_;
  cl::CommandQueue in_queue_;
  Events on_device_{cl::Event()};  ///< The last copy in.
  int turn_ = 0;
};

}  // namespace lbm::solver
