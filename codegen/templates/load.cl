// What the host gives for each cell of a box.
#define GIVEN_VALUES 0          // As they are observed: the state becomes their equilibrium.
#define GIVEN_UNIFORM_VALUES 1  // The same, once for all the cells.
#define GIVEN_COMPONENTS 2      // Those from `first` up to `end`.
#define GIVEN_OTHER_STORAGE 3   // The flow's moments for its populations, or the reverse.

// `given` holds one number of every cell after another.
kernel void load_state(SOURCE_AS(global stored*), const global uchar* flags, const global real* sources,
                       global uint* overflow, uint step, uint count, int4 low, int4 extent,
                       const global real* given, int kind, int first, int end) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const cell_index n = index_of(low.xyz + nth_cell(item, extent));
  real state[COMPONENTS] = {0};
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
    real value[VALUES], source[SOURCES];
    UNROLL for (int k = 0; k < VALUES; ++k) value[k] = given[kind == GIVEN_VALUES ? k * count + item : k];
    load_sources(sources, n, source);
    equilibrium(value, source, state);
  }
  const bool is_solid = flags[n] == SOLID;
  UNROLL for (int k = 0; k < COMPONENTS; ++k) {
    if (k < first || k >= end) continue;
    store_checked(SOURCE, k, n, is_solid ? 0 : state[k], 0x80000000, overflow, step);
  }
}

// In place of clEnqueueFillBuffer, which faults on NVIDIA's driver in buffers of several GiB.
kernel void clear_buffer(global uint4* words, long count) {
  const long word = get_global_id(0);
  if (word < count) words[word] = 0;
}
