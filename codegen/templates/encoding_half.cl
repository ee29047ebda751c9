// Moments are integers and populations IEEE halves, each in its component's unit. A GPU converts
// halves in hardware. Elsewhere a shift is faster: a float times 2^-112 has a half's exponent.
INLINE real${v} widen${_v}(stored${v} bits, int component) {
  if (component < FIRST_PULLED) return convert_float${n}(bits);
  if (ON_GPU) return vload_half${n}(0, (const half*)&bits);
  return as_float${n}((as_uint${n}(convert_int${n}(bits)) << 13) & 0x8fffe000);
}

INLINE real${v} decode${_v}(real${v} widened, int component) {
  return widened * (UNIT[component] * (component < FIRST_PULLED || ON_GPU ? 1.0f : 0x1p112f));
}

INLINE real${v} load${_v}(const global stored* cell, int component) {
  return widen${_v}(*(const global stored${v}*)cell, component);
}

// Rounds up with the probability of the fraction that is dropped, so that a change too small for
// 16 bits still counts on average. A noise of 0x80000000 rounds to the nearest.
INLINE stored${v} encode${_v}(real${v} value, int component, uint${n} noise) {
  uint${n} bits;
  if (component < FIRST_PULLED) {
    const real${v} dither = as_float${n}((noise >> 9) + 0x3f800000) - 1.5f;
    bits = as_uint${n}(fma(value, (real${v})(1.0f / UNIT[component]), dither) + 0x1.8p23f);
  } else if (ON_GPU) {
    const uint exponent = as_uint(1.0f) - as_uint(UNIT[component]);
    const real${v} dithered = as_float${n}(as_uint${n}(value) + ((noise >> 19) + exponent));
    // Straight to memory, each lane would be stored on its own.
    stored${v} halves;
    vstore_half${n}_rtz(dithered, 0, (half*)&halves);
    return halves;
  } else {
    bits = as_uint${n}(value * (0x1p-112f / UNIT[component])) + (noise >> 19);
    bits = ((bits >> 13) & 0x7fff) | ((bits >> 16) & 0x8000);
  }
  return as_short${n}(convert_ushort${n}(bits));
}

// Whether a state is in range. Components of one unit are taken as one vector, since an fma is
// cheaper than a comparison.
INLINE int${n} fits${_v}(const real${v} state[]) {
  int${n} all_fit = -1;
  real${v} squared = 0;
  UNROLL for (int k = 0; k < COMPONENTS; ++k) {
    squared = fma(state[k], state[k], squared);
    if (k + 1 < COMPONENTS && k + 1 != FIRST_PULLED && UNIT[k + 1] == UNIT[k]) continue;
    const real most = UNIT[k] * (k < FIRST_PULLED ? 32760.0f : 65000.0f);
    all_fit &= squared < most * most;
    squared = 0;
  }
  return all_fit;
}

// Two rounds of MurmurHash3's finaliser. Only the high bits are used.
INLINE uint${n} scramble${_v}(uint${n} bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6b;
  return (bits ^ (bits >> 13)) * 0xc2b2ae35;
}
