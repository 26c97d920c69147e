import type { Socket } from "node:net";
import type { Authority } from "./authority.js";
import { type Connection, EgressError } from "./connection.js";
import { bindCredentials, type Credential } from "./credentials.js";
import { createDialer } from "./dialer.js";
import type { Fetched, FetchOptions } from "./fetch.js";
import { failureBytes } from "./headers.js";
import { peekByte, readOpening, whenClosed, within } from "./opening.js";
import { createRouter, type RouterOptions } from "./router.js";
import { SOCKS_VERSION, serveSocks } from "./socks.js";
import type { Services } from "./tunnel.js";

export { type Authority, createAuthority } from "./authority.js";
export { type Connection, Refusal, type Verdict } from "./connection.js";
export type { Credential } from "./credentials.js";
export { proxyEnvironment } from "./environment.js";
export type { Fetched } from "./fetch.js";
export { NODE_PRELOAD } from "./node-preload.js";
export { systemRoots } from "./roots.js";
export { type Upstream, upstreamFromEnvironment } from "./upstream.js";

export interface ProxyOptions extends RouterOptions {
  credentials?: Credential[];
  /** Needed with `credentials`. Many proxies may share one. */
  authority?: Authority;
  /** PEM certificates that servers are verified against, beside the system's. */
  ca?: string;
  /** Hears of the refusals that the proxy makes itself, which `decide` never sees. */
  onRefusal?(connection: Connection, message: string): void;
  maxConnections?: number;
  /** How long a client has to send the head of a request. */
  headMs?: number;
}

export interface EgressProxy {
  accept(socket: Socket): void;
  fetch(url: string, options: FetchOptions): Promise<Fetched>;
  /** Ends every connection and fetch, without waiting for open decisions. */
  close(): Promise<void>;
}

export function createProxy(options: ProxyOptions): EgressProxy {
  const { canonicalHost, credentials = [], authority, maxConnections = 512, headMs = 30_000 } = options;
  if (credentials.length > 0 && !authority) throw new Error("Cannot inject credentials without an authority");
  const dialer = createDialer(options.ca);
  const services: Services = {
    canonicalHost,
    router: createRouter(options, dialer),
    dialer,
    headMs,
    authority,
    credentialsFor: bindCredentials(canonicalHost, credentials),
    onRefusal: options.onRefusal ?? (() => {}),
    serveHttp: async (...client) => (await import("./http-server.js")).serveHttp(services, ...client),
  };
  // A client keeps its place until all its work has ended, so hanging up does not let it pile up decisions.
  const clients = new Set<Socket>();
  const work = new Set<AbortController>();
  let isClosed = false;

  async function serve(client: Socket): Promise<void> {
    const life = new AbortController();
    work.add(life);
    clients.add(client);
    client.allowHalfOpen = true;
    client.setNoDelay(true).once("close", () => life.abort());
    try {
      const first = await within(headMs, client, readOpening(client, peekByte));
      if (first === SOCKS_VERSION) await serveSocks(services, client, life.signal);
      else await services.serveHttp(client, life.signal);
    } catch {
      // The client broke its protocol or left, and there is nobody to tell.
    } finally {
      client.destroy();
      clients.delete(client);
      work.delete(life);
    }
  }

  return {
    accept(socket) {
      socket.on("error", () => {});
      if (isClosed) socket.destroy();
      else if (clients.size < maxConnections) void serve(socket);
      else {
        socket.write(failureBytes(new EgressError(503, `A session may have ${maxConnections} connections open`)));
        socket.destroy();
      }
    },

    async fetch(url, { maxBytes, signal }) {
      if (isClosed) throw new Error(`Cannot fetch ${url}: the proxy is closed`);
      signal?.throwIfAborted();
      const life = new AbortController();
      const abort = () => life.abort(signal?.reason);
      const aborted = new Promise<never>((_, reject) => {
        life.signal.addEventListener("abort", () => reject(life.signal.reason));
      });
      work.add(life);
      signal?.addEventListener("abort", abort);
      try {
        const fetched = import("./fetch.js").then(({ fetchUrl }) => fetchUrl(services, url, maxBytes, life.signal));
        return await Promise.race([aborted, fetched]);
      } finally {
        signal?.removeEventListener("abort", abort);
        work.delete(life);
      }
    },

    async close() {
      isClosed = true;
      for (const life of work) life.abort(new Error("The proxy is closed"));
      await Promise.all([dialer.close(), ...[...clients].map((client) => whenClosed(client.destroy()))]);
    },
  };
}
