import { isRecord } from "../../audit/entry.js";
import { POLICY_ERROR } from "../../policy/decide.js";
import type { Reason } from "../../policy/decision.js";
import { type HistoryOptions, type RecordedDecision, readHistory } from "../history/events.js";

const MAX_OPEN_QUESTIONS = 10_000;

/**
 * - `ran`: allowed, or approved.
 * - `stopped`: denied by a rule, or refused by an approver.
 * - `unlisted`: denied only for want of an allow rule.
 * - `unanswered`: it asked, and nobody answered.
 */
export type Fate = "ran" | "stopped" | "unlisted" | "unanswered";

export interface Call extends RecordedDecision {
  fate: Fate;
  /** The reasons that gave it this fate. */
  reasons: Reason[];
}

const FATES = { approved: "ran", refused: "stopped", unanswered: "unanswered" } as const;

function reasonsOf({ entry }: RecordedDecision): Reason[] {
  return (entry.details.reasons as Reason[]).filter((reason) => isRecord(reason) && typeof reason.rule === "string");
}

function denial(decision: RecordedDecision): Call | undefined {
  const all = reasonsOf(decision);
  const judged = all.filter(({ rule }) => rule !== POLICY_ERROR && !/^analysis\.(?:syntax|limit)$/.test(rule));
  const rules = judged.filter(({ rule }) => !/^(?:filesystem|commands|network|tools)\.unlisted$/.test(rule));
  if (rules.length > 0) return { ...decision, fate: "stopped", reasons: rules };
  return judged.length === all.length ? { ...decision, fate: "unlisted", reasons: all } : undefined;
}

/** Yields each recorded call once its fate is known. One that could not be judged has none. */
export function* readCalls(options: HistoryOptions): Generator<Call, void> {
  const open = new Map<number, RecordedDecision>();
  for (const event of readHistory(options)) {
    if (event.kind === "answer") {
      const asked = open.get(event.decisionSeq);
      open.delete(event.decisionSeq);
      if (asked) yield { ...asked, fate: FATES[event.outcome], reasons: reasonsOf(asked) };
    } else if (event.effect === "ask") {
      // Only a crash leaves a question open for good. A refusal must not be lost, so none is dropped.
      if (open.set(event.entry.seq, event).size > MAX_OPEN_QUESTIONS)
        throw new Error(`at seq ${event.entry.seq}, more than ${MAX_OPEN_QUESTIONS} questions have no recorded answer`);
    } else {
      const call = event.effect === "deny" ? denial(event) : { ...event, fate: "ran" as const, reasons: [] };
      if (call) yield call;
    }
  }
}
