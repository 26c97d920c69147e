/** A number keeps its text, as in OPA: a time in nanoseconds does not fit a double. */
export class RegoNumber {
  constructor(readonly text: string) {}
}

/** A set or an object that comes from the module is in OPA's order. */
export class RegoSet {
  constructor(readonly members: Value[]) {}
}

export class RegoObject {
  constructor(readonly entries: [Value, Value][]) {}
}

export type Value = null | boolean | string | RegoNumber | Value[] | RegoSet | RegoObject;

export function numberOf(value: number | bigint): RegoNumber {
  return new RegoNumber(String(value));
}

/** Reads JSON that may also hold sets and keys of any type. The text must be well formed. */
export function parseValue(text: string): Value {
  if (text.startsWith('"')) return JSON.parse(text);
  const token = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}:]|[^\s[\]{}:,"]+/g;
  const next = () => token.exec(text)?.[0] ?? "";
  const read = (first: string): Value => {
    if (first === "[") {
      const items: Value[] = [];
      for (let item = next(); item !== "]"; item = next()) items.push(read(item));
      return items;
    }
    if (first === "{") {
      const [members, entries]: [Value[], [Value, Value][]] = [[], []];
      for (let item = next(); item !== "}"; item = next()) {
        if (item === ":") entries.push([members.pop() ?? null, read(next())]);
        else members.push(read(item));
      }
      return members.length > 0 ? new RegoSet(members) : new RegoObject(entries);
    }
    if (first === "set()") return new RegoSet([]);
    return /^[-\d]/.test(first) ? new RegoNumber(first) : JSON.parse(first);
  };
  return read(next());
}

/** JSON in which half a surrogate pair is U+FFFD, as OPA reads it. The module refuses such a half. */
export function wellFormedJson(data: unknown): string {
  const json = JSON.stringify(data);
  return json.includes("\\ud")
    ? json.replace(/\\(?:ud[89a-f]..|(.))/g, (all, other) => (other ? all : "\uFFFD"))
    : json;
}

/** A value in Rego's syntax. */
export function printValue(
  value: Value,
  quote: (text: string) => string = wellFormedJson,
  digits = (number: RegoNumber) => number.text,
): string {
  const print = (item: Value) => printValue(item, quote, digits);
  if (typeof value === "string") return quote(value);
  if (value instanceof RegoNumber) return digits(value);
  if (Array.isArray(value)) return `[${value.map(print).join(", ")}]`;
  if (value instanceof RegoSet) return value.members.length > 0 ? `{${value.members.map(print).join(", ")}}` : "set()";
  if (value instanceof RegoObject) return `{${value.entries.map((entry) => entry.map(print).join(": ")).join(", ")}}`;
  return String(value);
}
