import type { Facts, Span } from "../analysis/facts.js";

export type Effect = "allow" | "ask" | "deny";

export interface Reason {
  rule: string;
  message: string;
  /** The guardrail pattern that matched. */
  pattern?: string;
  /** The part of the command that the rule hit. */
  span?: Span;
  /** What would let the call through. */
  hint?: string;
}

export interface Verdict {
  effect: Effect;
  /** Every rule that gave this effect. */
  reasons: Reason[];
  /** What the rules add to the session's labels if the call runs. */
  labels: string[];
}

export interface Decision {
  effect: Effect;
  reasons: Reason[];
  facts: Facts;
  /** The SHA-256 of the base layer's bundle. */
  policy: string;
}
