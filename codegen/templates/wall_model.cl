// The wall slips with its own cell, the viscosity beside it is raised, and a small force makes the
// momentum exchange equal the wall law's stress. docs/walls.md has the rule.
//
// Each cut cell remembers these filtered vectors, then its samples of the scalars, and then its own.
enum {
  SAMPLED = 0,  // The velocity above the wall, and the density less one.
  SLIP = 1,     // Against the wall, and what the model adds to the relaxation time.
  BALANCE = 2,  // The force, and the friction velocity.
  SAMPLED_SCALARS = 4 * 3,
  OWN_SCALARS = SAMPLED_SCALARS + (SCALARS + 3) / 4 * 4
};
typedef union {
  ${real}4 vector[MEMORY_VECTORS];
  real value[4 * MEMORY_VECTORS];
} WallMemory;

// What wall_law gives.
enum { WALL_VISCOSITY, MODEL_SHARE, TRANSFER, LAW_SIZE = TRANSFER + SCALARS };

enum { TAPS = 1 << DIMENSIONS };

INLINE ${real}3 along_wall(const ModelledWall* wall, ${real}3 v) {
  return (${real}3)(inner(wall->along_x.xyz, v), inner(wall->along_y.xyz, v), inner(wall->along_z.xyz, v));
}

// It fills `now`, because a returned union leaves marks that Oclgrind cannot run.
INLINE void sample_above(uint item, uint count, const global uint* taps, const global real* tap_weights,
                         const global real* samples, WallMemory* now) {
  UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) now->vector[v] = 0;
  UNROLL for (long tap = 0; tap < TAPS; ++tap) {
    const global real* value = samples + (long)taps[tap * count + item] * VALUES;
    const real weight = tap_weights[tap * count + item];
    now->vector[SAMPLED] += weight * (${real}4)(value[1], value[2], value[3], value[0]);
    UNROLL for (int s = 0; s < SCALARS; ++s) now->value[SAMPLED_SCALARS + s] += weight * value[4 + s];
  }
}

INLINE real friction_at(const ModelledWall* wall, real speed) {
  const real sample[3] = {speed, wall->height, wall->roughness};
  real friction;
  friction_velocity(sample, &friction);
  return friction;
}

INLINE void apply_law(const ModelledWall* wall, real friction, real law[]) {
  const real sample[2] = {friction, wall->height};
  wall_law(sample, law);
}

INLINE ${real}3 heading_of(${real}3 stream) { return stream * RECIPROCAL(sqrt(inner(stream, stream)) + (real)1e-12f); }

kernel void start_wall_model(${start_wall_model}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const ModelledWall wall = walls[modelled[item].wall];
  WallMemory kept;
  sample_above(item, count, taps, tap_weights, samples, &kept);
  UNROLL for (int s = 0; s < SCALARS; ++s) kept.value[OWN_SCALARS + s] = kept.value[SAMPLED_SCALARS + s];
  real law[LAW_SIZE];
  const ${real}3 wall_velocity = wall.wall_velocity.xyz * factors[factor_row + wall.factor];
  const ${real}3 stream = along_wall(&wall, kept.vector[SAMPLED].xyz - wall_velocity);
  kept.vector[BALANCE].w = friction_at(&wall, sqrt(inner(stream, stream)));
  apply_law(&wall, kept.vector[BALANCE].w, law);
  kept.vector[SLIP] = (${real}4)(law[MODEL_SHARE] * stream, 3 * law[WALL_VISCOSITY]);
  UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) next_memory[(long)item * MEMORY_VECTORS + v] = kept.vector[v];
}

// Without this diffusion along the surface, the force grows to hundreds of wall stresses on a body.
INLINE void smooth(const WallMemory* old, uint item, uint count, const global uint* mates,
                   const global ${real}4* memory, WallMemory* kept) {
  UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) kept->vector[v] = old->vector[v];
  UNROLL for (long side = 0; side < 2 * DIMENSIONS; ++side) {
    const global ${real}4* mate = memory + (long)mates[side * count + item] * MEMORY_VECTORS;
    UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) kept->vector[v] += (mate[v] - old->vector[v]) / 8;
  }
}

