export interface Destination {
  host: string;
  port: number;
}

const DEFAULT_PORTS = new Map(
  Object.entries({
    http: 80,
    https: 443,
    ws: 80,
    wss: 443,
    ftp: 21,
    ftps: 990,
    ssh: 22,
    sftp: 22,
    scp: 22,
    git: 9418,
    rsync: 873,
    telnet: 23,
    smtp: 25,
    smtps: 465,
    gopher: 70,
    dict: 2628,
    ldap: 389,
    ldaps: 636,
    tcp: 0,
    socks4: 1080,
    socks4a: 1080,
    socks5: 1080,
    socks5h: 1080,
    postgres: 5432,
    postgresql: 5432,
    mysql: 3306,
    redis: 6379,
    rediss: 6379,
    mongodb: 27017,
    amqp: 5672,
  }),
);

const URL_START = /^(?:[a-z]+\+)?([a-z][a-z0-9]*):\/+([^/?#]*)/i;
const AUTHORITY = /^(\[[^\]]*\]|[^:]*)(?::(\d*))?$/;
const MAPPED_IPV4 = /^::ffff:([0-9a-f]{1,4}):([0-9a-f]{1,4})$/;
const SCP_LIKE = /^((?:[^/@:]+@)?(?:\[[^\]/]+\]|[^/@:]+)):/;

export function isAddress(host: string): boolean {
  return host.includes(":") || /^\d+\.\d+\.\d+\.\d+$/.test(host);
}

export function isLoopback(host: string): boolean {
  if (isAddress(host)) return host.startsWith("127.") || host === "::1" || host === "0.0.0.0" || host === "::";
  return host === "localhost" || host.endsWith(".localhost");
}

/** One spelling for each host: lower case, punycode, no trailing dot, and addresses in their standard form. */
export function canonicalHost(text: string): string | undefined {
  const bare = text.replace(/^\[(.*)\]$/, "$1");
  const url = `http://${bare.includes(":") ? `[${bare.replace(/%.*/, "")}]` : bare}/`;
  if (/[/\\?#@\s{}*]/.test(bare) || !URL.canParse(url)) return undefined;
  const host = new URL(url).hostname.replace(/^\[|\]$|\.$/g, "");
  const mapped = MAPPED_IPV4.exec(host);
  if (!mapped) return host || undefined;
  return mapped
    .slice(1)
    .flatMap((half) => [Number.parseInt(half, 16) >> 8, Number.parseInt(half, 16) & 255])
    .join(".");
}

/** Reads `[user@]host[:port]`. */
export function parseAuthority(text: string, defaultPort: number): Destination | undefined {
  const authority = text.slice(text.lastIndexOf("@") + 1);
  const match = AUTHORITY.exec(authority);
  const host = canonicalHost(match?.[1] ?? authority);
  const port = match?.[2] ? Number(match[2]) : defaultPort;
  return host === undefined || port > 65535 ? undefined : { host, port };
}

export function isNetworkUrl(text: string): boolean {
  return DEFAULT_PORTS.has(URL_START.exec(text)?.[1]?.toLowerCase() ?? "");
}

/**
 * Every destination that a client could take from a URL, or none if it is not valid.
 * Clients disagree on whether a backslash ends the authority, so both readings count.
 */
export function parseUrl(text: string): Destination[] {
  const [, scheme = "", authority = ""] = URL_START.exec(text) ?? [];
  const port = DEFAULT_PORTS.get(scheme.toLowerCase()) ?? 0;
  return [...new Set([authority, authority.replace(/\\.*/s, "")])].flatMap((each) => parseAuthority(each, port) ?? []);
}

/** Whether the start of a URL already settles its host and port. */
export function settlesAuthority(prefix: string): boolean {
  return /^[^/]*:\/+[^/?#]+[/?#]/.test(prefix);
}

/** The `[user@]host` of `host:path`, as git, scp and rsync read it. */
export function scpAuthority(text: string): string | undefined {
  return SCP_LIKE.exec(text)?.[1];
}
