// Values on the bodies' surfaces, at the foot of each cut cell: the density less one, the shear that
// the fluid exerts, its size, and each scalar's flux into the fluid.
enum { SHEAR = 1, SHEAR_SIZE = 4, FLUXES = 5, SURFACE_VALUES = FLUXES + SCALARS };

#if WALL_MODEL
// Replaces the model's share of the shear and the fluxes with its own.
INLINE void take_modelled_share(ModelledWall wall, const global ${real}4* memory, const global real* factors,
                                const global ScalarAtWall* scalars, bool is_fitted, ${real}3* shear, real flux[]) {
  WallMemory kept;
  UNROLL for (int v = 0; v < MEMORY_VECTORS; ++v) kept.vector[v] = memory[v];
  const real friction = kept.vector[BALANCE].w;
  real law[LAW_SIZE];
  apply_law(&wall, friction, law);
  const real share = is_fitted ? law[MODEL_SHARE] : 1, density = 1 + kept.vector[SAMPLED].w;
  const ${real}3 stream = along_wall(&wall, kept.vector[SAMPLED].xyz - wall.wall_velocity.xyz * factors[wall.factor]);
  *shear += share * (density * friction * friction * heading_of(stream) - *shear);
  UNROLL for (int s = 0; s < SCALARS; ++s) {
    const real modelled = law[TRANSFER + s] * (scalars[s].amount - kept.value[SAMPLED_SCALARS + s]);
    if (scalars[s].is_value) flux[s] += share * (modelled - flux[s]);
  }
}
#endif

kernel void measure_surfaces(${measure_surfaces}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const SurfaceFoot foot = feet[item];
  scalars += (long)item * SCALARS;
  real excess = 0, slopes = 0, flux[AT_LEAST_ONE(SCALARS)] = {0}, lack[AT_LEAST_ONE(SCALARS)] = {0};
  ${real}3 slope = foot.wall_slope.xyz * factors[foot.factor];
  for (uint i = item == 0 ? 0 : feet[item - 1].end_term; i < foot.end_term; ++i) {
    const SurfaceTerm term = terms[i];
    const global real* value = samples + (long)term.slot * VALUES;
    excess += term.value * value[0];
    slope += term.slope * (${real}3)(value[1], value[2], value[3]);
    slopes += term.slope;
    UNROLL for (int s = 0; s < SCALARS; ++s) {
      flux[s] += term.slope * (scalars[s].amount - value[4 + s]);
      lack[s] += term.value * (scalars[s].amount - value[4 + s]);
    }
  }
  slope -= inner(slope, foot.normal.xyz) * foot.normal.xyz;
  const real shear_rate = sqrt(inner(slope, slope)), eddy_viscosity = MIXING_AREA * shear_rate;
  real viscosity = 0;
#if Q > 0
  viscosity_at(&shear_rate, &viscosity);
#endif
  ${real}3 shear = (1 + excess) * viscosity * slope;
#if SCALARS > 0
  UNROLL for (int s = 0; s < SCALARS; ++s) {
    const real fall = scalars[s].is_value ? flux[s] : flux[s] - slopes * lack[s];
    flux[s] = scalars[s].diffuses ? fall * (DIFFUSIVITY[s] + eddy_viscosity / TURBULENT_PRANDTL)
                                  : fma(scalars[s].transfer, lack[s], scalars[s].flux);
  }
#endif
#if WALL_MODEL
  if (foot.modelled >= 0) {
    take_modelled_share(walls[modelled[foot.modelled].wall], memory + (long)foot.modelled * MEMORY_VECTORS, factors, scalars,
                        foot.is_fitted, &shear, flux);
  }
#endif
  global real* value = values + (long)item * SURFACE_VALUES;
  value[0] = excess;
  vstore3(shear, 0, value + SHEAR);
  value[SHEAR_SIZE] = sqrt(inner(shear, shear));
  UNROLL for (int s = 0; s < SCALARS; ++s) value[FLUXES + s] = flux[s];
}

kernel void add_to_surface_sums(${add_to_surface_sums}) {
  const uint item = get_global_id(0);
  if (item < count) sums[item] += item % SURFACE_VALUES == 0 ? lift + values[item] : values[item];
}

FIRST_STAGE void sum_friction(${sum_friction}) {
  local long scratch[SCRATCH];
  long total[ACCUMULATORS] = {0};
  const Share share = share_of(ranges, FIRST_STAGE_GROUP);
  for (long i = share.first; i < share.end; i += share.stride) {
    const long foot = order[i];
    UNROLL for (int axis = 0; axis < 3; ++axis) {
      accumulate(total, axis, feet[foot].area * values[foot * SURFACE_VALUES + SHEAR + axis]);
    }
  }
  reduce_group(total, scratch, rows);
}
