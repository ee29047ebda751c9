// A moving body is filled with fluid, which after each collision is pushed towards the body's velocity
// (by Kupershtokh's exact difference, Comput. Math. Appl. 58, 2009). docs/moving-bodies.md has the method.
enum { SUM_CONTACT = SUM_SCALARS + SCALARS, SUM_SLIP = SUM_CONTACT + SLIP_AFTER_CONTACT };
enum { BODY_SUMS = SUM_CONTACT + HAS_FREE_BODIES * FREE_BODY_SUMS };

INLINE real solid_share(real distance) { return clamp((real)0.5f - distance, (real)0, (real)1); }

// As WallRamp, for the flow (0) or a scalar.
INLINE real closed_share(int field, real distance) {
  const real depth = clamp((real)0.5f + (RAMP[field][0] - distance) / (2 * RAMP_HALF_WIDTH), (real)0, (real)1);
  const real rise = depth * depth * (3 - 2 * depth), weight = rise * RAMP[field][1];
  return weight / fma(weight, RAMP[field][2], 1 - rise);
}

INLINE void add_wrench(real sums[], int first, real3 force, real3 arm) {
  const real3 torque = outer(arm, force);
  const real terms[6] = {force.x, force.y, force.z, torque.x, torque.y, torque.z};
  UNROLL for (int k = 0; k < 6; ++k) sums[first + k] += terms[k];
}

// A point of something else, `gap` from a free body. The host divides by the weights, so that a
// contact's stiffness does not grow with its area.
INLINE void add_contact(SHAPE_PARAMETERS, int body, real3 arm, real gap, real3 inward, real closing,
                        real other_lightness, real sums[]) {
#if HAS_FREE_BODIES
  const real weight = CONTACT_FILM - gap, lightness = bodies[body].lightness;
  if (weight <= 0) return;
  sums[SUM_SQUEEZED] += gap < -1;
  const real push = POSITIVE_PART(CONTACT_SPRING * POSITIVE_PART(-gap) + CONTACT_DAMPER * closing);
  add_wrench(sums, SUM_CONTACT, inward * (weight * push * lightness / (lightness + other_lightness)), arm);
  sums[SUM_CONTACT + CONTACT_WEIGHT] += weight;
#endif
}

// Those of a cell's faces that are walls, or faces of the domain.
INLINE void meet_walls(DRAG_PARAMETERS, int body, int3 at, int cut, real3 arm, real distance, real sums[]) {
  const int3 cell = at + block_low.xyz;
  _Pragma("nounroll") for (int face = 0; face < 2 * DIMENSIONS; ++face) {
    const int3 step = (int3)(face / 2 == 0, face / 2 == 1, face / 2 == 2) * (face % 2 * 2 - 1), next = cell + step;
    const bool is_domains = any((wraps.xyz == 0) & ((next < 0) | (next >= domain_cells.xyz)));
    if (is_domains ? bodies[body].endless_axes >> face / 2 & 1 : !(cut & FACE_BIT[face])) continue;
    const real3 outward = convert_${real}3(step), on_wall = arm + outward / 2;
    const real3 velocity = velocity_at(poses + first_pose + body, on_wall);
    if (!HAS_FREE_BODIES || bodies[body].lightness == 0) {
      sums[SUM_SQUEEZED] += solid_share(distance) * inner(outward, velocity);
      continue;
    }
    // A cut face is only a step of its wall.
    const real3 inward = is_domains ? -outward : inward_at(SHAPE_ARGUMENTS, body, on_wall);
    add_contact(SHAPE_ARGUMENTS, body, on_wall, distance_at(SHAPE_ARGUMENTS, body, on_wall), inward, -inner(inward, velocity), 0, sums);
  }
}

// Whether the body is the nearest to the cell. Two bodies touch in the cells half-way between them.
INLINE bool meet_bodies(SHAPE_PARAMETERS, int body, int3 at, real3 arm, real distance, real sums[]) {
  bool is_nearest = true;
  for (int other = 0; other < body_count; ++other) {
    real3 other_arm;
    if (other == body || !find_arm(SHAPE_ARGUMENTS, other, at, &other_arm)) continue;
    const real apart = distance_at(SHAPE_ARGUMENTS, other, other_arm);
    is_nearest &= other < body ? distance < apart : distance <= apart;
    if (fabs(apart - distance) >= 1 || apart + distance >= CONTACT_FILM) continue;
    const real3 inward = inward_at(SHAPE_ARGUMENTS, body, arm);
    const real closing = inner(inward, velocity_at(poses + first_pose + other, other_arm) - velocity_at(poses + first_pose + body, arm));
    if (bodies[body].lightness > 0) {
      add_contact(SHAPE_ARGUMENTS, body, arm, apart + distance, inward, closing, bodies[other].lightness, sums);
    } else if (bodies[other].lightness == 0 && apart + distance < -1) {
      sums[SUM_SQUEEZED] += closing;
    }
  }
  return is_nearest;
}

