import type { CallResult } from "../../gateway/perform.js";

/** All that a model needs of a result, as text that is never empty: some APIs have no other field, and refuse none. */
export function resultText({ output, exitCode }: CallResult): string {
  if (!exitCode) return output || "[gvagent: no output]";
  return `${output}${output === "" || output.endsWith("\n") ? "" : "\n"}[gvagent: exit code ${exitCode}]`;
}
