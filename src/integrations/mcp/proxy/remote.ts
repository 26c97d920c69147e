import { type IncomingMessage, request } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Session } from "../../../gateway/session.js";
import { MAX_MESSAGE_BYTES, TOO_LARGE } from "../lines.js";
import type { RemoteServer } from "./configuration.js";
import type { Channel } from "./local.js";

const BODILESS = new Set([204, 205, 304]);

/** One request through the session's proxy, which judges it, resolves the name and speaks TLS. */
async function send(
  session: Session,
  url: URL,
  { method, headers, body, signal }: RequestInit,
): Promise<IncomingMessage> {
  const connection = await session.connect();
  return new Promise((resolve, reject) => {
    const options = {
      method,
      path: url.href,
      headers: { ...Object.fromEntries(new Headers(headers)), host: url.host },
      signal: signal ?? undefined,
      createConnection: () => connection,
    };
    request(options, (response) => resolve(response.once("close", () => connection.destroy())))
      .on("error", reject)
      .end(body ?? undefined);
  });
}

/** `onBreak` hears of a body that is cut short or too large, but not of one that its reader gives up. */
function bodyOf(response: IncomingMessage, onBreak: (cause: string) => void): ReadableStream<Uint8Array> {
  const chunks = response[Symbol.asyncIterator]();
  let [size, isCancelled] = [0, false];
  return new ReadableStream({
    async pull(controller) {
      try {
        const { done, value } = await chunks.next();
        size += value?.length ?? 0;
        if (size > MAX_MESSAGE_BYTES) throw new Error(TOO_LARGE);
        if (done) controller.close();
        else controller.enqueue(value);
      } catch (error) {
        response.destroy();
        if (!isCancelled) onBreak(`its answer broke off: ${(error as Error).message}`);
        throw error;
      }
    },
    cancel() {
      isCancelled = true;
      response.destroy();
    },
  });
}

export function reachRemote(session: Session, { url, headers }: RemoteServer): Channel {
  /** The SDK only reports a broken answer, and its request would wait for ever. */
  function fail(cause: string): void {
    channel.cause ??= cause;
    void transport.close();
  }

  async function fetch(target: string | URL, init: RequestInit = {}): Promise<Response> {
    const response = await send(session, new URL(target), init);
    const { statusCode: status = 502, statusMessage: statusText, headersDistinct } = response;
    const fields = Object.entries(headersDistinct).map(([name, values]): [string, string] => [name, `${values}`]);
    const body = bodyOf(response, (cause) => init.method === "POST" && fail(cause));
    if (BODILESS.has(status)) await body.cancel();
    return new Response(BODILESS.has(status) ? null : body, { status, statusText, headers: fields });
  }

  const transport = new StreamableHTTPClientTransport(url, { fetch, requestInit: { headers } });
  const channel: Channel = { transport, leave: () => transport.terminateSession() };
  return channel;
}
