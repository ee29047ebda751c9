#pragma once

#include <stdexcept>
#include <string>

namespace lbm {

enum class ExitStatus { finished = 0, failed = 1, bad_input = 2, diverged = 3, stopped = 75 };

/// An error worded for the user: the place, the cause and the remedy.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, ExitStatus status = ExitStatus::failed)
      : std::runtime_error(message), status_(status) {}

  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

class InputError : public Failure {
 public:
  explicit InputError(const std::string& message) : Failure(message, ExitStatus::bad_input) {}
};

/// A failure that every rank throws at the same point, so one reports it and all end in order.
/// Any other exception may be one rank's alone, and ends the job by aborting it.
class SharedFailure : public Failure {
 public:
  using Failure::Failure;
};

}  // namespace lbm
