export interface Connection {
  host: string;
  port: number;
  address?: string;
  method?: string;
  path?: string;
}

export type Verdict = { allowed: true } | { allowed: false; message: string };

export type Endpoint = Pick<Connection, "host" | "port">;

export type CanonicalHost = (text: string) => string | undefined;

/** A failure that is told to the client, with the HTTP status that fits it. */
export class EgressError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The connection is not allowed. The message is the verdict's own. */
export class Refusal extends EgressError {
  constructor(message: string) {
    super(403, message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const LONGEST_NAME = 253;
const AUTHORITY = /^(\[[^\]]+\]|[^:@[\]]+)(?::(\d{1,5}))?$/;

export function toEndpoint(canonicalHost: CanonicalHost, text: string, port: number): Endpoint {
  const host = text.length > LONGEST_NAME + 1 ? undefined : canonicalHost(text);
  if (host === undefined) throw new EgressError(400, `${JSON.stringify(text.slice(0, 100))} is not a valid host`);
  if (!(port >= 1 && port <= 65535)) throw new EgressError(400, `${host} needs a port from 1 to 65535`);
  return { host, port };
}

/** Splits `host`, `host:port` or `[v6]:port`. Anything else is returned whole, as a host. */
export function splitAuthority(text: string): { host: string; port?: number } {
  const [, host = text, port] = AUTHORITY.exec(text) ?? [];
  return { host: host.replace(/^\[(.*)\]$/, "$1"), port: port === undefined ? undefined : Number(port) };
}

export function parseAuthority(canonicalHost: CanonicalHost, text: string, defaultPort = 0): Endpoint {
  const { host, port = defaultPort } = splitAuthority(text);
  return toEndpoint(canonicalHost, host, port);
}

export function formatAuthority({ host, port }: Endpoint, defaultPort?: number): string {
  const name = host.includes(":") ? `[${host}]` : host;
  return port === defaultPort ? name : `${name}:${port}`;
}

export const defaultPort = (secure: boolean): number => (secure ? 443 : 80);

export const sameEndpoint = (a: Endpoint, b: Endpoint): boolean => a.host === b.host && a.port === b.port;
