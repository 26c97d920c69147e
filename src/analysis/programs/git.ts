import { dropStart, type Field, knownStart } from "../field.js";
import { operandsOf, type ParsedArguments } from "./arguments.js";
import { runInChildShell } from "./environment.js";
import { touchFile } from "./files.js";
import type { Quirk, Run } from "./run.js";

const HOLDS_COMMAND =
  /^(?:core\.(?:sshcommand|pager|editor|askpass|gitproxy|fsmonitor|alternaterefscommand)|sequence\.editor|diff\.external|pager\..+|gpg\.(?:.+\.)?program|(?:diff|merge|filter|difftool|mergetool|remote)\..+\.(?:command|textconv|driver|clean|smudge|process|cmd|uploadpack|receivepack))$/;
const LOADS_CODE =
  /^(?:core\.hookspath|include\.path|includeif\..+|init\.templatedir|protocol\..*allow|help\.autocorrect)$/;

/** `+main` forces and `:main` deletes. Of each refspec, the operand is the branch that it changes. */
function normalizePush(parsed: ParsedArguments): void {
  for (const use of operandsOf(parsed).slice(1)) {
    const known = knownStart(use.field);
    if (known.startsWith("+")) parsed.options.set("force", []);
    if (/^\+?:./.test(known)) parsed.options.set("delete", []);
    if (use.field.unknown && known === "") parsed.open?.kinds.push("option");
    if (!use.field.unknown)
      use.field = { ...use.field, text: known.replace(/^\+?(?:.*:(?=.))?(?:refs\/heads\/)?/, "") };
  }
}

/** An alias is a shell command if it starts with `!`, and more arguments to git otherwise. */
function runAlias(value: Field, args: readonly Field[] | undefined, { state, scope }: Run): void {
  const text = `${value.text.startsWith("!") ? value.text.slice(1) : `git ${value.text}`} "$@"`;
  runInChildShell({ ...value, text }, state, scope, args);
}

function judgeSetting(key: Field, value: Field, run: Run): void {
  const name = key.text.toLowerCase();
  const origin = { command: run.command, span: key.span };
  const { collector } = run.analysis;
  if (key.unknown) collector.unknown("program", key.text, "a git setting can run a command", origin);
  else if (name.startsWith("alias.") || (name.endsWith(".helper") && value.text.startsWith("!"))) {
    const { args = [], open } = collector.facts.commands[run.command ?? 0] ?? {};
    const used = run.parsed.subcommand[0]?.toLowerCase() === name.slice(6) && !open;
    const rest = args.slice(args.indexOf(run.parsed.subcommand[0] ?? "") + 1).map((text) => ({ text, span: key.span }));
    runAlias(value, used ? rest : undefined, run);
  } else if (HOLDS_COMMAND.test(name) && !/^(?:true|false|)$/.test(value.text))
    runInChildShell(value, run.state, run.scope);
  else if (LOADS_CODE.test(name) && value.text !== "/dev/null") {
    collector.unknown("code", key.text, `${key.text} changes what code runs`, origin);
  }
}

export const git: Quirk = {
  normalize(parsed) {
    if (parsed.subcommand[0] === "push") normalizePush(parsed);
  },
  act(run) {
    const { options, subcommand } = run.parsed;
    for (const { field, option } of run.parsed.uses) {
      if (option !== "config" && option !== "config-env") continue;
      const equals = knownStart(field).indexOf("=");
      const key = equals < 0 ? field : { text: field.text.slice(0, equals), span: field.span };
      const value = dropStart(field, equals < 0 ? field.text.length : equals + 1);
      judgeSetting(
        key,
        option === "config" ? value : { ...value, text: `$${value.text}`, unknown: { prefix: "", many: false } },
        run,
      );
    }
    const operands = operandsOf(run.parsed).map((use) => use.field);
    const [key, value] = operands;
    if (
      subcommand[0] === "config" &&
      key &&
      value &&
      ![...options.keys()].some((name) => /^(?:get|unset)/.test(name))
    ) {
      judgeSetting(key, value, run);
    }
    if (options.get("exec-path")?.length) {
      run.analysis.collector.unknown("code", "--exec-path", "--exec-path changes what code runs", {
        command: run.command,
      });
    }
    if (subcommand[0] !== "show" && subcommand[0] !== "cat-file") return undefined;
    for (const field of operands) {
      // `REV:path` prints a file as it was committed.
      const revision = /^[^:]*:(?:\d:)?(?=[^/])/.exec(knownStart(field));
      if (revision) touchFile(dropStart(field, revision[0].length), { access: "read" }, run);
    }
    return undefined;
  },
};
