import { parseValue, printValue, RegoObject, RegoSet, type Value } from "../value.js";
import { hex } from "./go-text.js";
import { type Builtins, fail, text } from "./operands.js";

function isValid(json: string): boolean {
  try {
    JSON.parse(json);
    return true;
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

/** Sets become arrays, a key that is no string becomes its JSON, and what is special in HTML is escaped. */
function marshal(value: Value): string {
  if (typeof value === "string") {
    return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, (special) => `\\u${hex(special.charCodeAt(0), 4)}`);
  }
  if (value instanceof RegoSet) return marshal(value.members);
  if (Array.isArray(value)) return `[${value.map(marshal)}]`;
  if (!(value instanceof RegoObject)) return printValue(value);
  const fields = new Map(value.entries.map(([key, item]) => [typeof key === "string" ? key : marshal(key), item]));
  const sorted = [...fields].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  return `{${sorted.map(([key, item]) => `${marshal(key)}:${marshal(item)}`)}}`;
}

export function create(): Builtins {
  return {
    "json.is_valid": (json) => typeof json === "string" && isValid(json),
    "json.marshal": marshal,
    "json.unmarshal": (json) => (isValid(text(json)) ? parseValue(text(json)) : fail()),
  };
}
