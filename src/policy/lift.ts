import type { Finding } from "./engine.js";
import type { PolicyInput } from "./input.js";
import type { Reason, Rules } from "./rego/evaluate.js";

/** Each costs an evaluation. What lies past it stays denied. */
const MAX_TRIALS = 256;

function commandOf({ fact, index = -1 }: Finding, input: PolicyInput): number | undefined {
  return fact === "commands" ? index : fact && input[fact][index]?.command;
}

/** The call as if it were only the finding's command, with its facts, or with the one that the finding is about. */
function alone(finding: Finding, input: PolicyInput): PolicyInput {
  const at = commandOf(finding, input);
  const command = input.commands[at ?? -1];
  const own = <Fact extends { command?: number }>(name: Finding["fact"], facts: readonly Fact[]): Fact[] =>
    facts
      .filter((fact, index) =>
        finding.fact === "commands" ? fact.command === at : finding.fact === name && index === finding.index,
      )
      .map((fact) => ({ ...fact, command: command && 0 }));
  return {
    ...input,
    commands: command ? [{ ...command, parent: undefined, feeds: undefined }] : [],
    files: own("files", input.files),
    network: own("network", input.network),
    unknown: own("unknown", input.unknown),
  };
}

/**
 * An author's `allow` lifts the default denial, and only of what it is about: the command that it names, or else each
 * fact for which it also holds alone. So a rule for one program or host does not carry others along in the same line.
 */
export function lifterOf(
  rules: Rules | undefined,
  allow: readonly Reason[],
  input: PolicyInput,
): (finding: Finding) => boolean {
  const isGeneral = ({ command }: Reason): boolean => command === undefined;
  let trials = 0;
  return (finding) => {
    if (!rules || !finding.default || finding.rule === "network.private" || finding.rule === "unknown.code")
      return false;
    if (allow.some((reason) => !isGeneral(reason) && reason.command === commandOf(finding, input))) return true;
    if (!allow.some(isGeneral)) return false;
    return !finding.fact || (++trials <= MAX_TRIALS && rules.evaluate(alone(finding, input)).allow.some(isGeneral));
  };
}
