import { compileRules } from "../../../src/policy/rego/compile.js";
import { loadRules } from "../../../src/policy/rego/evaluate.js";

export const NOTHING = { deny: [], ask: [], allow: [], label: [] };

export const rules = (body) => ({ "rules.rego": `package gvagent.rules\n${body}\n` });

export async function load(body) {
  return loadRules((await compileRules(rules(body))).wasm);
}
