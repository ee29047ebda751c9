// Adds to the three integer limbs of a sum, so that the order of the terms does not matter.
INLINE void accumulate${_v}(long${n} total[], int sum, real${v} term) {
  const real${v} scaled = term * (real)0x1p28f;
  const long${n} whole = convert_long${n}(scaled);
  const long${n} rest = convert_long${n}((scaled - convert_${real}${n}(whole)) * (real)0x1p62f);
  total[MAXIMA + 3 * sum] += whole;
  total[MAXIMA + 3 * sum + 1] += rest >> 31;
  total[MAXIMA + 3 * sum + 2] += rest & 0x7fffffffL;
}
