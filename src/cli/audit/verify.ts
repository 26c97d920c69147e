import { parseCheckpoint } from "../../audit/checkpoint.js";
import { describePlace } from "../../audit/errors.js";
import { parseVerifierKey } from "../../audit/keys.js";
import { type Verdict, verifyLog } from "../../audit/verify.js";
import { EXIT } from "../exit-codes.js";
import { printable } from "../terminal-text.js";
import { auditFolder, readInput } from "./inputs.js";
import { print, printableJson } from "./output.js";
import { withProgress } from "./progress.js";

function entries(count: number): string {
  return `${count} ${count === 1 ? "entry" : "entries"}`;
}

function asJson(verdict: Verdict): object {
  if (!verdict.ok) return verdict;
  const { origin, size, root } = verdict.checkpoint;
  return { ...verdict, checkpoint: { origin, size, root }, key: verdict.key.text, rotations: verdict.rotations.length };
}

function asLines(verdict: Verdict): string[] {
  if (!verdict.ok) return [`BROKEN: ${describePlace(verdict.problem)}: ${verdict.problem.message}`];
  const { checkpoint, key, unsigned, tornBytes, rotations } = verdict;
  return [
    `OK: ${entries(verdict.entries)}, chain intact`,
    `The checkpoint covers ${checkpoint.size}, signed by ${key.name}+${key.id}; ${entries(unsigned)} after it.`,
    ...(rotations.length > 0 ? [`Key rotations, each signed by both keys: ${rotations.length}.`] : []),
    ...(unsigned > 0
      ? ["Not ruled out: entries after the checkpoint were added, changed or cut (they are unsigned)."]
      : []),
    ...(tornBytes > 0 ? [`The last line is unfinished (${tornBytes} bytes); the next writer sets it aside.`] : []),
    ...verdict.notRuledOut.map((doubt) => `Not ruled out: ${doubt}.`),
  ];
}

export async function verify(
  dir: string | undefined,
  flags: { key?: string; since?: string; json?: boolean },
): Promise<void> {
  const key = flags.key === undefined ? undefined : readInput("verifier key", flags.key, parseVerifierKey);
  const since = flags.since === undefined ? undefined : readInput("checkpoint", flags.since, parseCheckpoint);
  const verdict = await withProgress((onProgress) => verifyLog({ dir: auditFolder(dir), key, since, onProgress }));
  const lines = flags.json ? [printableJson(JSON.stringify(asJson(verdict)))] : asLines(verdict).map(printable);
  await print(lines);
  process.exitCode = verdict.ok ? EXIT.ok : EXIT.failed;
}
