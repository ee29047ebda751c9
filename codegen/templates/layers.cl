// Moment storage marches through the layers of the last axis. A layer has one row in 2D.
enum {
  ROWS = DIMENSIONS == 3 ? CELLS_Y : 1,
  WRAPS_ROWS = DIMENSIONS == 3 && WRAPS_Y,
  LAYERS = DIMENSIONS == 3 ? CELLS_Z : CELLS_Y,
  WRAPS_LAYERS = DIMENSIONS == 3 ? WRAPS_Z : WRAPS_Y,
  LAYER_MOMENTS = MOMENTS - DIMENSIONS - 1  // Those that do not involve the last axis.
};

INLINE int3 cell_in(int x, int row, int layer) {
  return DIMENSIONS == 3 ? (int3)(x, row, layer) : (int3)(x, layer, 0);
}

INLINE int wrapped(int index, int count) { return index < 0 ? count - 1 : index == count ? 0 : index; }

// Whether anything can stream in from here: the block, or the layer around it.
INLINE bool can_send(int x, int row) {
  return row <= ROWS && (OPEN_X ? x <= CELLS_X : x >= 0 && x < CELLS_X);
}

// Moments as they are loaded. A GPU that keeps 16-bit lanes in a vector sorts them into registers
// at once, and so waits for the load that was meant to run ahead.
#if ON_GPU && STORES_HALVES && LANES > 1
typedef struct __attribute__((aligned(2 * LANES))) {
  uint pair[LANES / 2];
} Fetched;
#define NO_BITS {{0}}

// A GPU converts a short at an eighth of an fma's rate, so each is added to the fraction of a float
// that counts in ones. Taking that float away again is exact, since units are powers of two.
INLINE realv decode_moment(Fetched bits, int k) {
  const float base = 0x1.81p23f;
  real_lanes raised;
  UNROLL for (int i = 0; i < LANES; i += 2) {
    raised.lane[i] = as_float((bits.pair[i / 2] & 0xffff) ^ as_uint(base));
    raised.lane[i + 1] = as_float((as_int(bits.pair[i / 2]) >> 16) + as_int(base));
  }
  return fma(raised.all, (realv)UNIT[k], (realv)(-base * UNIT[k]));
}
#else
typedef storedv Fetched;
#define NO_BITS 0

INLINE realv decode_moment(Fetched bits, int k) { return decode_v(widen_v(bits, k), k); }
#endif

INLINE void fetch_nothing(Fetched bits[]) {
  const Fetched zero = NO_BITS;
  UNROLL for (int k = 0; k < MOMENTS; ++k) bits[k] = zero;
}

// The stored moments of LANES cells, which may lie just outside the block.
INLINE void fetch_moments(READ_SOURCE, int x, int row, int layer, Fetched bits[]) {
  const cell_index start = address_of(cell_in(0, WRAPS_ROWS ? wrapped(row, ROWS) : row,
                                              WRAPS_LAYERS ? wrapped(layer, LAYERS) : layer));
  // Only the lane next to the row counts, and the others may hold anything.
  const bool has_whole_vectors = OPEN_X && CELLS_X % LANES == 0;
  const cell_index address = !has_whole_vectors ? start + x
                             : x < 0            ? before_row(start) - (LANES - 1)
                             : x == CELLS_X     ? after_row(start)
                                                : start + x;
  const cell_index n = INDEX_AT(address);
${load_parcels}
  if (!OPEN_X || has_whole_vectors || (x >= 0 && x + LANES <= CELLS_X)) return;
  UNROLL for (int k = 0; k < MOMENTS; ++k) {
    LANES_OF(stored, Fetched) patched = {bits[k]};
    const stored across = *SOURCE_AT(k, INDEX_AT(x < 0 ? before_row(start) : after_row(start)));
    if (x < 0) {
      patched.lane[LANES - 1] = across;
    } else {
      patched.lane[CELLS_X % LANES] = across;
    }
    bits[k] = patched.all;
  }
}

INLINE void decode_fetched(const Fetched bits[], realv m[]) {
  UNROLL for (int k = 0; k < MOMENTS; ++k) m[k] = decode_moment(bits[k], k);
}

// No link leaves along the rest velocity, so its bit marks a cell with a correction.
enum { CORRECTED = 1 };

// Adds what comes back through the cut links to the cells' plain moments: what left along them,
// since solid cells send nothing, and the correction that the links' rules have worked out.
INLINE void gather_from_walls(STEP_PARAMETERS, cell_index n, flagv flag, const realv f[],
                              realv gathered[]) {
  const int_lanes entries = entries_of(flag, n, first_entries);
  const int_lanes cut = cuts_of(entries, cuts);
  real_lanes sums[MOMENTS];
  UNROLL for (int k = 0; k < MOMENTS; ++k) sums[k].all = gathered[k];
#if ON_GPU
  UNROLL for (int i = 0; i < LANES; ++i) {
    if (cut.lane[i] == 0) continue;
    real left[Q], sum[MOMENTS];
    UNROLL for (int q = 0; q < Q; ++q) {
      const real_lanes each = {f[q]};
      left[q] = cut.lane[i] & LINK_BIT[q] ? each.lane[i] : 0;
    }
    UNROLL for (int k = 0; k < MOMENTS; ++k) sum[k] = sums[k].lane[i];
    bounce(left, sum, sum);
    UNROLL for (int k = 0; k < MOMENTS; ++k) sums[k].lane[i] = sum[k];
  }
#else
  realv left[Q], sum[MOMENTS];
  UNROLL for (int q = 0; q < Q; ++q) left[q] = has_bit(cut, LINK_BIT[q]) ? f[q] : (realv)0;
  bounce_v(left, gathered, sum);
  UNROLL for (int k = 0; k < MOMENTS; ++k) sums[k].all = has_bit(cut, ~0) ? sum[k] : gathered[k];
#endif
  UNROLL for (int k = 0; k < MOMENTS; ++k) gathered[k] = sums[k].all;
  if (!any_flag(flag, LISTED)) return;
  UNROLL for (int i = 0; i < LANES; ++i) {
    if ((cut.lane[i] & CORRECTED) == 0) continue;
    const global real* correction = corrections + (long)(entries.lane[i] - LISTED) * MOMENTS;
    UNROLL for (int k = 0; k < MOMENTS; ++k) sums[k].lane[i] += correction[k];
  }
  UNROLL for (int k = 0; k < MOMENTS; ++k) gathered[k] = sums[k].all;
}
