#pragma once

// SIGUSR1, SIGUSR2 and SIGTERM ask a run to stop with a checkpoint. They are blocked and polled
// rather than handled, since PoCL replaces a program's handlers.
namespace lbm::solver {

/// Call it before any thread is started, so that every thread inherits it.
void hold_stop_signals();

/// Lets the signals end the program again, for work that has nothing to save.
void release_stop_signals();

/// The number of a signal that has come, or 0.
int take_stop_signal();

const char* stop_signal_name(int signal);

}  // namespace lbm::solver
