import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { finished, pipeline } from "node:stream/promises";
import type { Answer } from "./answer.js";
import { sendBody } from "./body.js";
import { EgressError, splitAuthority } from "./connection.js";
import { createForwarder, type Forwarder } from "./exchange.js";
import { describeFailure, failureBytes, formatHead, type Header, headersOf, tokens, without } from "./headers.js";
import { MAX_HEAD_BYTES, sendOff, whenClosed } from "./opening.js";
import { StaleConnection } from "./origin.js";
import { splice } from "./splice.js";
import { type Intercepted, openTunnel, type Services } from "./tunnel.js";

const MAX_PIPELINED = 32;

async function relayRequest(forwarder: Forwarder, request: IncomingMessage, response: ServerResponse): Promise<void> {
  let answer: Answer;
  try {
    answer = await forwarder.forward(request, false);
  } catch (error) {
    if (error instanceof StaleConnection) throw error;
    const { status, reason, headers, text } = describeFailure(error);
    // Waiting for the client to read keeps answers from piling up here.
    return finished(response.writeHead(status, reason, headers.flat()).end(text));
  }
  response.sendDate = false;
  response.writeHead(answer.status, answer.reason, answer.headers.flat());
  await sendBody(answer.body, response);
}

async function relayUpgrade(forwarder: Forwarder, request: IncomingMessage, client: Socket): Promise<void> {
  let answer: Answer;
  try {
    answer = await forwarder.forward(request, true);
  } catch (error) {
    return sendOff(client, error instanceof StaleConnection ? "" : failureBytes(error));
  }
  const { status, reason, headers, body, switched } = answer;
  const closing: Header[] = switched ? [] : [["Connection", "close"]];
  client.write(formatHead(`HTTP/1.1 ${status} ${reason}`, [...headers, ...closing]));
  if (switched) return splice(client, switched);
  await pipeline(body, client, { end: false });
  await sendOff(client, "");
}

/** After a switch to HTTP/2 no further request would be judged, and a server is free to ignore the offer. */
function maySwitch({ headers }: IncomingMessage): boolean {
  const hasBody = headers["transfer-encoding"] !== undefined || Number(headers["content-length"] ?? 0) > 0;
  return !hasBody && !tokens(headers.upgrade).some((protocol) => /^(h2|http\/|tls\/)/.test(protocol));
}

/** Serves one connection of proxy requests, or of requests inside `tunnel`. Resolves when nothing of it is left. */
export async function serveHttp(services: Services, client: Socket, signal: AbortSignal, tunnel?: Intercepted) {
  const forwarder = createForwarder(services, signal, tunnel);
  const server = createServer({ maxHeaderSize: MAX_HEAD_BYTES, insecureHTTPParser: false, requireHostHeader: false });
  // The size limit bounds their number, and a count limit would silently drop those that frame the body.
  server.maxHeadersCount = 0;
  server.keepAliveTimeout = 0;
  let queue = Promise.resolve();
  let waiting = 0;

  // The clock runs only while it is the client's turn.
  const clock = setTimeout(() => waiting === 0 && client.destroy(), services.headMs);

  function enqueue(work: () => Promise<void>): void {
    if (waiting >= MAX_PIPELINED) client.destroy();
    if (client.destroyed) return;
    waiting++;
    queue = queue
      .then(() => (client.destroyed ? undefined : work()))
      .catch(() => void client.destroy())
      .then(() => {
        waiting--;
        if (!client.destroyed) clock.refresh();
      });
  }

  /** The parser has let go of the socket; `head` is what it had read beyond the request. */
  function takeOver(head: Buffer, work: () => Promise<void>): void {
    client.pause().unshift(head);
    enqueue(work);
  }

  server.on("request", (request, response) =>
    enqueue(async () => {
      await relayRequest(forwarder, request, response);
      request.unpipe().resume();
    }),
  );
  server.on("connect", ({ url = "" }, _, head) =>
    takeOver(head, async () => {
      if (tunnel) return sendOff(client, failureBytes(new EgressError(400, "CONNECT is not served inside a tunnel")));
      forwarder.close();
      const { host, port = 0 } = splitAuthority(url);
      const established = "HTTP/1.1 200 Connection established\r\n\r\n";
      await openTunnel(services, client, signal, { host, port, established, failed: failureBytes });
    }),
  );
  server.on("upgrade", (request, _, head) =>
    takeOver(head, async () => {
      if (maySwitch(request)) return relayUpgrade(forwarder, request, client);
      const line = `${request.method} ${request.url} HTTP/${request.httpVersion}`;
      client.unshift(formatHead(line, without(headersOf(request), ["upgrade"])));
      listen();
    }),
  );

  function listen(): void {
    server.emit("connection", client);
    client.resume();
  }

  client.on("error", () => {});
  if (!client.destroyed) listen();
  await whenClosed(client);
  clearTimeout(clock);
  await queue;
  forwarder.close();
}
