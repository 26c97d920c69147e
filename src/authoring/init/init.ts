import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { type Document, isScalar, isSeq, parseDocument, Scalar, type YAMLSeq } from "yaml";
import { GUARDRAILS_FILE, shippedFile } from "../../policy/source.js";
import { VERSION } from "../../version.js";
import { type Files, passes, writeNewFiles } from "../history/draft.js";
import type { ListName } from "../history/trial.js";
import { type Imported, importClaude } from "./claude.js";
import { undoes } from "./claude-paths.js";
import type { Probe } from "./claude-rule.js";
import { findRegistries } from "./registries.js";

const WORKFLOW = ".github/workflows/gvagent-policy.yml";
const STYLE = { lineWidth: 0, doubleQuotedAsJSON: true };

export type Preset = "default" | "strict" | "readonly";

export interface InitOptions {
  preset: Preset;
  dir: string;
  /** A Claude Code settings file. */
  fromClaude?: string;
}

export interface Initialized {
  files: string[];
  registries: string[];
  imported: Imported[];
  notes: string[];
}

function shipped(name: string): string {
  return readFileSync(shippedFile(name), "utf8");
}

function listIn(document: Document, list: ListName): YAMLSeq {
  const path = list.split(".");
  if (!isSeq(document.getIn(path))) document.setIn(path, document.createNode([]));
  return document.getIn(path) as YAMLSeq;
}

function add(document: Document, list: ListName, pattern: string, comment: string): void {
  const { items } = listIn(document, list);
  if (items.some((item) => isScalar(item) && item.value === pattern)) return;
  items.push(Object.assign(new Scalar(pattern), { type: Scalar.QUOTE_DOUBLE, comment: ` ${comment}` }));
}

/** Takes out the preset's exceptions that would cancel an imported restriction, and says so. */
function enforce(document: Document, list: ListName, pattern: string, probe: Probe): string[] {
  const sequence = listIn(document, list);
  const exceptions = (sequence.items as Scalar<string>[]).filter(({ value }) => value.startsWith("!"));
  const undoing = exceptions.filter(({ value }) => undoes(value, pattern, probe));
  sequence.items = sequence.items.filter((item) => !undoing.includes(item as Scalar<string>));
  return undoing.map(({ value }) => `The preset's exception ${value} is left out: it would undo ${pattern}.`);
}

function applyImport(document: Document, preset: Preset, file: string): Pick<Initialized, "imported" | "notes"> {
  const { rules, probe } = importClaude(file);
  const writable = rules.flatMap(({ list, patterns = [] }) => (list === "filesystem.allow" ? patterns : []));
  const notes: string[] = [];
  const imported = rules.map((each): Imported => {
    const { kind, rule, list, patterns = [] } = each;
    const isGrant = kind !== "deny" && kind !== "ask";
    if (!list) return each;
    if (isGrant && preset === "readonly" && list !== "filesystem.readonly" && list !== "commands.allow")
      return { kind, rule, note: "it could change something, which the readonly preset rules out" };
    if (isGrant && preset !== "readonly" && list === "filesystem.readonly" && writable.includes(patterns[0] ?? ""))
      return { ...each, list: "filesystem.allow", note: "an Edit rule has the same path" };
    for (const pattern of patterns) {
      if (!isGrant && /^filesystem\.(?:deny|readonly)$/.test(list))
        notes.push(...enforce(document, list, pattern, probe));
      add(document, list, pattern, "from Claude Code");
    }
    return each;
  });
  if (imported.some(({ kind, list }) => kind !== "allow" && /^filesystem\.(?:deny|readonly)$/.test(list ?? "")))
    notes.push("The exceptions (!) in the filesystem lists also apply to the imported paths.");
  if (preset !== "strict")
    notes.push(`The ${preset} preset allows any program. Use strict to allow only those listed.`);
  return { imported, notes };
}

/** The preset's own scenarios, without those that an imported rule decides otherwise. */
async function scenariosFor(preset: Preset, guardrails: string): Promise<string> {
  const text = shipped(`${preset}/${preset}.test.yaml`);
  const passed = await passes({ "guardrails.yaml": guardrails }, text);
  if (passed.every(Boolean)) return text;
  const document = parseDocument(text);
  const cases = document.get("cases") as YAMLSeq;
  cases.items = cases.items.filter((_, i) => passed[i]);
  return document.toString(STYLE);
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : repositoryOf(dirname(folder));
}

/** Writes a policy folder that passes its tests without `opa`. It overwrites nothing, and writes nothing outside it. */
export async function initPolicy({ preset, dir, fromClaude }: InitOptions): Promise<Initialized> {
  const existing = (existsSync(dir) ? readdirSync(dir) : []).find((name) => GUARDRAILS_FILE.test(name));
  if (existing) throw new Error(`${join(dir, existing)} exists, and nothing is overwritten; name another folder`);
  const document = parseDocument(shipped(`${preset}/guardrails.yaml`));
  const { imported, notes } =
    fromClaude === undefined ? { imported: [], notes: [] } : applyImport(document, preset, fromClaude);
  // Nothing can be installed in a read-only workspace.
  const registries = preset === "readonly" ? undefined : await findRegistries();
  for (const [pattern, program] of registries?.hosts ?? [])
    add(document, "network.allow", pattern, `${program}'s registry`);
  const lost = imported.filter(({ kind, list }) => !list && (kind === "deny" || kind === "ask"));
  const warnings = lost.map(
    ({ kind, rule }) => ` NOT carried over from Claude Code: ${kind} ${JSON.stringify(rule).replace(/[^ -~]/g, "?")}`,
  );
  if (lost.length > 0) document.commentBefore = warnings.join("\n");

  const guardrails = document.toString(STYLE);
  const within = relative(repositoryOf(resolve(dir)) ?? dir, dir) || ".";
  const workflow = parseDocument(shipped("starter/workflow.yml").replace("@VERSION", `@${VERSION}`));
  workflow.setIn(["jobs", "test", "env", "POLICY"], within);
  const files: Files = {
    "guardrails.yaml": guardrails,
    "guardrails.test.yaml": await scenariosFor(preset, guardrails),
    "rules.rego.example": shipped("starter/rules.rego.example"),
    "rules.test.yaml.example": shipped("starter/rules.test.yaml.example"),
    [WORKFLOW]: workflow.toString(STYLE),
  };
  writeNewFiles(dir, files);
  if (within !== ".")
    notes.push(`GitHub runs the workflow once you move it to ${WORKFLOW} at the top of the repository.`);
  return {
    files: Object.keys(files),
    registries: [...(registries?.hosts.keys() ?? [])],
    imported,
    notes: [...notes, ...(registries?.notes ?? [])],
  };
}
