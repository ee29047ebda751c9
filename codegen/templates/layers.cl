// Moment storage marches through the layers of the last axis. A layer has one row in 2D.
#if DIMENSIONS == 3
#define PLACE(x, row, layer) ((int3)(x, row, layer))
#define ROWS CELLS_Y
#define WRAPS_ROWS WRAPS_Y
#define LAYERS CELLS_Z
#define WRAPS_LAYERS WRAPS_Z
#else
#define PLACE(x, row, layer) ((int3)(x, layer, 0))
#define ROWS 1
#define WRAPS_ROWS 0
#define LAYERS CELLS_Y
#define WRAPS_LAYERS WRAPS_Y
#endif

INLINE int wrapped(int index, int count) { return index < 0 ? count - 1 : index == count ? 0 : index; }

// Whether anything can stream in from here: the block, or the layer around it.
INLINE bool can_send(int x, int row) {
  return row <= ROWS && (WRAPS_X || GHOSTS_X ? x <= CELLS_X : x >= 0 && x < CELLS_X);
}

// The stored moments of LANES cells, which may lie just outside the block.
INLINE void fetch_moments(READ_SOURCE, int x, int row, int layer, storedv bits[]) {
  const cell_index start = index_of(PLACE(0, WRAPS_ROWS ? wrapped(row, ROWS) : row,
                                          WRAPS_LAYERS ? wrapped(layer, LAYERS) : layer));
  const bool wraps_whole = WRAPS_X && CELLS_X % LANES == 0;
  const int from = !wraps_whole ? x : x < 0 ? CELLS_X - LANES : x == CELLS_X ? 0 : x;
  UNROLL for (int k = 0; k < MOMENTS; ++k) {
    bits[k] = *(const global storedv*)(SOURCE_COMPONENT(k) + (start + from));
  }
  if (!WRAPS_X || wraps_whole || (x >= 0 && x + LANES <= CELLS_X)) return;
  UNROLL for (int k = 0; k < MOMENTS; ++k) {
    LANES_OF(stored, storedv) patched = {bits[k]};
    const stored across = SOURCE_COMPONENT(k)[start + (x < 0 ? CELLS_X - 1 : 0)];
    if (x < 0) {
      patched.lane[LANES - 1] = across;
    } else {
      patched.lane[CELLS_X % LANES] = across;
    }
    bits[k] = patched.all;
  }
}

INLINE void populations_of(const storedv bits[], realv f[]) {
  realv m[MOMENTS];
  UNROLL for (int k = 0; k < MOMENTS; ++k) m[k] = decode_v(convert_${loaded}${n}(bits[k]), k);
  rebuild_v(m, f);
}

// Solid cells send nothing, so bounce-back only has to add what left along the cut links.
INLINE void bounce_into(int_lanes cut, const realv f[], realv level[]) {
  realv left[Q];
  realv with_bounced[MOMENTS];
  UNROLL for (int q = 0; q < Q; ++q) left[q] = has_bit(cut, LINK_BIT[q]) ? f[q] : (realv)0;
  bounce_v(left, level, with_bounced);
  UNROLL for (int k = 0; k < MOMENTS; ++k) level[k] = has_bit(cut, ~0) ? with_bounced[k] : level[k];
}
