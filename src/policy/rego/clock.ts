import type { Definition } from "./references.js";
import type { Sources } from "./sources.js";
import { namesOf, termsOf } from "./syntax-tree.js";

const NAME = /^time(?:\.now_ns|\["now_ns"\])(\(\s*(\))?)?/;
const CLOCK = "data.gvagent.clock.now_ns";

/** A function in Rego follows `with input as` in a test, which no built-in can. A function must take an operand. */
export const CLOCK_MODULE = "package gvagent.clock\n\nnow_ns(_) := time.parse_rfc3339_ns(input.time)\n";

export function mayReadClock(sources: Sources): boolean {
  return Object.values(sources).some((text) => text.includes("now_ns"));
}

/** Points each `time.now_ns` at the recorded time of the call. No line moves. */
export function withRecordedClock(sources: Sources, definitions: Definition[]): Sources {
  const renamed = { ...sources };
  // Later places first, so that a replacement moves none that is still to come.
  const places = definitions
    .filter(({ declares }) => !declares("time"))
    .flatMap(({ file, rule }) =>
      termsOf(rule).flatMap((term) =>
        term.location && namesOf(term).join(".") === "time.now_ns" ? [{ ...term.location, file }] : [],
      ),
    )
    .sort((a, b) => b.row - a.row || b.col - a.col);
  for (const { file, row, col } of places) {
    const lines = (renamed[file] ?? "").split("\n");
    const characters = Array.from(lines[row - 1] ?? "");
    const rest = characters.splice(col - 1).join("");
    lines[row - 1] =
      characters.join("") + rest.replace(NAME, (_all, call, end) => CLOCK + (call ? `(0${end ?? ","}` : ""));
    renamed[file] = lines.join("\n");
  }
  return renamed;
}
