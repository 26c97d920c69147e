export type { CommandFact, Facts, FileFact, NetworkFact, UnknownFact } from "./analysis/facts.js";
export type { Answer, OnAsk, Question } from "./gateway/approvals.js";
export { createGateway, type Gateway, type GatewayOptions } from "./gateway/gateway.js";
export type { CallOptions, CallResult } from "./gateway/perform.js";
export type { SandboxOption } from "./gateway/sandbox-choice.js";
export type { Session } from "./gateway/session.js";
export type { SessionOptions } from "./gateway/session-core.js";
export type { HandlerOptions } from "./integrations/sdk/answer.js";
export {
  type AnthropicTool,
  type AnthropicToolResult,
  anthropicTools,
  handleAnthropic,
} from "./integrations/sdk/anthropic.js";
export { type ToolDefinition, toolDefinitions } from "./integrations/sdk/definitions.js";
export {
  handleOpenAIChat,
  handleOpenAIResponses,
  type OpenAIChatResult,
  type OpenAIFunction,
  type OpenAIResponsesResult,
  openaiChatTools,
  openaiResponsesTools,
} from "./integrations/sdk/openai.js";
export type { Decision, Effect, Reason } from "./policy/decision.js";
export type { ToolCall } from "./tools/call.js";
