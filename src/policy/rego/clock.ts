import type { Edit } from "./edits.js";
import type { Definition } from "./references.js";
import type { Sources } from "./sources.js";
import { namesOf, termsOf } from "./syntax-tree.js";

const NAME = /^time(?:\.now_ns|\["now_ns"\])(\((\s*)(\))?)?/;
const CLOCK = "data.gvagent.clock.now_ns";

/** A function in Rego follows `with input as` in a test, which no built-in can. A function must take an operand. */
export const CLOCK_MODULE = "package gvagent.clock\n\nnow_ns(_) := time.parse_rfc3339_ns(input.time)\n";

export function mayReadClock(sources: Sources): boolean {
  return Object.values(sources).some((text) => text.includes("now_ns"));
}

const rewrite = (text: string) =>
  text.replace(NAME, (_all, call, gap, end) => CLOCK + (call ? `(${gap}0${end ?? ","}` : ""));

/** Points each `time.now_ns` at the recorded time of the call. */
export function clockEdits(definitions: Definition[]): Edit[] {
  return definitions
    .filter(({ declares }) => !declares("time"))
    .flatMap(({ file, rule }) =>
      termsOf(rule).flatMap((term) =>
        term.location && namesOf(term).join(".") === "time.now_ns" ? [{ ...term.location, file, rewrite }] : [],
      ),
    );
}
