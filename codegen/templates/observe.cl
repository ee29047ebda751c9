INLINE void observe_cell(OBSERVER_PARAMETERS, cell_index n, real value[]) {
  observe_with(OBSERVER_ARGUMENTS, n, PRESENT_FACTOR, value);
}

// The maxima are the bits of the squared speed, and how far from the arrays' end the first cell
// lies that has diverged. The sums are the squared speed, each value, and each scalar within the bodies.
// Ranges count vectors.
enum { CELL_SUMS = 1 + VALUES + CONDUCTS * SCALARS };
FIRST_STAGE void sum_cells(${sum_cells}) {
  local long scratch[SCRATCH];
  long${n} lanes[MAXIMA + 3 * CELL_SUMS];
  UNROLL for (int k = 0; k < MAXIMA + 3 * CELL_SUMS; ++k) lanes[k] = 0;
  const Share share = share_of(ranges, FIRST_STAGE_GROUP);
  for (long vector = share.first; vector < share.end; vector += share.stride) {
    const cell_index n = vector * LANES;
    realv state[COMPONENTS], source[SOURCES], value[VALUES];
    UNROLL for (int k = 0; k < COMPONENTS; ++k) state[k] = decode_v(load_v(SOURCE_AT(k, n), k), k);
    load_sources_v(sources, n, PRESENT_FACTOR, source);
    observe_v(state, source, value);
#if CONDUCTS
    UNROLL for (int k = 0; k < VALUES; ++k) value[k] = HOLDS(source, field_of_value(k)) ? value[k] : (realv)0;
#endif
    const realv squared = fma(value[1], value[1], fma(value[2], value[2], value[3] * value[3]));

#if REFINED
    const maskv is_fluid = IS_OWNED_V(n);
#else
    const maskv is_fluid = convert_${mask}${n}(*(const global flagv*)(flags + n)) != SOLID;
#endif
    maskv is_sound = (squared < 1) & (value[0] > -1) & (value[0] < 7);
    UNROLL for (int k = 4; k < VALUES; ++k) is_sound &= fabs(value[k]) < (real)0x1p20f;
    const maskv counts = is_fluid & is_sound;
    const long${n} distance = ARRAY_SIZE - n - convert_long${n}(lane_numbers());
    lanes[0] = max(lanes[0], convert_long${n}(as_${mask}${n}(counts ? squared : (realv)0)));
    lanes[1] = max(lanes[1], convert_long${n}(is_fluid ^ counts) ? distance : (long${n})0);
    accumulate_v(lanes, 0, counts ? squared : (realv)0);
    UNROLL for (int k = 0; k < VALUES; ++k) accumulate_v(lanes, 1 + k, counts ? value[k] : (realv)0);
#if CONDUCTS
    const maskv is_in_body = counts & !HOLDS(source, 0);
    UNROLL for (int s = 0; s < SCALARS; ++s) accumulate_v(lanes, 1 + VALUES + s, is_in_body ? value[4 + s] : (realv)0);
#endif
  }

  long total[ACCUMULATORS] = {0};
  UNROLL for (int k = 0; k < MAXIMA + 3 * CELL_SUMS; ++k) {
    const LANES_OF(long, long${n}) each = {lanes[k]};
    UNROLL for (int i = 0; i < LANES; ++i) total[k] = joined(k, total[k], each.lane[i]);
  }
  reduce_group(total, scratch, rows);
}

// Over a subsample: the squared change and the squared size of the velocity, then of each scalar.
FIRST_STAGE void sum_changes(${sum_changes}) {
  local long scratch[SCRATCH];
  long total[ACCUMULATORS] = {0};
  const Share share = share_of(ranges, FIRST_STAGE_GROUP);
  for (long sample = share.first; sample < share.end; sample += share.stride) {
    real value[VALUES];
    const cell_index n = INDEX_OF(low.xyz + nth_cell(sample, extent) * stride.xyz);
    if (!IS_OWNED(n)) continue;
    observe_cell(OBSERVER_ARGUMENTS, n, value);
    UNROLL for (int k = 1; k < VALUES; ++k) {
      global real* before = remembered + (k - 1) * count + sample;
      const int field = max(k - 3, 0);
      accumulate(total, 2 * field, (value[k] - *before) * (value[k] - *before));
      accumulate(total, 2 * field + 1, value[k] * value[k]);
      if (remember) *before = value[k];
    }
  }
  reduce_group(total, scratch, rows);
}

