import { type Field, spanOf, unknownField } from "../../field.js";
import { operandsOf, type ParsedArguments } from "../arguments.js";
import { runInChildShell } from "../environment.js";
import { touchFile } from "../files.js";
import { type Quirk, type Run, reportUnknown } from "../run.js";

/** No command can hold this character. */
const UNKNOWN_REST = "\0";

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
    const field = text.includes(UNKNOWN_REST)
      ? unknownField(text.replace(UNKNOWN_REST, "…"), script.span)
      : { text, span: script.span };
    if (letter !== "e") touchFile(field, { access: letter === "r" ? "read" : "write" }, run);
    else if (text && !field.unknown) runInChildShell(field, run.state, run.scope);
    else
      reportUnknown(
        "code",
        { ...script, text: script.text.replace(UNKNOWN_REST, "…") },
        "the script can run commands",
        run,
      );
  }
}

/** A sed script can read and write files of its own, and run commands. It is read up to its first unknown part. */
export const sed: Quirk = {
  act(run) {
    const scripts = scriptsOf(run.parsed, "expression");
    const known = scripts.filter((script) => !script.unknown);
    judge({ text: known.map((script) => script.text).join("\n"), span: spanOf(known) }, run);
    for (const { unknown, span } of scripts) if (unknown) judge({ text: unknown.prefix + UNKNOWN_REST, span }, run);
    return undefined;
  },
};
