// Operands that would make a built-in throw, or leave it undefined for ever, are refused where they are written out.
import { UNSUPPORTED_VERB } from "./builtins/format-verbs.js";
import { ABBREVIATION_REFUSED, piecesOf } from "./builtins/time-layout.js";
import { LOCAL_REFUSED, UTC, zoneNamed } from "./builtins/time-zone.js";
import type { Problem } from "./problems.js";
import type { Definition } from "./references.js";
import { callsOf, lineOf, namesOf, type Term } from "./syntax-tree.js";

function constant(term: Term | undefined): string | undefined {
  return term?.type === "string" ? term.value : undefined;
}

function zoneFault(name: string | undefined, layout = ""): string | undefined {
  if (name === undefined) return undefined;
  if (name === "Local") return LOCAL_REFUSED;
  const zone = zoneNamed(name);
  if (!zone) return `there is no time zone "${name}"`;
  return zone !== UTC && piecesOf(layout).includes("MST") ? ABBREVIATION_REFUSED : undefined;
}

function instantFault(term: Term): string | undefined {
  return term.type === "array" ? zoneFault(constant(term.value[1]), constant(term.value[2])) : undefined;
}

async function faultOf(name: string, operands: Term[]): Promise<string | undefined> {
  if (name.startsWith("time.")) return operands.map(instantFault).find(Boolean);
  const written = constant(operands[name === "regex.replace" ? 1 : 0]);
  if (written === undefined) return undefined;
  if (/^data\.gvagent\.lib\.in_(office_)?hours$/.test(name)) return zoneFault(written);
  if (name === "sprintf") {
    const verb = UNSUPPORTED_VERB.exec(written.replaceAll("%%", ""))?.[0];
    return verb && `sprintf does not support ${verb}`;
  }
  if (!/^regex\.(match|find_|replace|split)/.test(name)) return undefined;
  const { compilePattern } = await import("./builtins/regex.js");
  const compiled = compilePattern(written);
  return compiled instanceof Error ? `${name} would never match: ${compiled.message}` : undefined;
}

export async function operandProblems(definitions: Definition[]): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { file, rule, references } of definitions) {
    const resolved = new Map<Term | undefined, string[]>(references.map(({ term, path }) => [term, path]));
    for (const [operator, ...operands] of callsOf(rule)) {
      const message = await faultOf((resolved.get(operator) ?? namesOf(operator)).join("."), operands);
      if (message) problems.push({ file, line: lineOf(operator ?? rule), message });
    }
  }
  return problems;
}
