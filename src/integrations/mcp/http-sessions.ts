import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CancelledNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { MAX_MESSAGE_BYTES } from "./lines.js";
import type { Service } from "./service.js";

export interface SessionLimits {
  maxSessions: number;
  /** A session ends when its client has had no request or stream open for this long. */
  idleMs: number;
}

interface Held {
  transport: StreamableHTTPServerTransport;
  open: number;
  expiry?: NodeJS.Timeout;
}

export function refuse(response: ServerResponse, status: number, message: string, headers = {}): void {
  const body = JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } });
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(body);
}

/** Hands each request to its session's transport. Only a valid `initialize` opens a session. */
export function createSessions(
  service: Service,
  { maxSessions, idleMs }: SessionLimits,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  // In the order of their last use.
  const sessions = new Map<string, Held>();
  const full = `all ${maxSessions} sessions are in use`;
  const longestIdle = (): Held | undefined => [...sessions.values()].find(({ open }) => open === 0);
  const hasRoom = (): boolean => sessions.size < maxSessions || longestIdle() !== undefined;

  function create(): Held {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize: MAX_MESSAGE_BYTES,
      async onsessioninitialized(id) {
        if (!hasRoom()) throw new Error(full);
        // Most clients leave without a word.
        if (sessions.size >= maxSessions) void longestIdle()?.transport.close();
        sessions.set(id, held);
        await service.serve(transport).catch(async (error) => {
          await transport.close();
          throw error;
        });
      },
    });
    const held: Held = { transport, open: 0 };
    transport.onclose = () => {
      clearTimeout(held.expiry);
      sessions.delete(transport.sessionId ?? "");
    };
    // A cancelled request gets no answer, and nothing else would end its stream.
    transport.onmessage = (message) => {
      const id = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
      if (id !== undefined) transport.closeSSEStream(id);
    };
    return held;
  }

  function release(held: Held): void {
    const id = held.transport.sessionId ?? "";
    if (--held.open > 0 || !sessions.delete(id)) return;
    sessions.set(id, held);
    held.expiry = setTimeout(() => held.transport.close(), Math.min(idleMs, 2 ** 31 - 1)).unref();
  }

  return async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (id === undefined && !hasRoom()) return refuse(response, 503, full);
    const held = id === undefined ? create() : sessions.get(String(id));
    if (!held) return refuse(response, 404, "there is no such session; initialize a new one");
    held.open++;
    clearTimeout(held.expiry);
    response.once("close", () => release(held));
    await held.transport.handleRequest(request, response);
  };
}
