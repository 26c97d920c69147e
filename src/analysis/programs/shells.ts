import type { Field, Stream } from "../field.js";
import { runText, tryText } from "../shell/parse.js";
import { type Outcome, type Scope, sharedStdin, subshell } from "../shell/scope.js";
import { type State, withOption } from "../shell/state.js";
import { operandsOf } from "./arguments.js";
import { childState } from "./environment.js";
import { touchFile } from "./files.js";
import type { Quirk } from "./run.js";

const STDIN = /^(?:-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;
const OTHER_LANGUAGE = /^#![^\n]{0,64}\b(?:python|node|perl|ruby|php|deno|bun)/;

function runStream({ from, text, partial }: Stream, at: Field, state: State, scope: Scope): Outcome {
  const unknown = text === undefined ? { prefix: "", many: false } : undefined;
  const code = { text: text ?? partial ?? "", span: at.span, from, unknown };
  return runText(code, state, { ...scope, stdin: { from: scope.stdin.from } });
}

/** Judges a file that is run as shell code. Returns nothing if its text is not certain. */
export function runScriptFile(file: Field, state: State, scope: Scope): Outcome | undefined {
  const { analysis, parent: command } = scope;
  if (file.content) return runStream(file.content, file, state, scope);
  if (STDIN.test(file.text)) return runStream(scope.stdin, file, state, scope);
  if (/^\/(?:dev|proc)\//.test(file.text)) return runStream({ from: [] }, file, state, scope);
  const path = touchFile(file, { access: "read" }, { analysis, cwd: state.cwd, command });
  judgeFileRun(file, path, state, scope);
  return undefined;
}

/** A file that is already there is not read, like any other program. One that this command writes is judged. */
export function judgeFileRun(file: Field, path: string | undefined, state: State, scope: Scope, byName = false): void {
  const { collector, contents } = scope.analysis;
  const origin = { command: scope.parent, span: file.span };
  const written = path === undefined ? undefined : contents.get(path);
  if (written?.partial && !(byName && OTHER_LANGUAGE.test(written.partial)))
    tryText({ text: written.partial, span: file.span }, state, subshell(scope));
  if (written || path === undefined) collector.unknown("code", file.text, "the script's text is not certain", origin);
  else collector.unknown("script", file.text, "the script's own commands are not read", origin);
}

const TAKES_NEXT = /^(?:[-+][^-oO]*[oO]\w*|--rcfile|--init-file)$/;

/** `+x` is an option too, and `-o` takes the next word wherever it stands in its bundle. */
function plainBundle(arg: Field): Field {
  if (arg.unknown || !/^[-+]\w+$/.test(arg.text)) return arg;
  const letters = arg.text.slice(1).replace(/[oO]/g, "") + (arg.text.match(/[oO]/)?.[0] ?? "");
  // `+n` takes back `-n`, and so must not read as it.
  return { ...arg, text: `-${arg.text.startsWith("+") ? letters.replaceAll("n", "v") : letters}` };
}

export const shell: Quirk = {
  shell: true,
  prepare(args) {
    const end = args.findIndex((arg, i) => !/^[-+]/.test(arg.text) && !TAKES_NEXT.test(args[i - 1]?.text ?? ""));
    return args.map((arg, i) => (end < 0 || i < end ? plainBundle(arg) : arg));
  },
  act({ parsed, state, scope: outer, analysis, command }) {
    const { options } = parsed;
    const operands = operandsOf(parsed).map((use) => use.field);
    if (operands[0]?.text === "-" && operands.length > 1) operands.shift();
    const [first, ...rest] = operands;
    const { args = [] } = analysis.collector.facts.commands[command ?? 0] ?? {};
    const leading = args.slice(0, args.length - operands.length);
    const hasOpenOption = parsed.open?.kinds.includes("option") && leading.some((arg) => /^-.*[$`]/.test(arg));
    const scope = subshell(outer, { frame: undefined });
    const start = (args: readonly Field[]): State =>
      withOption(childState(state, args), "uncertain", options.has("O") || options.has("f"));
    if (options.has("version") || options.has("help")) return undefined;
    if (first && options.has("n") && options.size === 1) {
      touchFile(first, { access: "read" }, { analysis, cwd: state.cwd, command });
      return undefined;
    }
    if (options.has("c")) {
      if (!first) return undefined;
      const named = rest[0]?.unknown?.many ? undefined : { ...start(rest.slice(1)), name: rest[0] };
      // The `{}` that `find` or `xargs` fills in is not a file of that name.
      const code = first.paths ? { ...first, text: first.text.replace(/'\{\}'|\{\}/g, "${found}") } : first;
      return runText(code, named ?? { ...start([]), args: undefined }, { ...scope, stdin: sharedStdin(scope) }).output;
    }
    const span = analysis.collector.facts.commands[command ?? 0]?.span ?? [0, 0];
    if (!first || options.has("s")) return runStream(scope.stdin, { text: "", span }, start(operands), scope).output;
    const mayBeOption = first.unknown && !first.content && first.unknown.prefix === "";
    if (mayBeOption ? rest.length > 0 : hasOpenOption) {
      analysis.collector.unknown("program", first.text, "it could be -c", { command, span: first.span });
    }
    return runScriptFile(first, start(rest), scope)?.output;
  },
};
