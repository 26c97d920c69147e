import type { Question } from "../../gateway/approvals.js";
import { factLines, reasonLines, terminalText } from "../decision-text.js";

const MAX_SHOWN = 4000;

function fieldLine([name, value]: [string, unknown]): string {
  const text = `${name}: ${JSON.stringify(value)}`;
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}… and ${text.length - MAX_SHOWN} more characters` : text;
}

/** A command is shown whole. A client's font may be proportional, so nothing is underlined. */
export function questionText({ tool, input, decision }: Question): string {
  const call = tool === "Bash" ? String(input.command).split("\n") : Object.entries(input).map(fieldLine);
  return terminalText([
    `gvagent: ${tool} needs approval`,
    ...call.map((line) => `  | ${line}`),
    ...reasonLines(decision, undefined),
    ...factLines(decision.facts),
  ]);
}
