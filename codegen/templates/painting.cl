// Pictures in 3D. Each triangle, and each cube between eight cells, meets the rays that it covers.
// A ray keeps its nearest hit as one number, nearness above colour, of which the largest wins. So
// neither the order of the hits nor their ranks change a pixel.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

${interface}
// A backdrop lies behind all else, and its farthest hit wins. 0 is no hit.
enum { BEHIND_ALL = 0x40000000 };
static int nearness_of(float depth, int is_backdrop) { return is_backdrop ? as_int(depth) >> 1 : INT_MAX - (as_int(depth) >> 1); }
static float depth_of(long hit) { return hit >> 32 < BEHIND_ALL ? 0 : as_float((INT_MAX - (int)(hit >> 32)) << 1); }

// Its part along `forward` is 1, so that a hit's multiple of it is its depth.
#define RAY(x, y) (forward.xyz + (x + 0.5f - 0.5f * size.x) / focal * right.xyz - (y + 0.5f - 0.5f * size.y) / focal * up.xyz)
#define HIT(x, y, depth, ray, normal, value) \
  atom_max(rays + y * size.x + x, (long)nearness_of(depth, is_backdrop) << 32 | shade(ray, normal, right.xyz, up.xyz, palette, (value - range.x) / range.y))

// Both sides are lit alike, from above the left shoulder and a little from the eye.
static int shade(float3 ray, float3 normal, float3 right, float3 up, const global uchar4* palette, float share) {
  const float3 back = -normalize(ray), light = normalize(back + 1.1f * up - 0.6f * right);
  normal = normalize(dot(normal, back) < 0 ? -normal : normal);
  const float brightness = 0.38f + 0.5f * fmax(dot(normal, light), 0) + 0.25f * fmax(dot(normal, back), 0);
  const float gleam = 50 * pown(fmax(dot(normal, normalize(light + back)), 0), 40);
  const uchar4 paint = palette[(int)(fmin(fmax(share, 0), 1) * (PALETTE_SIZE - 1) + 0.5f)];
  const int3 colour = convert_int3(fmin(convert_float3(paint.xyz) * brightness + gleam, 255));
  return colour.x << 16 | colour.y << 8 | colour.z;
}

// Moeller & Trumbore, J. Graphics Tools 2, 1997. Neighbours overlap a little, and so leave no cracks.
kernel void draw_triangles(${draw_triangles}) {
  if (get_global_id(0) >= count) return;
  const Patch patch = patches[get_global_id(0)];
  const Triangle own = triangles[patch.triangle];
  const float3 to_b = own.b.xyz - own.a.xyz, to_c = own.c.xyz - own.a.xyz, to_eye = eye.xyz - own.a.xyz;
  const float3 across = cross(to_c, to_b), for_b = cross(to_c, to_eye), for_c = cross(to_eye, to_b);
  for (int y = patch.low.y; y < patch.high.y; ++y) {
    for (int x = patch.low.x; x < patch.high.x; ++x) {
      const float3 ray = RAY(x, y);
      const float scale = 1 / dot(ray, across), depth = dot(to_c, for_c) * scale;
      const float b = dot(ray, for_b) * scale, c = dot(ray, for_c) * scale, a = 1 - b - c;
      if (!(a > -1e-3f && b > -1e-3f && c > -1e-3f && depth > 0)) continue;
      const float4 place = own.a + b * (own.b - own.a) + c * (own.c - own.a);
      if (any((place.xyz < clip_low.xyz) | (place.xyz > clip_high.xyz))) continue;
      HIT(x, y, depth, ray, (a * own.normal_a + b * own.normal_b + c * own.normal_c).xyz, place.w);
    }
  }
}

static int3 nth_of(int item, int4 extent) { return (int3)(item % extent.x, item / extent.x % extent.y, item / extent.x / extent.y); }
static int number_of(int3 at, int4 extent) { return (at.z * extent.y + at.y) * extent.x + at.x; }

static float size_of(const global uchar* source, int cell, int components) {
  const global float* own = (const global float*)source + cell * components;
  return components == 1 ? own[0] : sqrt(own[0] * own[0] + own[1] * own[1] + own[2] * own[2]);
}

// A cell gets the isosurface's quantity, or no number if it is solid, and the colour's.
kernel void place_cells(${place_cells}) {
  if (get_global_id(0) >= count) return;
  const int3 at = low.xyz + nth_of(get_global_id(0), extent);
  const int cell = number_of(at - source_low.xyz, source_extent);
  const float value = source[starts.z + cell] ? NAN : size_of(source + starts.x, cell, components.x);
  cells[number_of(at - cells_low.xyz, cells_extent)] = (float2)(value, size_of(source + starts.y, cell, components.y));
}

kernel void mark_cells(${mark_cells}) {
  const int cell = get_global_id(0);
  if (cell < count && (are_values || !marks[cell])) cells[cell] = (float2)(are_values ? marks[cell] : NAN, 0);
}

static int3 corner_of(int number) { return (int3)(number & 1, number >> 1 & 1, number >> 2); }

static float trilinear(float8 corners, float3 at) {
  const float4 face = mix(corners.lo, corners.hi, at.z);
  const float2 edge = mix(face.lo, face.hi, at.y);
  return mix(edge.x, edge.y, at.x);
}

// Central where both neighbours have a value.
static float slope_at(const global float2* cell, int place, int places, int stride) {
  const float behind = place > 0 ? cell[0].x - cell[-stride].x : NAN, ahead = place + 1 < places ? cell[stride].x - cell[0].x : NAN;
  return isnan(behind) ? ahead : isnan(ahead) ? behind : (behind + ahead) / 2;
}

