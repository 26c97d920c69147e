import { createHash } from "node:crypto";
import { RegoObject, type Value } from "../value.js";
import { bytesOf, fromBytes, hex } from "./go-text.js";
import { sortedFields } from "./json.js";
import { type Builtin, type Builtins, checkSize, fail, members, text } from "./operands.js";

const bufferOf = (value: Value) => Buffer.from(text(value));

function digest(algorithm: string): Builtin {
  return (value) => createHash(algorithm).update(text(value)).digest("hex");
}

/** Line ends are skipped, and padding is required. */
function base64Bytes(encoded: string, form: RegExp): Buffer | undefined {
  const joined = encoded.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && form.test(joined) ? Buffer.from(joined, "base64") : undefined;
}

const standardBytes = (encoded: string) => base64Bytes(encoded, /^[A-Za-z\d+/]*={0,2}$/);

function decodeUrlBase64(encoded: string): string {
  const missing = encoded.endsWith("=") ? 0 : (4 - (Buffer.byteLength(encoded) % 4)) % 4;
  return fromBytes(base64Bytes(encoded + "=".repeat(missing), /^[\w-]*={0,2}$/) ?? fail());
}

function escapeQuery(plain: string): string {
  const escaped = encodeURIComponent(plain).replace(
    /[!'()*]/g,
    (mark) => `%${hex(mark.charCodeAt(0), 2).toUpperCase()}`,
  );
  return escaped.replaceAll("%20", "+");
}

function unescapeQuery(escaped: string): string {
  const bytes = bytesOf(escaped.replaceAll("+", " "));
  const byteOf = (_all: string, digits?: string) => String.fromCharCode(Number.parseInt(digits ?? fail(), 16));
  return fromBytes(Buffer.from(bytes.replace(/%([\da-f]{2})?/gi, byteOf), "latin1"));
}

function encodeQuery(fields: Value): string {
  let size = 0;
  const pairs = sortedFields(fields).flatMap(([key, value]) => {
    const [name, values] = [escapeQuery(key), typeof value === "string" ? [value] : members(value)];
    size = checkSize(size + name.length * values.length);
    return values.map((one) => `${name}=${escapeQuery(text(one))}`);
  });
  return pairs.join("&");
}

function decodeQuery(query: string): Value {
  const fields = new Map<string, string[]>();
  for (const pair of query.includes(";") ? fail() : query.split("&").filter(Boolean)) {
    const [key = "", value = ""] = pair.split(/=(.*)/s, 2).map(unescapeQuery);
    if (!fields.has(key)) fields.set(key, []);
    fields.get(key)?.push(value);
  }
  return new RegoObject([...fields]);
}

export function create(): Builtins {
  return {
    "base64.encode": (value) => bufferOf(value).toString("base64"),
    "base64.decode": (value) => fromBytes(standardBytes(text(value)) ?? fail()),
    "base64.is_valid": (value) => typeof value === "string" && standardBytes(value) !== undefined,
    "base64url.encode": (value) => bufferOf(value).toString("base64").replaceAll("+", "-").replaceAll("/", "_"),
    "base64url.encode_no_pad": (value) => bufferOf(value).toString("base64url"),
    "base64url.decode": (value) => decodeUrlBase64(text(value)),
    "hex.encode": (value) => bufferOf(value).toString("hex"),
    "hex.decode": (value) => {
      const bytes = Buffer.from(text(value), "hex");
      return bytes.toString("hex") === text(value).toLowerCase() ? fromBytes(bytes) : fail();
    },
    "urlquery.encode": (value) => escapeQuery(text(value)),
    "urlquery.decode": (value) => unescapeQuery(text(value)),
    "urlquery.encode_object": encodeQuery,
    "urlquery.decode_object": (value) => decodeQuery(text(value)),
    "crypto.md5": digest("md5"),
    "crypto.sha1": digest("sha1"),
    "crypto.sha256": digest("sha256"),
  };
}
