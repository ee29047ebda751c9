#include "solver/halo/halo.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "comm/node.hpp"
#include "solver/halo/self_test.hpp"

namespace lbm::solver {
namespace {

struct Candidate {
  HaloKind kind = HaloKind::mpi;
  std::unique_ptr<Transport> transport;  ///< Null if it cannot be used.
  std::string objection;
  bool failed_its_test = false;
};

Candidate tried(HaloKind kind, const TransportSite& site, const comm::CopyPlan& plan) {
  constexpr std::array makers{make_mpi_transport, make_shared_transport, make_device_transport};
  Candidate candidate{kind};
  try {
    candidate.transport = makers.at(static_cast<std::size_t>(kind))(site, plan);
    check_transport(*candidate.transport, site, plan);
  } catch (const SharedFailure& failure) {
    candidate.objection = failure.what();
    candidate.failed_its_test = candidate.transport != nullptr;
  }
  if (candidate.failed_its_test) candidate.transport.reset();
  return candidate;
}

std::unique_ptr<Transport> required(HaloKind kind, const TransportSite& site,
                                    const comm::CopyPlan& plan) {
  Candidate candidate = tried(kind, site, plan);
  if (candidate.transport) return std::move(candidate.transport);
  if (kind == HaloKind::mpi)
    throw SharedFailure("the halos cannot go through MPI: " + candidate.objection);
  throw SharedFailure(
      fmt::format("--halo {}: {}. Leave --halo out, to take the fastest transport that works.",
                  name_of(kind), candidate.objection));
}

/// A kernel that faults can leave the device unusable, so that no other transport could help.
void require_sound_device(const TransportSite& site, const Candidate& failed) {
  Context& context = site.block.context;
  try {
    site.together([&] {
      context.borrow(1);
      context.queue().finish();
    });
  } catch (const SharedFailure&) {
    throw SharedFailure(fmt::format(
        "the self-test of the {} transport for halos left a device unusable. Use --halo {}, which "
        "skips that test. It ended with: {}",
        name_of(failed.kind), failed.kind == HaloKind::device ? "shared" : "mpi",
        failed.objection));
  }
}

/// Adds what became of each transport to `findings`, and to `warnings` if it went wrong.
Candidate fastest(const TransportSite& site, const comm::CopyPlan& plan,
                  std::vector<std::string>& findings, std::vector<std::string>& warnings) {
  std::vector<HaloKind> kinds{HaloKind::mpi, HaloKind::shared};
  if (!site.world.any(!site.block.context.device().shares_memory))
    kinds.push_back(HaloKind::device);
  Candidate best;
  double least = 0;
  for (const HaloKind kind : kinds) {
    Candidate candidate = kind == HaloKind::mpi ? Candidate{kind, required(kind, site, plan)}
                                                : tried(kind, site, plan);
    if (candidate.failed_its_test) {
      require_sound_device(site, candidate);
      warnings.push_back(
          fmt::format("the {} transport for halos is not used: {}. The results are not affected, "
                      "but the run may be slower. Check the driver; "
                      "naming another transport with --halo skips this test.",
                      name_of(kind), candidate.objection));
      findings.push_back(fmt::format("{} failed its self-test", name_of(kind)));
    } else if (!candidate.transport) {
      findings.push_back(fmt::format("{} cannot work: {}", name_of(kind), candidate.objection));
    } else {
      const double seconds = time_transport(*candidate.transport, site, plan);
      findings.push_back(fmt::format("{} takes {:.3g} ms", name_of(kind), 1e3 * seconds));
      if (best.transport && seconds >= least) continue;
      best = std::move(candidate);
      least = seconds;
    }
  }
  return best;
}

}  // namespace

Halo::Halo(const TransportSite& site, const comm::CopyPlan& plan, const EngineOptions& options)
    : context_(site.block.context) {
  const comm::Node node(site.world);
  comm::CopyPlan near{.value_bytes = plan.value_bytes};
  comm::CopyPlan far = near;
  for (const comm::Route& route : plan.routes) {
    const bool is_far = !node.rank_of(route.rank) || route.crosses(options.leaves_node);
    (is_far ? far : near).routes.push_back(route);
  }
  const bool has_near = site.world.any(!near.routes.empty());
  const bool has_far = site.world.any(!far.routes.empty());

  Candidate chosen;
  std::vector<std::string> findings;
  if (has_near && !options.halo) chosen = fastest(site, near, findings, report_.warnings);
  if (has_near && options.halo > HaloKind::mpi)
    chosen = {*options.halo, required(*options.halo, site, near)};

  report_.transport = report_.description = name_of(chosen.kind);
  if (chosen.kind == HaloKind::mpi) {
    adopt(chosen.transport && !has_far ? std::move(chosen.transport)
                                       : required(HaloKind::mpi, site, plan),
          plan);
  } else {
    if (has_far) adopt(required(HaloKind::mpi, site, far), far);
    if (has_far) report_.description += " within a node, mpi between nodes";
    adopt(std::move(chosen.transport), near);
  }
  if (!findings.empty()) report_.description += fmt::format(" ({})", fmt::join(findings, "; "));
}

void Halo::adopt(std::unique_ptr<Transport> transport, const comm::CopyPlan& plan) {
  if (!plan.routes.empty()) in_use_.push_back(transport.get());
  transports_.push_back(std::move(transport));
}

void Halo::start(int state) {
  for (Transport* transport : in_use_) transport->start(state);
}

void Halo::finish(int state) {
  context_.queue().flush();
  for (Transport* transport : in_use_) transport->send();
  std::for_each(in_use_.rbegin(), in_use_.rend(),
                [state](Transport* transport) { transport->finish(state); });
}

std::int64_t Halo::device_bytes() const {
  std::int64_t bytes = 0;
  for (const Transport* transport : in_use_) bytes += transport->device_bytes();
  return bytes;
}

}  // namespace lbm::solver
