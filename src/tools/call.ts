import type * as z from "zod/mini";
import type { Tool } from "./tool.js";

export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
}

/** A call that fits its tool's schema. It is a copy: what the caller does to the original changes nothing. */
export interface ParsedCall extends ToolCall {
  /** Absent for a tool that only a policy knows of. */
  definition?: Tool;
}

export class InvalidCall extends Error {}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function faultOf(issue: z.core.$ZodIssue, input: Record<string, unknown>): string {
  const field = issue.path.join(".");
  if (issue.code === "unrecognized_keys")
    return `there is no field ${issue.keys.map((key) => JSON.stringify(key)).join(" or ")}`;
  if (input[field] === undefined) return `"${field}" is missing`;
  if (issue.code === "invalid_value") return `"${field}" must be one of ${issue.values.join(", ")}`;
  return `"${field}" ${issue.code === "invalid_type" ? `must be of the type ${issue.expected}` : issue.message}`;
}

export function parseCall(call: unknown, tools: readonly Tool[]): ParsedCall {
  if (!isRecord(call) || typeof call.tool !== "string") throw new InvalidCall('a call needs "tool", a string');
  const { tool, input } = call;
  if (!isRecord(input)) throw new InvalidCall('a call needs "input", an object');
  const definition = tools.find(({ name }) => name === tool);
  if (!definition) return { tool, input: JSON.parse(JSON.stringify(input)) };
  const result = definition.schema.safeParse(input);
  if (result.success) return { tool, input: result.data, definition };
  throw new InvalidCall(`${tool}: ${result.error.issues.map((issue) => faultOf(issue, input)).join("; ")}`);
}
