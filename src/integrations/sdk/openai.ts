import type { Session } from "../../gateway/session.js";
import { answerJson, type HandlerOptions } from "./answer.js";
import { toolDefinitions } from "./definitions.js";

export interface OpenAIFunction {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
  /** Strict mode has no optional fields. The gateway checks every input itself. */
  strict: false;
}

export interface OpenAIResponsesResult {
  type: "function_call_output";
  call_id: string;
  output: string;
}

export interface OpenAIChatResult {
  role: "tool";
  tool_call_id: string;
  content: string;
}

interface Invocation {
  name: string;
  arguments: string;
}

const isFunctionCall = (item: { type: string }): item is Invocation & { type: "function_call"; call_id: string } =>
  item.type === "function_call";

function functions(): OpenAIFunction[] {
  return toolDefinitions().map(({ inputSchema, ...tool }) => ({ ...tool, parameters: inputSchema, strict: false }));
}

/** For `tools` in the Responses API. */
export function openaiResponsesTools(): (OpenAIFunction & { type: "function" })[] {
  return functions().map((each) => ({ type: "function", ...each }));
}

/** For `tools` in the Chat Completions API. */
export function openaiChatTools(): { type: "function"; function: OpenAIFunction }[] {
  return functions().map((each) => ({ type: "function", function: each }));
}

/** Makes a response's function calls, in order. The results are items of the next request's `input`. */
export async function handleOpenAIResponses(
  session: Session,
  { output }: { output: readonly { type: string }[] },
  options?: HandlerOptions,
): Promise<OpenAIResponsesResult[]> {
  const results: OpenAIResponsesResult[] = [];
  for (const { name, arguments: json, call_id } of output.filter(isFunctionCall)) {
    const { text } = await answerJson(session, name, json, options);
    results.push({ type: "function_call_output", call_id, output: text });
  }
  return results;
}

/** Makes the function calls of a choice's message, in order. The results are the next messages. */
export async function handleOpenAIChat(
  session: Session,
  { tool_calls }: { tool_calls?: readonly { id: string; function?: Invocation }[] | null },
  options?: HandlerOptions,
): Promise<OpenAIChatResult[]> {
  const results: OpenAIChatResult[] = [];
  for (const { id, function: called } of tool_calls ?? []) {
    if (!called) continue;
    const { text } = await answerJson(session, called.name, called.arguments, options);
    results.push({ role: "tool", tool_call_id: id, content: text });
  }
  return results;
}
