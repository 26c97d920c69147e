import { buildModule, type CompileOptions } from "./build.js";
import { reportedFrom } from "./problems.js";
import type { Definition } from "./references.js";
import { RESULT_SETS, RULES_PACKAGE } from "./review.js";
import { regoSources, type Sources } from "./sources.js";
import { termsOf } from "./syntax-tree.js";

export interface CompiledRules {
  wasm: Uint8Array;
  /** The literal values of `"rule"` keys, sorted. */
  ruleNames: string[];
}

const ENTRY = `answer := {${RESULT_SETS.map((set) => `"${set}": [x | some x in ${RULES_PACKAGE}.${set}]`)}}`;

function ruleNamesOf(definitions: Definition[]): string[] {
  const names = termsOf(definitions.map(({ rule }) => rule))
    .flatMap((term) => (term.type === "object" ? term.value : []))
    .flatMap(([key, name]) =>
      key.type === "string" && key.value === "rule" && name.type === "string" ? [name.value] : [],
    );
  return [...new Set(names)].sort();
}

/** Compiles the `.rego` files among these, tests left out. A fault in them is a `RegoError`. */
export async function compileRules(files: Sources, options: CompileOptions = {}): Promise<CompiledRules> {
  const { wasm, definitions } = await reportedFrom(options.folder ?? "", () =>
    buildModule(regoSources(files, { tests: false }), ENTRY, options),
  );
  return { wasm, ruleNames: ruleNamesOf(definitions) };
}
