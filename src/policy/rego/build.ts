import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parseTar } from "nanotar";
import { shippedFile } from "../source.js";
import { capabilitiesFile, WITH_HOSTED } from "./capabilities.js";
import { CLOCK_MODULE, clockEdits, mayReadClock } from "./clock.js";
import { operandProblems } from "./constant-operands.js";
import { buildError, checkProblems } from "./diagnostics.js";
import { edited } from "./edits.js";
import { ENTRYPOINT } from "./instance.js";
import { mergePackages } from "./merge-packages.js";
import { findOpa, type Opa } from "./opa.js";
import { patchModule } from "./patch-module.js";
import { RegoError } from "./problems.js";
import { type Definition, definitionsOf } from "./references.js";
import { type LibraryRule, review } from "./review.js";
import { OWN_FOLDER, type Sources } from "./sources.js";
import { parseModules } from "./syntax-tree.js";

export interface CompileOptions {
  /** Where `GVAGENT_OPA` and `PATH` are read. */
  env?: NodeJS.ProcessEnv;
  /** Put before each file's name in a `RegoError`. It has no effect on the module. */
  folder?: string;
}

/** Rego that defines `answer`, the module's one result. As a function, it waits for the syntax tree. */
export type Entry = string | ((definitions: Definition[]) => string);

function libraryRules(library: string): LibraryRule[] {
  return Array.from(library.matchAll(/^([a-z]\w*)(\()?/gm), ([, name = "", parenthesis]) => ({
    path: ["data", "gvagent", "lib", name],
    isFunction: Boolean(parenthesis),
  })).filter(({ path }) => !["package", "default", "else"].includes(path[3] ?? ""));
}

function writeModules(folder: string, sources: Sources): void {
  for (const [file, text] of Object.entries(sources)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
}

async function buildIn(folder: string, opa: Opa, sources: Sources, entry: Entry) {
  const parsing = parseModules(opa, folder, sources).then(
    (modules) => modules && { modules, definitions: definitionsOf(modules) },
  );
  // The three runs of opa overlap unless the text to compile depends on the tree.
  const needsTree = typeof entry !== "string" || mayReadClock(sources) || Object.keys(sources).length > 1;
  const early = (needsTree ? await parsing : undefined) ?? { modules: [], definitions: [] };
  const library = readFileSync(shippedFile("lib/lib.rego"), "utf8").replaceAll("\r\n", "\n");
  const answer = typeof entry === "string" ? entry : entry(early.definitions);
  writeFileSync(join(folder, "capabilities.json"), capabilitiesFile());
  const own = {
    [`${OWN_FOLDER}/lib.rego`]: library,
    [`${OWN_FOLDER}/clock.rego`]: CLOCK_MODULE,
    [`${OWN_FOLDER}/entry.rego`]: `package gvagent.entry\n${answer}\nresult := x if x := answer ${WITH_HOSTED}\n`,
  };
  // The author's files are checked as they stand, so that every message is in their terms.
  const [written, merged] = [join(folder, "written"), join(folder, "merged")];
  const edits = clockEdits(early.definitions);
  const { sources: modules, origins } = mergePackages(sources, early.modules, edits);
  writeModules(written, { ...edited(sources, edits), ...own });
  writeModules(merged, { ...modules, ...own });
  // Paths are relative, because the module holds the names of its files.
  const common = ["--capabilities=../capabilities.json", "."];
  const [built, checked, tree] = await Promise.all([
    opa(merged, ["build", "--target=wasm", `--entrypoint=${ENTRYPOINT}`, "--output=../bundle.tar.gz", ...common]),
    opa(written, ["check", "--strict", "--format=json", `--schema=${shippedFile("schemas/input.json")}`, ...common]),
    parsing,
  ]);
  const reviewed = tree
    ? [...review(tree.modules, tree.definitions, libraryRules(library)), ...(await operandProblems(tree.definitions))]
    : [];
  const problems = reviewed.length > 0 ? reviewed : checkProblems(checked);
  if (problems.length > 0) throw new RegoError(problems);
  if (built.failed) throw buildError(built, origins);
  const bundle = parseTar(gunzipSync(readFileSync(join(folder, "bundle.tar.gz"))));
  const wasm = bundle.find(({ name }) => name.endsWith("policy.wasm"))?.data;
  if (!wasm || !tree) throw new Error(`compile Rego: opa gave no ${wasm ? "syntax tree" : "wasm module"}`);
  return { wasm: patchModule(wasm, origins), definitions: tree.definitions };
}

/** Checks the sources and compiles them, with the helper library, to a module for `loadModule`. */
export async function buildModule(
  sources: Sources,
  entry: Entry,
  { env = process.env }: CompileOptions,
): Promise<{ wasm: Uint8Array; definitions: Definition[] }> {
  const opa = findOpa(env);
  const folder = mkdtempSync(join(tmpdir(), "gvagent-rego-"));
  try {
    return await buildIn(folder, opa, sources, entry);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
