import { printValue, RegoNumber, RegoObject, RegoSet, type Value } from "../value.js";

export type Builtin = (...operands: Value[]) => Value;
export type Builtins = Record<string, Builtin>;

const MAX_VALUE_MIB = 16;

/** Thrown where OPA's built-in gives an error, which leaves the expression undefined. Any other throw ends the run. */
export class Undefined {}

export function fail(): never {
  throw new Undefined();
}

/** A built-in passes the size of its result before it builds one much larger than its operands. */
export function checkSize(size: number): number {
  if (size > MAX_VALUE_MIB * 2 ** 20) throw new Error(`a value takes more than ${MAX_VALUE_MIB} MiB of memory`);
  return size;
}

export function text(value: Value | undefined): string {
  return typeof value === "string" ? value : fail();
}

export function numeral(value: Value | undefined): string {
  return value instanceof RegoNumber ? value.text : fail();
}

export function fitsInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** The value of a number written as a whole one, if it fits 64 bits. */
export function int64(digits: string): bigint | undefined {
  return /^-?\d{1,19}$/.test(digits) && fitsInt64(BigInt(digits)) ? BigInt(digits) : undefined;
}

export function integer(value: Value | undefined): number {
  return Number(int64(numeral(value)) ?? fail());
}

/** The members of an array or a set. */
export function members(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : value instanceof RegoSet ? value.members : fail();
}

export function entries(value: Value | undefined): [Value, Value][] {
  return value instanceof RegoObject ? value.entries : fail();
}

/** A text that equal values share: 1 and 1.0 have the same. */
export function identityOf(value: Value): string {
  return printValue(value, JSON.stringify, ({ text }) => (/^-?[1-9]\d*$/.test(text) ? text : String(Number(text))));
}

/** Remembers what was made for the most recent keys. */
export function cached<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  let size = 0;
  return (key) => {
    if (!made.has(key)) {
      if (size > 2 ** 17) {
        made.clear();
        size = 0;
      }
      size += key.length + 64;
      made.set(key, make(key));
    }
    return made.get(key) as T;
  };
}
