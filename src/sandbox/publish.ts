import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { splice } from "./egress/splice.js";

const MAX_CONNECTIONS = 256;
const CALL_BACK_MS = 10_000;
const TOKEN_BYTES = 36;

export interface Publisher {
  /** Makes a port of the sandbox reachable on the host's loopback: under the same number if that is free. */
  publish(port: number): Promise<number>;
  close(): void;
}

/** Nothing can connect into the sandbox, so for each client `callBack` has the runner connect out, with a token. */
export function createPublisher(
  shared: string,
  callBack: (port: number, token: string) => Promise<unknown>,
): Publisher {
  const waiting = new Map<string, Socket>();
  const sockets = new Set<Socket>();
  const published = new Map<number, Promise<number>>();
  const servers: Server[] = [];

  function listener(onSocket: (socket: Socket) => void): Server {
    const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, (socket) => {
      sockets.add(socket);
      socket.on("error", () => {}).once("close", () => sockets.delete(socket));
      onSocket(socket.setTimeout(CALL_BACK_MS, () => socket.timeout === CALL_BACK_MS && socket.destroy()));
    });
    server.maxConnections = MAX_CONNECTIONS;
    servers.push(server.on("error", () => {}));
    return server;
  }

  listener((inner) =>
    inner.on("readable", function onToken() {
      const token = inner.read(TOKEN_BYTES)?.toString();
      if (token === undefined) return;
      const client = waiting.get(token);
      waiting.delete(token);
      inner.off("readable", onToken);
      if (client) void splice(client.setTimeout(0), inner.setTimeout(0));
      else inner.destroy();
    }),
  ).listen(join(shared, "publish.sock"));

  async function open(port: number): Promise<number> {
    const server = listener((client) => {
      const token = randomUUID();
      waiting.set(
        token,
        client.once("close", () => waiting.delete(token)),
      );
      callBack(port, token).catch(() => client.destroy());
    });
    const listen = (on: number): Promise<unknown> => once(server.listen(on, "127.0.0.1"), "listening");
    await listen(port).catch(() => listen(0));
    return (server.address() as AddressInfo).port;
  }

  return {
    publish(port) {
      const opened = published.get(port) ?? open(port);
      published.set(port, opened);
      return opened;
    },
    close() {
      for (const server of servers) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
