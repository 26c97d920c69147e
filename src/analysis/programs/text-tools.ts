import { posix } from "node:path";
import type { Field } from "../field.js";
import { operandsOf, type ParsedArguments } from "./arguments.js";
import { runInChildShell } from "./environment.js";
import { resolveFile, touchFile } from "./files.js";
import type { Quirk, Run } from "./run.js";

const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|[+~]\d+|/(?:\\.|[^\\/\n])*/[IM]*|\\(.)(?:\\.|(?!\1).)*\1[IM]*|[,!\s;{}])*`;
const SED_COMMAND = String.raw`[sy](.)(?:\\[^]|(?!\2)[^])*\2(?:\\[^]|(?!\2)[^])*\2([gpiImMe\d]*)(?:w\s*(.*))?|([rRwWe])\s*(.*)|[aic](?:\\[^]|.)*|#.*|[:btT][^;\n]*|[^]|$`;
const SED = new RegExp(`${SED_ADDRESS}(?:${SED_COMMAND})`, "gy");
const MAX_SCRIPT = 8192;

function scriptsOf(parsed: ParsedArguments, option: string): Field[] {
  const first = operandsOf(parsed)[0];
  return parsed.options.get(option) ?? (first?.role === "text" ? [first.field] : []);
}

function runsCode(field: Field, { analysis, command }: Run): void {
  analysis.collector.unknown("code", field.text, "the script can run commands", { command, span: field.span });
}

/** A sed script can read and write files of its own, and run commands. */
export const sed: Quirk = {
  act(run) {
    for (const script of scriptsOf(run.parsed, "expression")) {
      if (script.unknown || script.text.length > MAX_SCRIPT) continue;
      for (const [, , , flags, output, letter, argument = ""] of script.text.matchAll(SED)) {
        const field = { text: output ?? argument, span: script.span };
        if (letter === "e" && argument) runInChildShell(field, run.state, run.scope);
        else if (letter === "e" || flags?.includes("e")) runsCode(script, run);
        else if (letter || output) touchFile(field, { access: /r/i.test(letter ?? "") ? "read" : "write" }, run);
      }
    }
    return undefined;
  },
};

const AWK_STRING = /"(?:\\.|[^"\\\n])*"/g;
const AWK_EFFECT =
  /\bsystem\s*\(\s*"([^"\\]*)"\s*\)|\bgetline\s*\w*\s*<\s*"([^"\\]*)"|\bprintf?\b[^;}\n()]{0,200}>\s*"([^"\\]*)"\s*(?=[;}\n])/g;

/** An awk program is code. Only its literal commands and file names are read. */
export const awk: Quirk = {
  normalize(parsed) {
    for (const use of operandsOf(parsed)) if (use.role !== "text" && /^\w+=/.test(use.field.text)) use.role = "text";
  },
  act(run) {
    for (const script of scriptsOf(run.parsed, "source")) {
      const { span } = script;
      for (const [, command, input, output] of script.unknown ? [] : script.text.matchAll(AWK_EFFECT)) {
        if (command) runInChildShell({ text: command, span }, run.state, run.scope);
        else touchFile({ text: input ?? output ?? "", span }, { access: input ? "read" : "write" }, run);
      }
      const rest = script.text.replace(AWK_EFFECT, "").replace(AWK_STRING, '""');
      if (/\bsystem\s*\(|\|&?\s*getline\b|\bprintf?\b[^;}\n/]{0,200}[^|]\|[^|]/.test(rest)) runsCode(script, run);
    }
    return undefined;
  },
};

/** Passes its input on unchanged, so `$(cat <<EOF …)` and `echo … | tee log | sh` are known text. */
export const cat: Quirk = {
  act({ parsed, scope }) {
    const operands = operandsOf(parsed).map((use) => use.field);
    if (parsed.options.size > 0 || operands.length > 1) return undefined;
    return !operands[0] || operands[0].text === "-" ? scope.stdin.text : operands[0].content?.text;
  },
};

export const tee: Quirk = {
  act(run) {
    const files = operandsOf(run.parsed).map((use) => use.field);
    for (const file of files) touchFile(file, { access: "write", content: run.scope.stdin }, run);
    return files.some((file) => file.unknown || file.text.startsWith("/dev/")) ? undefined : run.scope.stdin.text;
  },
};

/** A link that the command makes is followed in the rest of the command. */
export const ln: Quirk = {
  act(run) {
    const [target, name, ...more] = operandsOf(run.parsed).map((use) => use.field);
    const given = name && more.length === 0 ? resolveFile(name, run.cwd, run.analysis) : undefined;
    if (!target || target.unknown || given === undefined) return undefined;
    const path = run.analysis.view.kind(given) === "folder" ? `${given}/${posix.basename(target.text)}` : given;
    const fromLink = run.parsed.options.has("symbolic") && !run.parsed.options.has("relative");
    const link = resolveFile(target, fromLink ? posix.dirname(path) : run.cwd, run.analysis);
    if (link === undefined || link === path) return undefined;
    touchFile({ ...target, text: link }, { access: "read" }, run);
    if (run.analysis.view.kind(path) !== "file")
      touchFile({ text: path, span: name?.span ?? target.span }, { access: "write" }, run);
    run.analysis.view.create(path, { link });
    return undefined;
  },
};

const MODE_BITS = new Map(Object.entries({ r: 4, w: 2, x: 1 }));

/** A mode in octal, if it fixes every permission whatever the file had before: `0777` and `a+rwx` are `777`. */
export function canonicalMode(mode: string): string {
  if (/^[0-7]+$/.test(mode)) return mode.replace(/^0+/, "").padStart(3, "0");
  let [on, fixed] = [0, 0];
  for (const clause of mode.split(",")) {
    const [, who = "", sign, letters = ""] = /^([ugoa]+)([-+=])([rwx]*)$/.exec(clause) ?? [];
    if (!sign) return mode;
    const scale = (/[ua]/.test(who) ? 64 : 0) + (/[ga]/.test(who) ? 8 : 0) + (/[oa]/.test(who) ? 1 : 0);
    const bits = scale * [...letters].reduce((sum, letter) => sum | (MODE_BITS.get(letter) ?? 0), 0);
    const touched = sign === "=" ? scale * 7 : bits;
    on = (on & ~touched) | (sign === "-" ? 0 : bits);
    fixed |= touched;
  }
  return fixed === 0o777 ? on.toString(8).padStart(3, "0") : mode;
}

/** In `chmod -x file`, the mode looks like an option. */
export const chmod: Quirk = {
  prepare: (args) => args.map((arg) => (/^-[rwxXst]+(?:,|$)/.test(arg.text) ? { ...arg, text: `a${arg.text}` } : arg)),
};
