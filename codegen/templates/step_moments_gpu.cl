enum { OWNERS = TILE_COLUMNS * TILE_ROWS, PLACES = (TILE_COLUMNS + 2) * (TILE_ROWS + 2 * RING_ROWS) };

typedef struct {
${declare_passing}
} Passing;

// An item's column and row. The tile's owners come first, so that they fill whole warps; then the
// ring's two rows, then its two columns.
INLINE int2 seat_of(int item) {
  if (item < OWNERS) return (int2)(item % TILE_COLUMNS, item / TILE_COLUMNS);
  item -= OWNERS;
  if (item < 2 * RING_ROWS * TILE_COLUMNS) {
    return (int2)(item % TILE_COLUMNS, item < TILE_COLUMNS ? -1 : TILE_ROWS);
  }
  item -= 2 * RING_ROWS * TILE_COLUMNS;
  return (int2)(item % 2 == 0 ? -1 : TILE_COLUMNS, item / 2 - RING_ROWS);
}

// The flags of an item's cells, in the whole words that hold them, for the same reason as Fetched.
typedef struct {
  uint word[(LANES + 3) / 4];
} FlagWords;

INLINE flagv flags_in(FlagWords words, int x) {
  LANES_OF(uchar, flagv) flag;
  const int first = LANES < 4 ? x & 3 : 0;
  UNROLL for (int i = 0; i < LANES; ++i) flag.lane[i] = words.word[i / 4] >> 8 * (first + i % 4);
  return flag.all;
}

// Calls an item's moments into the L2 cache, which takes no registers. NVIDIA's compiler drops
// OpenCL's own prefetch().
INLINE void prefetch_moments(READ_SOURCE, int x, int row, int layer) {
#ifdef __NV_CL_C_VERSION
  if (PACKED || DIMENSIONS < 3 || layer >= LAYERS) return;
  UNROLL for (int k = 0; k < MOMENTS; k += PARCEL) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(SOURCE_AT(k, address_of(cell_in(x, row, layer)))));
  }
#endif
}

// Work for the ring's items, which idle while the owners collide. Four columns share a request.
INLINE void prefetch_layer(READ_SOURCE, Tile tile, int layer) {
  enum { ACROSS = (TILE_COLUMNS + 3) / 4, REQUESTS = ACROSS * TILE_ROWS };
  UNROLL for (int start = 0; start < REQUESTS; start += STEP_GROUP - OWNERS) {
    const int request = start + get_local_id(0) - OWNERS;
    const int x = tile.x + request % ACROSS * 4 * LANES, row = tile.row + request / ACROSS;
    if (request >= REQUESTS || x >= PADDED_X || row >= ROWS) return;
    if (layer <= tile.end_layer) prefetch_moments(SOURCE, x, row, layer);
  }
}

// A group marches a tile through its layers. Every item rebuilds its populations and passes them on
// through local memory; the owners gather what arrives, and finish the layer behind. The next layer
// is loaded meanwhile, or in a sponge its means: two groups do not have the registers for both.
// Callers give the last two arguments as constants, so that each class of tile runs only its own code.
INLINE void march_tile(STEP_PARAMETERS, Tile tile, local Passing* passing, bool has_walls,
                       bool near_sponge) {
  const int item = get_local_id(0);
  const int2 seat = seat_of(item);
  const int place = (seat.y + RING_ROWS) * (TILE_COLUMNS + 2) + seat.x + 1;
  const int x = tile.x + seat.x * LANES, row = tile.row + seat.y;
  const int first = tile.first_layer, end = tile.end_layer;
  const bool owns = item < OWNERS && x < PADDED_X && row < ROWS;
  const bool sends = item < PLACES && can_send(x, row);

  Fetched ahead[MOMENTS];
  FlagWords own_flags = {0};
  realv behind[MOMENTS], level[LAYER_MOMENTS];
  UNROLL for (int k = 0; k < MOMENTS; ++k) behind[k] = level[k % LAYER_MOMENTS] = 0;
  fetch_nothing(ahead);
  if (!near_sponge && sends) fetch_moments(SOURCE, x, row, first - 1, ahead);

  for (int layer = first - 1; layer <= end; ++layer) {
    const flagv flag_behind = flags_in(own_flags, x);
    const bool is_own_layer = layer >= first && layer < end;
    const cell_index n = PACKED && !(owns && is_own_layer) ? 0 : INDEX_OF(cell_in(x, row, layer));
    realv m[MOMENTS], f[Q], mean[MEANS];
    if (near_sponge) {
      fetch_nothing(ahead);
      if (sends) fetch_moments(SOURCE, x, row, layer, ahead);
      if (owns && layer < end) prefetch_moments(SOURCE, x, row, layer + 1);
    }
    decode_fetched(ahead, m);
    rebuild_v(m, f);
    if (has_walls && owns && is_own_layer) own_flags = *(const global FlagWords*)(flags + (n & ~3));
    if (!near_sponge && sends && layer < end) fetch_moments(SOURCE, x, row, layer + 1, ahead);
    if (near_sponge) load_means(sponge_means, cell_in(x, row, layer - 1), owns && layer > first, mean);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < PLACES) {
${send}
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!near_sponge && item >= OWNERS) prefetch_layer(SOURCE, tile, layer + 2);
    if (!owns) continue;

    realv arrived[Q], in[COMPONENTS];
${receive}
    march_v(arrived, behind, level, in, behind, level);
    if (layer > first) {
      const int3 at = cell_in(x, row, layer - 1);
      update_cells(STEP_ARGUMENTS, at, INDEX_OF(at), flag_behind, near_sponge, in, mean);
    }
    if (has_walls && is_own_layer && any_wall(flags_in(own_flags, x))) {
      // Reading them again is cheaper than keeping them in registers for so rare a use.
      realv sent[Q];
${recall}
      gather_from_walls(STEP_ARGUMENTS, n, flags_in(own_flags, x), sent, behind);
    }
  }
}

// Plain and wall tiles share a launch. Neighbours then run together and find each other's rings in
// the cache, and the device drains once.
kernel __attribute__((reqd_work_group_size(STEP_GROUP, 1, 1))) void step_cells(${step_cells}) {
  local Passing passing;
  const Tile tile = tiles[get_group_id(0)];
  if (tile.has_walls) {
    march_tile(STEP_ARGUMENTS, tile, &passing, true, false);
  } else {
    march_tile(STEP_ARGUMENTS, tile, &passing, false, false);
  }
}

#if HAS_SPONGE_KERNEL
// A kernel of its own, so that the other tiles do not pay for its registers.
kernel __attribute__((reqd_work_group_size(STEP_GROUP, 1, 1))) void step_sponge_cells(${step_sponge_cells}) {
  local Passing passing;
  march_tile(STEP_ARGUMENTS, tiles[get_group_id(0)], &passing, true, true);
}
#endif
