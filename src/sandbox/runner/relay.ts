import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { dial, splice } from "../egress/splice.js";
import { INSIDE, PROXY_PORT } from "../frames.js";

const PROXY_SOCKET = `${INSIDE}/proxy.sock`;

async function listen(port: number, serve: (client: Socket) => void): Promise<Server> {
  const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, serve);
  // The loopback is the only interface here, and with no address to read, Node does not load its resolver.
  await once(server.listen(port), "listening");
  return server;
}

/** Where a descriptor can be passed out, the gateway accepts on this socket itself, and no byte is relayed. */
async function handOver(server: Server): Promise<void> {
  if (!process.send) return;
  process.send("proxy", server);
  await once(process, "message");
  server.close();
  // The gateway does not check what comes over this channel, so it must be shut before any command runs.
  process.disconnect();
  await once(process, "disconnect");
}

/** Asks the proxy for the host's own port on behalf of a client that knows of no proxy. */
function forward(client: Socket, port: number): void {
  const proxy = dial({ path: PROXY_SOCKET });
  const fail = (): void => void [client.destroy(), proxy.destroy()];
  let head = Buffer.alloc(0);
  client.on("error", fail);
  proxy.on("error", fail).on("end", fail);
  proxy.write(`CONNECT 127.0.0.1:${port} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n\r\n`);
  proxy.on("data", function onHead(chunk: Buffer) {
    head = Buffer.concat([head, chunk]);
    const end = head.indexOf("\r\n\r\n");
    if (end < 0) return;
    proxy.off("data", onHead).off("end", fail).pause();
    if (!head.toString("latin1").startsWith("HTTP/1.1 200")) return fail();
    client.write(head.subarray(end + 4));
    void splice(client, proxy);
  });
}

/** The sandbox has no network but its loopback, where these ports lead to the session's proxy. */
export async function startRelay(forwarded: readonly number[]): Promise<void> {
  await Promise.all([
    listen(PROXY_PORT, (client) => void splice(client, dial({ path: PROXY_SOCKET }))).then(handOver),
    ...forwarded.map((port) => listen(port, (client) => forward(client, port))),
  ]);
}

/** Joins a client of a published port, which waits on the host under this token, to the server inside. */
export async function callBack(port: number, token: string): Promise<void> {
  // A server that listens on "localhost" may have either address.
  const server = dial({ host: "localhost", port, autoSelectFamily: true });
  await once(server, "connect");
  const host = dial({ path: `${INSIDE}/publish.sock` });
  host.write(token);
  void splice(host, server);
}
