#include "solver/device/device.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "comm/failure.hpp"
#include "io/case/reader/read_case.hpp"
#include "io/files/files.hpp"
#include "solver/bench/prediction.hpp"
#include "solver/grid/options.hpp"
#include "solver/grid/spec.hpp"
#include "solver/tuning/database.hpp"
#include "solver/tuning/lookup.hpp"

namespace lbm::solver {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Device made_up_device(int index, bool is_gpu, const std::string& platform = "One") {
  return {.index = index,
          .name = is_gpu ? "Fast 1" : "Plain 1",
          .vendor = "Maker",
          .platform = platform,
          .is_gpu = is_gpu,
          .has_double = true,
          .memory_bytes = 1L << 34,
          .largest_buffer_bytes = 1L << 32,
          .local_memory_bytes = 1L << 20,
          .largest_work_group = 1024};
}

TEST(PickDevice, DealsOneDriversGpusToTheRanksOfANode) {
  const std::vector<Device> node{made_up_device(0, true), made_up_device(1, true),
                                 made_up_device(2, true, "Two"), made_up_device(3, false)};
  for (int rank = 0; rank < 5; ++rank) {
    EXPECT_EQ(pick_device(node, "", rank).index, rank % 2);
    EXPECT_EQ(pick_device(node, "gpu", rank).index, rank % 2);
    EXPECT_EQ(pick_device(node, "cpu", rank).index, 3);
    EXPECT_EQ(pick_device(node, "2", rank).index, 2);
  }
}

TEST(PickDevice, SaysWhatThereIs) {
  const std::vector<Device> node{made_up_device(0, false)};
  EXPECT_EQ(pick_device(node, "", 1).index, 0);
  EXPECT_THAT([&] { pick_device(node, "gpu", 0); },
              ThrowsMessage<Failure>(AllOf(HasSubstr("driver"), HasSubstr("0: Plain 1 (cpu)"))));
  EXPECT_THAT([&] { pick_device(node, "1", 0); },
              ThrowsMessage<InputError>(HasSubstr("no device 1")));
  for (const char* request : {"-1", "0x", "GPU0", "99999999999999999999"}) {
    EXPECT_THAT([&] { pick_device(node, request, 0); },
                ThrowsMessage<InputError>(HasSubstr("--list-devices")));
  }
}

Problem periodic_box(const std::string& method) {
  return make_problem(
      io::parse_case("domain: {size: [256, 20, 30], cells: [256, 20, 30], periodic: [y, z]}\n"
                     "fluid: {viscosity: 0.1}\nrun: {steps: 1}\n"
                     "method: {relaxation_time: 0.8, " +
                     method + "}"),
      1);
}

TEST(Tuning, TakesTheEntryThatNamesMost) {
  const TuningDatabase database = parse_tuning(R"({"schema_version": 1, "entries": [
    {"vendor": "Maker", "type": "gpu", "work_group": 1},
    {"vendor": "Maker", "type": "gpu", "precision": "half", "work_group": 2},
    {"device": "Fast 1", "lattice": "D3Q19", "precision": "single", "work_group": 3},
    {"device": "Fast 1", "lattice": "D3Q19", "work_group": 4}]})",
                                               "test");
  const auto found = [&](TuningScope scope, bool is_gpu, const KernelKey& kernel) {
    const TuningEntry* entry = find_tuning(database, scope, made_up_device(0, is_gpu), kernel);
    return entry == nullptr ? 0 : entry->shape.work_group;
  };
  EXPECT_EQ(found(TuningScope::device, true, {"D3Q19", "trt", "populations", "single"}), 3);
  EXPECT_EQ(found(TuningScope::device, true, {"D3Q19", "trt", "populations", "half"}), 4);
  EXPECT_EQ(found(TuningScope::device, true, {"D3Q27", "trt", "populations", "half"}), 0);
  EXPECT_EQ(found(TuningScope::vendor, true, {"D3Q27", "trt", "populations", "half"}), 2);
  EXPECT_EQ(found(TuningScope::vendor, true, {"D3Q19", "trt", "populations", "single"}), 1);
  EXPECT_EQ(found(TuningScope::vendor, true, {"D2Q9", "trt", "populations", "half"}), 2);
  EXPECT_EQ(found(TuningScope::vendor, true, {"D2Q9", "cumulant", "moments", "half"}), 0);
  EXPECT_EQ(found(TuningScope::vendor, false, {"D3Q19", "trt", "populations", "single"}), 0);
}

TEST(Tuning, RefusesWhatIsNoEntry) {
  for (const char* entry :
       {R"({"device": "a", "workgroup": 8})", R"({"device": "a", "depth": 0})", R"({"depth": 8})",
        R"({"device": "a", "cells_per_item": 3})", R"({"device": "a", "tile": [8]})", "7"}) {
    const std::string text = std::string(R"({"schema_version": 1, "entries": [)") + entry + "]}";
    EXPECT_THAT([&] { parse_tuning(text, "mine.json"); },
                ThrowsMessage<InputError>(HasSubstr("mine.json: entry 1: ")));
  }
  EXPECT_THROW(parse_tuning(R"({"schema_version": 2, "entries": []})", ""), InputError);
}

TEST(Tuning, ShipsOnlyEntriesThatSayWhatWasMeasured) {
  ASSERT_NO_THROW(shipped_tuning());
  for (const TuningEntry& entry : shipped_tuning()) EXPECT_THAT(entry.measured, HasSubstr("MLUPS"));
}

