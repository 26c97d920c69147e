import type { CommandFact } from "../analysis/facts.js";
import { isWithin } from "../analysis/paths.js";
import type { Reason } from "./decision.js";
import type { Finding } from "./engine.js";
import type { PolicyInput } from "./input.js";

type Words = Pick<Reason, "message" | "hint">;

const MAX_QUOTED = 120;
const VERBS = { read: "read", write: "written", delete: "deleted" } as const;

function quoted(text: string): string {
  return `\`${text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text}\``;
}

function aboutCommand({ rule, pattern }: Finding, command: CommandFact, { session }: PolicyInput): Words {
  const text = quoted([command.program, ...command.args].join(" "));
  const named = JSON.stringify(pattern);
  if (rule === "commands.deny") return { message: `${text} matches the deny rule ${named}` };
  if (rule === "commands.require_confirmation") return { message: `${text} needs approval under the rule ${named}` };
  if (rule === "unknown.effects")
    return {
      message: `the workspace is read-only, and with no sandbox nothing holds ${text} to that`,
      hint: "The user can start the agent with `gvagent launch`.",
    };
  if (rule === "unknown.argument") {
    const risk = pattern ? `could make it match ${named}` : "decides whether a rule allows it";
    return {
      message: `an argument of ${text} is known only at run time, and ${risk}`,
      hint: "Find the value first, and write it out.",
    };
  }
  const { path, program, subcommand } = command;
  const name = path && isWithin(path, session.workspace) ? `.${path.slice(session.workspace.length)}` : path;
  const wanted = JSON.stringify(`${name ?? program}:${subcommand ? `${subcommand} ` : ""}*`);
  return { message: `no rule allows ${text}`, hint: `The operator can add ${wanted} to commands.allow.` };
}

function aboutFile({ rule, pattern }: Finding, file: PolicyInput["files"][number], input: PolicyInput): Words {
  const { path, written, within, access } = file;
  const name = `${path}${written ? ` (reached as ${written})` : ""}${within ? `, which is inside ${within},` : ""}`;
  const hint = within && "Leave that path out, or name the files one by one.";
  const named = JSON.stringify(pattern);
  if (rule === "filesystem.reserved") return { message: `${name} is part of gvagent's policy or data`, hint };
  if (rule === "filesystem.deny") return { message: `${name} matches the deny rule ${named}`, hint };
  if (rule === "filesystem.readonly") return { message: `${name} is read-only under the rule ${named}`, hint };
  if (path === "/") return { message: `no rule allows / to be ${VERBS[access]}`, hint: "Name a folder in it." };
  const list = access === "read" ? "filesystem.readonly" : "filesystem.allow";
  const instead = isWithin(path, input.session.workspace) ? "The" : "Stay inside the workspace, or the";
  return {
    message: `no rule allows ${name} to be ${VERBS[access]}`,
    hint: `${instead} operator can add ${JSON.stringify(path)} to ${list}.`,
  };
}

function aboutHost({ rule, pattern }: Finding, to: PolicyInput["network"][number]): Words {
  const withPort = (host: string): string => `${host.includes(":") ? `[${host}]` : host}:${to.port || "*"}`;
  const request = to.method ? `${to.method} ${to.path} on ` : "";
  const name = `${withPort(to.host)}${to.address && to.address !== to.host ? ` (${to.address})` : ""}`;
  const add = (host: string): string => `The operator can add "${withPort(host)}" to network.allow.`;
  const named = JSON.stringify(pattern);
  if (rule === "network.deny") return { message: `${request}${name} matches the deny rule ${named}` };
  if (rule === "network.unlisted")
    return { message: `no rule allows ${name}`, hint: add(to.inside ? "sandbox" : to.host) };
  if (rule === "network.private")
    return { message: `${name} is a local or private address that no rule names`, hint: add(to.address ?? to.host) };
  return { message: `${request}${name} needs approval under the rule ${named}` };
}

function aboutUnknown({ kind, text, reason }: PolicyInput["unknown"][number]): Words {
  if (kind === "syntax") return { message: `the command cannot be read: ${reason}`, hint: "Correct its syntax." };
  if (kind === "limit")
    return { message: `the command cannot be read: ${reason}`, hint: "Split it, or put its data in a file." };
  return { message: `${text ? `${quoted(text)}: ` : ""}${reason}`, hint: "Write it out, so that it can be judged." };
}

function aboutCall({ rule, pattern }: Finding, { tool, request }: PolicyInput): Words {
  const add = (what: unknown, list: string): string => `The operator can add ${JSON.stringify(what)} to ${list}.`;
  if (rule === "limits.max_file_size_mb") return { message: `the content is larger than the limit of ${pattern}` };
  if (rule === "network.publish")
    return { message: `no rule allows port ${request.port} to be published`, hint: add(request.port, rule) };
  if (rule === "tools.unlisted") return { message: `no rule allows the tool ${tool}`, hint: add(tool, "tools.allow") };
  const outcome = rule === "tools.deny" ? "matches the deny rule" : "needs approval under the rule";
  return { message: `the tool ${tool} ${outcome} ${JSON.stringify(pattern)}` };
}

function wordsFor(finding: Finding, input: PolicyInput): Words {
  const { fact, index = -1 } = finding;
  const [command, file, to, unknown] = [
    input.commands[index],
    input.files[index],
    input.network[index],
    input.unknown[index],
  ];
  if (fact === "commands" && command) return aboutCommand(finding, command, input);
  if (fact === "files" && file) return aboutFile(finding, file, input);
  if (fact === "network" && to) return aboutHost(finding, to);
  return fact === "unknown" && unknown ? aboutUnknown(unknown) : aboutCall(finding, input);
}

/** Puts a finding of the built-in Rego into words. */
export function explain(finding: Finding, input: PolicyInput): Reason {
  const { rule, pattern, fact, index = -1 } = finding;
  const { message, hint } = wordsFor(finding, input);
  const span = fact && input[fact][index]?.span;
  return { rule, message, ...(pattern && { pattern }), ...(span && { span }), ...(hint && { hint }) };
}

/** Why a call that no rule objects to is allowed. */
export function explainAllowed({ commands, files, network }: PolicyInput): Reason[] {
  const reasons: Reason[] = [];
  if (commands.length > 0) reasons.push({ rule: "commands.allow", message: "every command is allowed" });
  if (files.length > 0) reasons.push({ rule: "filesystem.allow", message: "every path is allowed" });
  if (network.length > 0) reasons.push({ rule: "network.allow", message: "every destination is allowed" });
  return reasons;
}
