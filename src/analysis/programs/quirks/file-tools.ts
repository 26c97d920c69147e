import { posix } from "node:path";
import type { Field } from "../../field.js";
import { canonicalPath } from "../../paths.js";
import { operandsOf } from "../arguments.js";
import { exists, resolveFile, touchFile } from "../files.js";
import type { Quirk, Run } from "../run.js";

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

/** `ln -f` replaces a link, and leaves alone what that link points to. */
function replacesLink({ text, unknown }: Field, { parsed: { options }, cwd, analysis: { view } }: Run): boolean {
  if (unknown || cwd === undefined || typeof view.kind(canonicalPath(view, cwd, text, false)) !== "object")
    return false;
  const asName = options.has("no-dereference") || options.has("no-target-directory");
  return asName || view.kind(canonicalPath(view, cwd, text)) !== "folder";
}

/** A link that the command makes is followed in the rest of the command. */
export const ln: Quirk = {
  infer(run) {
    const [, name, ...more] = operandsOf(run.parsed);
    if (name?.role === "into" && more.length === 0 && replacesLink(name.field, run)) name.role = "text";
  },
  act(run) {
    const { parsed, cwd, analysis } = run;
    const [first, second, ...more] = operandsOf(parsed);
    const target = first?.field;
    const name = parsed.options.get("target-directory")?.at(-1) ?? second?.field;
    if (!target || !name || name.unknown || more.length > 0 || cwd === undefined) return undefined;
    const given = canonicalPath(analysis.view, cwd, name.text, second?.role !== "text");
    const path = analysis.view.kind(given) === "folder" ? `${given}/${posix.basename(target.text)}` : given;
    if (second?.role === "text") touchFile({ ...name, text: path }, { access: "write", keepLink: true }, run);
    const fromLink = parsed.options.has("symbolic") && !parsed.options.has("relative");
    const link = resolveFile(target, fromLink ? posix.dirname(path) : cwd, analysis);
    if (link === undefined || link === path) return undefined;
    touchFile({ ...target, text: link }, { access: "read" }, run);
    analysis.view.create(path, { link });
    return undefined;
  },
};

/** A link that is moved is followed at its new place. */
export const mv: Quirk = {
  act({ parsed, cwd, analysis }) {
    const into = parsed.uses.findLast(({ role }) => role === "into");
    const given = into && resolveFile(into.field, cwd, analysis);
    if (given === undefined || cwd === undefined) return undefined;
    const { view } = analysis;
    const isFolder = view.kind(given) === "folder";
    for (const { role, field } of parsed.uses) {
      const kind = role === "move" && !field.unknown && view.kind(canonicalPath(view, cwd, field.text, false));
      if (typeof kind === "object") view.create(isFolder ? `${given}/${posix.basename(field.text)}` : given, kind);
    }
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
  prepare: (args) =>
    args.map((arg) => (/^-[rwxXst]+(?:[-+=,]|$)/.test(arg.text) ? { ...arg, text: `a${arg.text}` } : arg)),
};

/** `grep -d recurse` is `grep -r`. */
export const grep: Quirk = {
  prepare: (args) =>
    args.some((arg, i) => /^(?:-d|--dir\w*=?)rec\w*$/.test(arg.text + (args[i + 1]?.text.match(/^rec\w*$/) ?? "")))
      ? [{ text: "-r", span: args[0]?.span ?? [0, 0] }, ...args]
      : args,
};

/** Given input and no path, `rg` searches the input. */
export const rg: Quirk = {
  infer({ parsed, scope: { stdin } }) {
    if (stdin.from.length > 0 || stdin.text !== undefined)
      parsed.uses = parsed.uses.filter((use) => !use.field.implied);
  },
};

/** `yq eval EXPRESSION` is `yq EXPRESSION`, and a lone operand may be a file. */
export const yq: Quirk = {
  prepare(args) {
    const at = args.findIndex((arg) => !arg.text.startsWith("-"));
    return /^(?:e|ea|eval|eval-all)$/.test(args[at]?.text ?? "") ? args.toSpliced(at, 1) : args;
  },
  infer(run) {
    const [first, second] = operandsOf(run.parsed);
    if (first?.role === "text" && !second && first.field.text !== "." && exists(first.field, run)) first.role = "read";
  },
};
