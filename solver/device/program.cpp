#include "solver/device/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace lbm::solver {
namespace {

// Up to the end of its line.
std::string_view line_around(std::string_view text, std::size_t place) {
  return place == std::string_view::npos ? "" : text.substr(place, text.find('\n', place) - place);
}

const Argument* argument_named(const Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Arguments::value_type::first);
  return found == arguments.end() ? nullptr : &found->second;
}

}  // namespace

Kernel::Kernel(const Context& context, const cl::Program& program, const std::string& name,
               const codegen::Members& signature, const Arguments& own, const Arguments& common)
    : context_(&context), handle_(program, name.c_str()), signature_(&signature) {
  for (const auto& [parameter, argument] : own) set(parameter, argument);
  for (const codegen::Member& member : signature) {
    if (argument_named(own, member.name) != nullptr) continue;
    const Argument* argument = argument_named(common, member.name);
    if (argument == nullptr) throw std::logic_error(name + " was given no " + member.name);
    set(member.name, *argument);
  }
}

Kernel& Kernel::set(std::string_view name, const Argument& argument) {
  cl_uint index = 0;
  auto member = signature_->begin();
  for (; member != signature_->end() && member->name != name; ++member) {
    index += std::max(1, member->copies);
  }
  if (member == signature_->end()) {
    throw std::logic_error(fmt::format("the kernel has no parameter {}", name));
  }
  if (member->copies > 0) {
    const auto& buffers = std::get<Buffers>(argument);
    for (std::size_t copy = 0; copy < member->copies; ++copy) {
      handle_.setArg(index++, buffers.at(std::min(copy, buffers.size() - 1)));
    }
  } else if (member->type.find('*') != std::string::npos) {
    handle_.setArg(index, std::get<cl::Buffer>(argument));
  } else {
    const codegen::ValueType type(member->type);
    alignas(codegen::ValueType::largest_size)
        std::array<std::byte, codegen::ValueType::largest_size>
            bytes{};
    type.encode(std::get<codegen::HostValue>(argument), bytes.data());
    handle_.setArg(index, type.size(), bytes.data());
  }
  return *this;
}

void Kernel::run(std::int64_t items, cl::Event* done, const Events* after) const {
  if (items == 0) return;
  const int group = context_->usual_group();
  run_groups({(items + group - 1) / group, 1, 1}, group, done, after);
}

void Kernel::run_groups(const comm::Index3& groups, int group_items, cl::Event* done,
                        const Events* after) const {
  context_->queue().enqueueNDRangeKernel(handle_, cl::NullRange,
                                         cl::NDRange(groups[0] * group_items, groups[1], groups[2]),
                                         cl::NDRange(group_items, 1, 1), after, done);
}

Program::Program(const Context& context, codegen::KernelSpec spec)
    : context_(context),
      spec_(std::move(spec)),
      signatures_(codegen::signatures_of(spec_)),
      structs_(codegen::structs_of(spec_)) {
  if (spec_.format.precision == codegen::Precision::f64 && !context.device().has_double) {
    throw Failure(
        context.device().name +
        " has no double precision. Set method.precision to single, or choose another device");
  }
  handle_ = context.build(codegen::generate_program(spec_));
}

Kernel Program::kernel(const std::string& name, const Arguments& own,
                       const Arguments& common) const {
  return {context_, handle_, name, signatures_.at(name), own, common};
}

codegen::Table Program::table(const std::string& name) const {
  return codegen::Table(structs_.at(name));
}

Bytes Program::index_bytes(std::span<const std::int64_t> indices) const {
  const auto copied = [](auto bytes) { return Bytes(bytes.begin(), bytes.end()); };
  if (spec_.layout.has_long_indices()) return copied(std::as_bytes(indices));
  const std::vector<cl_int> narrow(indices.begin(), indices.end());
  return copied(std::as_bytes(std::span(narrow)));
}

std::string Program::compiler_report() const {
  const std::string log = handle_.getBuildInfo<CL_PROGRAM_BUILD_LOG>().front().second;
  const std::size_t entry = log.find("'step_cells'");
  const std::size_t used = log.find("Used ", entry);
  if (used == std::string::npos) return "";
  const std::string_view registers = line_around(log, used + 5);
  const std::string_view spills = line_around(log, log.find("frame, ", entry) + 7);
  return fmt::format("{}, {}", registers.substr(0, registers.find(',')),
                     spills.substr(0, spills.find(',')));
}

}  // namespace lbm::solver
