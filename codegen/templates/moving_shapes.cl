// Where the moving bodies are. Each has signed distances in its own frame, and a pose for each step.
// An arm leads from a body's centre to a point, in cells.
typedef ${real}3 real3;

enum { BRICK_SIDE = BRICK + 1, BRICK_NODES = BRICK_SIDE * BRICK_SIDE * (DIMENSIONS == 3 ? BRICK_SIDE : 1) };

// The built-in one may round as it likes.
INLINE real3 outer(real3 a, real3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

// Around the periodic axes, from less than a period away. The other axes have a period of 0.
INLINE int3 within_periods(int3 cell, int4 wraps) {
  return cell + select((int3)0, wraps.xyz, cell < 0) - select((int3)0, wraps.xyz, cell >= wraps.xyz);
}

// Whether a cell of the block lies in a body's box, or in that of a periodic image.
INLINE bool find_arm(SHAPE_PARAMETERS, int body, int3 at, real3* arm) {
  const global Pose* pose = poses + first_pose + body;
  const int3 in_box = within_periods(at + block_low.xyz - pose->low.xyz, wraps);
  *arm = convert_${real}3(in_box) - pose->centre.xyz;
  return all((in_box >= 0) & (in_box < bodies[body].size.xyz));
}

INLINE real between(real low, real high, real share) { return fma(share, high - low, low); }

INLINE real in_layer(const global short* node, real3 share) {
  return between(between(node[0], node[1], share.x), between(node[BRICK_SIDE], node[BRICK_SIDE + 1], share.x), share.y);
}

INLINE real3 place_among_nodes(const global Pose* pose, real3 arm) {
  return (real3)(inner(pose->node_x.xyz, arm) + pose->node_x.w, inner(pose->node_y.xyz, arm) + pose->node_y.w,
                 inner(pose->node_z.xyz, arm) + pose->node_z.w);
}

INLINE int brick_number(SHAPE_PARAMETERS, int body, int3 brick) {
  const int3 bricks = bodies[body].bricks.xyz;
  return directory[bodies[body].first_brick + (brick.z * bricks.y + brick.y) * bricks.x + brick.x];
}

// False only if all of a box, which reaches so far from the end of an arm along each axis, is FAR outside.
INLINE bool may_be_near(SHAPE_PARAMETERS, int body, real3 arm, real3 reach) {
  const global Pose* pose = poses + first_pose + body;
  const real3 middle = place_among_nodes(pose, arm);
  const real rounding = 0.0625f;
  const real3 spread = rounding + (real3)(inner(fabs(pose->node_x.xyz), reach), inner(fabs(pose->node_y.xyz), reach),
                                          inner(fabs(pose->node_z.xyz), reach));
  const int3 low = max(convert_int3(floor((middle - spread) / BRICK)), 0);
  const int3 high = min(convert_int3(floor((middle + spread) / BRICK)), bodies[body].bricks.xyz - 1);
  bool is_near = false;
  for (int z = low.z; z <= high.z; ++z) {
    for (int y = low.y; y <= high.y; y += 2) {
      for (int x = low.x; x <= high.x; x += 4) {
        // Eight at a time, so that their loads overlap.
        UNROLL for (int i = 0; i < 8; ++i)
          is_near |= brick_number(SHAPE_ARGUMENTS, body, min((int3)(x + i % 4, y + i / 4, z), high)) != BRICK_OUTSIDE;
      }
    }
  }
  return is_near;
}

INLINE real distance_at(SHAPE_PARAMETERS, int body, real3 arm) {
  const real3 place = place_among_nodes(poses + first_pose + body, arm);
  const int3 node = convert_int3(floor(place)), bricks = bodies[body].bricks.xyz;
  if (any((node < 0) | (node >= bricks * BRICK))) return FAR;
  const int3 brick = node / BRICK, within = node - brick * BRICK;
  const int number = brick_number(SHAPE_ARGUMENTS, body, brick);
  if (number < 0) return number == BRICK_OUTSIDE ? FAR : -FAR;
  distances += (long)number * BRICK_NODES + (within.z * BRICK_SIDE + within.y) * BRICK_SIDE + within.x;
  const real3 share = place - convert_${real}3(node);
  const real below = in_layer(distances, share);
  return DISTANCE_UNIT * (DIMENSIONS == 2 ? below : between(below, in_layer(distances + BRICK_SIDE * BRICK_SIDE, share), share.z));
}

INLINE bool is_in_body(SHAPE_PARAMETERS, int3 at) {
  bool is_within = false;
  for (int body = 0; body < body_count; ++body) {
    real3 arm;
    is_within |= find_arm(SHAPE_ARGUMENTS, body, at, &arm) && distance_at(SHAPE_ARGUMENTS, body, arm) < 0;
  }
  return is_within;
}

kernel void mark_covered(${mark_covered}) {
  const uint item = get_global_id(0);
  if (item < count) marks[item] = is_in_body(SHAPE_ARGUMENTS, cells[item].xyz - block_low.xyz);
}

INLINE real3 axis_vector(int axis) { return (real3)(axis == 0, axis == 1, axis == 2); }

// A unit vector into the body, or zero deep within it.
INLINE real3 inward_at(SHAPE_PARAMETERS, int body, real3 arm) {
  real3 fall = 0;
  _Pragma("nounroll") for (int side = 0; side < 2 * DIMENSIONS; ++side) {
    const real3 step = axis_vector(side / 2) * (real)(side % 2 - 0.5f);
    fall -= step * distance_at(SHAPE_ARGUMENTS, body, arm + step);
  }
  return fall / fmax(sqrt(inner(fall, fall)), (real)1e-3f);
}

INLINE real3 velocity_at(const global Pose* pose, real3 arm) { return pose->velocity.xyz + outer(pose->spin.xyz, arm); }
