import { parseValue, printValue, RegoObject, RegoSet, type Value } from "../value.js";
import { hex } from "./go-text.js";
import { type Builtins, entries, fail, text } from "./operands.js";

function isValid(json: string): boolean {
  try {
    JSON.parse(json);
    return true;
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

/** An object's entries by the text of their keys. A key that is no string becomes its JSON. */
export function sortedFields(object: Value): [string, Value][] {
  const fields = new Map(entries(object).map(([key, item]) => [typeof key === "string" ? key : marshal(key), item]));
  return [...fields].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
}

/** Sets become arrays, and what is special in HTML is escaped. */
function marshal(value: Value): string {
  if (typeof value === "string") {
    return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, (special) => `\\u${hex(special.charCodeAt(0), 4)}`);
  }
  if (value instanceof RegoSet) return marshal(value.members);
  if (Array.isArray(value)) return `[${value.map(marshal)}]`;
  if (!(value instanceof RegoObject)) return printValue(value);
  return `{${sortedFields(value).map(([key, item]) => `${marshal(key)}:${marshal(item)}`)}}`;
}

export function create(): Builtins {
  return {
    "json.is_valid": (json) => typeof json === "string" && isValid(json),
    "json.marshal": marshal,
    "json.unmarshal": (json) => (isValid(text(json)) ? parseValue(text(json)) : fail()),
  };
}
