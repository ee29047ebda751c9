#include "codegen/kernel/interface.hpp"

#include <fmt/format.h>

namespace lbm::codegen {
namespace {

std::string reads(std::string_view type) { return fmt::format("const global {}*", type); }
std::string writes(std::string_view type) { return fmt::format("global {}*", type); }

// The state may be too large for one buffer.
Members buffers(const KernelSpec& spec, const std::string& type, const char* name) {
  return {{type, name, spec.buffer_count()}};
}

// What finds a cell in a packed layout, and a cell's address from its index.
Members row_tables(const KernelSpec& spec) {
  if (!spec.layout.is_packed()) return {};
  return {{reads("uint2"), "row_words"}, {reads("uint"), "granule_addresses"}};
}

Members state(const KernelSpec& spec, const std::string& type) {
  return buffers(spec, type, "source") + row_tables(spec);
}

Members cut_parameters() { return {{reads("uint"), "first_entries"}, {reads("int"), "cuts"}}; }

Members observer_parameters(const KernelSpec& spec, const std::string& source = reads("stored")) {
  return state(spec, source) + Members{{reads("uchar"), "flags"}, {reads("real"), "sources"}} +
         (spec.level ? Members{{reads("uchar"), "roles"}} : Members{});
}

/// Where the step leaves what has streamed into the cells that other levels sample.
Members arrival_parameters() {
  return {
      {reads("uint2"), "arrival_words"}, {writes("real"), "arrivals"}, {"long", "arrival_cells"}};
}

/// What the wall model does to the cells near its walls.
Members layer_parameters(const KernelSpec& spec, const std::string& values = reads("real")) {
  if (!spec.physics.has_wall_model()) return {};
  return {{reads("uint2"), "layer_words"}, {values, "wall_layer"}, {"long", "layer_cells"}};
}

Members step_parameters(const KernelSpec& spec, const std::string& source = reads("stored")) {
  return Members{{"uint", "step"},
                 {"int", "is_first_step"},  // Starts the sponges' means.
                 {"int4", "block_low"}} +
         observer_parameters(spec, source) + buffers(spec, writes("stored"), "target") +
         cut_parameters() +
         Members{{reads("real"), "corrections"},
                 {writes("real"), "sponge_means"},
                 {writes("uint"), "overflow"}} +
         (spec.level ? arrival_parameters() + Members{{"int", "keeps_arrivals"}} : Members{}) +
         layer_parameters(spec);
}

// Only kernels say `restrict`: on an inlined function it leaves marks that Oclgrind cannot run.
Members unaliased(Members members) {
  for (Member& member : members) {
    if (member.type.ends_with('*')) member.type += " restrict";
  }
  return members;
}

/// The moving bodies, whose present poses start at `first_pose`.
Members shape_parameters(const KernelSpec& spec) {
  if (!spec.physics.has_moving_bodies()) return {};
  return {{"int4", "block_low"},           {"int4", "wraps"},
          {"int", "body_count"},           {"int", "first_pose"},
          {reads("MovingBody"), "bodies"}, {reads("Pose"), "poses"},
          {reads("int"), "directory"},     {reads("short"), "distances"}};
}

/// The source is the state that a step has just written, and the target the one that it read.
Members drag_parameters(const KernelSpec& spec) {
  return observer_parameters(spec, writes("stored")) + buffers(spec, reads("stored"), "target") +
         cut_parameters() + shape_parameters(spec) +
         Members{
             {"uint", "step"},
             {writes("uint"), "overflow"},
             {"int4", "domain_cells"},
             {reads("int4"), "tiles"},  // Each with its low corner in a body's box, and that body.
             {reads(spec.real_name() + "2"), "body_scalars"},
             {"int", "sent_faces"},
             {"int", "takes_sent"},
             {"int", "is_start"}};
}

/// A box of cells, one for each item.
Members box_parameters() { return {{"uint", "count"}, {"int4", "low"}, {"int4", "extent"}}; }

/// Every stride-th cell from `low` on, `extent` of them.
Members sample_parameters() { return box_parameters() + Members{{"int4", "stride"}}; }

/// Listed cells, whose values go to `samples`.
Members sampled_parameters() {
  return {{"uint", "count"}, {reads("cell_index"), "cells"}, {writes("real"), "samples"}};
}

/// The first stage of a reduction: see reduce.cl.
Members reduction_parameters() { return {{reads("long"), "ranges"}, {writes("long"), "rows"}}; }

Declarations step_signatures(const KernelSpec& spec) {
  const Members cells = spec.format.has_moments() ? Members{{reads("Tile"), "tiles"}}
                        : spec.layout.is_packed() ? Members{{reads("cell_pair"), "spans"},
                                                            {spec.index_name(), "whole_end"}}
                                                  : Members{{"int4", "low"}, {"int4", "high"}};
  const Members step = unaliased(step_parameters(spec) + cells);
  const Members changed = state(spec, writes("stored"));
  const Members listed =
      spec.layout.is_packed() ? Members{{reads("cell_index"), "indices"}} : Members{};
  return {{"step_cells", step},
          {"step_sponge_cells", step},
          {"step_and_leave_forces", step_parameters(spec, writes("stored")) + cells},
          {"move_halo", changed + listed +
                            Members{{reads("HaloRegion"), "regions"},
                                    {"uint", "count"},
                                    {reads("int"), "components"},
                                    {writes("stored"), "halo", halo_buffers},
                                    {"int", "is_packing"}}},
          {"fill_mirrors", changed + Members{{reads("MirrorFace"), "faces"},
                                             {"uint", "count"},
                                             {reads("MirrorImage"), "images"}}}};
}

Members torque_parameters(const KernelSpec& spec) {
  const std::string real4 = spec.real_name() + "4";
  return {{reads(real4), "centres"}, {"int4", "block_low"}, {real4, "periods"}};
}

Declarations link_signatures(const KernelSpec& spec) {
  const Members rules{{reads("uint"), "link_rules"}, {reads("Rule"), "rules"}};
  const Members links = rules + Members{{reads("cell_pair"), "link_cells"}};
  const Members inputs{{reads("real"), "factors"}, {reads("real"), "feedback"}};
  const Members checks{{"uint", "step"}, {writes("uint"), "overflow"}};
  const Members changed = state(spec, writes("stored")) + checks;
  const Members sampled =
      spec.physics.has_fitted_pressure()
          ? observer_parameters(spec, writes("stored")) + checks + sampled_parameters()
          : changed;
  const Members increments{{reads("real"), "increments"}};
  const Members forces = state(spec, reads("stored")) + buffers(spec, reads("stored"), "target") +
                         torque_parameters(spec) + Members{{"int", "has_stepped"}};
  const Members amendments =
      spec.physics.amends_links() ? Members{{reads("real"), "amendments"}} : Members{};
  const Members capacities =
      spec.physics.has_conduction() ? Members{{reads("real"), "capacities"}} : Members{};
  const Members ordered =
      reduction_parameters() + Members{{reads("uint"), "order"}, {"uint", "active_links"}};
  return {
      {"find_increments", sampled + links + inputs +
                              Members{{"uint", "factor_row"},
                                      {"uint", "first"},
                                      {"uint", "active_links"},
                                      {writes("real"), "increments"},
                                      {writes("long"), "readings"},
                                      {"int", "at_once"}}},
      {"add_increments",
       changed + links + increments + Members{{"uint", "first"}, {"uint", "active_links"}}},
      {"sum_corrections", rules + increments +
                              Members{{"uint", "first"},
                                      {"uint", "end"},
                                      {reads("uint2"), "corrected"},
                                      {writes("real"), "corrections"}}},
      {"sum_crossings", ordered + forces + links + inputs + increments + amendments + capacities},
      {"sum_openings", ordered + observer_parameters(spec) + links + inputs + increments +
                           amendments + Members{{reads("real"), "weights"}}},
      {"sum_bounces", reduction_parameters() + forces + cut_parameters() +
                          Members{{reads("uchar"), "flags"},
                                  {reads("cell_index"), "cells"},
                                  {reads("ushort"), "surfaces"},
                                  {"int", "are_left"}}},
      {"collect_readings", ordered + rules + Members{{writes("long"), "readings"}}}};
}

Declarations observer_signatures(const KernelSpec& spec) {
  const Members observer = observer_parameters(spec);
  const Members samples = observer + sample_parameters();
  const Members columns{{reads("widest"), "units"},
                        {reads("Column"), "columns"},
                        {"int", "column_count"},
                        {writes("uchar"), "output"}};
  return {{"join_rows",
           {{reads("long"), "ranges"}, {writes("long"), "results"}, {reads("long"), "rows"}}},
          {"sum_cells", reduction_parameters() + observer},
          {"sum_changes", reduction_parameters() + samples +
                              Members{{writes("real"), "remembered"}, {"int", "remember"}}},
          {"read_cells",
           samples + Members{{reads("cell_index"), "listed"}, {writes("real"), "values"}}},
          {"sample_cells", observer + sampled_parameters() + Members{{"uint", "step"}}},
          {"read_component", state(spec, reads("stored")) + box_parameters() +
                                 Members{{"int", "component"}, {writes("stored"), "values"}}},
          {"load_state", state(spec, writes("stored")) + box_parameters() +
                             Members{{reads("uchar"), "flags"},
                                     {reads("real"), "sources"},
                                     {writes("uint"), "overflow"},
                                     {"uint", "step"},
                                     {reads("real"), "given"},
                                     {"int", "kind"},
                                     {"int", "first"},
                                     {"int", "end"}}},
          {"add_to_averages",
           samples + Members{{writes("widest"), "sums"}, {spec.widest_name(), "lift"}}},
          {"derive_averages", samples + columns +
                                  Members{{reads("widest"), "sums"},
                                          {"int4", "summed_low"},
                                          {"int4", "summed_extent"},
                                          {"int4", "output_low"},
                                          {"int4", "output_extent"},
                                          {spec.widest_name(), "times_summed"}}},
          {"derive_quantities", samples + cut_parameters() + columns + shape_parameters(spec) +
                                    Members{{"int", "needs_gradient"},
                                            {spec.widest_name(), "spacing"},
                                            {reads("Outside"), "outside"},
                                            {"int4", "low_side_starts"},
                                            {"int4", "high_side_starts"},
                                            {"int", "domain_faces"}}}};
}

Declarations level_signatures(const KernelSpec& spec) {
  const std::string real = spec.real_name();
  const Members listed{{"uint", "count"}, {reads("cell_index"), "cells"}};
  const Members changed =
      state(spec, writes("stored")) +
      Members{{"uint", "step"}, {"int4", "block_low"}, {writes("uint"), "overflow"}};
  return {
      {"take_samples",
       listed + arrival_parameters() + layer_parameters(spec) +
           Members{{"uint", "step"}, {reads("real"), "sources"}, {writes(real + "4"), "samples"}}},
      {"fill_ghosts", listed + changed + layer_parameters(spec) +
                          Members{{reads("real"), "sources"},
                                  {reads("uint"), "blocks"},
                                  {reads("char4"), "offsets"},
                                  {reads(real + "4"), "samples"},
                                  {real, "ratio"}}},
      {"take_crossings",
       listed + state(spec, reads("stored")) +
           Members{{reads("uchar"), "directions"}, {writes("real"), "crossings"}, {"int", "adds"}}},
      {"give_crossings", changed + Members{{"uint", "count"},
                                           {reads("cell_pair"), "cells"},
                                           {reads("Crossing"), "given"},
                                           {reads("uint"), "slots"},
                                           {reads("real"), "weights"},
                                           {reads("real"), "crossings"}}},
      {"sum_mass", reduction_parameters() + observer_parameters(spec)},
      {"add_mass", listed + changed + Members{{real, "amount"}}},
      {"move_sums", state(spec, reads("stored")) + box_parameters() +
                        Members{{"int", "component"},
                                {writes("widest"), "sums"},
                                {writes("widest"), "values"},
                                {"int", "is_saving"}}}};
}

Members modelled_cells() {
  return {{reads("ModelledCell"), "modelled"}, {reads("ModelledWall"), "walls"}};
}

Declarations wall_model_signatures(const KernelSpec& spec) {
  const std::string real2 = spec.real_name() + "2";
  const std::string real4 = spec.real_name() + "4";
  const Members counted{{"uint", "count"}};
  const Members walls = counted + modelled_cells() +
                        Members{{reads("uint"), "taps"},    {reads("real"), "tap_weights"},
                                {reads("real"), "samples"}, {reads("real"), "factors"},
                                {"uint", "factor_row"},     {writes(real4), "next_memory"}};
  const Members present = observer_parameters(spec) + Members{{"uint", "step"}};
  return {
      {"start_wall_model", walls},
      {"model_walls", walls + present + layer_parameters(spec, writes("real")) +
                          Members{{reads(real4), "memory"},
                                  {reads("uint"), "mates"},
                                  {reads("FlowLink"), "flow_links"},
                                  {reads("cell_index"), "cells_behind"},
                                  {reads("cell_pair"), "link_cells"},
                                  {reads("uint"), "slot_links"},
                                  {"int", "is_recalled"},
                                  {reads("ScalarLink"), "scalar_links"},
                                  {reads("real"), "feedback"},
                                  {writes("real"), "increments"},
                                  {writes(real2), "last_increments"},
                                  {writes("real"), "amendments"},
                                  {writes("real"), "corrections"},
                                  {writes("long"), "readings"}}},
      {"recall_links", counted + Members{{reads("uint"), "slot_links"},
                                         {reads(real2), "last_increments"},
                                         {writes("real"), "increments"},
                                         {writes("real"), "amendments"}}},
      {"export_wall_memory",
       counted + Members{{"uint", "first"}, {reads("uint"), "origins"}, {writes(real4), "memory"}}},
      {"spread_wall_viscosity",
       counted + layer_parameters(spec, writes("real")) +
           Members{{reads("LayerCell"), "cells"}, {reads(real4), "memory"}}},
      {"sum_balances", reduction_parameters() + state(spec, reads("stored")) +
                           torque_parameters(spec) + modelled_cells() +
                           Members{{reads("uint"), "order"}, {reads(real4), "memory"}}}};
}

Declarations pressure_signatures(const KernelSpec& spec) {
  const Members links{{reads("FittedLink"), "links"},
                      {writes("long"), "volumes"},
                      {reads("real"), "factors"},
                      {"uint", "factor_row"},
                      {writes("real"), "increments"}};
  return {{"fit_pressures", unaliased(links + state(spec, reads("stored")) +
                                      Members{{reads("FittedCell"), "cells"},
                                              {reads("FittedTap"), "taps"},
                                              {reads("uint"), "slots"},
                                              {reads("real"), "samples"}})},
          {"settle_windkessels", links + Members{{reads("Windkessel"), "windkessels"},
                                                 {writes("widest"), "states"},
                                                 {"uint", "step"}}}};
}

Declarations contact_signatures(const KernelSpec& spec) {
  const Members offers{{"uint", "count"}, {writes(spec.real_name() + "2"), "offers"}};
  return {{"offer_contacts",
           offers + state(spec, reads("stored")) + Members{{reads("ContactEnd"), "ends"}}},
          {"join_contacts",
           offers + Members{{reads("Contact"), "contacts"}, {writes("real"), "increments"}}}};
}

Declarations surface_signatures(const KernelSpec& spec) {
  const Members feet{{reads("SurfaceFoot"), "feet"}};
  const Members modelled =
      spec.physics.has_wall_model()
          ? modelled_cells() + Members{{reads(spec.real_name() + "4"), "memory"}}
          : Members{};
  return {{"measure_surfaces", feet + modelled +
                                   Members{{"uint", "count"},
                                           {reads("SurfaceTerm"), "terms"},
                                           {reads("ScalarAtWall"), "scalars"},
                                           {reads("real"), "samples"},
                                           {reads("real"), "factors"},
                                           {writes("real"), "values"}}},
          {"add_to_surface_sums",
           {{"uint", "count"},
            {reads("real"), "values"},
            {writes("widest"), "sums"},
            {spec.widest_name(), "lift"}}},
          {"sum_friction", reduction_parameters() + feet +
                               Members{{reads("uint"), "order"}, {reads("real"), "values"}}}};
}

}  // namespace

Declarations signatures_of(const KernelSpec& spec) {
  Declarations signatures = step_signatures(spec);
  signatures.merge(link_signatures(spec));
  signatures.merge(observer_signatures(spec));
  if (spec.level) signatures.merge(level_signatures(spec));
  if (spec.physics.has_wall_model()) signatures.merge(wall_model_signatures(spec));
  if (spec.physics.has_fitted_pressure()) signatures.merge(pressure_signatures(spec));
  if (spec.physics.has_conduction()) signatures.merge(contact_signatures(spec));
  if (spec.physics.has_moving_bodies()) {
    signatures["drag_fluid"] = drag_parameters(spec) + Members{{"uint", "count"}};
    signatures["drag_and_sum"] = reduction_parameters() + drag_parameters(spec);
    signatures["mark_covered"] =
        shape_parameters(spec) +
        Members{{"uint", "count"}, {reads("int4"), "cells"}, {writes("uchar"), "marks"}};
  }
  if (spec.measures_surfaces) signatures.merge(surface_signatures(spec));
  return signatures;
}

std::string print_interface(const KernelSpec& spec) {
  std::string text = "// What the host sends.\n";
  for (const auto& [name, members] : structs_of(spec)) text += struct_text(name, members);
  const auto define = [&](std::string_view name, const std::string& words) {
    text += fmt::format("#define {} {}\n", name, words);
  };
  define("READ_SOURCE", parameter_text(state(spec, reads("stored"))));
  define("WRITE_SOURCE", parameter_text(state(spec, writes("stored"))));
  define("SOURCE", argument_text(state(spec, "")));
  define("TARGET", argument_text(buffers(spec, "", "target") + row_tables(spec)));
  define("STEP_PARAMETERS", parameter_text(step_parameters(spec)));
  define("STEP_ARGUMENTS", argument_text(step_parameters(spec)));
  define("OBSERVER_PARAMETERS", parameter_text(observer_parameters(spec)));
  define("OBSERVER_ARGUMENTS", argument_text(observer_parameters(spec)));
  if (spec.physics.has_moving_bodies()) {
    define("SHAPE_PARAMETERS", parameter_text(shape_parameters(spec)));
    define("SHAPE_ARGUMENTS", argument_text(shape_parameters(spec)));
    define("DRAG_PARAMETERS", parameter_text(drag_parameters(spec)));
    define("DRAG_ARGUMENTS", argument_text(drag_parameters(spec)));
  }
  std::string choice;
  for (int i = halo_buffers - 1; i > 0; --i) choice += fmt::format("(i) == {0} ? halo{0} : ", i);
  define("HALO_BUFFER(i)", "(" + choice + "halo0)");
  return text;
}

}  // namespace lbm::codegen
