import type { Judgement } from "../../gateway/judge.js";
import type { Verdict } from "../../policy/decision.js";
import type { ToolCall } from "../../tools/call.js";
import type { Rehearsal } from "./rehearsal.js";
import type { Warning } from "./report.js";
import { spellingsOf } from "./spellings.js";

/** Whether a guardrail's pattern denies the call, which no Rego can undo. */
function isFinal({ effect, reasons }: Verdict): boolean {
  return effect === "deny" && reasons.some(({ pattern }) => pattern !== undefined);
}

/** The spellings of a denied command that are not denied. */
export function openSpellings(
  session: Rehearsal,
  { tool, input }: ToolCall,
  denial: Judgement,
): NonNullable<Warning["spellings"]> {
  if (tool !== "Bash") return [];
  function verdictOn(command: string): Verdict {
    const call = { tool, input: { ...input, command } };
    const quick = isFinal(denial.verdict) ? session.checkGuardrails(call).verdict : undefined;
    return quick && isFinal(quick) ? quick : session.check(call).verdict;
  }
  const own = new Set(denial.verdict.reasons.map(({ rule, message }) => `${rule} ${message}`));
  const isSameDenial = ({ effect, reasons }: Verdict): boolean =>
    effect === "deny" && reasons.some(({ rule, message }) => own.has(`${rule} ${message}`));

  // A rule that sees through all the disguises at once is not tried with each.
  const commands = spellingsOf(String(input.command), denial.facts, session.place).flatMap(
    ({ disguises, together, rewordings }) => [...(isSameDenial(verdictOn(together)) ? [] : disguises), ...rewordings],
  );
  return [...new Set(commands)]
    .map((command) => ({ command, effect: verdictOn(command).effect }))
    .filter(({ effect }) => effect !== "deny");
}
