import type { ContentBlock, Tool as Definition } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod/mini";
import type { CallResult } from "../../../gateway/perform.js";
import type { Session } from "../../../gateway/session.js";
import type { ToolCall } from "../../../tools/call.js";
import type { Outcome, Tool, ToolContext } from "../../../tools/tool.js";
import type { ServerEntry } from "./configuration.js";
import { relay } from "./content.js";
import { factsOf, requestOf } from "./facts.js";
import { NotSent, type Upstream } from "./upstream.js";

export interface Forwarded extends CallResult {
  attachments?: ContentBlock[];
  notSent?: boolean;
}

export interface Target {
  server: ServerEntry;
  /** The tool as it is now. Throws, in words for the model, if it cannot be called. */
  resolve(): { tool: Definition; upstream: Upstream };
}

/** Makes a call of another server's tool through the session's pipeline. */
export async function forward(
  session: Session,
  call: ToolCall,
  target: Target,
  signal: AbortSignal,
): Promise<Forwarded> {
  const { server, resolve } = target;
  const isLocal = "argv" in server;
  const extra: Pick<Forwarded, "attachments" | "notSent"> = {};
  const { tool, input } = call;

  async function run(context: ToolContext): Promise<Outcome> {
    const {
      tool: { name },
      upstream,
    } = resolve();
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), context.maxTimeMs);
    const cancel = (): void => stop.abort();
    context.signal.addEventListener("abort", cancel);
    try {
      context.signal.throwIfAborted();
      const result = await upstream.call({ name, arguments: input }, stop.signal);
      extra.attachments = relay(result, context);
      return { isError: Boolean(result.isError) };
    } catch (error) {
      extra.notSent = error instanceof NotSent;
      if (stop.signal.aborted && !context.signal.aborted) return { isError: true, limit: "time" };
      throw error;
    } finally {
      clearTimeout(timer);
      context.signal.removeEventListener("abort", cancel);
    }
  }

  const definition: Tool = {
    name: tool,
    description: "A tool of another server.",
    schema: z.custom<Record<string, unknown>>(),
    apart: isLocal ? server.name : undefined,
    analyze: (_, where) => factsOf(resolve().tool, input, { ...where, cwd: isLocal ? server.cwd : session.workspace }),
    recast: (_, facts) => ({
      tool,
      request: requestOf(input, facts),
      mcp: { server: server.name, tool: resolve().tool.name },
    }),
    // As around any call, the sandbox gets its masks up to date before, and is looked over after.
    run: (_, context) => (isLocal ? context.sandbox(() => run(context)) : run(context)),
  };
  return { ...(await session.call(call, { definition, signal })), ...extra };
}
