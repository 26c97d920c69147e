import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolRequest,
  type CallToolResult,
  CallToolResultSchema,
  type Tool as Definition,
  ListToolsResultSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { Session } from "../../../gateway/session.js";
import { RunnerError } from "../../../sandbox/link.js";
import { VERSION } from "../../../version.js";
import { NO_TIMEOUT } from "../elicitation.js";
import type { ServerEntry } from "./configuration.js";
import { type Channel, startLocal } from "./local.js";
import { reachRemote } from "./remote.js";

/** Long enough for a package runner to download the server, or for a person to approve its host. */
const START_MS = 300_000;
const LEAVE_MS = 1000;
const MAX_PAGES = 100;

/** The call did not reach the server, so it is safe to make again. */
export class NotSent extends RunnerError {}

/** One run of a server. */
export interface Upstream {
  isOpen(): boolean;
  list(): Promise<Definition[]>;
  call(params: CallToolRequest["params"], signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

export async function connect(session: Session, server: ServerEntry, onListChanged: () => void): Promise<Upstream> {
  const channel: Channel = "url" in server ? reachRemote(session, server) : await startLocal(session, server);
  // It declares no capability, so the server cannot ask anything of the model or of the user.
  const client = new Client({ name: "gvagent", version: VERSION });
  const isOpen = (): boolean => client.transport !== undefined;
  const explain = (error: Error): never => {
    throw new RunnerError(channel.cause ?? error.message);
  };
  client.setNotificationHandler(ToolListChangedNotificationSchema, onListChanged);
  if (channel.cause) throw new Error(channel.cause);
  await client.connect(channel.transport, { timeout: START_MS }).catch(explain);

  return {
    isOpen,
    async list() {
      const tools: Definition[] = [];
      let cursor: string | undefined;
      for (let page = 0; client.getServerCapabilities()?.tools && (page === 0 || cursor); page++) {
        if (page === MAX_PAGES) throw new Error(`its list of tools is longer than ${MAX_PAGES} pages`);
        const result = await client
          .request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema)
          .catch(explain);
        tools.push(...result.tools);
        cursor = result.nextCursor;
      }
      return tools;
    },
    async call(params, signal) {
      if (!isOpen()) throw new NotSent("the server had ended, so nothing ran");
      try {
        return await client.request({ method: "tools/call", params }, CallToolResultSchema, {
          signal,
          timeout: NO_TIMEOUT,
        });
      } catch (error) {
        if (!(error instanceof StreamableHTTPError && error.code === 404)) return explain(error as Error);
        await client.close();
        throw new NotSent("the server had forgotten this session, so nothing ran");
      }
    },
    async close() {
      if (isOpen()) await Promise.race([channel.leave?.().catch(() => {}), delay(LEAVE_MS, undefined, { ref: false })]);
      await client.close();
    },
  };
}
