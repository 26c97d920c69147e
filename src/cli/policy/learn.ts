import { existsSync, readdirSync } from "node:fs";
import { writeNewFiles } from "../../authoring/history/draft.js";
import type { Sample, Tally } from "../../authoring/history/sample.js";
import { learnPolicy, type Proposal } from "../../authoring/learn/learn.js";
import { auditFolder } from "../audit/inputs.js";
import { print, printableJson } from "../audit/output.js";
import { withProgress } from "../audit/progress.js";
import { printable } from "../terminal-text.js";

interface LearnFlags {
  audit?: string;
  output?: string;
  unlisted?: boolean;
  json?: boolean;
}

function listed(title: string, { count, examples }: Tally<Sample>): string[] {
  return count === 0 ? [] : [`${title}: ${count}`, ...examples.map(({ seq, call }) => `  seq ${seq}  ${call}`)];
}

function summary({ calls, leftOut, unstoppable, notes }: Proposal, output: string | undefined): string[] {
  return [
    `The proposal covers ${calls - leftOut.count} of ${calls} recorded calls.`,
    ...listed("Left out, because no plain pattern allows them without what was stopped", leftOut),
    ...listed("Stopped before, but allowed by these guardrails alone (they need Rego)", unstoppable),
    ...notes,
    output === undefined
      ? "--output DIR writes it with its tests."
      : `Nothing is installed. Review ${output}, and compare it: gvagent policy diff CURRENT ${output}`,
  ];
}

export async function learn({ audit, output, unlisted, json }: LearnFlags): Promise<void> {
  // A file that is added to a policy's folder takes effect in a running gateway.
  if (output !== undefined && existsSync(output) && readdirSync(output).length > 0)
    throw new Error(`${output} is not empty; name a new folder`);
  const proposal = await withProgress((onProgress) => learnPolicy({ dir: auditFolder(audit), unlisted, onProgress }));
  // Recorded text is in double quotes, where YAML has JSON's escapes.
  const visible = (text: string): string => text.split("\n").map(printableJson).join("\n");
  const files = Object.fromEntries(Object.entries(proposal.files).map(([name, text]) => [name, visible(text)]));
  if (output !== undefined) writeNewFiles(output, files);
  if (json) return print([printableJson(JSON.stringify({ ...proposal, files }))]);
  if (output === undefined) await print([files["guardrails.yaml"] ?? ""], "");
  process.stderr.write(`${summary(proposal, output).map(printable).join("\n")}\n`);
}
