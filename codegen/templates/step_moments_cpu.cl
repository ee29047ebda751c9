enum { KEPT_ROWS = 2 * RING_ROWS + 1, ROW_VECTORS = TILE_COLUMNS + 2 };

typedef realv __attribute__((aligned(sizeof(real)))) unaligned_realv;
typedef realv RowOfSums[TILE_COLUMNS][MOMENTS + LAYER_MOMENTS];

// Where a population of one of the last few rows is kept. The ring is column -1 and row -1.
INLINE local realv* kept_at(local realv* kept, int q, int column, int tile_row) {
  return kept + ((tile_row + KEPT_ROWS) % KEPT_ROWS * Q + q) * ROW_VECTORS + column + 1;
}

// One item marches a tile through its layers. It rebuilds the populations a row ahead of gathering
// them, so that they stay in the nearest cache.
//
// Not inlined: PoCL does not align a kernel's own stack, and a vector spilled across two pages can
// halve the speed.
__attribute__((noinline)) void march_tile(${step_cells}, int group, local realv* restrict kept,
                                          local RowOfSums* restrict gathered) {
  const Tile tile = tiles[group];
  const int first_x = tile.x, first_row = tile.row, first = tile.first_layer, end = tile.end_layer;
  const int columns = min(TILE_COLUMNS, (PADDED_X - first_x) / LANES);
  const int rows = min(TILE_ROWS, ROWS - first_row);

  for (int layer = first - 1; layer <= end; ++layer) {
    for (int leading = -RING_ROWS; leading < rows + RING_ROWS; ++leading) {
      for (int column = -1; column <= columns; ++column) {
        const int x = first_x + column * LANES;
        Fetched bits[MOMENTS];
        realv m[MOMENTS], f[Q];
        fetch_nothing(bits);
        if (can_send(x, first_row + leading)) fetch_moments(SOURCE, x, first_row + leading, layer, bits);
        decode_fetched(bits, m);
        rebuild_v(m, f);
        UNROLL for (int q = 0; q < Q; ++q) *kept_at(kept, q, column, leading) = f[q];
      }

      const int tile_row = leading - RING_ROWS;
      if (tile_row < 0) continue;
      for (int column = 0; column < columns; ++column) {
        const int x = first_x + column * LANES;
        const int row = first_row + tile_row;
        realv f[Q], in[COMPONENTS], mean[MEANS], sums[MOMENTS + LAYER_MOMENTS];
        UNROLL for (int k = 0; k < MOMENTS + LAYER_MOMENTS; ++k) {
          sums[k] = layer < first ? (realv)0 : gathered[tile_row][column][k];
        }
        UNROLL for (int q = 0; q < Q; ++q) {
          local real* sender = (local real*)kept_at(kept, q, column, tile_row - RING_ROWS * VELOCITY[q][1]);
          f[q] = *(local unaligned_realv*)(sender - VELOCITY[q][0]);
        }
        march_v(f, sums, sums + MOMENTS, in, sums, sums + MOMENTS);
        const cell_index n = INDEX_OF(cell_in(x, row, clamp(layer, first, end - 1)));
        const flagv flag = *(const global flagv*)(flags + n);
        if (any_wall(flag) && layer >= first && layer < end) {
          UNROLL for (int q = 0; q < Q; ++q) f[q] = *kept_at(kept, q, column, tile_row);
          gather_from_walls(STEP_ARGUMENTS, n, flag, f, sums);
        }
        UNROLL for (int k = 0; k < MOMENTS + LAYER_MOMENTS; ++k) gathered[tile_row][column][k] = sums[k];
        if (layer <= first) continue;
        const int3 at = cell_in(x, row, layer - 1);
        const cell_index behind = INDEX_OF(at);
        update_cells(STEP_ARGUMENTS, at, behind, *(const global flagv*)(flags + behind), true, in, mean);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void step_cells(${step_cells}) {
  local realv kept[KEPT_ROWS * Q * ROW_VECTORS];
  local RowOfSums gathered[TILE_ROWS];
  march_tile(STEP_ARGUMENTS, tiles, get_group_id(0), kept, gathered);
}
