#include "python/process.hpp"

#include <pybind11/pybind11.h>

#include <csignal>
#include <cstdlib>
#include <mutex>

#include "comm/launch.hpp"
#include "io/hdf5/parallel_file.hpp"
#include "solver/device/device.hpp"
#include "solver/run/guard.hpp"
#include "solver/run/summary.hpp"

namespace lbm::python {
namespace {

namespace py = pybind11;

struct Process {
  // Neither GiNaC nor our MPI is for several threads. A signal's handler may free a simulation.
  std::recursive_mutex mutex;
  std::optional<comm::Session> session;
  std::optional<comm::World> world;
  std::exception_ptr raised;
  solver::Stopwatch since_signals;
  bool is_exiting = false;
};

Process& process() {
  static auto* const lasting = new Process;
  return *lasting;
}

/// A rank whose script has failed must not wait for the others. When it leaves, mpirun ends them.
void end_session(int status, void* /*unused*/) {
  if (status == 0 || process().world->size() == 1) process().session.reset();
}

const comm::World& started_world() {
  Process& own = process();
  if (!own.world) {
    own.session.emplace();
    // Apart from the script's own messages.
    MPI_Comm ours = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &ours);
    own.world.emplace(ours);
    on_exit(end_session, nullptr);
  }
  comm::require_joined_ranks(*own.world);
  return *own.world;
}

}  // namespace

void prepare_process() {
  solver::prepare_environment();
  io::prepare_parallel_files();
  comm::Session::prepare();
  py::module_::import("atexit").attr("register")(
      py::cpp_function([] { process().is_exiting = true; }));
}

void with_solver(const std::function<void(const comm::World&)>& work) {
  const py::gil_scoped_release released;
  const std::lock_guard lock(process().mutex);
  const comm::World& world = started_world();
  process().raised = nullptr;
  solver::fail_together(world, [&] { work(world); });
  if (process().raised) std::rethrow_exception(std::exchange(process().raised, nullptr));
}

std::pair<int, int> rank_and_ranks() {
  if (!process().world) with_solver([](const comm::World&) {});
  return {process().world->rank(), process().world->size()};
}

int take_python_signal() {
  Process& own = process();
  // Taking the GIL from a busy thread costs 5 ms.
  if (own.raised || own.since_signals.seconds() < 0.25) return own.raised ? SIGINT : 0;
  own.since_signals = {};
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() == 0) return 0;
  own.raised = std::make_exception_ptr(py::error_already_set());
  return SIGINT;
}

bool is_exiting() { return process().is_exiting; }

}  // namespace lbm::python
