import { INVALID_CALL } from "../../gateway/session.js";
import { POLICY_ERROR } from "../../policy/decide.js";
import type { Reason, Verdict } from "../../policy/decision.js";
import type { Policy } from "../../policy/policy.js";
import { InvalidCall } from "../../tools/call.js";
import type { TestResult } from "./report.js";
import type { Scenario } from "./scenario-file.js";

const GATEWAY_ERROR = "gateway.error";

/** These deny a call because it could not be judged. */
const ERRORS = [POLICY_ERROR, INVALID_CALL, GATEWAY_ERROR, "analysis.syntax", "analysis.limit"];

const GUARDRAIL_RULES = Object.entries({
  filesystem: "allow deny readonly unlisted reserved",
  commands: "allow deny require_confirmation unlisted",
  network: "allow deny require_confirmation unlisted private publish",
  tools: "deny require_confirmation unlisted",
  unknown: "program code argument path host effects",
  limits: "max_file_size_mb",
}).flatMap(([section, names]) => names.split(" ").map((name) => `${section}.${name}`));

export type Answer = Pick<Verdict, "effect" | "reasons">;

export function authoredRules({ layers }: Policy): string[] {
  return layers.flatMap(({ bundle }) => bundle.manifest.rules);
}

export function isGuardrailRule(rule: string): boolean {
  return GUARDRAIL_RULES.includes(rule);
}

export function errorIn({ reasons }: Answer): Reason | undefined {
  return reasons.find(({ rule }) => ERRORS.includes(rule));
}

/** What the gateway answers when deciding throws. */
export function answerTo(thrown: unknown): Answer {
  const rule = thrown instanceof InvalidCall ? INVALID_CALL : GATEWAY_ERROR;
  return { effect: "deny", reasons: [{ rule, message: (thrown as Error).message }] };
}

/** An error passes only for a scenario that names it as its rule. */
export function compare(scenario: Scenario, answer: Answer, policy: Policy): Pick<TestResult, "outcome" | "message"> {
  const { expect, rule } = scenario;
  const rules = [...new Set(answer.reasons.map((reason) => reason.rule))];
  const error = errorIn(answer);
  if (error && error.rule !== rule)
    return { outcome: "error", message: `the call could not be judged, which never counts as ${expect}` };
  const hasRule = rule === undefined || rules.includes(rule);
  if (hasRule && answer.effect === expect) return { outcome: "pass" };

  const authored = authoredRules(policy);
  if (!hasRule && !authored.includes(rule) && !isGuardrailRule(rule) && !ERRORS.includes(rule)) {
    const known = authored.length > 0 ? `its Rego names ${authored.join(", ")}` : "a guardrail goes by its list's name";
    return { outcome: "fail", message: `the policy has no rule named ${JSON.stringify(rule)}; ${known}` };
  }
  const by = rules.length > 0 && (answer.effect !== "allow" || expect === "allow") ? ` by ${rules.join(", ")}` : "";
  return { outcome: "fail", message: `expected ${expect}${rule ? ` by ${rule}` : ""}, got ${answer.effect}${by}` };
}
