/** A map that forgets what was used least recently, so that its size does not follow the log's. */
export interface Recent<Value> {
  get(key: string): Value | undefined;
  /** `size` is about how many bytes the value holds. */
  set(key: string, value: Value, size?: number): void;
  /** How many values were dropped to make room. */
  forgotten(): number;
}

const BYTES_A_SLOT = 128;

/** Keeps two generations of up to half of `maxBytes` each. What is used moves to the younger. */
export function createRecent<Value>(maxBytes: number): Recent<Value> {
  let young = new Map<string, { value: Value; size: number }>();
  let old: typeof young = new Map();
  let [bytes, forgotten] = [0, 0];

  function set(key: string, value: Value, size = 0): void {
    old.delete(key);
    if (bytes > maxBytes / 2) {
      forgotten += old.size;
      [old, young, bytes] = [young, new Map(), 0];
    }
    const earlier = young.get(key);
    bytes += earlier ? size - earlier.size : size + key.length + BYTES_A_SLOT;
    young.set(key, { value, size });
  }

  return {
    set,
    get(key) {
      const fresh = young.get(key);
      if (fresh) return fresh.value;
      const aged = old.get(key);
      if (aged) set(key, aged.value, aged.size);
      return aged?.value;
    },
    forgotten: () => forgotten,
  };
}
