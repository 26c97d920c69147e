import type { Tally } from "../../authoring/history/sample.js";
import type { Difference, Outcome, Replay } from "../../authoring/replay/compare.js";
import { replayLog } from "../../authoring/replay/replay.js";
import { EXIT } from "../exit-codes.js";
import { printable } from "../terminal-text.js";
import { auditFolder } from "./inputs.js";
import { print, printableJson } from "./output.js";
import { withProgress } from "./progress.js";

const PROVEN = "Each follows from the input that was recorded for it and the policy that it names.";
const NOT_PROVEN = [
  "that the log is unaltered (run `gvagent audit verify`)",
  "that the recorded facts were true, or that every call was recorded",
  "that the stored policies are the ones that were meant to be in force",
];

function outcome({ effect, rules }: Outcome): string {
  return `${effect} [${rules.join(", ")}]`;
}

function difference({ seq, call, recorded, replayed }: Difference): string {
  const error = replayed.error ? ` (${replayed.error})` : "";
  return `seq ${seq}: recorded ${outcome(recorded)}, replayed ${outcome(replayed)}${error}: ${call}`;
}

function section<Example>(
  title: string,
  { count, examples }: Tally<Example>,
  line: (one: Example) => string,
): string[] {
  return count === 0 ? [] : [`${title}: ${count}`, ...examples.map((one) => `  ${line(one)}`)];
}

function asLines({ ok, decisions, same, differences, undecided, unreadable, withheld, stopped }: Replay): string[] {
  const all = `${decisions} ${decisions === 1 ? "decision" : "decisions"}`;
  return [
    ok ? `OK: ${all} replayed, with the same effects and rules` : `FAILED: ${same} of ${all} replayed as recorded`,
    ...(ok && decisions > 0 ? [PROVEN] : []),
    ...(stopped ? [`Stopped ${stopped}.`] : []),
    ...section("Different", differences, difference),
    ...section("Could not be decided", undecided, ({ seq, cause }) => `first at seq ${seq}: ${cause}`),
    ...section("Unreadable", unreadable, String),
    ...section(
      "Guardrail findings taken from the log, because they depended on a redacted secret",
      withheld,
      ({ seq, call }) => `seq ${seq}: ${call}`,
    ),
    ...NOT_PROVEN.map((doubt) => `Not proven: ${doubt}.`),
  ];
}

export async function replay(dir: string | undefined, flags: { json?: boolean }): Promise<void> {
  const result = await withProgress((onProgress) => replayLog({ dir: auditFolder(dir), onProgress }));
  const json = JSON.stringify({ ...result, notProven: NOT_PROVEN });
  await print(flags.json ? [printableJson(json)] : asLines(result).map(printable));
  process.exitCode = result.ok ? EXIT.ok : EXIT.failed;
}
