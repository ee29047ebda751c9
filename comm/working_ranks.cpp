#include "comm/working_ranks.hpp"

#include <chrono>
#include <thread>

namespace lbm::comm {
namespace {

constexpr int notice_tag = 1 << 14;

}  // namespace

WorkingRanks::WorkingRanks(const World& all, bool works) : all_(all) {
  MPI_Comm_split(all.communicator(), works ? 0 : MPI_UNDEFINED, all.rank(), &communicator_);
  if (works) workers_.emplace(communicator_);
}

WorkingRanks::~WorkingRanks() {
  if (workers_) MPI_Comm_free(&communicator_);
}

void WorkingRanks::sleep_until_all_arrive(const std::function<int()>& watch) {
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Request delivery = MPI_REQUEST_NULL;
  int notice = 0;
  MPI_Ibarrier(all_.communicator(), &arrival);
  for (int done = 0; MPI_Test(&arrival, &done, MPI_STATUS_IGNORE), done == 0;) {
    if (watch && notice == 0) {
      notice = watch();
      if (notice != 0)
        MPI_Isend(&notice, 1, MPI_INT, 0, notice_tag, all_.communicator(), &delivery);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  // MPI may not end while a message is unreceived.
  const std::int64_t sent = all_.sum(notice != 0 ? 1 : 0);
  while (all_.is_root() && notices_taken_ < sent) take_notice();
  if (notice != 0) MPI_Wait(&delivery, MPI_STATUS_IGNORE);
}

int WorkingRanks::take_notice() {
  int has_come = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, notice_tag, all_.communicator(), &has_come, MPI_STATUS_IGNORE);
  if (has_come == 0) return 0;
  int notice = 0;
  MPI_Recv(&notice, 1, MPI_INT, MPI_ANY_SOURCE, notice_tag, all_.communicator(), MPI_STATUS_IGNORE);
  ++notices_taken_;
  return notice;
}

}  // namespace lbm::comm
