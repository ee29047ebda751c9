#include "comm/launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "comm/failure.hpp"

namespace lbm::comm {

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

void require_joined_ranks(const World& world) {
  // The shell of srun --pty is one user at one terminal, whatever the size of its step.
  if (world.size() > 1 || std::getenv("SLURM_PTY_PORT") != nullptr) return;
  // The innermost launcher counts: mpirun -n 1 may itself run inside a larger step of SLURM's.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* value = std::getenv(name);
    if (value == nullptr) continue;
    if (std::atoi(value) <= 1) return;
    throw Failure(fmt::format(
        "the launcher started {} ranks ({}), but the MPI library does not know that launcher, so "
        "each would run the whole case alone. Use the mpirun of the MPI that this program was "
        "built with, or srun with an --mpi that suits it (srun --mpi=list). If separate runs are "
        "what you want, start each with {}=1.",
        value, name, name));
  }
}

}  // namespace lbm::comm
