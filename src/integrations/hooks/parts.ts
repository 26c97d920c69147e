import type { Access } from "../../analysis/facts.js";
import type { ToolCall } from "../../tools/call.js";

/** A client's call, or one piece of it, as a call of ours. */
export interface Part extends ToolCall {
  /** Relative to the event's working directory. */
  cwd?: string;
  /** What it does to files beyond what our tool of that name does. */
  also?: { path: string; access: Access }[];
  mcp?: { server: string; tool: string };
}

export type Input = Record<string, unknown>;

/** How each of a client's tools becomes ours. A name alone keeps the input as it is. */
export type ToolMap = Record<string, string | ((input: Input) => Part | Part[])>;

export function textIn(input: Input, field: string): string {
  const value = input[field];
  if (typeof value !== "string") throw new Error(`the call's "${field}" is not text`);
  return value;
}

export function optionalTextIn(input: Input, field: string): string | undefined {
  return input[field] ? textIn(input, field) : undefined;
}

export const bash = (input: Input): Part => ({ tool: "Bash", input: { command: input.command } });

export const read = (file_path: unknown): Part => ({ tool: "Read", input: { file_path } });

export const write = (file_path: unknown, content: unknown): Part => ({ tool: "Write", input: { file_path, content } });

/** An edit that replaces nothing creates the file. */
export function edit(file_path: unknown, old_string: unknown, new_string: unknown): Part {
  return old_string ? { tool: "Edit", input: { file_path, old_string, new_string } } : write(file_path, new_string);
}

export function glob(pattern: unknown, path: string | undefined): Part {
  return { tool: "Glob", input: { pattern, path } };
}

/** The client's search does not know of denied files, so a filter that singles them out counts as reading them. */
export function grep(pattern: unknown, path: string | undefined, filter: string | undefined): Part {
  const filters = (filter ?? "").split(/[\s,]+/).filter((each) => each && !each.startsWith("!"));
  const also = filters.map((each) => ({ path: `${path ?? "."}/${each}`, access: "read" as const }));
  return { tool: "Grep", input: { pattern, path, glob: filter }, also };
}

export const webFetch = (url: unknown): Part => ({ tool: "WebFetch", input: { url } });

/** Entries for tools that all amount to one of ours. */
export function allAs(tool: string, names: string): ToolMap {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, tool]));
}
