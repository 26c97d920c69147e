import type { Field } from "../../field.js";
import { operandsOf, type ParsedArguments } from "../arguments.js";
import { runInChildShell } from "../environment.js";
import { touchFile } from "../files.js";
import { type Quirk, type Run, reportUnknown } from "../run.js";

/** The scripts given by `option`, or else by the first operand. */
export function scriptsOf(parsed: ParsedArguments, option: string): Field[] {
  const first = operandsOf(parsed)[0];
  return parsed.options.get(option) ?? (first?.role === "text" ? [first.field] : []);
}

/** The commands `e`, `r` and `w` of a script, with their arguments. `s///e` and `s///w` count as `e` and `w`. */
function* effectsOf(script: string): Generator<[letter: string, argument: string]> {
  let at = 0;
  function take(pattern: RegExp): string {
    pattern.lastIndex = at;
    const text = pattern.exec(script)?.[0] ?? "";
    at += text.length;
    return text;
  }
  function skipPast(end: string | undefined, isPattern: boolean): void {
    while (at < script.length && script[at] !== end) {
      if (isPattern && take(/\[\^?\]?(?:\[:\w+:\]|[^\]\n]){0,256}\]/y)) continue;
      at += script[at] === "\\" ? 2 : 1;
    }
    at++;
  }
  while (at < script.length) {
    const letter = script.charAt(at++);
    if (letter === "/") skipPast("/", true);
    else if (letter === "\\") skipPast(script[at++], true);
    else if (letter === "s" || letter === "y") {
      const end = script[at++];
      skipPast(end, letter === "s");
      skipPast(end, false);
      if (take(/[gpiImMe\d ]*/y).includes("e")) yield ["e", ""];
    } else if ("rRwWe".includes(letter)) yield [letter.toLowerCase(), take(/.*/y).trimStart()];
    else if ("aic".includes(letter)) skipPast("\n", false);
    else if (letter === "#") take(/.*/y);
    else if (":btT".includes(letter)) take(/[ \t]*[^;\s]*/y);
  }
}

function judge(script: Field, run: Run): void {
  for (const [letter, text] of effectsOf(script.text)) {
    const field = { text, span: script.span };
    if (letter !== "e") touchFile(field, { access: letter === "r" ? "read" : "write" }, run);
    else if (text) runInChildShell(field, run.state, run.scope);
    else reportUnknown("code", script, "the script can run commands", run);
  }
}

/** A sed script can read and write files of its own, and run commands. */
export const sed: Quirk = {
  act(run) {
    const scripts = scriptsOf(run.parsed, "expression");
    const [first] = scripts;
    // Of a script with an unknown part, only whole lines before that part are certain.
    const known = scripts.map(
      ({ text, unknown }) => unknown?.prefix.slice(0, unknown.prefix.lastIndexOf("\n") + 1) ?? text,
    );
    if (first) judge({ text: known.join("\n"), span: first.span }, run);
    return undefined;
  },
};