INLINE void flow_populations(READ_SOURCE, cell_index n, real f[]) {
#if STORES_MOMENTS
  real m[MOMENTS];
  moments_at(SOURCE, n, m);
  rebuild(m, f);
#else
  UNROLL for (int p = 0; p < Q; ++p) f[p] = value_at(SOURCE, p, n);
#endif
}

// What find_increments would give, to the bit, from the cell's populations `f`.
INLINE real plain_increment(READ_SOURCE, FlowLink link, cell_index cell_behind, int p, const real f[], real factor,
                            real feedback) {
  real behind = 0;
  if (link.weights.y != 0) {
    real theirs[Q];
    flow_populations(SOURCE, cell_behind, theirs);
    behind = theirs[p];
  }
  return fma(link.weights.z, f[OPPOSITE[p]], fma(link.weights.y, behind, link.weights.x * f[p])) +
         fma(link.value, factor, link.weight * feedback);
}

// The momentum that the links would exchange by bouncing back, measured against the equilibrium that
// slips, at the sample's density.
INLINE ${real}3 bounced_exchange(uint cut, const real f[], real density_excess, ${real}3 moving) {
  const real gauge[4] = {density_excess, moving.x, moving.y, moving.z};
  real even[Q];
  wall_equilibrium(gauge, even);
  ${real}3 exchange = 0;
  UNROLL for (int p = 1; p < Q; ++p) {
    const real out = cut & LINK_BIT[p] ? f[p] - even[p] : 0, back = cut & LINK_BIT[p] ? f[p] - even[OPPOSITE[p]] : 0;
    exchange += velocity_of(p) * (out + back) + moving * (back - out);
  }
  return exchange;
}

#if STORES_MOMENTS
// Moment storage gathers from every neighbour, so what a fluid one sends through a cut link is taken out
// again. The link that says where that is follows the cut link's own.
INLINE void cancel_arrivals(READ_SOURCE, uint cut, uint cancelled, const global uint* slot_links,
                            const global cell_pair* link_cells, real correction[]) {
  for (; cancelled != 0; cancelled &= cancelled - 1) {
    const uint below = (cancelled & -cancelled) - 1;
    const int arriving = opposite_of(popcount(below));
    const real arrived = population_at(SOURCE, link_cells[slot_links[popcount(cut & below) * LINK_STRIDE] + 1].y, arriving);
    UNROLL for (int k = 0; k < MOMENTS; ++k) correction[k] = fma(MOMENT_OF[arriving][k], -arrived, correction[k]);
  }
}
#endif

