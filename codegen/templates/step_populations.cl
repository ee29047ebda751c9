#if PACKED
// Each group steps one span of indices.
kernel __attribute__((reqd_work_group_size(STEP_GROUP, 1, 1))) void step_cells(${step_cells}) {
  const cell_pair span = spans[get_group_id(0)];
  const cell_index n = span.x + (int)get_local_id(0) * LANES;
  if (n >= span.y) return;
  const flagv flag = *(const global flagv*)(flags + n);
  realv in[COMPONENTS], mean[MEANS];
  update_cells(STEP_ARGUMENTS, cell_at(ADDRESS_AT(n)), n, flag, true, in, mean);
}
#else
// Steps the cells from `low` up to `high`. The first index runs through a whole plane of the box,
// so that no item is idle whatever its width.
kernel __attribute__((reqd_work_group_size(STEP_GROUP, 1, 1))) void step_cells(${step_cells}) {
  const uint item = get_global_id(0);
  const uint columns = (uint)(high.x - low.x) / LANES;
  const int3 at = low.xyz + (int3)((int)(item % columns) * LANES, (int)(item / columns), (int)get_global_id(1));
  if (at.y >= high.y) return;
  const flagv flag = *(const global flagv*)(flags + address_of(at));
  if (SKIP_SOLID && !any_flag(flag ^ (flagv)SOLID, 0xff)) return;
  realv in[COMPONENTS], mean[MEANS];
  update_cells(STEP_ARGUMENTS, at, address_of(at), flag, true, in, mean);
}
#endif
