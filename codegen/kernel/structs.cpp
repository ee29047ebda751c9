// The rows of the tables that the host fills and kernels read.
#include "codegen/kernel/interface.hpp"

namespace lbm::codegen {

Declarations structs_of(const KernelSpec& spec) {
  const std::string real = spec.real_name();
  const std::string widest = spec.widest_name();
  return {
      {"Tile",
       {{"int", "x"},
        {"int", "row"},
        {"int", "first_layer"},
        {"int", "end_layer"},
        {"int", "has_walls"}}},
      {"HaloRegion",
       {{"int4", "low"},
        {"int4", "extent"},
        {"long", "first_value"},  // In its buffer, where one component follows another.
        {"int", "buffer"},
        {"uint", "end_item"},        // Items count through the cells of one region after another.
        {"int", "first_component"},  // In the list of components.
        {"int", "components"}}},
      {"MirrorFace",
       {{"int4", "low"},
        {"int4", "extent"},
        {"int4", "outward"},
        {"uint", "end_item"},
        {"int", "first_image"},
        {"int", "images"}}},
      {"MirrorImage", {{"int", "ghost"}, {"int", "inside"}, {"int", "sign"}}},
      {"Rule",
       {{real, "own"},
        {real, "other"},
        {real, "back"},
        {real, "density"},
        {real, "value"},
        {real, "weight"},  // Its share of the surface's feedback; 0 on a surface that has none.
        {"ushort", "population"},
        {"ushort", "source"},
        {"ushort", "surface"},
        // The column of its time factor. The next holds the density that it steers to.
        {"ushort", "factor"},
        {"ushort", "inward"},
        {"ushort", "medium"}}},  // 0 for the fluid, and from 1 on for the bodies.
      {"ModelledCell",
       {{spec.index_name(), "cell"},
        {"uint", "wall"},
        {"uint", "first_slot"},
        {"uint", "end_scalar_link"},
        {"long", "leaking_link"},  // Negative if none has feedback.
        {"uint", "layer_place"},
        {"int", "entry"}}},  // Among the listed cells, if only this kernel corrects it.
      // Cells that see their wall alike share one, and one run of links.
      {"ModelledWall",
       // The rows of the projection along the wall.
       {{real + "4", "along_x"},
        {real + "4", "along_y"},
        {real + "4", "along_z"},
        {real + "4", "wall_velocity"},
        {real, "distance"},
        {real, "height"},
        {real, "roughness"},  // Over the height.
        {real, "area"},       // 0 where the exchange is not balanced.
        {"uint", "cut"},
        {"uint", "cancelled"},  // Those of the cut links that have fluid beyond them.
        {"uint", "first_link"},
        {"ushort", "surface"},
        {"ushort", "factor"},
        {"int", "is_ghost"}}},
      {"FlowLink",
       // A Rule's own, other and back, and what turns the slip's momentum into an increment.
       {{real + "4", "weights"}, {real, "value"}, {real, "weight"}}},
      {"ScalarLink",
       {{real, "area"},  // Negative unless the wall holds the scalar's value.
        {real, "value"},
        {real, "weight"},
        {"uint", "link"},
        {"int", "population"},
        {"int", "feedback"}}},
      {"LayerCell", {{spec.index_name(), "cell"}, {"uint", "parent"}, {real, "share"}}},
      {"FittedCell",
       {{real + "4", "normal"},
        {real + "4", "across"},
        {real + "4", "up"},
        {real, "density_weight"},
        {real, "head"},  // The density that a unit of the entering speed's square takes away.
        {spec.index_name(), "cell"},
        {"uint", "first_tap"},
        {"ushort", "factor"}}},
      // As PressurePlan::Tap, with the density's weight after the slopes, and the value's after
      // the bends.
      {"FittedTap", {{real + "4", "slopes"}, {real + "4", "bends"}}},
      {"FittedLink",
       {{real, "depth"},
        {real, "density"},
        {real, "weight"},
        {real, "gain"},
        {"uint", "link"},
        {"uint", "cell"},
        {"ushort", "population"},
        {"ushort", "windkessel"}}},
      // As Circuit::Outlet. The admittance is the sum of its links' gains.
      {"Windkessel",
       {{widest, "keep"},
        {widest, "gain"},
        {widest, "resistance"},
        {widest, "admittance"},
        {"uint", "first_group"},
        {"uint", "end_group"},
        {"ushort", "factor"}}},
      // The weights of a Link, one of the last two of which is 0.
      {"ContactEnd",
       {{real, "own"},
        {real, "other"},
        {real, "back"},
        {real, "conductance"},
        {spec.index_name(), "cell"},
        {spec.index_name(), "behind"},
        {"int", "population"}}},
      {"Contact", {{real, "over_capacity"}, {"uint", "own"}, {"uint", "other"}, {"uint", "link"}}},
      {"SurfaceFoot",
       {{real + "4", "normal"},
        {real + "4", "wall_slope"},  // What the wall's own velocity adds to the shear rate.
        {real, "area"},
        {"int", "modelled"},  // Its cell among the wall model's; negative if it is none.
        {"uint", "end_term"},
        {"ushort", "factor"},
        {"ushort", "is_fitted"}}},
      // A cell's weights in the value at the wall, and in the slope away from it.
      {"SurfaceTerm", {{real, "value"}, {real, "slope"}, {"uint", "slot"}}},
      // The flux is what diffuses, or else `flux` plus `transfer` times what the wall lacks of
      // `amount`.
      {"ScalarAtWall",
       {{real, "amount"},
        {real, "flux"},
        {real, "transfer"},
        {"ushort", "is_value"},
        {"ushort", "diffuses"}}},
      {"MovingBody",
       {{"int4", "size"},  // Of a box that holds it however it turns.
        {"int4", "bricks"},
        {"int", "endless_axes"},  // A bit for each.
        {"uint", "first_brick"},  // In the directory.
        {real, "lightness"}}},    // One over its mass in a contact; 0 unless it is free.
      {"Pose",
       {{"int4", "low"},         // Of the body's box.
        {real + "4", "centre"},  // From the low corner.
        // From an arm and a 1 to the place among the body's nodes.
        {real + "4", "node_x"},
        {real + "4", "node_y"},
        {real + "4", "node_z"},
        {real + "4", "velocity"},
        {real + "4", "spin"},
        {real + "4", "acceleration"},
        {real + "4", "spin_rate"}}},
      {"Crossing", {{real, "returned"}, {"int", "outward"}, {"uint", "end_term"}}},
      {"Column",
       {{widest, "offset"},
        {"uint", "first_byte"},  // In the output.
        {"int", "bytes"},
        {"int", "bytes_per_sample"},
        {"int", "quantity"}}},
      {"Outside", {{widest + "4", "velocity"}, {widest + "4", "distance"}}}};
}

}  // namespace lbm::codegen
