#pragma once

#include <string>
#include <variant>

#include "codegen/kernel/interface.hpp"
#include "comm/box.hpp"
#include "solver/device/context.hpp"
#include "solver/device/numbers.hpp"

namespace lbm::solver {

/// Buffers stand for a member with copies. If they are too few, the last is repeated.
using Argument = std::variant<codegen::HostValue, cl::Buffer, Buffers>;
using Arguments = std::vector<std::pair<std::string_view, Argument>>;

/// A kernel whose arguments go by name. It does not keep their buffers alive.
// NOLINTNEXTLINE(bugprone-exception-escape): opencl.hpp moves its handles this way.
class Kernel {
 public:
  Kernel() = default;

  /// Takes all of `own`, and the remaining parameters from `common`.
  Kernel(const Context& context, const cl::Program& program, const std::string& name,
         const codegen::Members& signature, const Arguments& own, const Arguments& common);

  Kernel& set(std::string_view name, const Argument& argument);

  /// For a kernel that takes any work-group size, and ignores the items beyond its count.
  void run(std::int64_t items, cl::Event* done = nullptr, const Events* after = nullptr) const;

  void run_groups(const comm::Index3& groups, int group_items, cl::Event* done = nullptr,
                  const Events* after = nullptr) const;

 private:
  const Context* context_ = nullptr;
  cl::Kernel handle_;
  const codegen::Members* signature_ = nullptr;
};

/// A block's kernels, built for a device.
class Program {
 public:
  Program(const Context& context, codegen::KernelSpec spec);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const codegen::KernelSpec& spec() const { return spec_; }

  Kernel kernel(const std::string& name, const Arguments& own, const Arguments& common) const;

  /// An empty array of one of the kernels' structs.
  codegen::Table table(const std::string& name) const;

  /// As the kernels' cell_index.
  Bytes index_bytes(std::span<const std::int64_t> indices) const;

  std::string compiler_report() const;

 private:
  const Context& context_;
  codegen::KernelSpec spec_;
  codegen::Declarations signatures_;
  codegen::Declarations structs_;
  cl::Program handle_;
};

}  // namespace lbm::solver
