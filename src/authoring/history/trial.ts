import { readFileSync } from "node:fs";
import type { ProgramTable } from "../../analysis/programs/program-table.js";
import { createEngine, type Engine } from "../../policy/engine.js";
import type { Guardrails } from "../../policy/guardrails.js";
import { lower } from "../../policy/lower.js";
import { shippedFile } from "../../policy/source.js";

/** The name of a list of patterns, such as `commands.allow`. */
export type ListName = `${"filesystem" | "commands" | "network" | "tools"}.${string}`;

export type Lists = Partial<Record<ListName, string[]>>;

export function guardrailsOf(lists: Lists): Guardrails {
  const sections: Record<string, Record<string, string[]>> = {};
  for (const [list, patterns = []] of Object.entries(lists)) {
    const [section = "", name = ""] = list.split(".");
    if (patterns.length > 0) sections[section] = { ...sections[section], [name]: patterns };
  }
  return sections;
}

/** Puts lists before the built-in Rego, to see what they match. It throws for a pattern that would not load. */
export function createTrial(programs: ProgramTable): (lists: Lists) => Engine {
  const wasm = readFileSync(shippedFile("guardrails.wasm"));
  const error = (_path: unknown, message: string): Error => new Error(message);
  return (lists) => createEngine(wasm, lower([{ value: guardrailsOf(lists), error, lineOf: () => 1 }], programs));
}
