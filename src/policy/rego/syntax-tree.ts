import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Opa } from "./opa.js";
import type { Sources } from "./sources.js";

/** `row` counts from the start of the node's own file, and `col` in characters from 1. `text` is base64. */
export interface Located {
  location?: { row: number; col: number; text?: string };
}

export type Term = Located &
  (
    | { type: "var" | "string"; value: string }
    | { type: "ref" | "call" | "array" | "set"; value: Term[] }
    | { type: "object"; value: [Term, Term][] }
    | { type: "null" | "boolean" | "number" | "templatestring" | `${string}comprehension`; value: unknown }
  );

export interface Rule extends Located {
  head: { ref: Term[]; key?: Term; value?: Term; args?: Term[] };
  default?: boolean;
}

export interface Import extends Located {
  path: Term;
  alias?: string;
}

export interface Module {
  file: string;
  /** The line of `package`. */
  line: number;
  /** Begins with `data`. */
  path: string[];
  imports: Import[];
  rules: Rule[];
}

export const PACKAGE = /^([ \t]*)package[ \t]+/m;
const AS_IMPORT = "import data.";
/** Annotations must stand above what they describe, and a joined module has lost its packages. */
const ANNOTATION = /^([ \t]*#[ \t]*)METADATA/gm;

export function lineOf(node: Located): number {
  return node.location?.row ?? 1;
}

/** Every object in a tree, parents first. */
export function nodesOf(tree: unknown, found: object[] = []): object[] {
  if (typeof tree !== "object" || tree === null) return found;
  if (!Array.isArray(tree)) found.push(tree);
  for (const [key, child] of Object.entries(tree)) if (key !== "location") nodesOf(child, found);
  return found;
}

export function termsOf(tree: unknown): Term[] {
  return nodesOf(tree).filter((node): node is Term => "type" in node && "value" in node);
}

/** The names that a reference begins with, up to its first part that is not a constant string. */
export function namesOf(parts: Term | Term[] | undefined): string[] {
  if (!Array.isArray(parts)) return parts?.type === "ref" ? namesOf(parts.value) : parts ? namesOf([parts]) : [];
  const names: string[] = [];
  for (const part of parts) {
    if (part.type !== (names.length === 0 ? "var" : "string")) break;
    names.push(String(part.value));
  }
  return names;
}

/** Each call in a tree, as its operator followed by its operands. */
export function callsOf(tree: unknown): Term[][] {
  return nodesOf(tree).flatMap((node) => {
    if ("terms" in node && Array.isArray(node.terms)) return [node.terms];
    return "type" in node && node.type === "call" && "value" in node ? [node.value as Term[]] : [];
  });
}

/**
 * `opa parse` reads one module, so the files are joined into one, each `package` line written as an import.
 * Gives nothing for text that does not parse: `opa check` explains that against the real files.
 */
export async function parseModules(opa: Opa, folder: string, sources: Sources): Promise<Module[] | undefined> {
  if (!Object.values(sources).every((text) => PACKAGE.test(text))) return undefined;
  const texts = Object.values(sources).map((text) =>
    text.replace(PACKAGE, `$1${AS_IMPORT}`).replace(ANNOTATION, "$1metadata"),
  );
  writeFileSync(join(folder, "joined.rego"), ["package joined", ...texts].join("\n"));
  const run = await opa(folder, ["parse", "--format=json", "--json-include=locations,-comments", "joined.rego"]);
  if (run.failed) return undefined;
  const tree: { imports?: Import[]; rules?: Rule[] } = JSON.parse(run.stdout);
  const rest = { imports: tree.imports ?? [], rules: tree.rules ?? [] };
  let before = 1;
  return Object.entries(sources).map(([file, text]) => {
    const last = before + text.split("\n").length;
    const take = <T extends Located>(nodes: T[]) => nodes.splice(0, nodes.findLastIndex((n) => lineOf(n) <= last) + 1);
    const [[header, ...imports], rules] = [take(rest.imports), take(rest.rules)];
    const [headerRow, [clause = "", indent = ""]] = [lineOf(header ?? {}), PACKAGE.exec(text) ?? []];
    for (const { location } of nodesOf([header, imports, rules]) as Located[]) {
      if (location?.row === headerRow) location.col -= indent.length + AS_IMPORT.length - clause.length;
      if (location) location.row -= before;
    }
    before = last;
    return { file, line: lineOf(header ?? {}), path: namesOf(header?.path), imports, rules };
  });
}
