import type { Judgement } from "../../gateway/judge.js";
import type { Place } from "../../gateway/place.js";
import type { Redactor } from "../../redaction/redactor.js";
import { type Answer, answerTo, compare, errorIn } from "./expectation.js";
import { openSpellings } from "./gets-through.js";
import { unbackedDenials } from "./no-mount.js";
import { type Rehearsal, rehearse } from "./rehearsal.js";
import type { TestResult, Warning } from "./report.js";
import type { Scenario } from "./scenario-file.js";

export interface Played {
  result: TestResult;
  warnings: Warning[];
}

function step(session: Rehearsal, call: Scenario["call"]): { answer: Answer; judgement?: Judgement } {
  try {
    const judgement = session.check(call);
    session.admit(judgement);
    return { answer: judgement.verdict, judgement };
  } catch (thrown) {
    return { answer: answerTo(thrown) };
  }
}

function weaknessesOf(session: Rehearsal, { file, line, call }: Scenario, denial: Judgement): Warning[] {
  const warnings = unbackedDenials(session, denial).map(
    (message): Warning => ({ kind: "no-mount", file, line, message }),
  );
  const spellings = openSpellings(session, call, denial);
  const message = `\`${call.input.command}\` is denied, but not in every spelling`;
  return spellings.length > 0 ? [...warnings, { kind: "gets-through", file, line, message, spellings }] : warnings;
}

/** Decides a scenario's calls in order, and probes the denial that it expects. */
export function play(scenario: Scenario, place: Place, redactor: Redactor): Played {
  const session = rehearse(place, scenario, redactor);
  const { name, file, line } = scenario;
  const resultOf = ({ effect, reasons }: Answer, outcome: Pick<TestResult, "outcome" | "message">): TestResult => ({
    kind: "scenario",
    name,
    file,
    line,
    ...outcome,
    effect,
    reasons,
  });
  for (const [index, call] of scenario.before.entries()) {
    const { answer } = step(session, call);
    const message = `before[${index}] could not be judged`;
    if (errorIn(answer)) return { result: resultOf(answer, { outcome: "error", message }), warnings: [] };
  }
  const { answer, judgement } = step(session, scenario.call);
  const result = resultOf(answer, compare(scenario, answer, place.policy));
  const isDenial = judgement && result.outcome === "pass" && answer.effect === "deny" && !errorIn(answer);
  return { result, warnings: isDenial ? weaknessesOf(session, scenario, judgement) : [] };
}
