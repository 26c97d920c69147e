import { hash } from "node:crypto";
import { decide, POLICY_ERROR } from "../../policy/decide.js";
import type { Verdict } from "../../policy/decision.js";
import type { Finding } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import type { Policy } from "../../policy/policy.js";
import type { RecordedAnswer, RecordedDecision } from "../history/events.js";
import { patternsOf } from "../history/patterns.js";
import { createRecent } from "../history/recent.js";
import { rememberGuardrails, rememberRules } from "../history/remember.js";

/** As in a gateway. */
const MAX_LABELS = 64;
const MAX_FAILING_MS = 10_000;

/** One policy living through the recorded history, with the labels that its own rules would have given. */
export interface Side {
  decide(decision: RecordedDecision): Verdict;
  answer(answer: RecordedAnswer): void;
  /** How often a session's labels were dropped to keep memory flat. */
  forgotten(): number;
}

/** `labelBytes` bounds what is kept of sessions. */
export function createSide(name: string, policy: Policy, labelBytes: number): Side {
  const layers = policy.layers.map((layer) => rememberRules(rememberGuardrails(layer)));
  const patterns = layers.map(({ bundle }) => patternsOf(bundle.data));
  const labelling = layers.some(({ rules }) => rules);
  const sessions = createRecent<string[]>(labelBytes);
  const waiting = createRecent<{ session: string; labels: string[] }>(2 ** 20);
  let failingMs = 0;

  function label(session: string, added: readonly string[]): void {
    const known = sessions.get(session) ?? [];
    const labels = [...new Set([...known, ...added])].slice(0, MAX_LABELS).sort();
    if (labels.length > known.length) sessions.set(session, labels, labels.join().length);
  }

  /**
   * What a pattern matched in the secret, it matches in any policy that has it. Both sides get their findings this
   * way, even one that made the record, or the secret would look like a change of policy.
   */
  function withheldFor(seen: PolicyInput, recorded: Record<string, Finding[]>): PolicyInput["withheld"] {
    const found = Object.values(recorded).flat();
    return Object.fromEntries(
      layers.map(({ bundle, guardrails }, i) => {
        const kept = found.filter(({ rule, pattern = "" }) => patterns[i]?.get(rule)?.has(pattern));
        return [bundle.hash, [...kept, ...guardrails(seen)]];
      }),
    );
  }

  return {
    decide({ entry, input: recorded, effect }) {
      const id = labelling ? String(recorded.session.id) : "";
      const session = id.length > 64 ? hash("sha256", id) : id;
      const input = { ...recorded, session: { ...recorded.session, labels: sessions.get(session) ?? [] } };
      if (recorded.withheld) input.withheld = withheldFor(input, recorded.withheld);

      const start = performance.now();
      const verdict = decide(layers, input);
      const [first] = verdict.reasons;
      if (first?.rule === POLICY_ERROR) failingMs += Math.max(0, performance.now() - start - 100);
      if (failingMs > MAX_FAILING_MS)
        throw new Error(`${name} keeps overrunning, at seq ${entry.seq}: ${first?.message}`);

      const { labels } = verdict;
      if (labels.length === 0 || verdict.effect === "deny") return verdict;
      // A question that was never put counts as approved.
      if (verdict.effect === "ask" && effect === "ask")
        waiting.set(`${entry.seq}`, { session, labels }, labels.join().length);
      else label(session, labels);
      return verdict;
    },
    answer({ decisionSeq, outcome }) {
      const asked = waiting.get(`${decisionSeq}`);
      if (asked && outcome === "approved") label(asked.session, asked.labels);
    },
    forgotten: sessions.forgotten,
  };
}
