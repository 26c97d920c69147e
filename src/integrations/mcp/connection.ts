import { setTimeout as delay } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolRequest,
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import type { Answer } from "../../gateway/approvals.js";
import type { Session } from "../../gateway/session.js";
import { VERSION } from "../../version.js";
import { toolDefinitions } from "../sdk/definitions.js";
import { resultText } from "../sdk/result-text.js";
import { elicit } from "./elicitation.js";
import type { ServerEntry } from "./proxy/configuration.js";
import type { Forwarded } from "./proxy/forward.js";
import type { Pins } from "./proxy/pins.js";
import { createProxied } from "./proxy/proxied.js";

const PROGRESS_MS = 1000;
/** Clients give up on a server whose list is slow, so the tools of a slower one are announced when they come. */
const LIST_WAIT_MS = 8000;
/** With the SDK's own schema, bad parameters are answered as an internal error. With this one, as what they are. */
const ANY_CALL = CallToolRequestSchema.pick({ method: true }).loose();

export interface ConnectionOptions {
  servers: readonly ServerEntry[];
  pins: Pins;
  report(message: string): void;
}

/** One MCP client and its session, which ends when the transport closes. */
export interface Connection {
  ask(text: string, signal: AbortSignal): Promise<Answer>;
  /** Resolves when the requests that are now in hand have been answered. */
  answered(): Promise<unknown>;
  close(): Promise<void>;
  ended: Promise<void>;
}

export async function openConnection(
  session: Session,
  transport: Transport,
  options: ConnectionOptions,
): Promise<Connection> {
  const { servers, pins, report } = options;
  const instructions = `These tools work in a sandbox, under a policy. The workspace is ${session.workspace}.`;
  const capabilities = { tools: { listChanged: true } };
  const server = new Server({ name: "gvagent", version: VERSION }, { capabilities, instructions });
  const inHand = new Map<RequestId, Promise<unknown>>();
  let hasListed = false;
  const onChange = (): void => void (hasListed && server.sendToolListChanged().catch(() => {}));
  const proxied = servers.map((entry) => createProxied(entry, { session, pins, report, onChange }));

  function track<T>(id: RequestId, work: Promise<T>): Promise<T> {
    inHand.set(id, work);
    return work.finally(() => inHand.delete(id));
  }

  server.setRequestHandler(ListToolsRequestSchema, async (_, { requestId }) => {
    const refreshed = Promise.all(proxied.map((each) => each.refresh()));
    await track(requestId, Promise.race([refreshed, delay(LIST_WAIT_MS, undefined, { ref: false })]));
    hasListed = true;
    return { tools: [...toolDefinitions(), ...proxied.flatMap((each) => each.tools())] };
  });

  server.setRequestHandler(ANY_CALL, async (request, { requestId, signal, sendNotification }) => {
    const { name: tool, arguments: input = {}, _meta: { progressToken } = {} } = (request as CallToolRequest).params;
    let progress = 0;
    const beat = (token: RequestId): void => {
      const params = { progressToken: token, progress: ++progress, message: `${tool}: ${progress} s` };
      sendNotification({ method: "notifications/progress", params }).catch(() => {});
    };
    const pulse = progressToken === undefined ? undefined : setInterval(beat, PROGRESS_MS, progressToken);
    const owner = proxied.find(({ prefix }) => tool.startsWith(prefix));
    const running = owner?.call({ tool, input }, signal) ?? session.call({ tool, input }, { signal });
    const result = await track<Forwarded>(requestId, running).finally(() => clearInterval(pulse));
    const { attachments = [], isError } = result;
    return { content: [{ type: "text", text: resultText(result) }, ...attachments], isError };
  });

  // If the sandbox cannot start, the first call says why.
  server.oninitialized = () => void session.start().catch(() => {});
  const ended = new Promise<void>((resolve) => {
    server.onclose = resolve;
  })
    .then(async () => {
      await Promise.allSettled(proxied.map((each) => each.close()));
      for (const note of await session.close()) report(note);
    })
    .catch((error) => report(error.message));
  await server.connect(transport);

  return {
    ask: (text, signal) => elicit(server, text, { signal, relatedRequestId: [...inHand.keys()].at(-1) }),
    answered: () => Promise.allSettled(inHand.values()),
    close: () => server.close().then(() => ended),
    ended,
  };
}
