// Steps the cells from `low` up to `high`. The first index runs through a whole plane of the box,
// so that no item is idle whatever its width.
kernel __attribute__((reqd_work_group_size(STEP_GROUP, 1, 1))) void step_cells(${step_cells}) {
  const uint item = get_global_id(0);
  const uint columns = (uint)(high.x - low.x) / LANES;
  const int3 at = low.xyz + (int3)((int)(item % columns) * LANES, (int)(item / columns), (int)get_global_id(1));
  if (at.y >= high.y) return;
  const flagv flag = *(const global flagv*)(flags + index_of(at));
  if (SKIP_SOLID && !any_flag(flag ^ (flagv)SOLID, 0xff)) return;
  realv in[COMPONENTS], mean[MEANS];
  update_cells(STEP_ARGUMENTS, at, flag, true, in, mean);
}
