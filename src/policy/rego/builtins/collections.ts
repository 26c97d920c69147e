import { RegoNumber, RegoObject, RegoSet, type Value } from "../value.js";
import { fractionOf } from "./fraction.js";
import { type Builtins, entries, fail, identityOf, members } from "./operands.js";

function rankOf(value: Value): number {
  const kinds = [RegoNumber, String, Array, RegoObject, RegoSet];
  return value === null
    ? 0
    : typeof value === "boolean"
      ? 1 + Number(value)
      : 3 + kinds.indexOf(Object(value).constructor);
}

/** OPA's order of all values. */
function compare(a: Value, b: Value): number {
  if (rankOf(a) !== rankOf(b) || a === b) return rankOf(a) - rankOf(b);
  if (typeof a === "string") return Buffer.compare(Buffer.from(a), Buffer.from(String(b)));
  if (a instanceof RegoNumber && b instanceof RegoNumber) {
    const [left, right] = [fractionOf(a.text), fractionOf(b.text)];
    return Number(left[0] * right[1] - right[0] * left[1]);
  }
  const [left = [], right = []] = [a, b].map((one) => (one instanceof RegoObject ? one.entries : members(one)));
  for (const [index, item] of left.slice(0, right.length).entries()) {
    const order = compare(item, right[index] ?? null);
    if (order !== 0) return order;
  }
  return left.length - right.length;
}

/** Whether as many members of `outer` are in `inner` as `inner` has. OPA counts an array's repeats too. */
function hasAll(outer: Value, inner: Value): boolean {
  const wanted = new Set(members(inner).map(identityOf));
  return members(outer).filter((member) => wanted.has(identityOf(member))).length >= wanted.size;
}

/** An array must occur in the other as an unbroken run. Gives nothing for values of different kinds. */
function subset(outer: Value, inner: Value): boolean | undefined {
  if (outer instanceof RegoSet && inner instanceof RegoSet) return hasAll(outer, inner);
  if (Array.isArray(outer) && Array.isArray(inner)) {
    const lines = (items: Value[]) => `\n${items.map((item) => `${identityOf(item)}\n`).join("")}`;
    return lines(outer).includes(lines(inner));
  }
  if (!(outer instanceof RegoObject && inner instanceof RegoObject)) return undefined;
  const fields = new Map(outer.entries.map(([key, value]) => [identityOf(key), value]));
  return inner.entries.every(([key, value]) => {
    const other = fields.get(identityOf(key));
    return other !== undefined && (subset(other, value) ?? identityOf(other) === identityOf(value));
  });
}

/** Of two values for one key the later wins, unless both are objects. */
function union(earlier: Value, later: Value): Value {
  const fields = new Map(entries(earlier).map((entry) => [identityOf(entry[0]), entry]));
  for (const [key, value] of entries(later)) {
    const old = fields.get(identityOf(key))?.[1];
    fields.set(identityOf(key), [
      key,
      old instanceof RegoObject && value instanceof RegoObject ? union(old, value) : value,
    ]);
  }
  return new RegoObject([...fields.values()]);
}

/** In a set, OPA passes over null. */
function least(collection: Value): Value {
  if (collection instanceof RegoSet)
    return collection.members.find((member) => member !== null) ?? (collection.members.length > 0 ? null : fail());
  const items = members(collection);
  return items.length > 0 ? items.reduce((a, b) => (compare(a, b) < 0 ? a : b)) : fail();
}

export function create(): Builtins {
  return {
    min: least,
    "object.union_n": (objects) => (Array.isArray(objects) ? objects.reduce(union, new RegoObject([])) : fail()),
    "object.subset": (outer, inner) =>
      subset(outer, inner) ??
      (Array.isArray(outer) && inner instanceof RegoSet ? outer.length > 0 && hasAll(outer, inner) : fail()),
  };
}
