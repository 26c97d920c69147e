import { type Field, joinFields, knownStart, spanOf, unknownField } from "../../field.js";
import { operandsOf } from "../arguments.js";
import { runInChildShell } from "../environment.js";
import { ownWord, type Quirk, type Run } from "../run.js";

/** After `env -i` or `env -u`, what the shell had set no longer says what a variable holds. */
function forgetUnset(run: Run): void {
  const { options, uses } = run.parsed;
  const unset = options.get("unset") ?? [];
  const all = options.has("ignore-environment") || unset.some((field) => field.unknown);
  const names = new Set(unset.map((field) => field.text));
  if (!all && names.size === 0) return;
  const set = new Set(
    uses.filter((use) => use.role === "assignment").map((use) => knownStart(use.field).split("=")[0]),
  );
  const kept = [...run.state.variables].filter(([name]) => set.has(name) || !(all || names.has(name)));
  run.state = { ...run.state, variables: new Map(kept) };
}

export const env: Quirk = {
  prepare: (args) => args.map((arg, i) => (i === 0 && arg.text === "-" ? { ...arg, text: "-i" } : arg)),
  act(run) {
    forgetUnset(run);
    const split = run.parsed.options.get("split-string");
    if (!split) return undefined;
    const rest = run.parsed.wrapped.pop()?.argv ?? [];
    // The string holds more arguments to `env`, options among them.
    const code = joinFields([{ text: "env", span: spanOf(split) }, ...split, ownWord('"$@"', run)]);
    return runInChildShell(code, run.state, run.scope, rest);
  },
};

function startShell(run: Run): string | undefined {
  const { wrapped, uses, options } = run.parsed;
  const busy = wrapped.length > 0 || uses.some((use) => use.role === "script");
  if (busy || options.has("help") || options.has("version")) return undefined;
  return run.analysis.launch([ownWord("sh", run)], run.state, run.scope).output;
}

/** Given no command, `su`, `chroot` and their kin start a shell that reads its commands from stdin. */
export const login: Quirk = { act: startShell };

export const sudo: Quirk = {
  act: (run) => (run.parsed.options.has("shell") || run.parsed.options.has("login") ? startShell(run) : undefined),
};

/** Each operand is a script of its own. To `concurrently`, `npm:build` is `npm run build`. */
export const eachScript: Quirk = {
  infer({ parsed }) {
    for (const use of operandsOf(parsed)) {
      use.option = "";
      use.field = { ...use.field, text: use.field.text.replace(/^(npm|pnpm|yarn|bun):/, "$1 run ") };
    }
  },
};

/** `parallel COMMAND ::: ITEMS` runs a script on each item. Without a command, each item is one. */
export const parallel: Quirk = {
  act(run) {
    const { state, scope, parsed } = run;
    const words = operandsOf(parsed).map((use) => use.field);
    const split = words.findIndex((word) => word.text.startsWith(":::"));
    const template = split < 0 ? words : words.slice(0, split);
    const given = split < 0 ? [] : words.slice(split + 1);
    const plain = words[split]?.text === ":::" && !given.some((word) => word.text.startsWith(":::"));
    const code = joinFields(template);
    const derived = /\{[^}]/.test(code.text) || parsed.options.has("I");
    const input: Field = { ...unknownField("{}", spanOf(run.argv), true), from: scope.stdin.from };
    const text = code.text.replace(/(?<!\$)\{[\d./#%]{0,4}\}/g, '"$@"');
    const script = { ...code, text: text === code.text ? `${text} "$@"` : text };
    if (parsed.options.has("version") || parsed.options.has("help")) return undefined;
    for (const item of plain && !derived ? given : [input]) {
      if (template.length > 0) runInChildShell(script, state, scope, [item]);
      else runInChildShell(item, state, scope);
    }
    return undefined;
  },
};
