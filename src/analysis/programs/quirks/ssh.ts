import { scpAuthority } from "../../destinations.js";
import { dropStart, type Field, knownStart } from "../../field.js";
import { addUse, operandsOf } from "../arguments.js";
import type { Role } from "../entry.js";
import { contactHost } from "../hosts.js";
import { type Quirk, type Run, reportUnknown } from "../run.js";

const SSH_PORT = 22;

const SETTINGS = new Map<string, Role>([
  ["proxycommand", "script"],
  ["localcommand", "script"],
  ["knownhostscommand", "script"],
  ["hostname", "host"],
  ["port", "port"],
  ["identityfile", "read"],
  ["certificatefile", "read"],
  ["userknownhostsfile", "write"],
  ["include", "config"],
]);

function jump(hosts: Field, run: Run): void {
  if (hosts.text !== "none") contactHost(hosts, SSH_PORT, run);
}

/** Fills in the `%h` and `%p` of a proxy command. */
function withTarget(command: Field, { parsed }: Run): Field {
  const host = parsed.uses.find(({ role, option }) => role === "host" && option === undefined)?.field;
  const name = host && !host.unknown && /^(?:[\w.-]*@)?([\w.-]+)$/.exec(host.text)?.[1];
  const port = Number(parsed.uses.find(({ role }) => role === "port")?.field.text) || SSH_PORT;
  return { ...command, text: command.text.replaceAll("%h", name || "%h").replaceAll("%p", String(port)) };
}

function addSetting(field: Field, run: Run): void {
  const [start, key = ""] = /^\s*"?(\w+)"?(?:\s*=\s*|\s+)/.exec(knownStart(field)) ?? [];
  if (start === undefined) {
    if (field.unknown) reportUnknown("program", field, "an ssh setting can run a command", run);
    return;
  }
  const value = dropStart(field, start.length);
  const role = SETTINGS.get(key.toLowerCase());
  if (/^proxyjump$/i.test(key)) jump(value, run);
  else if (role === "script" && value.text !== "none") addUse(run.parsed, role, withTarget(value, run));
  else if (role && value.text !== "none") addUse(run.parsed, role, inHome(value, run));
}

/** ssh expands a `~` that the shell left alone. */
function inHome(field: Field, { state }: Run): Field {
  const home = state.variables.get("HOME")?.items?.[0];
  return home && !home.unknown && field.text.startsWith("~/")
    ? { ...field, text: home.text + field.text.slice(1) }
    : field;
}

/** Jump hosts and `-o` settings, which `ssh`, `scp` and `sftp` share. */
export const ssh: Quirk = {
  infer(run) {
    const { options, grammar } = run.parsed;
    for (const field of options.get("J") ?? []) jump(field, run);
    for (const field of options.get("o") ?? []) {
      run.analysis.spend(run.parsed.uses.length / 16);
      addSetting(field, run);
    }
    // The far side of `-R port:host:port` is reached from here.
    for (const field of grammar.options.has("-W") ? (options.get("R") ?? []) : []) {
      const target = /:((?:\[[^\]]{1,64}\]|[^:]+):\d+)$/.exec(field.text)?.[1];
      if (target) contactHost({ ...field, text: target }, 0, run);
    }
    const [first] = operandsOf(run.parsed);
    const path = first?.role === "host" && !first.field.text.includes("://") && scpAuthority(knownStart(first.field));
    if (first && path && !grammar.options.has("-W")) first.field = { text: path, span: first.field.span };
  },
};

export const rsync: Quirk = {
  infer({ parsed }) {
    const shell = parsed.options.get("rsh")?.at(-1);
    const port = shell && /\s(?:-p\s*|-o\s*port[= ])(\d+)/i.exec(shell.text)?.[1];
    if (port) addUse(parsed, "port", { text: port, span: shell.span });
    const operands = operandsOf(parsed);
    const target = operands.find((use) => use.role === "into")?.field;
    if (target && parsed.options.has("delete")) addUse(parsed, "prune", target);
    // A slash at the end of a source means what is in the folder.
    for (const use of operands) {
      const { role, field } = use;
      if (role !== "into" && role !== "remote" && field.text.endsWith("/"))
        use.field = { ...field, text: `${field.text}.` };
    }
  },
};
