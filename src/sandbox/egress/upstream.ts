import { BlockList, isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { defaultPort, type Endpoint, formatAuthority, splitAuthority } from "./connection.js";
import { type Parser, readOpening } from "./opening.js";

export interface UpstreamProxy extends Endpoint {
  secure: boolean;
  /** `user:password` in base64. */
  basic?: string;
}

/** The proxy that carries a tunnel or a plain HTTP request to this endpoint, if any does. */
export type Upstream = (endpoint: Endpoint, kind: "tunnel" | "plain") => UpstreamProxy | undefined;

type Environment = Record<string, string | undefined>;

/** Through another machine's proxy, these would be that machine's own. */
const ALWAYS_DIRECT = "localhost,127.0.0.0/8,::1";

const variable = (env: Environment, name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();

function readProxy(env: Environment, name: string): UpstreamProxy | undefined {
  const text = variable(env, name);
  if (!text) return undefined;
  const full = text.includes("://") ? text : `http://${text}`;
  // The value may hold a password, so the error does not quote it.
  if (!/^https?:/i.test(full) || !URL.canParse(full)) throw new Error(`${name} is not an http:// or https:// URL`);
  const { protocol, host: authority, username, password } = new URL(full);
  const secure = protocol === "https:";
  const { host, port = defaultPort(secure) } = splitAuthority(authority);
  const login = `${percentDecode(username)}:${percentDecode(password)}`;
  return { host, port, secure, basic: login === ":" ? undefined : Buffer.from(login).toString("base64") };
}

const family = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

function hostMatcher(pattern: string): (host: string) => boolean {
  if (pattern === "*") return () => true;
  const [, network = "", bits] = /^(.*?)(?:\/(\d+))?$/.exec(pattern) ?? [];
  const width = isIP(network) === 6 ? 128 : 32;
  if (isIP(network) && Number(bits ?? width) <= width) {
    const range = new BlockList();
    range.addSubnet(network, Number(bits ?? width), family(network));
    return (host) => isIP(host) !== 0 && range.check(host, family(host));
  }
  const domain = pattern.replace(/^\*?\.|\.$/g, "");
  return (host) => !isIP(host) && (host === domain || host.endsWith(`.${domain}`));
}

/** Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY. The lower-case spelling wins, as it does in curl. */
export function upstreamFromEnvironment(env: Environment): Upstream | undefined {
  const proxies = { tunnel: readProxy(env, "HTTPS_PROXY"), plain: readProxy(env, "HTTP_PROXY") };
  if (!proxies.tunnel && !proxies.plain) return undefined;
  const exceptions = (`${ALWAYS_DIRECT},${variable(env, "NO_PROXY")}`.toLowerCase().match(/[^\s,]+/g) ?? [])
    .map(splitAuthority)
    .map(({ host, port }) => ({ matches: hostMatcher(host), port }));

  return ({ host, port }, kind) =>
    exceptions.some((each) => each.matches(host) && (each.port ?? port) === port) ? undefined : proxies[kind];
}

export function loginHeaders(proxy: UpstreamProxy | undefined): [string, string][] {
  return proxy?.basic ? [["Proxy-Authorization", `Basic ${proxy.basic}`]] : [];
}

const parseStatus: Parser<number> = (bytes) => {
  const text = bytes.toString("latin1");
  const blank = /\r?\n\r?\n/.exec(text);
  if (!blank) return undefined;
  const status = /^HTTP\/1\.\d (\d{3})/.exec(text)?.[1];
  if (!status) throw new Error("its answer is not HTTP");
  return { value: Number(status), used: blank.index + blank[0].length };
};

/** Only the status of a refusal is passed on, since its text may repeat the login. */
export async function requestTunnel(socket: Socket, proxy: UpstreamProxy, endpoint: Endpoint): Promise<void> {
  const authority = formatAuthority(endpoint);
  const login = loginHeaders(proxy).map((header) => `${header.join(": ")}\r\n`);
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${login.join("")}\r\n`);
  const status = await readOpening(socket, parseStatus);
  if (status < 200 || status > 299) throw new Error(`it answered ${status} for ${authority}`);
}