TEST(Tuning, PrefersTheDeviceToTheVendorToTheDefault) {
  const std::string file = ::testing::TempDir() + "tuning-" + std::to_string(getpid()) + ".json";
  setenv("LBM_TUNING_FILE", file.c_str(), 1);
  const Problem problem = periodic_box("precision: double");
  const Device device = made_up_device(0, false);
  const auto tuned = [&] { return tuned_shape(problem, device, codegen::Storage::populations); };
  EXPECT_EQ(tuned().source, "the global default");
  EXPECT_EQ(tuned().shape.cells_per_item, 8);

  save_tuning(file, {{.vendor = "Maker", .type = "cpu", .shape = {.work_group = 2}}});
  EXPECT_EQ(tuned().shape.work_group, 2);
  const KernelKey kernel = kernel_key(problem, codegen::Storage::populations);
  save_tuning(file, {entry_for(device, kernel, {.work_group = 4})});
  save_tuning(file, {entry_for(device, kernel, {.work_group = 16})});
  EXPECT_EQ(read_tuning(file).size(), 2);
  EXPECT_EQ(tuned().shape.work_group, 16);
  EXPECT_THAT(tuned().source, HasSubstr(file));

  io::replace_file(file, "{\"schema_ver");
  EXPECT_THAT(tuned().source, HasSubstr("the global default; ignoring " + file));
  EXPECT_THROW(save_tuning(file, {}), InputError);
  std::filesystem::remove(file);
}

TEST(Tuning, TheDefaultTileLeavesRoomForTwoGroupsIn64KiB) {
  for (const std::string precision : {"half", "single", "double"}) {
    const Problem problem = periodic_box("collision: cumulant, precision: " + precision);
    Device device = made_up_device(0, true);
    device.local_memory_bytes = 64 << 10;
    const EngineOptions options{codegen::Storage::moments,
                                tuned_shape(problem, device, codegen::Storage::moments).shape};
    device.local_memory_bytes /= 2;
    EXPECT_EQ(shape_objection(problem, device, options), std::nullopt) << precision;
    EXPECT_GE(options.shape.tile[0] * options.shape.tile[1], 64) << precision;
  }
}

TEST(Prediction, CountsWhatCrossesFacesAndEdges) {
  // D3Q19 sends five populations through a face and one through an edge.
  const Problem problem = periodic_box("collision: regularized");
  const auto plan_for = [&](codegen::Storage storage) {
    const EngineOptions options{.storage = storage, .exchange_with_self = {false, true, true}};
    return halo_plan(problem, 0, make_spec(problem, 0, {.largest_buffer_bytes = 1 << 30}, options));
  };
  const comm::CopyPlan populations = plan_for(codegen::Storage::populations);
  const HaloTraffic between_nodes = halo_traffic(populations, {true, true, true}, HaloKind::device);
  EXPECT_EQ(between_nodes.messages, 8);
  EXPECT_EQ(between_nodes.bytes, 4 * 256 * (5 * 2 * (20 + 30) + 4));
  EXPECT_EQ(halo_traffic(plan_for(codegen::Storage::moments), {true, true, true}, {}).bytes,
            4 * 256 * 10 * (2 * (20 + 30) + 4));

  const HaloTraffic mixed = halo_traffic(populations, {false, false, true}, HaloKind::device);
  EXPECT_EQ(mixed.messages, 6);
  EXPECT_EQ(mixed.bytes, 4 * 256 * (5 * 2 * 20 + 4));
  EXPECT_EQ(mixed.linked_bytes, 4 * 256 * 5 * 2 * 30);
  EXPECT_EQ(halo_traffic(populations, {false, false, true}, HaloKind::shared).linked_bytes, 0);
}

TEST(Prediction, KnowsWhichNeighboursShareANode) {
  const comm::Decomposition cut{{64, 64, 64}, {1, 2, 4}};
  EXPECT_EQ(axes_leaving_nodes(cut, 8), (std::array{false, false, false}));
  EXPECT_EQ(axes_leaving_nodes(cut, 4), (std::array{false, false, true}));
  EXPECT_EQ(axes_leaving_nodes(cut, 3), (std::array{false, true, true}));
  EXPECT_EQ(axes_leaving_nodes(cut, 1), (std::array{false, true, true}));
}

TEST(Prediction, AddsOnlyTheNetworkTimeThatTheInteriorCannotHide) {
  const HaloTraffic traffic{.messages = 2, .bytes = 10'000'000};
  const Network network{.gb_per_s = 10, .latency_us = 50};  // 1.1 ms in transit.
  const double sums = 2 * 3 * 50e-6 / 100;
  EXPECT_NEAR(predicted_step_seconds(5e-3, {.interior = 4e-3, .copies = 1e-3}, traffic, network, 8),
              5e-3 + sums, 1e-15);
  EXPECT_NEAR(predicted_step_seconds(5e-3, {.interior = 2e-3, .copies = 1e-3}, traffic, network, 8),
              5.1e-3 + sums, 1e-15);
  EXPECT_NEAR(predicted_step_seconds(5e-3, {.interior = 1e-3, .copies = 3e-3}, traffic, network, 8),
              6.1e-3 + sums, 1e-15);
  EXPECT_NEAR(
      predicted_step_seconds(5e-3, {.interior = 4e-3}, {.linked_bytes = 5'000'000}, network, 8),
      5.1e-3 + sums, 1e-15);
}

}  // namespace
}  // namespace lbm::solver
