import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import * as z from "zod";
import { canonicalHost } from "../../analysis/destinations.js";
import { expandHome } from "../../analysis/paths.js";
import { failure } from "../../audit/errors.js";
import { textOf } from "../../policy/source.js";
import { literalGlob } from "../history/draft.js";
import { commandRule } from "./claude-commands.js";
import { type PathContext, pathRule } from "./claude-paths.js";
import { createProbe, type Kind, LIST_OF, type Probe, type Translation } from "./claude-rule.js";

const MAX_RULES = 5000;
const texts = z.array(z.string().max(10_000)).max(MAX_RULES).default([]);
const settingsSchema = z.object({
  permissions: z.looseObject({ allow: texts, ask: texts, deny: texts, additionalDirectories: texts }),
});

/** A rule without a specifier also covers these tools. */
const FAMILIES = new Map([
  ["Read", ["Read", "Glob", "Grep"]],
  ["Edit", ["Edit", "Write", "MultiEdit", "NotebookEdit"]],
]);
const READERS = ["Read", "Glob", "Grep"];
const WRITERS = FAMILIES.get("Edit") ?? [];

export interface Imported extends Translation {
  /** The settings' key, such as `deny`. */
  kind: string;
  rule: string;
}

function readPermissions(file: string): z.output<typeof settingsSchema>["permissions"] {
  try {
    const { data, error } = settingsSchema.safeParse(JSON.parse(textOf(readFileSync(file))));
    if (data) return data.permissions;
    throw new Error(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`)[0]);
  } catch (error) {
    // The parser quotes the text around a fault, and these files can hold keys.
    throw failure("read the settings", file, error instanceof SyntaxError ? "it is not valid JSON" : error);
  }
}

function toolRule(kind: Kind, tool: string): Translation {
  if (!/^[\w*.-]+$/.test(tool)) return { note: "it is not of the form Tool or Tool(specifier)" };
  const names = /^mcp__(?:(?!__)[^*])+$/.test(tool) ? [`${tool}__*`] : (FAMILIES.get(tool) ?? [tool]);
  if (kind !== "allow") return { list: `tools.${LIST_OF[kind]}`, patterns: names };
  if (tool === "Bash") return { list: "commands.allow", patterns: ["*"] };
  if (tool === "WebFetch") return { note: "it would open every host to every program" };
  if ([...READERS, ...WRITERS].includes(tool)) return { note: "the filesystem lists decide for this tool" };
  if (tool.includes("*") && !/^mcp__[^*]+__/.test(tool)) return { note: "Claude Code ignores it too" };
  return { list: "tools.allow", patterns: names };
}

function domainRule(kind: Kind, specifier: string): Translation {
  const [, wildcard = "", name = ""] = /^domain:\s*(\*\.)?([^:]*)$/.exec(specifier) ?? [];
  const host = canonicalHost(name);
  if (!host) return { note: "a host is a name or *.name" };
  const patterns = [`${wildcard}${host}:${kind === "allow" ? 443 : "*"}`];
  const note = kind === "allow" ? "programs reach it too, as in Claude Code's own sandbox" : undefined;
  return { list: `network.${LIST_OF[kind]}`, patterns, note };
}

function specific(kind: Kind, tool: string, specifier: string, context: PathContext): Translation {
  if (/^(?:run_in_background|timeout|dangerouslyDisableSandbox|description)\s*:/.test(specifier))
    return { note: "a rule on a parameter needs Rego" };
  if (tool === "Bash") return commandRule(kind, specifier, context.probe);
  if (tool === "WebFetch") return domainRule(kind, specifier);
  if (![...READERS, ...WRITERS].includes(tool)) return { note: "guardrails know this tool only by its name" };
  if (kind === "allow" && !FAMILIES.has(tool)) return { note: "Claude Code ignores it too" };
  return pathRule(kind, WRITERS.includes(tool), specifier, context);
}

function translate(kind: Kind, rule: string, context: PathContext): Translation {
  const [, tool = rule, given = ""] = /^([^(]+)\((.*)\)$/s.exec(rule) ?? [];
  const specifier = given.trim();
  if (specifier === "" && tool !== rule && kind === "allow") return { note: "its specifier is empty" };
  if (["", "*", "domain:*"].includes(specifier)) return toolRule(kind, tool);
  const translation = specific(kind, tool, specifier, context);
  if (translation.list || kind === "allow" || tool === "Bash" || FAMILIES.has(tool)) return translation;
  return { ...toolRule(kind, tool), note: `${translation.note}, so it covers the whole tool` };
}

/** Translates every rule in a settings file's `permissions`. The result has an item for each, carried over or not. */
export function importClaude(file: string): { rules: Imported[]; probe: Probe } {
  const { allow, ask, deny, additionalDirectories, ...others } = readPermissions(file);
  const [folder, home] = [dirname(resolve(file)), homedir()];
  const inClaudeFolder = basename(folder) === ".claude";
  const isProject = inClaudeFolder && dirname(folder) !== home;
  const workspace = isProject ? dirname(folder) : process.cwd();
  // A file that lies anywhere else may be a copy of a project's.
  const anchors = isProject ? ["."] : inClaudeFolder ? ["~/.claude"] : [literalGlob(folder), "."];
  // The preset's patterns are tried apart from where this project happens to lie.
  const context = { probe: createProbe("/workspace", home), anchors, workspace };

  const rules = Object.entries({ deny, ask, allow }).flatMap(([kind, list]) =>
    list.map((rule): Imported => ({ kind, rule, ...translate(kind as Kind, rule.trim(), context) })),
  );
  for (const rule of additionalDirectories) {
    const path = literalGlob(resolve(workspace, expandHome(rule, home)));
    const translation = pathRule("allow", false, path === home ? "~/**" : `/${path}/**`, context);
    rules.push({ kind: "additionalDirectories", rule, note: "read-only", ...translation });
  }
  for (const [kind, value] of Object.entries(others))
    rules.push({ kind, rule: JSON.stringify(value), note: "gvagent has no such setting" });
  return { rules, probe: context.probe };
}
