// `given` holds one number of every cell after another.
kernel void load_state(${load_state}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const cell_index n = INDEX_OF(low.xyz + nth_cell(item, extent));
  if (is_left_out(n)) return;
  real state[COMPONENTS] = {0}, source[SOURCES];
  load_sources(sources, n, PRESENT_FACTOR, source);
  if (kind == GIVEN_COMPONENTS) {
    UNROLL for (int k = 0; k < COMPONENTS; ++k) {
      if (k >= first && k < end) state[k] = given[(k - first) * count + item];
    }
  } else if (kind == GIVEN_OTHER_STORAGE) {
#if Q > 0
    real other[STORES_MOMENTS ? Q : MOMENTS];
    UNROLL for (int k = 0; k < (STORES_MOMENTS ? Q : MOMENTS); ++k) other[k] = given[k * count + item];
    from_other_storage(other, state);
#endif
  } else {
    real value[VALUES];
    UNROLL for (int k = 0; k < VALUES; ++k) value[k] = given[kind == GIVEN_VALUES ? k * count + item : k];
    equilibrium(value, source, state);
  }
  UNROLL for (int k = 0; k < COMPONENTS; ++k) {
    if (k < first || k >= end) continue;
    const bool is_empty = flags[n] == SOLID || !HOLDS(source, field_of_component(k));
    store_checked(SOURCE, k, n, is_empty ? 0 : state[k], 0x80000000, overflow, step);
  }
}