// A scalar's population, along an axis, as it streamed into a cell from this state.
INLINE real streamed_in(READ_SOURCE, int3 at, cell_index n, int cut, int population) {
  const int leaving = OPPOSITE[population];
  if (cut & LINK_BIT[leaving]) return value_at(SOURCE, component_of(leaving), n);
  constant int* c = VELOCITY[population];
  const cell_index row = address_of((int3)(0, at.yz)) + step_y(at, -c[1]) + step_z(at, -c[2]);
  const int x = at.x - c[0];
  return value_at(SOURCE, component_of(population), INDEX_AT(x < 0 ? before_row(row) : x == CELLS_X ? after_row(row) : row + x));
}

// A scalar with a value is drawn to it. Within the body any other is mirrored in its equilibrium: it is
// carried along, does not diffuse, and takes no source. That keeps its energy, which bounce-back does
// not once the body moves. Returns what the body gives the fluid.
INLINE real drag_scalar(DRAG_PARAMETERS, int body, int scalar, int3 at, cell_index n, int cut, real distance, real value,
                        real own_source, real3 carrier, real3 push, real f[]) {
  const ${real}2 given = body_scalars[body * SCALARS + scalar];
  const real added = given.y * (given.x - value) * (is_start ? solid_share(distance) : closed_share(1 + scalar, distance));
  // The collision knew nothing of the push.
  const real3 flux = (added * carrier + ODD_RATE[1 + scalar] * value / 2 * push) / SCALAR_SOUND_SQUARED;
  const int first = Q + scalar * SCALAR_Q;
  UNROLL for (int q = 0; q < SCALAR_Q; ++q) f[q] += SCALAR_WEIGHT[q] * (added + inner(velocity_of(first + q), flux));

  const real mirrored = is_start ? 0 : (1 - given.y) * solid_share(distance);
  if (mirrored > 0) {
    real arrived[SCALAR_Q], total = 0, gained = 0;
    UNROLL for (int q = 0; q < SCALAR_Q; ++q) total += arrived[q] = streamed_in(TARGET, at, n, cut, first + q);
    UNROLL for (int q = 1; q < SCALAR_Q; ++q) {
      const real balanced = SCALAR_WEIGHT[q] * total * (1 + inner(velocity_of(first + q), carrier) / SCALAR_SOUND_SQUARED);
      gained += 2 * (balanced - arrived[q]);
      f[q] += mirrored * (2 * balanced - arrived[q] - f[q]);
    }
    // No rounded weight may make the total drift.
    f[0] += mirrored * (arrived[0] - gained - f[0]);
  }
  // What only takes away the source within is no flux.
  return added + given.y * solid_share(distance) * own_source;
}

INLINE bool is_sent(int3 at, int sent_faces) {
  const int3 faces = (int3)(1, 4, 16) & (at == 0) | (int3)(2, 8, 32) & (at == (int3)(CELLS_X, CELLS_Y, CELLS_Z) - 1);
  return (faces.x | faces.y | faces.z) & sent_faces;
}

