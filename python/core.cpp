// lbm_solve._core. Arrays cross as plain buffers, so the module suits any NumPy.
#include <fmt/format.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "io/files/text.hpp"
#include "python/process.hpp"
#include "solver/live/live_run.hpp"
#include "solver/live/whole_fields.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/guard.hpp"

namespace lbm::python {
namespace {

namespace py = pybind11;
using solver::Request;

/// The buffer must be contiguous, and outlive the span.
template <typename Item>
std::span<const Item> items_of(const py::buffer_info& buffer) {
  return {static_cast<const Item*>(buffer.ptr), buffer.size * buffer.itemsize / sizeof(Item)};
}

void add_array(Request& request, const std::string& name, const comm::Index3& cells, char kind,
               const py::buffer& values) {
  const py::buffer_info buffer = values.request();
  const std::span bytes = items_of<char>(buffer);
  request.extras.arrays[name] = std::make_shared<io::VoxelArray>(io::VoxelArray{
      cells, {kind, static_cast<int>(buffer.itemsize)}, {bytes.begin(), bytes.end()}});
}

/// Returns the output folder, and whether the run was stopped.
std::pair<std::filesystem::path, bool> solve(Request request) {
  request.take_signal = take_python_signal;
  std::string folder;
  ExitStatus status = ExitStatus::finished;
  with_solver("solve()", [&](const comm::World& world) {
    solver::Summary summary;
    const auto record = [&](const std::string& message) {
      solver::record_failure(summary, message);
    };
    try {
      solver::fail_together(
          world, [&] { status = solver::follow_request(request, summary, world); }, record);
    } catch (const SharedFailure& failure) {
      if (world.is_root()) record(failure.what());
      throw;
    }
    folder = summary.folder;
    world.broadcast(folder);
  });
  return {folder, status == ExitStatus::stopped};
}

/// Ends its run collectively, and without the GIL.
class Run {
 public:
  explicit Run(Request request) {
    request.take_signal = take_python_signal;
    with_solver("Simulation()", [&](const comm::World& world) {
      live_ = std::make_unique<solver::LiveRun>(request, world);
    });
  }

  /// If the ranks do not end it together, it is left to the end of the process.
  ~Run() {
    try {
      if (!is_exiting()) close();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "error: %s\n", error.what());
    }
    std::ignore = live_.release();
  }

  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  void close() {
    if (live_) with_solver("the end of a simulation", [&](const comm::World&) { live_.reset(); });
  }

  solver::LiveRun& live() const {
    if (!live_) throw SharedFailure("the simulation is closed; make a new one");
    return *live_;
  }

  template <typename Work>
  auto call(const std::string& name, Work work) const {
    decltype(work(live())) result{};
    with_solver(name, [&](const comm::World&) { result = work(live()); });
    return result;
  }

 private:
  std::unique_ptr<solver::LiveRun> live_;
};

void bind_request(py::module_& module) {
  py::class_<Request>(module, "Request")
      .def(py::init())
      .def_readwrite("case_file", &Request::case_file)
      .def_readwrite("overrides", &Request::overrides)
      .def_readwrite("output", &Request::output)
      .def_readwrite("overwrite", &Request::overwrite)
      .def_readwrite("restart", &Request::restart)
      .def_readwrite("restart_from", &Request::restart_from)
      .def_readwrite("device", &Request::device)
      .def_readwrite("share_gpu", &Request::share_gpu)
      .def_readwrite("quiet", &Request::quiet)
      .def("give_text",
           [](Request& request, const std::string& text) { request.extras.text = text; })
      .def("give_usual_steps",
           [](Request& request, std::int64_t steps) { request.extras.usual_steps = steps; })
      .def("add_array", add_array);
}

void bind_run(py::module_& module) {
  using solver::LiveRun;
  py::class_<solver::WholeField>(module, "Field", py::buffer_protocol())
      .def_property_readonly("components",
                             [](const solver::WholeField& whole) { return whole.field.components; })
      .def_property_readonly(
          "value_bytes", [](const solver::WholeField& whole) { return whole.field.value_bytes(); })
      .def_buffer([](solver::WholeField& whole) {
        return py::buffer_info(reinterpret_cast<std::uint8_t*>(whole.values.data()),
                               std::ssize(whole.values));
      });
  const auto problem = [](const Run& run) -> const solver::Problem& {
    return run.live().view().problem;
  };
  py::class_<Run>(module, "Run")
      .def(py::init<Request>())
      .def("close", &Run::close)
      .def("step", [](const Run& run) { return run.live().view().step(); })
      .def("time_step", [=](const Run& run) { return problem(run).units.time; })
      .def("levels", [=](const Run& run) { return problem(run).levels(); })
      .def("grid",
           [=](const Run& run, int level) {
             const io::Domain& grid = problem(run).at_level(level).setup.domain;
             return std::tuple(grid.dimensions, grid.cells, grid.centre_of({}), grid.spacing);
           })
      .def("take_warnings",
           [](const Run& run) {
             std::vector<std::string> warnings = run.live().take_warnings();
             std::ranges::transform(warnings, warnings.begin(), io::printable);
             return warnings;
           })
      .def("advance",
           [](const Run& run, std::int64_t steps) {
             return run.call(fmt::format("advance({})", steps),
                             [&](LiveRun& live) { return live.advance(steps); });
           })
      .def("load_on",
           [](const Run& run, const std::string& body) {
             return run.call("the force on " + body,
                             [&](LiveRun& live) { return live.load_on(body); });
           })
      .def("field",
           [](const Run& run, const std::string& name, int level) {
             return run.call(fmt::format("field({}, {})", name, level), [&](LiveRun& live) {
               return solver::read_whole_field(live.view(), name, level);
             });
           })
      .def("set_field",
           [](const Run& run, const std::string& name, int level, const py::buffer& values) {
             const py::buffer_info buffer = values.request();
             const std::span bytes = items_of<char>(buffer);
             const auto hash = std::hash<std::string_view>()({bytes.data(), bytes.size()});
             with_solver(fmt::format("set_field({}, values with the hash {:x})", name, hash),
                         [&](const comm::World&) {
                           run.live().set_field(name, level, items_of<double>(buffer));
                         });
           });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
void raise_failure(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    const char* kind = failure.status() == ExitStatus::bad_input  ? "InputError"
                       : failure.status() == ExitStatus::diverged ? "Diverged"
                                                                  : "Error";
    PyErr_SetString(py::module_::import("lbm_solve._errors").attr(kind).ptr(),
                    io::printable(failure.what()).c_str());
  }
}

}  // namespace
}  // namespace lbm::python

PYBIND11_MODULE(_core, module) {
  using namespace lbm::python;
  prepare_process();
  py::register_local_exception_translator(raise_failure);
  bind_request(module);
  bind_run(module);
  module.attr("version") = LBM_VERSION;
  module.def("solve", solve);
  module.def("safe_file_name", lbm::io::safe_file_name);
  module.def("rank_and_ranks", rank_and_ranks);
}
