#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#include "solver/device/binding.hpp"
#include "solver/device/device.hpp"

namespace lbm::solver {
namespace {

bool is_in_environment(const char* name) { return std::getenv(name) != nullptr; }

/// As the launcher tells it, since MPI has not started yet. 0 with no launcher.
int launched_ranks_on_node() {
  // SLURM's list reads "4(x2),3", with the fullest nodes first.
  for (const char* name :
       {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"}) {
    if (const char* value = std::getenv(name)) return std::max(1, std::atoi(value));
  }
  return 0;
}

cpu_set_t cores_of(pid_t process) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(process, sizeof cores, &cores);
  return cores;
}

/// A container may show every core of its host and grant the time of only a few.
int within_cpu_quota(int cores) {
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  long quota = 0;
  long period = 0;
  if (!(limit >> quota >> period) || period <= 0) return cores;
  return static_cast<int>(std::min<long>(cores, (quota + period - 1) / period));
}

/// Open MPI 4 passes its options on to the ranks.
bool user_chose_binding() {
  return is_in_environment("OMPI_MCA_hwloc_base_binding_policy") ||
         is_in_environment("OMPI_MCA_hwloc_base_cpu_list") ||
         is_in_environment("OMPI_MCA_rmaps_base_mapping_policy") ||
         is_in_environment("OMPI_MCA_rmaps_rank_file_path");
}

/// With one or two ranks mpirun binds each to one core, unless the user chose a binding.
bool is_bound_by_default() {
  return is_in_environment("OMPI_MCA_orte_bound_at_launch") && !user_chose_binding();
}

struct CoreShare {
  int own = 0;   ///< The cores that this rank may run on.
  int fair = 0;  ///< Its share of those that the launcher has. 0 if ranks outnumber them.
};

CoreShare core_share(int ranks = launched_ranks_on_node()) {
  const cpu_set_t own = cores_of(0);
  const cpu_set_t launcher = ranks > 0 ? cores_of(getppid()) : own;
  const int pool = within_cpu_quota(std::max(CPU_COUNT(&launcher), CPU_COUNT(&own)));
  return {CPU_COUNT(&own), pool / std::max(1, ranks)};
}

/// The rank's share of the node's cores, after lifting a default binding that would waste them.
int claim_cores() {
  const auto [own, fair] = core_share();
  if (fair <= own) return fair;
  const cpu_set_t launcher = cores_of(getppid());
  if (is_bound_by_default() && sched_setaffinity(0, sizeof launcher, &launcher) == 0) return fair;
  return std::max(1, own);
}

}  // namespace

std::optional<std::string> binding_warning(const Device& device) {
  // Open MPI 5 does not tell a rank whether its binding was asked for, so it is not lifted.
  if (device.is_gpu || !is_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE") || user_chose_binding())
    return std::nullopt;
  const auto [own, fair] = core_share();
  if (fair < 2 * own) return std::nullopt;
  return fmt::format(
      "mpirun has bound each rank to {} of the {} hardware threads that it could have, so the CPU "
      "is partly idle. "
      "Start it with --bind-to none, or with more ranks.",
      own, fair);
}

void share_cores(int ranks_on_node) {
  static std::optional<tbb::global_control> limit;
  const auto [own, fair] = core_share(ranks_on_node);
  limit.emplace(tbb::global_control::max_allowed_parallelism, std::max(1, std::min(own, fair)));
}

void prepare_environment() {
  // hwloc would load PoCL inside MPI_Init, and PoCL takes over SIGUSR1.
  setenv("HWLOC_COMPONENTS", "-opencl", 0);
  // PoCL would hide the host's integer divisions by zero.
  setenv("POCL_SIGFPE_HANDLER", "0", 0);

  const int cores = claim_cores();
  share_cores(launched_ranks_on_node());
  // PoCL 4 renamed the thread count.
  if (is_in_environment("POCL_MAX_PTHREAD_COUNT") || is_in_environment("POCL_CPU_MAX_CU_COUNT")) {
    return;
  }
  const std::string threads = std::to_string(std::max(1, cores));
  setenv("POCL_MAX_PTHREAD_COUNT", threads.c_str(), 0);
  setenv("POCL_CPU_MAX_CU_COUNT", threads.c_str(), 0);
  // This driver runs kernels in the calling thread, which spares crowded ranks two thread switches
  // for each. It is not for all: on a large block it runs at half speed in some processes.
  if (cores == 0) setenv("POCL_DEVICES", "basic", 0);
}

}  // namespace lbm::solver
