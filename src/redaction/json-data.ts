type Redact = (text: string) => string;

/** Keys that label their value as they would in text, such as `{ Authorization: "Bearer …" }`. */
const LABEL = /(?:authorization|key|token)$/i;
const SHORTEST_LABEL = "x-api-key".length;

function redactField(key: string, value: unknown, redact: Redact): unknown {
  if (typeof value !== "string" || key.length < SHORTEST_LABEL || !LABEL.test(key)) return redactData(value, redact);
  const label = `${key}: `;
  const line = redact(label + value);
  return line.startsWith(label) ? line.slice(label.length) : redact(value);
}

function redactArray(array: readonly unknown[], redact: Redact): readonly unknown[] {
  let copy: unknown[] | undefined;
  for (let index = 0; index < array.length; index++) {
    const item = redactData(array[index], redact);
    if (Object.is(item, array[index])) continue;
    copy ??= [...array];
    copy[index] = item;
  }
  return copy ?? array;
}

function redactObject(object: Record<string, unknown>, redact: Redact): object {
  let changes: Map<string, [string, unknown]> | undefined;
  for (const key of Object.keys(object)) {
    const value = object[key];
    const newKey = redact(key);
    const newValue = redactField(key, value, redact);
    if (newKey === key && Object.is(newValue, value)) continue;
    changes ??= new Map();
    changes.set(key, [newKey, newValue]);
  }
  if (!changes) return object;

  // Two secret keys can get the same placeholder. A number keeps them apart, so that no value is lost.
  const fields = new Map<string, unknown>();
  for (const entry of Object.entries(object)) {
    const [key, value] = changes.get(entry[0]) ?? entry;
    let unique = key;
    for (let number = fields.size + 1; fields.has(unique); number++) unique = `${key}#${number}`;
    fields.set(unique, value);
  }
  return Object.fromEntries(fields);
}

/** Copies only the arrays and objects that lead to a secret, and never changes its argument. */
export function redactData(data: unknown, redact: Redact): unknown {
  if (typeof data === "string") return redact(data);
  if (typeof data !== "object" || data === null) return data;
  return Array.isArray(data) ? redactArray(data, redact) : redactObject(data as Record<string, unknown>, redact);
}