// Along the ray from `entry`, or no number.
static float first_crossing(float8 values, float3 entry, float3 ray, float length) {
  float near = 0, at_near = trilinear(values, entry);
  for (int part = 1; part <= 3; ++part) {
    float far = length * part / 3, at_far = trilinear(values, entry + far * ray);
    if ((at_near < 0) != (at_far < 0)) {
      const float guess = mix(near, far, at_near / (at_near - at_far)), at_guess = trilinear(values, entry + guess * ray);
      return (at_guess < 0) == (at_near < 0) ? mix(guess, far, at_guess / (at_guess - at_far)) : mix(near, guess, at_near / (at_near - at_guess));
    }
    near = far;
    at_near = at_far;
  }
  return NAN;
}

// An item has the cube whose lowest corner is one cell. Lengths are in this grid's cells, and `spacing`
// turns them into those of the camera.
kernel void draw_cubes(${draw_cubes}) {
  if (get_global_id(0) >= count) return;
  const int3 cube = low.xyz + nth_of(get_global_id(0), extent), within = cube - cells_low.xyz;
  union { float8 all; float of[8]; } values, colours, slopes[3];
  for (int i = 0; i < 8; ++i) {
    const float2 cell = cells[number_of(within + corner_of(i), cells_extent)];
    values.of[i] = cell.x - level;
    colours.of[i] = cell.y;
  }
  if (!any(values.all < 0) || !any(values.all >= 0) || any(isnan(values.all))) return;

  const float3 start = eye.xyz / spacing - (convert_float3(cube) + 0.5f);
  float2 first = INFINITY, last = -INFINITY;
  float nearest = INFINITY;
  for (int i = 0; i < 8; ++i) {
    const int3 at = within + corner_of(i);
    const global float2* cell = cells + number_of(at, cells_extent);
    slopes[0].of[i] = slope_at(cell, at.x, cells_extent.x, 1);
    slopes[1].of[i] = slope_at(cell, at.y, cells_extent.y, cells_extent.x);
    slopes[2].of[i] = slope_at(cell, at.z, cells_extent.z, cells_extent.x * cells_extent.y);
    const float3 arm = convert_float3(corner_of(i)) - start;
    const float depth = dot(arm, forward.xyz);
    const float2 seen = (float2)(dot(arm, right.xyz), -dot(arm, up.xyz)) * (focal / depth) + 0.5f * convert_float2(size);
    first = fmin(first, seen);
    last = fmax(last, seen);
    nearest = fmin(nearest, depth);
  }
  if (nearest < 1) return;
  const int2 from = max(convert_int2_sat(ceil(first - 0.51f)), 0), to = min(convert_int2_sat(floor(last + 0.51f)), size);
  const int bound = is_backdrop ? INT_MAX : nearness_of((nearest - 0.1f) * spacing, 0);
  for (int y = from.y; y < to.y; ++y) {
    for (int x = from.x; x < to.x; ++x) {
      if (rays[y * size.x + x] >> 32 > bound) continue;
      const float3 ray = RAY(x, y), lows = (-0.002f - start) / ray, highs = (1.002f - start) / ray;
      const float3 ins = fmin(lows, highs), outs = fmax(lows, highs);
      const float in = fmax(ins.x, fmax(ins.y, ins.z)), out = fmin(outs.x, fmin(outs.y, outs.z));
      if (!(in < out)) continue;
      const float3 entry = start + in * ray;
      const float along = first_crossing(values.all, entry, ray, out - in);
      if (isnan(along)) continue;
      const float3 at = entry + along * ray;
      const float3 slope = (float3)(trilinear(slopes[0].all, at), trilinear(slopes[1].all, at), trilinear(slopes[2].all, at));
      HIT(x, y, (in + along) * spacing, ray, slope, trilinear(colours.all, at));
    }
  }
}

// How much nearer things shade a hit, from pairs of rays round it. A plane's pairs cancel, since
// the inverse of its depth is linear across the picture.
static float shadow_at(const global long* rays, int2 size, float focal, int2 at) {
  const float depth = depth_of(rays[at.y * size.x + at.x]);
  if (depth == 0) return 0;
  const float turn = (at.x % RAYS + RAYS * (at.y % RAYS)) / (float)(RAYS * RAYS);
  float sum = 0;
  for (int pair = 0; pair < 8; ++pair) {
    const float reach = size.y * (0.003f + 0.0025f * (pair + turn)), angle = 2.4f * pair + M_PI_F * turn;
    const int2 step = convert_int2_rte(reach * (float2)(cos(angle), sin(angle)));
    float rise = 0;
    for (int side = -1; side <= 1; side += 2) {
      const int2 other = clamp(at + side * step, (int2)0, size - 1);
      const float other_depth = depth_of(rays[other.y * size.x + other.x]);
      rise += other_depth == 0 ? -3 : clamp((depth / other_depth - 1) * focal / reach, -3.0f, 3.0f);
    }
    sum += clamp(rise / 2 - 0.05f, 0.0f, 1.0f);
  }
  return sum / 8;
}

kernel void develop(${develop}) {
  const int pixel = get_global_id(0);
  if (pixel >= count) return;
  float3 sum = 0;
  for (int i = 0; i < RAYS * RAYS; ++i) {
    const int2 at = RAYS * (int2)(pixel % (size.x / RAYS), pixel / (size.x / RAYS)) + (int2)(i % RAYS, i / RAYS);
    const long hit = rays[at.y * size.x + at.x];
    const float3 colour = hit == 0 ? 255 : convert_float3((int3)((int)hit >> 16, (int)hit >> 8, (int)hit) & 255);
    sum += colour * (1 - 0.6f * shadow_at(rays, size, focal, at));
  }
  vstore3(convert_uchar3_sat_rte(sum / (RAYS * RAYS)), pixel, pixels);
}
