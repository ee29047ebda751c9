typedef LANES_OF(real, realv) real_lanes;
typedef storedv __attribute__((aligned(sizeof(stored)))) unaligned_storedv;

INLINE cell_index address_of(int3 at) { return ORIGIN + at.x + at.y * STRIDE_Y + at.z * STRIDE_Z; }

// Where the cell with some address is held. If it is not, `index` is that of the next granule that is.
typedef struct {
  cell_index index;
  bool is_held;
} Found;

#if PACKED
INLINE Found find(const global uint2* row_words, cell_index address) {
  const uint granule = (ulong)address / GRANULE;
  const uint2 word = row_words[granule / 32];
  const uint bit = 1u << granule % 32;
  const bool is_held = word.x & bit;
  const cell_index start = (cell_index)(word.y + popcount(word.x & (bit - 1))) * GRANULE;
  return (Found){start + (is_held ? address & (GRANULE - 1) : 0), is_held};
}
#define FIND(address) find(row_words, address)
#define ADDRESS_AT(n) ((cell_index)granule_addresses[(ulong)(n) / GRANULE] * GRANULE + ((n) & (GRANULE - 1)))
#else
#define FIND(address) ((Found){address, true})
#define ADDRESS_AT(n) (n)
#endif

// Where the vector that has a cell is among a few: those whose arrivals are kept, or the wall model's.
INLINE Found vector_among(const global uint2* words, cell_index n) {
  const uint2 word = words[n >> (LANE_BITS + 5)];
  const uint bit = 1u << (n >> LANE_BITS & 31);
  return (Found){word.y + popcount(word.x & (bit - 1)), (word.x & bit) != 0};
}

INLINE long place_among(const global uint2* words, cell_index n) {
  const Found found = vector_among(words, n);
  return found.is_held ? (long)found.index * LANES + (n & (LANES - 1)) : 0;
}

#if REFINED
#define ROLES_AT(n) convert_${mask}${n}(*(const global flagv*)(roles + (n)))
#define IS_OWNED_V(n) (ROLES_AT(n) == OWNED)
#define IS_OWNED(n) (roles[n] == OWNED)
#else
#define LEVEL 0
#define IS_OWNED(n) true
#endif

INLINE uint seed_of_row(uint3 place, uint step) {
  return step * 0x9e3779b9u + place.y * 0x7feb352du + place.z * 0x846ca68bu + LEVEL * 0x68e31da5u;
}

// All that is not held reads as the first granule, which is solid and zero. Nothing writes there.
INLINE cell_index index_or_zeros(Found found) { return found.is_held ? found.index : 0; }
INLINE bool is_left_out(cell_index n) { return PACKED && n == 0; }
#define INDEX_AT(address) index_or_zeros(FIND(address))
#define INDEX_OF(at) INDEX_AT(address_of(at))

// Whether something streams into the ends of the rows: the rows' other ends, or ghosts.
enum { OPEN_X = WRAPS_X || GHOSTS_X };

// The addresses of the cells after and before the row that starts at `start`.
INLINE cell_index after_row(cell_index start) {
  return GHOSTS_X ? ROW_ENDS + (start - ORIGIN) / STRIDE_Y * ROW_END_CELLS : start;
}

INLINE cell_index before_row(cell_index start) {
  return after_row(start) + (GHOSTS_X ? ROW_END_CELLS : CELLS_X) - 1;
}

INLINE cell_index address_of_cell_or_ghost(int3 at) {
  const cell_index start = address_of((int3)(0, at.yz));
  if (!GHOSTS_X || (at.x >= 0 && at.x < CELLS_X)) return start + at.x;
  return at.x < 0 ? before_row(start) : after_row(start);
}

INLINE int3 cell_at(cell_index address) {
  address -= ORIGIN;
  return (int3)((int)(address % STRIDE_Y), (int)(address % STRIDE_Z / STRIDE_Y), (int)(address / STRIDE_Z));
}

// Moments lie in parcels: the vectors of an item's cells for PARCEL moments side by side, in the room
// of that many arrays. Every other component has a plain array.
INLINE int first_in_parcel(int k) { return k < FIRST_PULLED ? k & ~(PARCEL - 1) : k; }