// Comes between find_increments and what uses them, and adds the model's part. For a fused cell it
// does the work of find_increments and sum_corrections too. Its speed follows its registers, so little
// is kept through the loop over the links.
kernel void model_walls(${model_walls}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const ModelledCell cell = modelled[item];
  const ModelledWall wall = walls[cell.wall];
  WallMemory old;
  UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) old.vector[v] = memory[(long)item * MEMORY_VECTORS + v];
  WallMemory kept;
  smooth(&old, item, count, mates, memory, &kept);
  const bool is_sampled = step % SAMPLE_STEPS == 0;
  if (is_sampled) {
    WallMemory now;
    sample_above(item, count, taps, tap_weights, samples, &now);
    UNROLL for (int v = 0; v < OWN_SCALARS / 4; ++v) {
      if (v != SLIP && v != BALANCE) kept.vector[v] += (now.vector[v] - old.vector[v]) * (SAMPLE_STEPS * SLOW_RATE);
    }
  }
  real law[LAW_SIZE], own[VALUES];
  const real factor = factors[factor_row + wall.factor], repaid = feedback[wall.surface * (1 + SCALARS)];
  const ${real}3 wall_velocity = wall.wall_velocity.xyz * factor;
  const ${real}3 stream = along_wall(&wall, kept.vector[SAMPLED].xyz - wall_velocity), heading = heading_of(stream);
  const real speed = sqrt(inner(stream, stream));
  const real friction = is_sampled ? friction_at(&wall, speed) : old.vector[BALANCE].w;
  apply_law(&wall, friction, law);
  const real share = law[MODEL_SHARE], stress = friction * friction;

  observe_with(OBSERVER_ARGUMENTS, cell.cell, factor_of_step(step), own);
  const real density = 1 + own[0];
  const real lag = min(speed, wall.distance * stress * RECIPROCAL(VISCOSITY + law[WALL_VISCOSITY]));
  const ${real}3 own_slip = share * ((${real}3)(own[1], own[2], own[3]) - wall_velocity - lag * heading);
  // Between its two steps, a finer level's outer ghosts are not valid.
  const real rate = !wall.is_ghost ? FAST_RATE : step % 2 == 0 ? 2 * FAST_RATE : 0;
  const ${real}3 slip = along_wall(&wall, kept.vector[SLIP].xyz + rate * (own_slip - old.vector[SLIP].xyz));
  const ${real}3 moving = wall_velocity + slip;
  kept.vector[SLIP] = (${real}4)(slip, 3 * law[WALL_VISCOSITY]);
  // Without mixing along the surface, a scalar grows without bound where the flow stagnates.
  real mixed[AT_LEAST_ONE(SCALARS)];
  UNROLL for (int s = 0; s < SCALARS; ++s) {
    mixed[s] = SURFACE_MIXING * (kept.value[OWN_SCALARS + s] - old.value[OWN_SCALARS + s]);
    kept.value[OWN_SCALARS + s] += rate * (own[4 + s] - old.value[OWN_SCALARS + s]);
  }
  UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) {
    if (v != BALANCE) next_memory[(long)item * MEMORY_VECTORS + v] = kept.vector[v];
  }

  // The force moves towards what the links exchange beyond the law. Their increments' part follows.
  real f[Q];
  flow_populations(SOURCE, cell.cell, f);
  const real memory_rate = wall.is_ghost ? 0 : SLOW_RATE, gain = wall.area > 0 ? share : 0;
  const ${real}3 excess = bounced_exchange(wall.cut, f, kept.vector[SAMPLED].w, moving) - density * stress * wall.area * heading;
  ${real}3 force = kept.vector[BALANCE].xyz + memory_rate * (gain * excess - old.vector[BALANCE].xyz);

  const bool is_fused = STORES_MOMENTS && cell.entry >= 0;
  // The increments' plain moments. They arrive against their links.
  real correction[MOMENTS] = {0}, leak = 0;
  long reading = readings[max(cell.leaking_link, 0L)];
  uint slot = cell.first_slot;
  const global FlowLink* links = flow_links + wall.first_link;
  cell_index next = cells_behind[slot];
#if ON_GPU  // A CPU's compiler takes many seconds for it.
  UNROLL
#endif
  for (int p = 1; p < Q; ++p) {
    if ((wall.cut & LINK_BIT[p]) == 0) continue;
    const FlowLink link = *links++;
    const cell_index behind = next;
    next = cells_behind[slot + LINK_STRIDE];
    const real plain =
        is_fused ? plain_increment(SOURCE, link, behind, p, f, factor, repaid) : increments[slot_links[slot]];
    if (is_fused && link.weight != 0) reading += counted(plain, 0);
    const real part = link.weights.w * density * inner(velocity_of(p), slip), increment = plain + part;
    if (!is_fused) increments[slot_links[slot]] = increment;
    if (is_recalled) last_increments[slot] = (${real}2)(increment, part);
    slot += LINK_STRIDE;
    leak += part;
#if STORES_MOMENTS
    UNROLL for (int k = 0; k < MOMENTS; ++k) {
      if (MOMENT_OF[OPPOSITE[p]][k] != 0) correction[k] = fma(MOMENT_OF[OPPOSITE[p]][k], increment, correction[k]);
    }
#else
    correction[0] += increment;
    UNROLL for (int axis = 0; axis < DIMENSIONS; ++axis) correction[1 + axis] -= VELOCITY[p][axis] * increment;
#endif
  }
  if (cell.leaking_link >= 0) readings[cell.leaking_link] = reading + counted(leak, 0);
  const ${real}3 returned = (${real}3)(correction[1], correction[2], DIMENSIONS == 3 ? correction[3] : 0);
  const ModelledWall again = walls[modelled[item].wall];
  force = along_wall(&again, force + memory_rate * gain * (moving * correction[0] - returned));
  next_memory[(long)item * MEMORY_VECTORS + BALANCE] = (${real}4)(force, friction);
  global real* pushed = wall_layer + WALL_FORCE * layer_cells + cell.layer_place;
  UNROLL for (int axis = 0; axis < DIMENSIONS; ++axis) {
    pushed[axis * layer_cells] = axis == 0 ? force.x : axis == 1 ? force.y : force.z;
  }
