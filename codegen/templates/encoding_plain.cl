INLINE real${v} decode${_v}(loaded${v} bits, int component) { return bits; }
INLINE stored${v} encode${_v}(real${v} value, int component, uint${n} noise) { return value; }