INLINE long place_in_parcels(int k, cell_index n) {
  if (PARCEL == 1 || k >= FIRST_PULLED) return n;
  const int first = first_in_parcel(k);
  const int size = MOMENTS - first < PARCEL ? MOMENTS - first : PARCEL;
  return (long)(n & ~(LANES - 1)) * size + ((k - first) * LANES + (n & (LANES - 1)));
}

// Where a component of a cell is stored.
#define SOURCE_AT(k, n) (SOURCE_ARRAY(first_in_parcel(k)) + place_in_parcels(k, n))
#define TARGET_AT(k, n) (TARGET_ARRAY(first_in_parcel(k)) + place_in_parcels(k, n))

// The cell with a given number in a box, x fastest.
INLINE int3 nth_cell(uint number, int4 extent) {
  const uint row = number / extent.x;
  return (int3)((int)(number % extent.x), (int)(row % extent.y), (int)(row / extent.y));
}

INLINE int${n} lane_numbers(void) {
  LANES_OF(int, int${n}) numbers;
  UNROLL for (int i = 0; i < LANES; ++i) numbers.lane[i] = i;
  return numbers.all;
}

// Whether any flag has one of these bits.
INLINE bool any_flag(flagv flag, uchar bits) {
#if LANES == 16
  const ulong2 halves = as_ulong2(flag);
  return ((halves.x | halves.y) & (bits * 0x0101010101010101UL)) != 0;
#else
  const LANES_OF(uchar, flagv) flags = {flag};
  uchar seen = 0;
  UNROLL for (int i = 0; i < LANES; ++i) seen |= flags.lane[i];
  return (seen & bits) != 0;
#endif
}

INLINE bool any_wall(flagv flag) { return any_flag(flag, (uchar)~SOLID); }

INLINE real value_at(READ_SOURCE, int component, cell_index n) {
  return decode(load(SOURCE_AT(component, n), component), component);
}

INLINE realv load_lanes(const global stored* first) { return load_v(first, FIRST_PULLED); }
INLINE real load_one(const global stored* cell) { return load(cell, FIRST_PULLED); }

// What is not held is solid, so the link to it is cut and its lane may get any value. Beside it,
// the nearest granule on that side is the neighbour, if that is held.
INLINE cell_index before_east(Found found) { return found.is_held ? found.index : found.index - LANES; }

// Population k of the cells from an address on, which is x cells into its row: widened, but not yet decoded.
INLINE realv load_here(READ_SOURCE, int k, cell_index address, int x) {
  return load_lanes(SOURCE_ARRAY(k) + FIND(address).index);
}

// The same one cell to the west. A GPU loads only aligned vectors.
INLINE realv load_west(READ_SOURCE, int k, cell_index address, int x) {
  const global stored* array = SOURCE_ARRAY(k);
  const cell_index n = FIND(address).index;
  const bool is_first = OPEN_X && x == 0;
  real_lanes values;
#if ON_GPU
  const real_lanes here = {load_lanes(array + n)};
  UNROLL for (int i = 1; i < LANES; ++i) values.lane[i] = here.lane[i - 1];
  values.lane[0] = load_one(array + n + (is_first ? INDEX_AT(before_row(address - x)) - n : -1));
#else
  values.all = widen_v(*(const global unaligned_storedv*)(array + n - 1), FIRST_PULLED);
  if (is_first) values.lane[0] = load_one(array + INDEX_AT(before_row(address)));
#endif
  return values.all;
}

INLINE realv load_east(READ_SOURCE, int k, cell_index address, int x) {
  const global stored* array = SOURCE_ARRAY(k);
  const cell_index n = before_east(FIND(address));
  const bool is_last = OPEN_X && x == (CELLS_X - 1) / LANES * LANES;
  real_lanes values;
#if ON_GPU
  const real_lanes here = {load_lanes(array + n)};
  UNROLL for (int i = 1; i < LANES; ++i) values.lane[i - 1] = here.lane[i];
  values.lane[LANES - 1] = load_one(array + n + (is_last ? INDEX_AT(after_row(address - x)) - n : LANES));
  if (is_last) values.lane[(CELLS_X - 1) % LANES] = values.lane[LANES - 1];
#else
  values.all = widen_v(*(const global unaligned_storedv*)(array + n + 1), FIRST_PULLED);
  if (is_last) values.lane[(CELLS_X - 1) % LANES] = load_one(array + INDEX_AT(after_row(address - x)));
#endif
  return values.all;
}

