#include "solver/run/guard.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <new>

#include "io/files/text.hpp"

namespace lbm::solver {
namespace {

bool happens_within_a_second(const std::function<void(int* happened)>& test) {
  int happened = 0;
  for (int tries = 0; tries < 200 && happened == 0; ++tries) {
    test(&happened);
    if (happened == 0) usleep(5000);
  }
  return happened != 0;
}

bool all_ranks_fail(MPI_Comm failures) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(failures, &barrier);
  return happens_within_a_second([&](int* done) { MPI_Test(&barrier, done, MPI_STATUS_IGNORE); });
}

bool lower_rank_fails(MPI_Comm failures, const comm::World& world) {
  for (int higher = world.rank() + 1; higher < world.size(); ++higher) {
    MPI_Request notice = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, higher, 0, failures, &notice);
    MPI_Request_free(&notice);
  }
  return happens_within_a_second(
      [&](int* told) { MPI_Iprobe(MPI_ANY_SOURCE, 0, failures, told, MPI_STATUS_IGNORE); });
}

void report_failure(const std::string& text,
                    const std::function<void(const std::string&)>& record) {
  std::fputs(("error: " + io::printable(text) + "\n").c_str(), stderr);
  if (record) record(text);
}

}  // namespace

void fail_together(const comm::World& world, const std::function<void()>& work,
                   const std::function<void(const std::string&)>& record) {
  // Ranks that fail meet here, apart from whatever the others are waiting for.
  MPI_Comm failures = MPI_COMM_NULL;
  MPI_Comm_dup(world.communicator(), &failures);
  const std::unique_ptr<MPI_Comm, int (*)(MPI_Comm*)> owner(&failures, MPI_Comm_free);
  std::string message;
  ExitStatus status = ExitStatus::failed;
  try {
    return work();
  } catch (const SharedFailure&) {
    throw;
  } catch (const Failure& failure) {
    message = failure.what();
    status = failure.status();
  } catch (const std::bad_alloc&) {
    message = "out of host memory. Ask for more memory, or spread the case over more nodes.";
  } catch (const std::exception& error) {
    message = error.what();
  }
  if (all_ranks_fail(failures)) throw SharedFailure(message, status);
  // The lowest of the ranks that failed speaks, and ends the others while they wait.
  if (lower_rank_fails(failures, world)) sleep(5);
  report_failure(fmt::format("on rank {}: {}", world.rank(), message), record);
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
}

int run_guarded(const comm::World& world, const std::function<ExitStatus()>& work,
                const std::function<void(const std::string&)>& record) {
  ExitStatus status = ExitStatus::finished;
  try {
    fail_together(
        world, [&] { status = work(); }, record);
  } catch (const SharedFailure& failure) {
    status = failure.status();
    if (world.is_root()) report_failure(failure.what(), record);
  }
  return static_cast<int>(status);
}

}  // namespace lbm::solver
