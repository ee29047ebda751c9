INLINE real${v} widen${_v}(stored${v} bits, int component) { return bits; }
INLINE real${v} decode${_v}(real${v} widened, int component) { return widened; }

INLINE real${v} load${_v}(const global stored* cell, int component) {
  return *(const global stored${v}*)cell;
}

INLINE stored${v} encode${_v}(real${v} value, int component, uint${n} noise) { return value; }
