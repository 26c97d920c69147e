import { dropStart, type Field, knownStart, unknownField } from "../../field.js";
import { operandsOf } from "../arguments.js";
import { runInChildShell } from "../environment.js";
import { contactHost } from "../hosts.js";
import { REFERENCES } from "../references.js";
import { type Run, reportUnknown } from "../run.js";

const HOLDS_COMMAND =
  /^(?:core\.(?:sshcommand|pager|editor|askpass|gitproxy|fsmonitor|alternaterefscommand)|sequence\.editor|diff\.external|pager\..+|gpg\.(?:.+\.)?program|(?:diff|merge|filter|difftool|mergetool|remote)\..+\.(?:command|textconv|driver|clean|smudge|process|cmd|uploadpack|receivepack))$/;
const LOADS_CODE =
  /^(?:core\.hookspath|include\.path|includeif\..+|init\.templatedir|protocol\..*allow|help\.autocorrect)$/;
const PROXY_PORT = 1080;

/** The keys and values of `-c`, `--config-env` and `git config KEY VALUE`. */
export function settingsOf({ parsed }: Run): [key: Field, value: Field][] {
  const { uses, subcommand, options } = parsed;
  const settings = uses.flatMap(({ field, option }): [Field, Field][] => {
    if (option !== "config" && option !== "config-env") return [];
    const equals = knownStart(field).indexOf("=");
    if (equals < 0) return [[field, { text: "true", span: field.span }]];
    const value = dropStart(field, equals + 1);
    const key = { text: field.text.slice(0, equals), span: field.span };
    return [[key, option === "config" ? value : unknownField(`$${value.text}`, field.span)]];
  });
  const [key, value] = subcommand[0] === "config" ? operandsOf(parsed) : [];
  const reads = [...options.keys(), ...subcommand].some((name) => /^(?:get|unset|rename)/.test(name));
  return key && value && !reads ? [...settings, [key.field, value.field]] : settings;
}

/** An alias is a shell command if it starts with `!`, and more arguments to git otherwise. */
function runAlias(alias: string, value: Field, { argv, parsed, state, scope }: Run): void {
  const [word = ""] = parsed.subcommand;
  const used = word.toLowerCase() === alias;
  const args = used ? argv.slice(argv.findIndex((field, i) => i > 0 && field.text === word) + 1) : undefined;
  const text = `${value.text.startsWith("!") ? value.text.slice(1) : `git ${value.text}`} "$@"`;
  runInChildShell({ ...value, text }, state, scope, args);
}

/** A setting can name a command, code to load, or a host. */
export function judgeSetting(key: Field, value: Field, run: Run): void {
  const name = key.text.toLowerCase();
  const rewritten = /^url\.(.+)\.(?:push)?insteadof$/.exec(name)?.[1];
  if (key.unknown) reportUnknown("program", key, "a git setting can run a command", run);
  else if (name.startsWith("alias.") || (name.endsWith(".helper") && /^[!/]/.test(value.text)))
    runAlias(name.slice("alias.".length), { ...value, text: value.text.replace(/^\//, "!/") }, run);
  else if (HOLDS_COMMAND.test(name) && !/^(?:true|false|)$/.test(value.text))
    runInChildShell(value, run.state, run.scope);
  else if (LOADS_CODE.test(name) && value.text !== "/dev/null")
    reportUnknown("code", key, `${key.text} changes what code runs`, run);
  else if (/^(?:https?|remote)\.(?:.+\.)?proxy$/.test(name) && value.text !== "") contactHost(value, PROXY_PORT, run);
  else if (/^remote\..+\.(?:push)?url$/.test(name)) REFERENCES.repository(value, run);
  else if (rewritten) REFERENCES.repository({ text: rewritten, span: key.span }, run);
}
