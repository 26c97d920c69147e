export const SECTION = { custom: 0, function: 3, global: 6, export: 7, code: 10 };

export function reader(bytes: Uint8Array) {
  let at = 0;
  const number = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = bytes[at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  const sized = () => {
    const size = number();
    at += size;
    return bytes.subarray(at - size, at);
  };
  const list = <T>(item: () => T) => Array.from({ length: number() }, item);
  /** Gives the place that it leaves. */
  const skip = (count: number) => {
    at += count;
    return at - count;
  };
  return {
    number,
    sized,
    list,
    skip,
    position: () => at,
    text: () => Buffer.from(sized()).toString(),
    rest: () => bytes.subarray(at),
  };
}

export function leb(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...leb(value >>> 7)];
}

export function sized(...parts: ArrayLike<number>[]): Buffer {
  const content = Buffer.concat(parts.map((part) => (part instanceof Uint8Array ? part : new Uint8Array(part))));
  return Buffer.concat([Uint8Array.from(leb(content.length)), content]);
}

export function sectionsOf(bytes: Uint8Array): { id: number; content: Uint8Array }[] {
  const from = reader(bytes);
  const sections = [];
  while (from.rest().length > 0) sections.push({ id: from.number(), content: from.sized() });
  return sections;
}

/** The module with other contents in these sections. */
export function withSections(wasm: Uint8Array, replaced: Map<number, ArrayLike<number>[]>): Uint8Array {
  const sections = sectionsOf(wasm.subarray(8));
  const rebuilt = sections.flatMap(({ id, content }) => [Buffer.of(id), sized(...(replaced.get(id) ?? [content]))]);
  return Buffer.concat([wasm.subarray(0, 8), ...rebuilt]);
}
