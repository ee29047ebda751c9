typedef struct {
  int4 send_low, receive_low, extent;
  long first_value;  // In the halo buffer, where one component follows another.
  uint end_item;     // Items count through the cells of one side after another.
  int first_sent, first_received, components;  // In the list of components.
  int padding[2];
} HaloSide;

// Copies stored bits between the state and the halo buffer.
kernel void move_halo(SOURCE_AS(global stored*), const global HaloSide* sides, uint items,
                      const global int* components, global stored* halo, int is_packing) {
  uint item = get_global_id(0);
  if (item >= items) return;
  uint first_item = 0;
  for (; item >= sides->end_item; ++sides) first_item = sides->end_item;
  item -= first_item;

  const int4 low = is_packing ? sides->send_low : sides->receive_low;
  const cell_index n = index_of(low.xyz + nth_cell(item, sides->extent));
  const long cells = sides->end_item - first_item;
  components += is_packing ? sides->first_sent : sides->first_received;
  halo += sides->first_value + item;
  const int count = sides->components;

  // Loading a few before storing any keeps several strided loads in flight.
  for (int start = 0; start < count; start += 5) {
    stored bits[5];
    UNROLL for (int i = 0; i < 5; ++i) {
      const int k = min(start + i, count - 1);
      bits[i] = is_packing ? SOURCE_COMPONENT(components[k])[n] : halo[k * cells];
    }
    UNROLL for (int i = 0; i < 5; ++i) {
      const int k = start + i;
      if (k < count) *(is_packing ? halo + k * cells : SOURCE_COMPONENT(components[k]) + n) = bits[i];
    }
  }
}

typedef struct {
  int ghost, inside, sign;
} MirrorImage;

// Gives the ghost cells beyond a slip face the mirror image of the layer before it.
kernel void fill_mirror(SOURCE_AS(global stored*), uint cells, int4 low, int4 extent, long outward,
                        const global MirrorImage* images, uint count) {
  if (get_global_id(0) >= cells) return;
  const cell_index n = index_of(low.xyz + nth_cell(get_global_id(0), extent));
  for (uint start = 0; start < count; start += 5) {
    stored bits[5];
    UNROLL for (uint i = 0; i < 5; ++i) bits[i] = SOURCE_COMPONENT(images[min(start + i, count - 1)].inside)[n];
    UNROLL for (uint i = 0; i < 5; ++i) {
      if (start + i >= count) continue;
      const MirrorImage image = images[start + i];
      SOURCE_COMPONENT(image.ghost)[n + outward] = image.sign < 0 ? -bits[i] : bits[i];
    }
  }
}
