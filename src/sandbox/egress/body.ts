import { IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import { whenClosed } from "./opening.js";
import { DialedSocket } from "./splice.js";

/** From this size on, going around the parser saves more than a new connection to the server costs. */
const LARGE_BODY = 8 * 2 ** 20;

/** Copies from socket to socket, as a tunnel does. The parser misses those bytes, so the server's socket is spent. */
async function copyAround(body: IncomingMessage, server: DialedSocket, response: ServerResponse, client: Socket) {
  let left = Number(body.headers["content-length"]);
  // Reading the socket feeds the parser, which fills the body. Only a fraction of a large body can be there.
  while (body.readableLength > 0 || server.readableLength > 0) {
    const chunk: Buffer | null = body.read();
    if (chunk) response.write(chunk);
    else server.read();
    left -= chunk?.length ?? 0;
  }
  server.divert(client, left, () => response.end());
  await whenClosed(server);
  if (!response.writableEnded) throw new Error("the body broke off");
  await finished(response);
}

/** Sends the body after a head that has been written. Rejects unless the client gets all of it. */
export function sendBody(body: Readable, response: ServerResponse): Promise<void> {
  const isLarge =
    body instanceof IncomingMessage && !body.complete && Number(body.headers["content-length"]) >= LARGE_BODY;
  // The head of a stream of events must not wait for the first of them.
  if (body.readableLength === 0) response.flushHeaders();
  return isLarge && body.socket instanceof DialedSocket && response.socket
    ? copyAround(body, body.socket, response, response.socket)
    : pipeline(body, response);
}