// One cell of the tiles. Returns whether it may have added to the sums.
INLINE bool drag_cell(DRAG_PARAMETERS, uint item, real sums[]) {
  const int4 tile = tiles[item / DRAG_TILE_CELLS];
  const int body = tile.w;
  const global Pose* pose = poses + first_pose + body;
  const int3 in_box = tile.xyz + nth_cell(item % DRAG_TILE_CELLS, DRAG_TILE);
  const int3 at = within_periods(pose->low.xyz + in_box, wraps) - block_low.xyz;
  if (any((in_box >= bodies[body].size.xyz) | (at < 0) | (at >= (int3)(CELLS_X, CELLS_Y, CELLS_Z)))) return false;
  if (is_sent(at, sent_faces) != takes_sent) return false;
  const real3 arm = convert_${real}3(in_box) - pose->centre.xyz;
  const real distance = distance_at(SHAPE_ARGUMENTS, body, arm);
  if (distance >= DRAG_REACH) return false;
  const cell_index n = INDEX_OF(at);
  real state[COMPONENTS], source[SOURCES], value[VALUES];
  load_sources(sources, n, is_start ? PRESENT_FACTOR : factor_of_step(step), source);
  UNROLL for (int k = 0; k < COMPONENTS; ++k) state[k] = value_at(SOURCE, k, n);
  // With no branch between them, these loads overlap.
  if ((flags[n] == SOLID) | !HOLDS(source, 0) | !IS_OWNED(n)) return false;
  const int cut = cut_of(flags[n], n, first_entries, cuts);
  meet_walls(DRAG_ARGUMENTS, body, at, cut, arm, distance, sums);
  if (!meet_bodies(SHAPE_ARGUMENTS, body, at, arm, distance, sums)) return true;

  observe(state, source, value);
  const real3 velocity = (real3)(value[1], value[2], value[3]);
  const real3 push = (velocity_at(pose, arm) - velocity) * (is_start ? solid_share(distance) : closed_share(0, distance));
  real before[COMPONENTS], after[COMPONENTS], driven[3 + SCALARS];
  equilibrium(value, source, before);
  value[1] += push.x, value[2] += push.y, value[3] += push.z;
  equilibrium(value, source, after);
  UNROLL for (int k = 0; k < FLOW_COMPONENTS; ++k) state[k] += after[k] - before[k];
  drives_at(value, source, driven);
  UNROLL for (int s = 0; s < SCALARS; ++s) {
    sums[SUM_SCALARS + s] = drag_scalar(DRAG_ARGUMENTS, body, s, at, n, cut, distance, value[4 + s], driven[3 + s],
                                        velocity + push / 2, push, state + FLOW_COMPONENTS + s * SCALAR_Q);
  }

  // What only speeds up the fluid within, or holds it against a body force, is no force on the body.
  const real3 within = pose->acceleration.xyz + outer(pose->spin_rate.xyz, arm) +
                       outer(pose->spin.xyz, outer(pose->spin.xyz, arm)) - (real3)(driven[0], driven[1], driven[2]);
  add_wrench(sums, SUM_FORCE, (1 + value[0]) * (solid_share(distance) * within - push), arm);
#if HAS_FREE_BODIES
  add_wrench(sums, SUM_SLIP, (1 + value[0]) * solid_share(distance) * (velocity + push - velocity_at(pose, arm)), arm);
#endif

  uint noise = 0;
#if STORES_HALVES
  const uint3 place = as_uint3(at + block_low.xyz);
  noise = scramble(~seed_of_row(place, step) + place.x * 0x2c1b3c6du);
#endif
  UNROLL for (int k = 0; k < COMPONENTS; ++k) store_checked(SOURCE, k, n, state[k], noise, overflow, step);
  return true;
}

INLINE bool may_cover(SHAPE_PARAMETERS, int4 tile) {
  const real3 reach = convert_${real}3(DRAG_TILE.xyz - 1) / 2;
  const real3 middle = convert_${real}3(tile.xyz) + reach - poses[first_pose + tile.w].centre.xyz;
  return may_be_near(SHAPE_ARGUMENTS, tile.w, middle, reach);
}

// A rotor covers few of the tiles that it sweeps. So a group has up to one for each of its items,
// from all over the list, and first finds those that are worth a look at their cells.
kernel void drag_fluid(${drag_fluid}) {
  local bool is_covered[DRAG_TILE_CELLS];
  const uint item = get_local_id(0), first = get_group_id(0), stride = get_num_groups(0);
  is_covered[item] = first + item * stride < count && may_cover(SHAPE_ARGUMENTS, tiles[first + item * stride]);
  barrier(CLK_LOCAL_MEM_FENCE);
  real unused[BODY_SUMS] = {0};
  for (uint i = 0; first + i * stride < count; ++i) {
    if (!is_covered[i]) continue;
    for (uint cell = item; cell < DRAG_TILE_CELLS; cell += get_local_size(0))
      drag_cell(DRAG_ARGUMENTS, (first + i * stride) * DRAG_TILE_CELLS + cell, unused);
  }
}

FIRST_STAGE void drag_and_sum(${drag_and_sum}) {
  local long scratch[SCRATCH];
  long total[ACCUMULATORS] = {0};
  const Share share = share_of(ranges, FIRST_STAGE_GROUP);
  for (long i = share.first; i < share.end; i += share.stride) {
    real sums[BODY_SUMS] = {0};
    if (!drag_cell(DRAG_ARGUMENTS, i, sums)) continue;
    UNROLL for (int k = 0; k < BODY_SUMS; ++k) accumulate(total, k, sums[k]);
  }
  reduce_group(total, scratch, rows);
}
