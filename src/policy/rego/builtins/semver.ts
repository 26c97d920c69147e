// OPA takes versions that the specification refuses, such as 01.2.3 and 1.2.3-, so no strict parser answers as it does.
import { numberOf, type Value } from "../value.js";
import { type Builtins, fail, fitsInt64 } from "./operands.js";

const LABELS = "((?:[\\dA-Za-z-]+(?:\\.[\\dA-Za-z-]+)*)?)";
const VERSION = new RegExp(`^v?(\\d+)\\.(\\d+)\\.(\\d+)(?:-${LABELS})?(?:\\+${LABELS})?$`);
const INT64_MAX = 2n ** 63n - 1n;

type Part = bigint | string;

function parse(value: Value): { release: bigint[]; prerelease: Part[] } | undefined {
  const match = typeof value === "string" ? VERSION.exec(value) : null;
  const release = match?.slice(1, 4).map(BigInt);
  if (!release?.every(fitsInt64)) return undefined;
  const labels = match?.[4] ? match[4].split(".") : [];
  const numeric = (label: string) => (fitsInt64(BigInt(label)) ? BigInt(label) : INT64_MAX);
  return { release, prerelease: labels.map((label) => (/^\d+$/.test(label) ? numeric(label) : label)) };
}

/** Numbers come before words, and a list before its longer self. */
function compareParts(a: Part[], b: Part[]): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  const [left, right] = [a[at], b[at]];
  if (left === undefined || right === undefined) return Math.sign(a.length - b.length);
  return (typeof left === typeof right ? left < right : typeof left === "bigint") ? -1 : 1;
}

function compare(first: Value, second: Value): Value {
  const [a, b] = [parse(first) ?? fail(), parse(second) ?? fail()];
  const releasedLater = Number(a.prerelease.length === 0) - Number(b.prerelease.length === 0);
  return numberOf(compareParts(a.release, b.release) || releasedLater || compareParts(a.prerelease, b.prerelease));
}

export function create(): Builtins {
  return { "semver.is_valid": (value) => parse(value) !== undefined, "semver.compare": compare };
}
