import {
  type Destination,
  isNetworkUrl,
  parseAuthority,
  parseUrl,
  scpAuthority,
  settlesAuthority,
} from "../destinations.js";
import { type Field, knownStart } from "../field.js";
import type { Toucher } from "./files.js";

const SSH_PORT = 22;

function report(field: Field, destinations: readonly Destination[], { analysis, command }: Toucher): void {
  const origin = { command, span: field.span };
  for (const destination of destinations) analysis.collector.destination(destination, origin);
  if (destinations.length > 0) return;
  const reason = field.unknown ? "the host is known only at run time" : "the host could not be read";
  analysis.collector.unknown("host", field.text, reason, origin);
}

export function hasScheme(text: string): boolean {
  return isNetworkUrl(text) || /^[a-z][a-z0-9+]*:\/\//i.test(text);
}

/** `user@example.com:path`, which can only be meant as a place on that host. */
export function isSpeltAsRemote(text: string): boolean {
  return /^[\w.-]+@[\w-]+(?:\.[\w-]+)+:/.test(text);
}

/** The path of a `file:` or `unix:` URL. */
export function fileOfUrl(field: Field): Field | undefined {
  if (!/^(?:(?:git\+)?file|unix):/i.test(knownStart(field))) return undefined;
  const text = field.text.replace(/^[^:]*:(?:\/\/[^/]*)?/, "");
  return { ...field, text: new URLSearchParams(`p=${text.replace(/[+&]/g, encodeURIComponent)}`).get("p") ?? text };
}

/** A URL, which is HTTP if it has no scheme. */
export function contactUrl(field: Field, by: Toucher): void {
  const known = knownStart(field);
  const url = /^[a-z][a-z0-9+.-]*:\//i.test(known) ? known.replace(/^oci:/, "https:") : `http://${known}`;
  report(field, field.unknown && !settlesAuthority(url) ? [] : parseUrl(url), by);
}

/** `[user@]host[:port]`, several of them apart by commas, or a URL. */
export function contactHost(field: Field, port: number, by: Toucher): void {
  if (knownStart(field).includes("://")) {
    contactUrl(field, by);
    return;
  }
  const hosts = field.unknown ? [] : field.text.split(",").map((each) => parseAuthority(each, port));
  const known = hosts.filter((each) => each !== undefined);
  report(field, known, by);
  if (known.length < hosts.length) report(field, [], by);
}

/** Reports the host of a URL or of `host:path`. Returns false for anything else. */
export function contactRemote(field: Field, port: number | undefined, by: Toucher): boolean {
  const known = knownStart(field);
  const authority = scpAuthority(known);
  if (hasScheme(known)) contactUrl(field, by);
  else if (!authority) return false;
  else {
    const daemon = known.startsWith("::", authority.length);
    contactHost({ text: authority, span: field.span }, daemon ? 873 : (port ?? SSH_PORT), by);
  }
  return true;
}
