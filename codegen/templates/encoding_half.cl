// Moments are integers and populations IEEE halves, each in its component's unit. A float scaled
// by 2^-112 has a half's exponent, so a shift converts, subnormal numbers too.
INLINE real${v} decode${_v}(int${n} bits, int component) {
  if (STORES_MOMENTS && component < MOMENTS) return convert_float${n}(bits) * UNIT[component];
  return as_float${n}((as_uint${n}(bits) << 13) & 0x8fffe000) * (0x1p112f * UNIT[component]);
}

// Rounds up with the probability of the fraction that is dropped, so that a change too small for
// 16 bits still counts on average. A noise of 0x80000000 rounds to the nearest.
INLINE stored${v} encode${_v}(real${v} value, int component, uint${n} noise) {
  if (STORES_MOMENTS && component < MOMENTS) {
    const real${v} dither = as_float${n}((noise >> 9) + 0x3f800000) - 1.5f;
    const real${v} whole = fma(value, (real${v})(1.0f / UNIT[component]), dither) + 0x1.8p23f;
    return as_short${n}(convert_ushort${n}(as_uint${n}(whole)));
  }
  const uint${n} dither = (noise * (1 + 0x3c6ef372 * (uint)component)) >> 19;
  const uint${n} bits = as_uint${n}(value * (0x1p-112f / UNIT[component])) + dither;
  return as_short${n}(convert_ushort${n}(((bits >> 13) & 0x7fff) | ((bits >> 16) & 0x8000)));
}

INLINE int${n} fits${_v}(real${v} value, int component) {
  const real most = STORES_MOMENTS && component < MOMENTS ? 32766.0f : 65472.0f;
  return fabs(value) < most * UNIT[component];
}

// The finaliser of MurmurHash3.
INLINE uint${n} scramble${_v}(uint${n} bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return bits ^ (bits >> 16);
}