// The values of every stride-th cell of a box, or with no stride those of the listed cells.
kernel void read_cells(${read_cells}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const cell_index n = stride.x == 0 ? listed[item] : INDEX_OF(low.xyz + nth_cell(item, extent) * stride.xyz);
  real value[VALUES];
  observe_cell(OBSERVER_ARGUMENTS, n, value);
  UNROLL for (int k = 0; k < VALUES; ++k) values[item * VALUES + k] = value[k];
}

kernel void sample_cells(${sample_cells}) {
  const uint item = get_global_id(0);
  if (item < count) sample_cell(OBSERVER_ARGUMENTS, cells[item], step, samples + (long)item * VALUES);
}

// One component of a box, as it is stored.
kernel void read_component(${read_component}) {
  const uint item = get_global_id(0);
  if (item < count) values[item] = *SOURCE_AT(component, INDEX_OF(low.xyz + nth_cell(item, extent)));
}

// Adds each value, and the products xx, xy, xz, yy, yz, zz of the velocity, to the samples' running sums.
// A level of a refined grid has sums for all that it holds, in the order of its arrays.
kernel void add_to_averages(${add_to_averages}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  real value[VALUES];
  observe_cell(OBSERVER_ARGUMENTS, REFINED ? item : INDEX_OF(low.xyz + nth_cell(item, extent) * stride.xyz), value);
  long place = item;
  UNROLL for (int k = 0; k < VALUES; ++k, place += count) sums[place] += k == 0 ? lift + value[k] : value[k];
  UNROLL for (int a = 1; a <= 3; ++a) {
    UNROLL for (int b = a; b <= 3; ++b, place += count) sums[place] += (widest)value[a] * value[b];
  }
}

#if MEASURES_OPENINGS
// Over the flow's links of each opening: their weights, the density at their middles by weight, the sizes
// of their flows, and then each scalar by flow and by weight.
FIRST_STAGE void sum_openings(${sum_openings}) {
  local long scratch[SCRATCH];
  long total[ACCUMULATORS] = {0};
  const Share share = share_of(ranges, FIRST_STAGE_GROUP);
  for (long i = share.first; i < share.end; i += share.stride) {
    const uint link = order[i];
    const Rule rule = rules[link_rules[link]];
    if (rule.population >= Q) continue;
    real increment = increment_from(rule, inputs_of(SOURCE, rule, link_cells[link]), factors, feedback);
#if AMENDS_LINKS
    if (link < active_links) increment += amendments[link];
#endif
    real value[VALUES];
    observe_cell(OBSERVER_ARGUMENTS, link_cells[link].x, value);
    const ${real}3 velocity = (${real}3)(value[1], value[2], value[3]);
    const real weight = weights[rule.population], along = inner(velocity_of(rule.population), velocity);
    const real kinetic = (1 + value[0]) * ((real)4.5f * along * along - (real)1.5f * inner(velocity, velocity));
    accumulate(total, 0, weight);
    accumulate(total, 1, population_at(SOURCE, link_cells[link].x, rule.population) + increment / 2 - weight * kinetic);
    accumulate(total, 2, fabs(increment));
    UNROLL for (int s = 0; s < SCALARS; ++s) {
      accumulate(total, 3 + 2 * s, increment * value[4 + s]);
      accumulate(total, 4 + 2 * s, weight * value[4 + s]);
    }
  }
  reduce_group(total, scratch, rows);
}
#endif
