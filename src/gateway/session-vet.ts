import type { Decision } from "../policy/decision.js";
import { parseCall, type ToolCall } from "../tools/call.js";
import type { Tool } from "../tools/tool.js";
import type { Admit } from "./admit.js";
import type { Elsewhere, SessionCore } from "./session-core.js";

export type ForeignCall = ToolCall & Elsewhere;

const STRICTEST_FIRST = ["deny", "ask", "allow"];

/** Admits the parts of one call, the strictest first: no part of a refused call is recorded as allowed, or labels. */
export async function vet(
  core: SessionCore,
  admit: Admit,
  parts: readonly [ForeignCall, ...ForeignCall[]],
  callId: string,
  tools: readonly Tool[],
): Promise<{ decision: Decision; refused: boolean }> {
  if (core.closed.aborted) throw new Error("the session is closed");
  const place = await core.place();
  const ranked = parts.map((part) => {
    const call = parseCall(part, tools);
    const rank = parts.length > 1 ? STRICTEST_FIRST.indexOf(core.examine(place, call, part).decision.effect) : 0;
    return { call, part, rank };
  });
  const decisions: Decision[] = [];
  for (const { call, part } of ranked.sort((a, b) => a.rank - b.rank)) {
    const { judgement, refusal } = await admit(call, callId, core.closed, part);
    if (refusal) return { decision: judgement.decision, refused: true };
    decisions.push(judgement.decision);
  }
  // An earlier part's labels can make a later part ask.
  return { decision: decisions.reduce((best, each) => (each.effect === "ask" ? each : best)), refused: false };
}
