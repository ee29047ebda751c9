#include "solver/run/signals.hpp"

#include <algorithm>
#include <csignal>
#include <ctime>

namespace lbm::solver {
namespace {

sigset_t stop_signal_set() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGUSR1, SIGUSR2, SIGTERM}) sigaddset(&signals, signal);
  return signals;
}

}  // namespace

void hold_stop_signals() {
  const sigset_t signals = stop_signal_set();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A limit on the size of files is then an error that names the file.
  std::signal(SIGXFSZ, SIG_IGN);
}

void release_stop_signals() {
  const sigset_t signals = stop_signal_set();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

int take_stop_signal() {
  const sigset_t signals = stop_signal_set();
  const timespec no_wait{};
  return std::max(0, sigtimedwait(&signals, nullptr, &no_wait));
}

const char* stop_signal_name(int signal) {
  if (signal == SIGINT) return "SIGINT";
  return signal == SIGUSR1 ? "SIGUSR1" : signal == SIGUSR2 ? "SIGUSR2" : "SIGTERM";
}

}  // namespace lbm::solver
