#include "solver/halo/halo.hpp"

namespace lbm::solver {
namespace {

// As in halo.cl.
struct DeviceHaloSide {
  cl_int4 send_low, receive_low, extent;
  cl_long first_value;
  cl_uint end_item;
  cl_int first_sent, first_received, components;
  std::array<cl_int, 2> padding;
};

constexpr std::size_t least_batch_bytes = 1 << 19;

}  // namespace

PinnedBytes::PinnedBytes(const Compute& compute, std::size_t size)
    : queue_(compute.queue()), buffer_(compute.context(), CL_MEM_ALLOC_HOST_PTR, size) {
  void* mapped = queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);
  bytes_ = {static_cast<std::byte*>(mapped), size};
}

PinnedBytes::~PinnedBytes() {
  clEnqueueUnmapMemObject(queue_(), buffer_(), bytes_.data(), 0, nullptr, nullptr);
  clFinish(queue_());
}

Halo::Halo(Compute& compute, const Block& block, const std::vector<comm::HaloSide>& sides,
           const comm::World& world, PhaseClock& clock)
    : compute_(compute),
      clock_(clock),
      copy_queue_(compute.context(), clock.is_on() ? CL_QUEUE_PROFILING_ENABLE : 0) {
  const codegen::StateFormat& format = compute.spec().format;
  const std::size_t stored = codegen::stored_bytes(format.precision);
  std::vector<DeviceHaloSide> table;
  std::vector<cl_int> components;
  std::vector<std::size_t> offsets{0};
  for (const comm::HaloSide& side : sides) {
    const std::vector<int> sent = format.crossing(side.direction);
    const std::vector<int> received = format.crossing(comm::reversed(side.direction));
    const auto first = static_cast<cl_int>(components.size());
    const auto count = static_cast<cl_int>(sent.size());
    components.insert(components.end(), sent.begin(), sent.end());
    components.insert(components.end(), received.begin(), received.end());
    items_ += side.send.volume();
    table.push_back({int4_of(side.send.low), int4_of(side.receive.low), int4_of(side.send.extent()),
                     static_cast<cl_long>(offsets.back() / stored), uint_of(items_), first,
                     first + count, count});

    if (batches_.empty() || batches_.back().bytes >= least_batch_bytes) {
      batches_.push_back({.first_message = batch_of_message_.size(), .offset = offsets.back()});
    }
    offsets.push_back(offsets.back() + side.send.volume() * count * stored);
    batch_of_message_.push_back(batches_.size() - 1);
    batches_.back().end_message = batch_of_message_.size();
    batches_.back().bytes = offsets.back() - batches_.back().offset;
  }

  sides_ = compute.upload(table);
  components_ = compute.upload(components);
  outgoing_ = compute.allocate(static_cast<std::int64_t>(offsets.back()));
  incoming_ = compute.allocate(static_cast<std::int64_t>(offsets.back()));
  host_outgoing_.emplace(compute, offsets.back());
  host_incoming_.emplace(compute, offsets.back());
  std::vector<comm::Message> messages;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const std::size_t size = offsets[i + 1] - offsets[i];
    messages.push_back({sides[i].direction, sides[i].rank,
                        host_outgoing_->bytes().subspan(offsets[i], size),
                        host_incoming_->bytes().subspan(offsets[i], size)});
  }
  exchange_.emplace(world, messages);
  for (int state = 0; state < 2; ++state) {
    const auto mover = [&](const cl::Buffer& halo, cl_int is_packing) {
      return compute.kernel("move_halo", block.states[state], sides_, uint_of(items_), components_,
                            halo, is_packing);
    };
    pack_[state] = mover(outgoing_, 1);
    unpack_[state] = mover(incoming_, 0);
  }
}

void Halo::pack(int state) {
  exchange_->post_receives();
  std::vector<cl::Event> packed(1);
  compute_.run(pack_[state], items_, packed.data());
  clock_.add(&PhaseSeconds::packing, packed[0]);
  compute_.queue().flush();
  for (Batch& batch : batches_) {
    copy_queue_.enqueueReadBuffer(outgoing_, CL_FALSE, batch.offset, batch.bytes,
                                  &host_outgoing_->bytes()[batch.offset], &packed, &batch.on_host);
    clock_.add(&PhaseSeconds::copies, batch.on_host);
  }
  copy_queue_.flush();
}

void Halo::exchange(int state) {
  compute_.queue().flush();
  std::vector<std::size_t> missing;
  for (const Batch& batch : batches_) {
    batch.on_host.wait();
    for (std::size_t message = batch.first_message; message < batch.end_message; ++message)
      exchange_->send(message);
    missing.push_back(batch.end_message - batch.first_message);
  }
  for (std::size_t arrivals = 0; arrivals < batch_of_message_.size(); ++arrivals) {
    const std::size_t index = batch_of_message_[exchange_->wait_for_arrival()];
    if (--missing[index] > 0) continue;
    const Batch& batch = batches_[index];
    copy_queue_.enqueueWriteBuffer(incoming_, CL_FALSE, batch.offset, batch.bytes,
                                   &host_incoming_->bytes()[batch.offset], nullptr,
                                   clock_.time(&PhaseSeconds::copies));
    copy_queue_.flush();
  }
  exchange_->wait();
  copy_queue_.finish();
  clock_.expect_wait();
  compute_.run(unpack_[state], items_, clock_.time(&PhaseSeconds::packing));
}

}  // namespace lbm::solver