// After the fields, `sources` holds the force's time factor: that of the present state, then one for
// each of the coming steps.
enum { IN_FLUID = SOURCE_FIELDS + (TIMED_STEPS > 0), SOURCES = AT_LEAST_ONE(IN_FLUID + CONDUCTS + WALL_MODEL) };
enum { PRESENT_FACTOR = 0 };
INLINE uint factor_of_step(uint step) { return 1 + step % AT_LEAST_ONE(TIMED_STEPS); }

// The arrays of a wall model's `wall_layer`: what it adds to the relaxation time, then to the momentum.
enum { WALL_TIME = 0, WALL_FORCE = 1 };

INLINE void load_sources(const global real* sources, cell_index n, uint factor, real source[]) {
  UNROLL for (int i = 0; i < SOURCE_FIELDS; ++i) source[i] = sources[i * ARRAY_SIZE + n];
#if TIMED_STEPS > 0
  source[SOURCE_FIELDS] = sources[SOURCE_FIELDS * ARRAY_SIZE + factor];
#endif
#if CONDUCTS
  source[IN_FLUID] = source[SOURCE_FIELDS - 1] == 0 ? 1 : 0;
#endif
}

INLINE void load_sources_v(const global real* sources, cell_index n, uint factor, realv source[]) {
  UNROLL for (int i = 0; i < SOURCE_FIELDS; ++i) {
    source[i] = *(const global realv*)(sources + i * ARRAY_SIZE + n);
  }
#if TIMED_STEPS > 0
  source[SOURCE_FIELDS] = sources[SOURCE_FIELDS * ARRAY_SIZE + factor];
#endif
#if CONDUCTS
  source[IN_FLUID] = source[SOURCE_FIELDS - 1] == 0 ? (realv)1 : (realv)0;
#endif
}

// A body that conducts has cells like the fluid's, in which all else is zero. This says whether a
// cell holds the flow (0) or a scalar (from 1 on).
#if CONDUCTS
#define HOLDS(source, field) (source[IN_FLUID] + (SOLID_TIME[field] < 0 ? 0 : source[max(SOLID_TIME[field], 0)]) > 0)
#else
#define HOLDS(source, field) true
#endif
INLINE int field_of_value(int k) { return k < VALUES ? max(k - 3, 0) : 0; }
INLINE int field_of_component(int k) { return k < FLOW_COMPONENTS ? 0 : 1 + SCALAR_OF[population_of(k)]; }

INLINE void observe_with(OBSERVER_PARAMETERS, cell_index n, uint factor, real value[]) {
  real state[COMPONENTS], source[SOURCES];
  UNROLL for (int k = 0; k < COMPONENTS; ++k) state[k] = value_at(SOURCE, k, n);
  load_sources(sources, n, factor, source);
  observe(state, source, value);
  UNROLL for (int k = 0; k < VALUES; ++k) value[k] = flags[n] == SOLID || !HOLDS(source, field_of_value(k)) ? 0 : value[k];
}

// For use within a batch of steps: the state's own time factor is on the device only at its end.
INLINE void sample_cell(OBSERVER_PARAMETERS, cell_index n, uint step, global real* sample) {
  real value[VALUES];
  observe_with(OBSERVER_ARGUMENTS, n, factor_of_step(step), value);
  UNROLL for (int k = 0; k < VALUES; ++k) sample[k] = value[k];
}

// Keeps the first cell whose value did not fit in 16 bits: a mark, the step and the cell's index.
INLINE void report_overflow(global uint* overflow, uint step, cell_index n) {
  if (atomic_cmpxchg(overflow, 0u, 1u) != 0) return;
  overflow[1] = step;
  overflow[2] = (uint)n;
  overflow[3] = (uint)((long)n >> 32);
}

INLINE void store_checked(WRITE_SOURCE, int component, cell_index n, real value,
                          uint noise, global uint* overflow, uint step) {
#if STORES_HALVES
  const real most = UNIT[component] * (component < FIRST_PULLED ? 32766.0f : 65472.0f);
  if (!(fabs(value) < most)) report_overflow(overflow, step, n);
#endif
  STORE(SOURCE_AT(component, n), encode(value, component, noise));
}
