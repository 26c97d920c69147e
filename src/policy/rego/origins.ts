import type { Problem } from "./problems.js";

/** For each merged module, the author's files in it, each with the line at which it begins. */
export type Origins = Record<string, { file: string; start: number }[]>;

/** The custom section of a wasm module that holds its `Origins`. */
export const ORIGINS_SECTION = "gvagent.origins";

/** The same problem, at the author's file and line. */
export function traced(origins: Origins, problem: Problem): Problem {
  const origin = origins[problem.file]?.findLast(({ start }) => start <= problem.line);
  return origin ? { ...problem, file: origin.file, line: problem.line - origin.start + 1 } : problem;
}

/** A message of the module, with the place that it begins with as the author knows it. */
export function tracedMessage(module: WebAssembly.Module, text: string): string {
  const [section] = WebAssembly.Module.customSections(module, ORIGINS_SECTION);
  if (!section) return text;
  return text.replace(/^([^:]+\.rego):(\d+)/, (_all, merged, row) => {
    const origins = JSON.parse(Buffer.from(section).toString());
    const { file, line } = traced(origins, { file: merged, line: Number(row), message: text });
    return `${file}:${line}`;
  });
}
