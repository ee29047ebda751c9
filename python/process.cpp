#include "python/process.hpp"

#include <fmt/format.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <mutex>

#include "comm/launch.hpp"
#include "comm/stopwatch.hpp"
#include "io/hdf5/parallel_file.hpp"
#include "solver/device/device.hpp"
#include "solver/run/guard.hpp"

namespace lbm::python {
namespace {

namespace py = pybind11;

struct Process {
  // Neither GiNaC nor our MPI is for several threads. A signal's handler may free a simulation.
  std::recursive_mutex mutex;
  std::optional<comm::Session> session;
  std::optional<comm::World> world;
  std::exception_ptr raised;
  Stopwatch since_signals;
  bool is_exiting = false;
  pid_t starter = 0;
};

Process& process() {
  static auto* const lasting = new Process;
  return *lasting;
}

/// After a failure MPI is left as it is, so that mpirun ends the job.
void end_session(int status, void* /*unused*/) {
  if (process().starter == getpid() && (status == 0 || process().world->size() == 1))
    process().session.reset();
}

const comm::World& started_world() {
  Process& own = process();
  if (!own.world) {
    own.session.emplace();
    // Apart from the script's own messages.
    MPI_Comm ours = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &ours);
    own.world.emplace(ours);
    own.starter = getpid();
    on_exit(end_session, nullptr);
  }
  if (own.starter != getpid()) {
    throw SharedFailure(
        "this process was forked after the solver had started, and neither MPI nor OpenCL survives "
        "that. "
        "Use multiprocessing.get_context(\"spawn\").");
  }
  comm::require_joined_ranks(*own.world);
  return *own.world;
}

/// Collective. What the first rank is doing that does something else, if any.
std::optional<std::string> other_call(const std::string& call, const comm::World& world) {
  const std::vector<std::string> calls = world.gather(call);
  const auto other =
      std::ranges::find_if(calls, [&](const std::string& each) { return each != call; });
  if (other == calls.end()) return std::nullopt;
  return fmt::format("rank {} is at {}, but rank {} is at {}", world.rank(), call,
                     other - calls.begin(), *other);
}

/// Ranks that go on calling then get an error, and do not wait for ever.
void answer_until_all_exit() {
  Process& own = process();
  own.is_exiting = true;
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (own.starter != getpid() || has_ended != 0 || own.world->size() == 1) return;
  // After an uncaught exception the others may be waiting anywhere, also in mpi4py.
  if (const py::module_ sys = py::module_::import("sys"); py::hasattr(sys, "last_value")) {
    for (const char* stream : {"stdout", "stderr"}) sys.attr(stream).attr("flush")();
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  while (other_call("the script's end", *own.world)) {
  }
}

}  // namespace

void prepare_process() {
  solver::prepare_environment();
  io::prepare_parallel_files();
  comm::Session::prepare();
  py::module_::import("atexit").attr("register")(py::cpp_function(answer_until_all_exit));
}

void with_solver(const std::string& call, const std::function<void(const comm::World&)>& work) {
  const py::gil_scoped_release released;
  const std::lock_guard lock(process().mutex);
  const comm::World& world = started_world();
  if (const auto other = other_call(call, world))
    throw SharedFailure(*other + ". Every rank must make the same calls, with the same values.");
  process().raised = nullptr;
  solver::fail_together(world, [&] { work(world); });
  if (process().raised) std::rethrow_exception(std::exchange(process().raised, nullptr));
}

std::pair<int, int> rank_and_ranks() {
  if (!process().world) with_solver("its start", [](const comm::World&) {});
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
