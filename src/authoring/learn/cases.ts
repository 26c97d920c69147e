import type { Effect } from "../../policy/decision.js";
import type { Engine } from "../../policy/engine.js";
import type { PolicyInput } from "../../policy/input.js";
import { type Case, type Files, passes, yamlText } from "../history/draft.js";

const MAX_INPUT = 2000;

/** Written text is recorded as a hash, and no guardrail reads it. */
const STAND_INS: Record<string, object> = { Write: { content: "" }, Edit: { old_string: "a", new_string: "b" } };

const UNLISTED: Case = {
  name: "a program that was never used is denied",
  tool: "Bash",
  input: { command: "never-used-program" },
  expect: "deny",
  rule: "commands.unlisted",
};

export function effectUnder(judge: Engine, input: PolicyInput): Effect {
  const effects = judge(input).map(({ effect }) => effect);
  return effects.includes("deny") ? "deny" : (effects[0] ?? "allow");
}

/** The recorded request as a scenario's input, which has another workspace and home. */
function portable({ tool, request, session }: PolicyInput): Case["input"] {
  const move = (text: string): string => text.replaceAll(session.workspace, ".").replaceAll(`${session.home}/`, "~/");
  const fields = Object.entries(request).filter(([key]) => tool !== "Bash" || key === "command");
  const moved = fields.map(([key, value]) => [key, typeof value === "string" ? move(value) : value]);
  return { ...Object.fromEntries(moved), ...STAND_INS[tool] };
}

/**
 * A scenario file of these calls, each expecting what the guardrails say of its recorded facts. A call that comes out
 * otherwise without its files and working directory is left out.
 */
export async function scenariosOf(calls: [string, PolicyInput][], judge: Engine, policy: Files): Promise<string> {
  const recorded = calls
    .map(
      ([name, input]): Case => ({ name, tool: input.tool, input: portable(input), expect: effectUnder(judge, input) }),
    )
    .filter(({ input }) => JSON.stringify(input).length <= MAX_INPUT);
  const cases = [...recorded, UNLISTED];
  const passed = await passes(policy, yamlText({ cases }));
  return yamlText({ cases: cases.filter((_, i) => passed[i]) });
}
