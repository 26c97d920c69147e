import { Agent, type ClientRequest, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { defaultPort, EgressError, type Endpoint, formatAuthority } from "./connection.js";
import type { Header } from "./headers.js";
import { MAX_HEAD_BYTES } from "./opening.js";
import type { Route } from "./router.js";
import type { Target } from "./target.js";
import type { Services } from "./tunnel.js";
import { loginHeaders } from "./upstream.js";

/** A server may drop a connection that has said nothing while a person was deciding. */
const UNUSED_SOCKET_MS = 3000;

/** Sends HTTP requests along one judged route, keeping the connection alive between them. */
export interface Origin {
  endpoint: Endpoint;
  secure: boolean;
  route: Route;
  send(method: string, resource: string, headers: Header[]): ClientRequest;
  close(): void;
}

/** A kept-alive connection to the server broke before any answer. The client knows whether it is safe to retry. */
export class StaleConnection extends Error {}

type Place = Pick<Origin, "endpoint" | "secure" | "route">;

export function createOrigin({ dialer }: Services, { endpoint, secure, route }: Place, signal: AbortSignal): Origin {
  const authority = formatAuthority(endpoint, defaultPort(secure));
  let freshUntil = performance.now() + UNUSED_SOCKET_MS;

  async function connect(): Promise<Socket> {
    const isFresh = performance.now() < freshUntil && route.socket.readable;
    freshUntil = 0;
    if (!isFresh) route.socket.destroy();
    const socket = isFresh ? route.socket : await route.reconnect();
    socket.allowHalfOpen = false;
    return secure ? dialer.secure(socket, endpoint.host, signal) : socket;
  }

  const agent = Object.assign(new Agent({ keepAlive: true, maxFreeSockets: 1 }), {
    createConnection(_: unknown, done: (error: unknown, socket?: Socket) => void): void {
      connect().then((socket) => done(null, socket), done);
    },
  });

  return {
    endpoint,
    secure,
    route,
    send: (method, resource, headers) =>
      request({
        agent,
        method,
        path: route.via ? `http://${authority}${resource}` : resource,
        headers: [["Host", authority], ...headers, ...loginHeaders(route.via)].flat(),
        maxHeaderSize: MAX_HEAD_BYTES,
        insecureHTTPParser: false,
        signal,
      }),
    close() {
      agent.destroy();
      route.socket.destroy();
    },
  };
}

/** Judges a request and connects for it. */
export async function openOrigin(services: Services, target: Target, method: string, signal: AbortSignal) {
  const { endpoint, secure, path } = target;
  const route = await services.router.open({ ...endpoint, method, path }, secure ? "tunnel" : "plain", signal);
  return createOrigin(services, { endpoint, secure, route }, signal);
}

/** The head of the answer. `switched` is the server's socket if it has switched protocols. */
export function answerTo(outgoing: ClientRequest, { endpoint, route }: Origin) {
  return new Promise<{ response: IncomingMessage; switched?: Socket }>((resolve, reject) => {
    const fail = (cause: string) => {
      reject(new EgressError(502, `The request to ${formatAuthority(endpoint)} failed: ${cause}`));
      outgoing.destroy();
    };
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      if (outgoing.reusedSocket && error.code === "ECONNRESET") reject(new StaleConnection(error.message));
      else fail(error.message);
    });
    outgoing.on("response", (response) => {
      if (route.via && response.statusCode === 407) fail("the upstream proxy answered 407 to its login");
      else if ((response.statusCode ?? 0) < 200) fail("the status is not valid");
      else resolve({ response });
    });
    outgoing.on("upgrade", (response, switched, head) => {
      switched.unshift(head);
      resolve({ response, switched });
    });
  });
}
