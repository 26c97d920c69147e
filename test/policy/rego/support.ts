import { compileRules } from "../../../src/policy/rego/compile.js";
import { loadRules } from "../../../src/policy/rego/evaluate.js";
import { findOpa } from "../../../src/policy/rego/opa.js";
import { tempFolder } from "../../support/folders.js";

export const NOTHING = { deny: [], ask: [], allow: [], label: [] };

export const rules = (body) => ({ "rules.rego": `package gvagent.rules\n${body}\n` });

export async function load(body) {
  return loadRules((await compileRules(rules(body))).wasm);
}

/** The value of a query under OPA's own evaluator. */
export async function opaEval(files, query, input) {
  const folder = tempFolder({ ...files, "input.txt": JSON.stringify(input) });
  const modules = Object.keys(files).map((file) => `--data=${file}`);
  const run = await findOpa(process.env)(folder, ["eval", "--input=input.txt", ...modules, query]);
  if (run.failed) throw new Error(run.stdout + run.stderr);
  return JSON.parse(run.stdout).result?.[0].expressions[0].value;
}
