import { type CanonicalHost, defaultPort, EgressError, type Endpoint, parseAuthority } from "./connection.js";

export interface Target {
  endpoint: Endpoint;
  secure: boolean;
  /** What is judged: no query, no dot segments, and no escape where a plain character means the same. */
  path: string;
  /** What is sent: the same path with its escapes, and the query as it was written. */
  resource: string;
}

const HTTP_URL = /^(https?):\/\/(?:[^/?#\\]*@)?([^/?#\\]+)(\/[^?#]*)?(\?[^#]*)?(?:#.*)?$/i;

function plainSpelling(escaped: string): string {
  const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  return /[\w.~-]/.test(character) ? character : escaped.toUpperCase();
}

export function parseTarget(canonicalHost: CanonicalHost, url: string): Target {
  const [, scheme, authority, written = "/", query = ""] = HTTP_URL.exec(url) ?? [];
  if (!scheme || !authority) {
    throw new EgressError(400, `${JSON.stringify(url.slice(0, 100))} is not a whole http:// or https:// URL`);
  }
  const secure = scheme.toLowerCase() === "https";
  const { pathname } = new URL(`http://host${written}`);
  return {
    endpoint: parseAuthority(canonicalHost, authority, defaultPort(secure)),
    secure,
    path: pathname.replace(/%[0-9a-f]{2}/gi, plainSpelling),
    resource: pathname + query,
  };
}
