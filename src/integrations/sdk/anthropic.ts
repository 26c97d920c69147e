import type { Session } from "../../gateway/session.js";
import { answer, answerUnusable, type HandlerOptions } from "./answer.js";
import { type ToolDefinition, toolDefinitions } from "./definitions.js";

/** A stream's input is parsed as far as it came, so half a command can look like a whole one. */
const CUT_SHORT = new Set(["max_tokens", "model_context_window_exceeded", "refusal", "schema_enforcement_failed"]);

export interface AnthropicTool {
  name: string;
  description: string;
  input_schema: ToolDefinition["inputSchema"];
}

export interface AnthropicToolResult {
  type: "tool_result";
  tool_use_id: string;
  content: string;
  is_error: boolean;
}

interface ToolUse {
  type: "tool_use";
  id: string;
  name: string;
  input: unknown;
}

const isToolUse = (block: { type: string }): block is ToolUse => block.type === "tool_use";

/** For `tools` in the Messages API. */
export function anthropicTools(): AnthropicTool[] {
  return toolDefinitions().map(({ inputSchema, ...tool }) => ({ ...tool, input_schema: inputSchema }));
}

/** Makes a message's calls, in order. The results are the content of the next user message. */
export async function handleAnthropic(
  session: Session,
  { content, stop_reason }: { content: readonly { type: string }[]; stop_reason?: string | null },
  options?: HandlerOptions,
): Promise<AnthropicToolResult[]> {
  const results: AnthropicToolResult[] = [];
  for (const use of content.filter(isToolUse)) {
    const { text, isError } =
      use === content.at(-1) && CUT_SHORT.has(stop_reason ?? "")
        ? await answerUnusable(session, use.name, `The message was cut short in this call (${stop_reason}).`)
        : await answer(session, use.name, use.input, options);
    results.push({ type: "tool_result", tool_use_id: use.id, content: text, is_error: isError });
  }
  return results;
}
