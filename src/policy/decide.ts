import type { Reason, Verdict } from "./decision.js";
import type { Finding } from "./engine.js";
import { explain, explainAllowed } from "./explain.js";
import type { PolicyInput } from "./input.js";
import type { Layer } from "./layer.js";
import { lifterOf } from "./lift.js";
import type { Reason as AuthoredReason, RuleResults } from "./rego/evaluate.js";

const MAX_REASONS = 20;
const SILENT: RuleResults = { deny: [], ask: [], allow: [], label: [] };
const FACT_ORDER = [undefined, "commands", "files", "network", "unknown"];

/** Rules that name the call come before the lack of a rule, and each kind in the order of the facts. */
function byRelevance(a: Finding, b: Finding): number {
  return (
    Number(Boolean(a.default)) - Number(Boolean(b.default)) ||
    FACT_ORDER.indexOf(a.fact) - FACT_ORDER.indexOf(b.fact) ||
    (a.index ?? 0) - (b.index ?? 0) ||
    (`${a.rule} ${a.pattern}` < `${b.rule} ${b.pattern}` ? -1 : 1)
  );
}

function placeOf({ fact, index }: Finding): string {
  return `${fact} ${index}`;
}

function authored({ rule, message, command = -1 }: AuthoredReason, input: PolicyInput): Reason {
  const span = input.commands[command]?.span;
  return { rule, message, ...(span && { span }) };
}

/** Each reason once, and no rule more often than a person would read. */
function digest(reasons: readonly Reason[]): Reason[] {
  const counts = new Map<string, number>();
  const distinct = new Map(reasons.map((reason) => [`${reason.rule}\0${reason.message}`, reason]));
  return [...distinct.values()].filter(({ rule }) => {
    counts.set(rule, (counts.get(rule) ?? 0) + 1);
    return (counts.get(rule) ?? 0) <= MAX_REASONS;
  });
}

function combine(layers: readonly Layer[], input: PolicyInput): Verdict {
  const findings: Finding[] = [];
  const answers = layers.map(({ bundle, guardrails, rules }, position) => {
    const answer = rules?.evaluate(input) ?? SILENT;
    const isLifted = lifterOf(rules, answer.allow, input);
    for (const finding of input.withheld?.[bundle.hash] ?? guardrails(input)) {
      const abstains = position > 0 && finding.default && !bundle.data.declares.includes(finding.default);
      if (!abstains && !isLifted(finding)) findings.push(finding);
    }
    return answer;
  });
  const labels = [...new Set(answers.flatMap((answer) => answer.label))];
  const written = (effect: Verdict["effect"]): Reason[] =>
    answers.flatMap((answer) => answer[effect]).map((reason) => authored(reason, input));

  for (const effect of ["deny", "ask"] as const) {
    // No allow rule would help a fact that a deny rule names.
    const named = new Set(findings.filter((each) => each.effect === "deny" && !each.default).map(placeOf));
    const own = findings
      .filter((each) => each.effect === effect && !(each.fact && each.default && named.has(placeOf(each))))
      .sort(byRelevance);
    const reasons = [...written(effect), ...own.map((finding) => explain(finding, input))];
    if (reasons.length > 0) return { effect, reasons: digest(reasons), labels };
  }
  const lifts = written("allow");
  return { effect: "allow", reasons: lifts.length > 0 ? digest(lifts) : explainAllowed(input), labels };
}

export const POLICY_ERROR = "policy.error";

/** The strictest answer of all layers. Only the first denies by default. A policy that fails denies. */
export function decide(layers: readonly Layer[], input: PolicyInput): Verdict {
  try {
    return combine(layers, input);
  } catch (error) {
    const message = `the policy could not be evaluated: ${error instanceof Error ? error.message : String(error)}`;
    const hint = "The operator must correct the policy; `gvagent policy test` shows such faults.";
    return { effect: "deny", reasons: [{ rule: POLICY_ERROR, message, hint }], labels: [] };
  }
}

/** Adds to a redacted input whatever the guardrails would have found differently in the clear one. */
export function withhold(layers: readonly Layer[], clear: PolicyInput, redacted: PolicyInput): PolicyInput {
  const differing = layers.flatMap(({ bundle, guardrails }) => {
    const [truth, seen] = [clear, redacted].map((input) => guardrails(input).sort(byRelevance));
    return JSON.stringify(truth) === JSON.stringify(seen) ? [] : [[bundle.hash, truth]];
  });
  return differing.length > 0 ? { ...redacted, withheld: Object.fromEntries(differing) } : redacted;
}
