import type { FileFact } from "../../analysis/facts.js";
import { isWithin } from "../../analysis/paths.js";
import type { Judgement } from "../../gateway/judge.js";
import { isGuardrailRule } from "./expectation.js";
import type { Rehearsal } from "./rehearsal.js";

const PATH_FIELDS = new Set(["file_path", "path"]);

function wording(rule: string, { path, access }: FileFact, workspace: string): string {
  const name = isWithin(path, workspace) ? `.${path.slice(workspace.length)}` : path;
  const [verb, list] = access === "read" ? ["read", "filesystem.deny"] : ["change", "filesystem.readonly"];
  return `${rule} denies ${name}, but no mount backs it: a script can still ${verb} it. Add it to ${list}`;
}

/**
 * Finds the Rego rules that deny a call for a file which the guardrails, and so the sandbox, leave open. A rule is
 * about a file if it denies the call with that file alone, and does not without any. Hosts are left out of both.
 */
export function unbackedDenials(session: Rehearsal, { input, verdict }: Judgement): string[] {
  const authored = new Set(verdict.reasons.map(({ rule }) => rule).filter((rule) => !isGuardrailRule(rule)));
  if (!input.sandboxed || authored.size === 0 || input.files.length === 0) return [];

  const { tool, commands, unknown } = input;
  function denying(files: FileFact[], request = input.request): string[] {
    const { effect, reasons } = session.judge({
      tool,
      request,
      facts: { commands, files, network: [], unknown },
    }).verdict;
    return effect === "deny" ? reasons.map(({ rule }) => rule) : [];
  }
  const pathless = Object.fromEntries(Object.entries(input.request).filter(([key]) => !PATH_FIELDS.has(key)));
  for (const rule of denying([], pathless)) authored.delete(rule);

  const messages: string[] = [];
  for (const file of input.files) {
    const rules = authored.size > 0 ? denying([file]) : [];
    if (rules.some((rule) => rule.startsWith("filesystem.") && isGuardrailRule(rule))) continue;
    for (const rule of rules) if (authored.delete(rule)) messages.push(wording(rule, file, session.place.workspace));
  }
  return messages;
}
