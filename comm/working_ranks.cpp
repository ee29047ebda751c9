#include "comm/working_ranks.hpp"

#include <chrono>
#include <thread>

namespace lbm::comm {

WorkingRanks::WorkingRanks(const World& all, bool works) : all_(all) {
  MPI_Comm_split(all.communicator(), works ? 0 : MPI_UNDEFINED, all.rank(), &communicator_);
  if (works) workers_.emplace(communicator_);
}

WorkingRanks::~WorkingRanks() {
  if (workers_) MPI_Comm_free(&communicator_);
}

void WorkingRanks::sleep_until_all_arrive() const {
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Ibarrier(all_.communicator(), &arrival);
  for (int done = 0; MPI_Test(&arrival, &done, MPI_STATUS_IGNORE), done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace lbm::comm