#if STORES_MOMENTS
  if (is_fused) {
    cancel_arrivals(SOURCE, wall.cut, again.cancelled, slot_links + cell.first_slot, link_cells, correction);
    global ${real}2* pairs = (global ${real}2*)corrections + (long)cell.entry * (MOMENTS / 2);
    UNROLL for (int k = 0; k < MOMENTS / 2; ++k) pairs[k] = (${real}2)(correction[2 * k], correction[2 * k + 1]);
  }
#endif

#if SCALARS > 0
  // A wall that holds a scalar's value gives the law's flux instead. Any wall carries it as it slips.
  for (uint i = item == 0 ? 0 : modelled[item - 1].end_scalar_link; i < cell.end_scalar_link; ++i) {
    const ScalarLink link = scalar_links[i];
    const int s = SCALAR_OF[link.population];
    real carried = link.weight * feedback[link.feedback] - inner(velocity_of(link.population), moving) * own[4 + s] +
                   share * mixed[s];
    real part = carried;
    if (link.area >= 0) {
      const real flux = law[TRANSFER + s] * (link.value - kept.value[SAMPLED_SCALARS + s]);
      part = share * (carried + link.area * flux - increments[link.link]);
      carried *= share;
    }
    increments[link.link] += part;
    amendments[link.link] = part;
    readings[link.link] += counted(carried, 1);
  }
#endif
}

// Only sum_crossings needs these in the links' order, where they are slow to write.
kernel void recall_links(${recall_links}) {
  const uint slot = get_global_id(0);
  if (slot >= count || slot_links[slot] == UINT_MAX) return;
  increments[slot_links[slot]] = last_increments[slot].x;
  amendments[slot_links[slot]] = last_increments[slot].y;
}

// Copies what other ranks have asked for into the slots that leave.
kernel void export_wall_memory(${export_wall_memory}) {
  const long item = get_global_id(0);
  if (item >= count) return;
  UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) {
    memory[(first + item) * MEMORY_VECTORS + v] = memory[(long)origins[item] * MEMORY_VECTORS + v];
  }
}

// Each cell near the wall takes a share of its nearest cut cell's viscosity.
kernel void spread_wall_viscosity(${spread_wall_viscosity}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const LayerCell cell = cells[item];
  wall_layer[WALL_TIME * layer_cells + place_among(layer_words, cell.cell)] =
      cell.share * memory[(long)cell.parent * MEMORY_VECTORS + SLIP].w;
}

// What the model gives to the fluid, it takes from the body. The sums are those of sum_crossings.
FIRST_STAGE void sum_balances(${sum_balances}) {
  local long scratch[SCRATCH];
  long total[ACCUMULATORS] = {0};
  const Share share = share_of(ranges, FIRST_STAGE_GROUP);
  for (long i = share.first; i < share.end; i += share.stride) {
    const ModelledCell cell = modelled[order[i]];
    const int3 at = cell_at(ADDRESS_AT(cell.cell)) + block_low.xyz;
    const ${real}3 arm = convert_${real}3(at) - centres[walls[cell.wall].surface].xyz;
    accumulate_force(total, -memory[(long)order[i] * MEMORY_VECTORS + BALANCE].xyz, arm, periods.xyz);
  }
  reduce_group(total, scratch, rows);
}
