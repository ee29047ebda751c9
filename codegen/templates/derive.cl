// Quantities in the case's units, laid out as the datasets of a file hold them.

INLINE void store_columns(OBSERVER_PARAMETERS, cell_index n, const global Column* columns, int column_count,
                          bool is_covered, const widest known[], uint sample, global uchar* output) {
  real source[SOURCES];
  load_sources(sources, n, PRESENT_FACTOR, source);
  for (int i = 0; i < column_count; ++i) {
    const Column column = columns[i];
    const bool is_solid = is_covered || flags[n] == SOLID || !HOLDS(source, field_of_value(column.quantity));
    global uchar* place = output + column.first_byte + sample * column.bytes_per_sample;
    const widest value = is_solid ? 0 : column.offset + known[column.quantity];
    if (column.bytes == 1) {
      *place = is_solid;
    } else if (column.bytes == 4) {
      *(global float*)place = value;
    } else if (sizeof(widest) == 8) {
      *(global widest*)place = value;
    } else {
      // The host widens it, and adds the offset if the second number says so.
      *(global float2*)place = is_solid ? (float2)0 : (float2)((float)known[column.quantity], 1.0f);
    }
  }
}

// The slope of the velocity towards one face of a cell, over a distance in cells that is 0 if
// nothing lies there.
typedef struct {
  widest slope[3], distance[3];
} Side;

INLINE Side side_between(const widest own[], Outside other, int sign) {
  const widest velocity[3] = {other.velocity.x, other.velocity.y, other.velocity.z};
  const widest distance[3] = {other.distance.x, other.distance.y, other.distance.z};
  Side side;
  UNROLL for (int i = 0; i < 3; ++i) {
    // A negative distance leads to the cell's mirror image, which moves as it does.
    side.slope[i] = distance[i] > 0 ? sign * (velocity[i] - own[i]) / distance[i] : 0;
    side.distance[i] = fabs(distance[i]);
  }
  return side;
}

// The slope of the parabola through the three values.
INLINE widest slope_between(Side low, Side high, int i) {
  const widest a = low.distance[i], b = high.distance[i];
  return a > 0 && b > 0 ? (b * low.slope[i] + a * high.slope[i]) / (a + b) : low.slope[i] + high.slope[i];
}

INLINE int along(int3 vector, int axis) { return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z; }

// Q is half the difference of the squared norms of rotation and strain (Hunt, Wray & Moin 1988).
INLINE void derive_from_gradient(widest gradient[3][3], widest known[]) {
  widest sum = 0;
  UNROLL for (int i = 0; i < 3; ++i) {
    UNROLL for (int j = 0; j < 3; ++j) sum -= gradient[i][j] * gradient[j][i];
    known[VORTICITY + i] = gradient[(i + 2) % 3][(i + 1) % 3] - gradient[(i + 1) % 3][(i + 2) % 3];
  }
  known[Q_CRITERION] = sum / 2;
}

// `outside` has what lies beyond the samples on each side of the block, in the samples' order.
// `domain_faces` has a bit for each such side that is a face of the domain.
kernel void derive_quantities(${derive_quantities}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const int3 sample = nth_cell(item, extent), at = low.xyz + sample * stride.xyz;
  const cell_index n = INDEX_OF(at);
  const int flag = flags[n];
  real value[VALUES];
  widest known[QUANTITIES] = {0};
  observe_cell(OBSERVER_ARGUMENTS, n, value);
  UNROLL for (int k = 0; k < VALUES; ++k) known[k] = value[k] * units[k];
  known[SPEED] = sqrt(known[1] * known[1] + known[2] * known[2] + known[3] * known[3]);

  if (needs_gradient && flag != SOLID) {
    const int cut = cut_of(flag, n, first_entries, cuts);
    const int3 on_side = (int3)(sample.z * extent.y + sample.y, sample.z * extent.x + sample.x,
                                sample.y * extent.x + sample.x);
    widest gradient[3][3] = {{0}};
    Side low_side;
    _Pragma("nounroll") for (int face = 0; face < 2 * DIMENSIONS; ++face) {
      const int axis = face / 2, sign = face % 2 * 2 - 1;
      const int next = along(at, axis) + sign;
      const bool is_inside = next >= 0 && next < along((int3)(CELLS_X, CELLS_Y, CELLS_Z), axis);
      Outside other;
      if (is_inside) {
        observe_cell(OBSERVER_ARGUMENTS, INDEX_OF(at + sign * (int3)(axis == 0, axis == 1, axis == 2)), value);
        other.velocity = (${widest}4)((widest)value[1], (widest)value[2], (widest)value[3], (widest)0) * units[1];
        other.distance = 1;
      } else {
        other = outside[along((sign < 0 ? low_side_starts : high_side_starts).xyz + on_side, axis)];
      }
      if ((cut & FACE_BIT[face]) && (is_inside || !(domain_faces >> face & 1))) other.distance = 0;
      const Side side = side_between(known + 1, other, sign);
      if (sign < 0) {
        low_side = side;
        continue;
      }
      UNROLL for (int i = 0; i < 3; ++i) gradient[i][axis] = slope_between(low_side, side, i) / spacing;
    }
    derive_from_gradient(gradient, known);
  }
  bool is_covered = false;
#if MOVES_BODIES
  is_covered = is_in_body(SHAPE_ARGUMENTS, at);
#endif
  store_columns(OBSERVER_ARGUMENTS, n, columns, column_count, is_covered, known, item, output);
}

INLINE uint number_in(int3 at, int4 extent) { return (at.z * extent.y + at.y) * extent.x + at.x; }

// The sums and the output are boxes around the samples. `sums` has one component after another.
kernel void derive_averages(${derive_averages}) {
  const uint item = get_global_id(0);
  if (item >= count) return;
  const int3 sample = nth_cell(item, extent);
  const cell_index n = INDEX_OF(low.xyz + sample * stride.xyz);
  const long summed_count = REFINED ? ARRAY_SIZE : summed_extent.x * summed_extent.y * summed_extent.z;
  sums += REFINED ? n : number_in(sample - summed_low.xyz, summed_extent);
  widest known[QUANTITIES] = {0};
  UNROLL for (int k = 0; k < VALUES; ++k, sums += summed_count) known[k] = *sums / times_summed;
  int stress = STRESS;
  UNROLL for (int a = 1; a <= 3; ++a) {
    UNROLL for (int b = a; b <= 3; ++b, sums += summed_count) {
      known[stress++] = (*sums / times_summed - known[a] * known[b]) * (units[1] * units[1]);
    }
  }
  UNROLL for (int k = 0; k < VALUES; ++k) known[k] *= units[k];
  store_columns(OBSERVER_ARGUMENTS, n, columns, column_count, false, known,
                number_in(sample - output_low.xyz, output_extent), output);
}
