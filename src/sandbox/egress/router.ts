import { isIP, type Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import {
  type CanonicalHost,
  type Connection,
  EgressError,
  formatAuthority,
  messageOf,
  Refusal,
  type Verdict,
} from "./connection.js";
import { CONNECT_MS, type Dialer, establish } from "./dialer.js";
import { requestTunnel, type Upstream, type UpstreamProxy } from "./upstream.js";

const MAX_ADDRESSES = 8;
/** How long an address has to answer while another is left to try. */
const FALLBACK_MS = 4000;
/** A network with an upstream proxy may leave outside names unanswered. */
const UPSTREAM_LOOKUP_MS = 2000;

export interface RouterOptions {
  canonicalHost: CanonicalHost;
  /** May take as long as a person does. `signal` aborts once nobody waits for the answer. */
  decide(connection: Connection, signal: AbortSignal): Promise<Verdict>;
  /** A name's addresses, best first. The default is the system's resolver. */
  lookup?(host: string): Promise<string[]>;
  upstream?: Upstream;
}

/** A judged way to one endpoint. */
export interface Route {
  socket: Socket;
  /** Unknown where an upstream proxy resolves the name. */
  address?: string;
  /** Set if the socket speaks to this proxy, not to the endpoint. */
  via?: UpstreamProxy;
  /** Another socket to the same place, with no new look-up of the endpoint. */
  reconnect(): Promise<Socket>;
}

export interface Router {
  /** Throws a `Refusal` unless the connection is allowed. */
  judge(connection: Connection, signal: AbortSignal): Promise<void>;
  open(connection: Connection, kind: "tunnel" | "plain", signal: AbortSignal): Promise<Route>;
}

async function systemLookup(host: string): Promise<string[]> {
  const { lookup } = await import("node:dns/promises");
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

export function createRouter(options: RouterOptions, dialer: Dialer): Router {
  const { canonicalHost, decide, lookup = systemLookup, upstream } = options;

  async function judge(connection: Connection, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    let refusal: string | undefined;
    try {
      const verdict = await decide({ ...connection }, signal);
      if (verdict.allowed !== true) refusal = String(verdict.message);
    } catch (error) {
      refusal = `The connection to ${formatAuthority(connection)} could not be decided: ${messageOf(error)}`;
    }
    if (refusal !== undefined) throw new Refusal(refusal);
    signal.throwIfAborted();
  }

  /** Only addresses come out, so connecting never looks anything up. */
  async function resolve(host: string): Promise<string[]> {
    if (isIP(host)) return [host];
    const found = (await lookup(host)).map((each) => canonicalHost(each) ?? "").filter((each) => isIP(each));
    if (found.length === 0) throw new Error(`${host} has no address`);
    // The families take turns, so that a network that lacks one costs one attempt.
    const unique = [...new Set(found)];
    const isPreferred = (address: string) => isIP(address) === isIP(unique[0] ?? "");
    const [preferred, others] = [unique.filter(isPreferred), unique.filter((each) => !isPreferred(each))];
    return unique.flatMap((_, index) => [preferred[index] ?? [], others[index] ?? []].flat()).slice(0, MAX_ADDRESSES);
  }

  async function connectToAny({ host, port }: Connection, signal: AbortSignal, admit?: (address: string) => unknown) {
    const addresses = await resolve(host);
    let failure: unknown;
    for (const address of addresses) {
      try {
        await admit?.(address);
        const ms = address === addresses.at(-1) ? CONNECT_MS : FALLBACK_MS;
        return { address, socket: await dialer.connect(address, port, signal, ms) };
      } catch (error) {
        if (!failure || !(error instanceof Refusal)) failure = error;
      }
    }
    throw failure;
  }

  async function direct(connection: Connection, signal: AbortSignal): Promise<Route> {
    const admit = (address: string) => judge({ ...connection, address }, signal);
    const { address, socket } = await connectToAny(connection, signal, admit);
    return { address, socket, reconnect: () => dialer.connect(address, connection.port, signal) };
  }

  async function through(proxy: UpstreamProxy, connection: Connection, tunnel: boolean, signal: AbortSignal) {
    // The upstream proxy picks the address, so every one that is known here must be allowed.
    const known = resolve(connection.host).catch(() => []);
    for (const address of await Promise.race([known, delay(UPSTREAM_LOOKUP_MS, [], { ref: false })])) {
      await judge({ ...connection, address }, signal);
    }
    const reconnect = async (): Promise<Socket> => {
      try {
        const plain = (await connectToAny(proxy, signal)).socket;
        const socket = proxy.secure ? await dialer.secure(plain, proxy.host, signal) : plain;
        return tunnel ? await establish(socket, requestTunnel(socket, proxy, connection), signal) : socket;
      } catch (error) {
        throw new Error(`upstream proxy ${formatAuthority(proxy)}: ${messageOf(error)}`, { cause: error });
      }
    };
    const address = isIP(connection.host) ? connection.host : undefined;
    return { address, socket: await reconnect(), via: tunnel ? undefined : proxy, reconnect };
  }

  return {
    judge,
    async open(connection, kind, signal) {
      if (!isIP(connection.host)) await judge(connection, signal);
      const proxy = upstream?.(connection, kind);
      try {
        return await (proxy ? through(proxy, connection, kind === "tunnel", signal) : direct(connection, signal));
      } catch (error) {
        if (error instanceof Refusal) throw error;
        throw new EgressError(502, `Cannot connect to ${formatAuthority(connection)}: ${messageOf(error)}`);
      }
    },
  };
}
