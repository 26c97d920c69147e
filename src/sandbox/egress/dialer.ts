import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import type { SecureContext } from "node:tls";
import { messageOf } from "./connection.js";
import { whenClosed, within } from "./opening.js";
import { systemRoots } from "./roots.js";
import { dial } from "./splice.js";

export const CONNECT_MS = 30_000;

const KEEP_ALIVE_MS = 60_000;

/** Makes every outgoing socket of one proxy, so that `close` finds them all. */
export interface Dialer {
  connect(address: string, port: number, signal: AbortSignal, ms?: number): Promise<Socket>;
  /** Starts TLS, and resolves only once the server has proved that it is `host`. */
  secure(socket: Socket, host: string, signal: AbortSignal): Promise<Socket>;
  close(): Promise<void>;
}

/** Waits for one step of setting up a socket, which does not outlive a failure. */
export async function establish(socket: Socket, step: Promise<unknown>, signal: AbortSignal, ms = CONNECT_MS) {
  const abort = () => socket.destroy(new Error("the request was cancelled"));
  if (signal.aborted) abort();
  signal.addEventListener("abort", abort);
  try {
    await within(ms, socket, step);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

export function createDialer(ca = ""): Dialer {
  const sockets = new Set<Socket>();
  let trust: Promise<SecureContext> | undefined;

  function track(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on("error", () => {}).once("close", () => sockets.delete(socket));
  }

  return {
    async connect(address, port, signal, ms) {
      signal.throwIfAborted();
      const socket = track(dial({ host: address, port }).setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS));
      return establish(socket, once(socket, "connect"), signal, ms);
    },

    async secure(plain, host, signal) {
      try {
        const tls = await import("node:tls");
        trust ??= systemRoots(process.env).then((roots) => tls.createSecureContext({ ca: `${roots}\n${ca}` }));
        const secureContext = await trust;
        if (!plain.readable) throw new Error("the connection closed early");
        const servername = isIP(host) ? undefined : host;
        // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch the check off.
        const socket = track(tls.connect({ socket: plain, host, servername, secureContext, rejectUnauthorized: true }));
        const closed = whenClosed(socket).then(() => Promise.reject(new Error("the connection closed early")));
        return await establish(socket, Promise.race([once(socket, "secureConnect"), closed]), signal);
      } catch (error) {
        plain.destroy();
        throw new Error(`TLS with ${host} failed: ${messageOf(error)}`, { cause: error });
      }
    },

    async close() {
      await Promise.all([...sockets].map((socket) => whenClosed(socket.destroy())));
    },
  };
}
