// Every reduction yields MAXIMA maxima, then three limbs for each of SUMS sums. In its first stage
// each group writes one such row; the second stage joins the rows.
enum { ACCUMULATORS = MAXIMA + 3 * SUMS };
#define FIRST_STAGE kernel __attribute__((reqd_work_group_size(FIRST_STAGE_GROUP, 1, 1)))

INLINE long joined(int accumulator, long a, long b) { return accumulator < MAXIMA ? max(a, b) : a + b; }

INLINE void reduce_group(const long total[], local long* scratch, int items, global long* rows) {
  const int item = get_local_id(0);
  for (int k = 0; k < ACCUMULATORS; ++k) {
    scratch[item] = total[k];
    for (int gap = items / 2; gap > 0; gap /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (item < gap) scratch[item] = joined(k, scratch[item], scratch[item + gap]);
    }
    if (item == 0) rows[get_group_id(0) * ACCUMULATORS + k] = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// An item's share of the range from ranges[group] up to ranges[group + 1]. Neighbouring items take
// neighbouring entries on a GPU; on a CPU each takes one stretch.
typedef struct {
  long first, end, stride;
} Share;

INLINE Share share_of(const global long* ranges, int items) {
  const long first = ranges[get_group_id(0)], end = ranges[get_group_id(0) + 1];
  const long item = get_local_id(0);
  const Share interleaved = {first + item, end, items};
  const Share stretch = {first + (end - first) * item / items, first + (end - first) * (item + 1) / items, 1};
  return ON_GPU ? interleaved : stretch;
}

kernel __attribute__((reqd_work_group_size(SECOND_STAGE_GROUP, 1, 1))) void join_rows(${join_rows}) {
  local long scratch[SECOND_STAGE_GROUP];
  long total[ACCUMULATORS] = {0};
  const Share share = share_of(ranges, SECOND_STAGE_GROUP);
  for (long row = share.first; row < share.end; row += share.stride) {
    UNROLL for (int k = 0; k < ACCUMULATORS; ++k) {
      total[k] = joined(k, total[k], rows[row * ACCUMULATORS + k]);
    }
  }
  reduce_group(total, scratch, SECOND_STAGE_GROUP, results);
}
