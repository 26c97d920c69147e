import { canonicalHost, isAddress, isLoopback } from "../../analysis/destinations.js";
import { type TextMatcher, textMatcher } from "./glob.js";

export interface Ports {
  low: number;
  high: number;
}

export interface HostRule extends Ports {
  name?: string;
  suffix?: string;
  range?: string;
  /** Only such a rule lets a connection reach a loopback, private or link-local address. */
  names_address?: true;
  request?: { method: TextMatcher; path: TextMatcher };
}

const PATTERN = /^(\[[^\]]*\](?:\/\d+)?|[^:\s]*)(?::(\S*))?(?:\s+([A-Z]+|\*))?(?:\s+(\/\S*))?$/;

export function portsOf(text: string): Ports {
  if (text === "*") return { low: 0, high: 65535 };
  const [, low = Number.NaN, high = low] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  if (Number(low) >= 1 && Number(low) <= Number(high) && Number(high) <= 65535)
    return { low: Number(low), high: Number(high) };
  throw new Error(`${JSON.stringify(text)} is not a port, a range such as 8000-8999, or *`);
}

function hostOf(text: string): Omit<HostRule, keyof Ports> {
  if (text === "*") return { suffix: "" };
  const [, wildcard, base = "", bits] = /^(\*\.)?(.*?)(?:\/(\d+)\]?)?$/.exec(text) ?? [];
  const host = canonicalHost(base.replace(/^\[|\]$/g, ""));
  if (!host || (wildcard && isAddress(host)) || (bits && !isAddress(host)))
    throw new Error(`${JSON.stringify(text)} is not a name, *.name, an address or a range such as 10.0.0.0/8`);
  if (wildcard) return { suffix: `.${host}` };
  if (bits === undefined)
    return isAddress(host) || isLoopback(host) ? { name: host, names_address: true } : { name: host };
  if (Number(bits) > (host.includes(":") ? 128 : 32)) throw new Error(`/${bits} is longer than the address`);
  return { range: `${host}/${Number(bits)}`, ...(Number(bits) > 0 && { names_address: true }) };
}

/** Reads `host[:ports] [METHOD] [/path]`. */
export function hostRule(pattern: string): HostRule {
  if (pattern.includes("://")) throw new Error("write host:port, such as example.com:443, and not a URL");
  const [matched, host = "", ports = "*", method, path] = PATTERN.exec(pattern.trim()) ?? [];
  if (!matched) throw new Error("write host:port, with an IPv6 address in brackets");
  const rule: HostRule = { ...hostOf(host), ...portsOf(ports) };
  if (method || path) rule.request = { method: textMatcher(method ?? "*"), path: textMatcher(path ?? "*") };
  return rule;
}

/** The labels that every match holds. */
export function labelsOf({ name, suffix, range }: HostRule): string[] {
  if (range) return ["/"];
  return suffix === "" ? ["*"] : (name ?? suffix ?? "").split(".").filter(Boolean);
}
