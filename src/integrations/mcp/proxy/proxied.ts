import { isDeepStrictEqual } from "node:util";
import type { Tool as Definition } from "@modelcontextprotocol/sdk/types.js";
import type { Session } from "../../../gateway/session.js";
import { InvalidCall, type ToolCall } from "../../../tools/call.js";
import type { ServerEntry } from "./configuration.js";
import { type Forwarded, forward, type Target } from "./forward.js";
import type { Pins } from "./pins.js";
import { connect, type Upstream } from "./upstream.js";

export interface ProxyOptions {
  session: Session;
  pins: Pins;
  report(message: string): void;
  /** What `tools` gives has changed. */
  onChange(): void;
}

/** Another server, as one session sees it. It is started again whenever it is needed and has ended. */
export interface Proxied {
  /** What the names of its tools begin with. */
  prefix: string;
  /** Starts it if need be, and learns its tools. A failure is reported, never thrown. */
  refresh(): Promise<void>;
  /** The approved tools, under the names that the client knows. */
  tools(): Definition[];
  call(call: ToolCall, signal: AbortSignal): Promise<Forwarded>;
  close(): Promise<void>;
}

/** All that is passed on of a tool, and so all that is pinned. */
function essenceOf({ name, title, description, inputSchema, annotations }: Definition): Definition {
  return { name, title, description, inputSchema, annotations };
}

export function createProxied(server: ServerEntry, { session, pins, report, onChange }: ProxyOptions): Proxied {
  const prefix = `mcp__${server.name}__`;
  let upstream: Upstream | undefined;
  let [offered, approved] = [new Map<string, Definition>(), new Map<string, Definition>()];
  let [latest, next]: [Promise<void>, Promise<void> | undefined] = [Promise.resolve(), undefined];
  let failure = "it has not started";
  let isClosed = false;

  function take(tools: Definition[]): void {
    pins.offer(server.name, tools);
    const before = { offered, approved };
    // The models' APIs take no other characters in a name.
    offered = new Map(tools.map((tool) => [prefix + tool.name.replace(/[^\w-]/g, "_"), tool]));
    approved = new Map([...offered].filter(([, tool]) => pins.isApproved(server.name, tool)));
    const held = offered.size - approved.size;
    if (!isDeepStrictEqual(before.approved, approved)) onChange();
    if (isDeepStrictEqual(before.offered, offered)) return;
    if (offered.size < tools.length) report(`${server.name} has tools that share a name; only the last is offered`);
    if (held > 0)
      report(`${held} of ${server.name}'s tools are new or changed, and withheld: see \`gvagent mcp changes\``);
  }

  async function learn(): Promise<void> {
    next = undefined;
    try {
      if (!isClosed && !upstream?.isOpen()) upstream = await connect(session, server, () => void refresh());
      if (upstream?.isOpen()) take(session.redact((await upstream.list()).map(essenceOf)));
    } catch (error) {
      // A server whose tools could not be checked gets no call.
      await upstream?.close();
      upstream = undefined;
      failure = session.redact((error as Error).message);
      if (!isClosed) report(`the MCP server ${server.name} is not available: ${failure}`);
    }
  }

  /** One at a time, and those that wait are one. */
  function refresh(): Promise<void> {
    next ??= latest.then(learn);
    latest = next;
    return next;
  }

  function resolve(name: string): ReturnType<Target["resolve"]> {
    const tool = approved.get(name);
    if (!upstream) throw new InvalidCall(`the MCP server ${server.name} is not available: ${failure}`);
    if (tool) return { tool, upstream };
    if (!offered.has(name)) throw new InvalidCall(`there is no tool named ${name}`);
    throw new InvalidCall(
      `the definition of ${name} has changed, and needs approval again. The user can see it with \`gvagent mcp changes\``,
    );
  }

  async function attempt(call: ToolCall, signal: AbortSignal): Promise<Forwarded> {
    await latest;
    if (!upstream?.isOpen() || !approved.has(call.tool)) await refresh();
    return forward(session, call, { server, resolve: () => resolve(call.tool) }, signal);
  }

  return {
    prefix,
    refresh,
    tools: () => Array.from(approved, ([name, tool]) => ({ ...tool, name })),
    async call(call, signal) {
      const result = await attempt(call, signal);
      return result.notSent ? attempt(call, signal) : result;
    },
    async close() {
      isClosed = true;
      await upstream?.close();
    },
  };
}
