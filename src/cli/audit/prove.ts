import { messageOf } from "../../audit/errors.js";
import { parseVerifierKey } from "../../audit/keys.js";
import { checkProof, type ProvenEntry, proveEntry } from "../../audit/proof.js";
import { EXIT } from "../exit-codes.js";
import { printable } from "../terminal-text.js";
import { auditFolder, readInput, wholeNumber } from "./inputs.js";
import { print, printableJson, reportBroken, storedLine } from "./output.js";
import { withProgress } from "./progress.js";

export async function prove(seq: string, dir: string | undefined): Promise<void> {
  const index = wholeNumber("SEQ", seq);
  await withProgress((onProgress) => proveEntry(auditFolder(dir), index, onProgress)).then(
    (proof) => print(proof.trimEnd().split("\n").map(storedLine)),
    reportBroken,
  );
}

export async function checkProofFile(file: string, flags: { key: string; json?: boolean }): Promise<void> {
  const key = readInput("verifier key", flags.key, parseVerifierKey);
  const proof = readInput("proof", file, (text) => text);
  const answer = (json: object, ...lines: string[]) =>
    print(flags.json ? [printableJson(JSON.stringify(json))] : lines);
  let proven: ProvenEntry;
  try {
    proven = checkProof(proof, key);
  } catch (error) {
    process.exitCode = EXIT.failed;
    const message = messageOf(error);
    return answer({ ok: false, problem: { file, message } }, printable(`NOT PROVEN: ${file}: ${message}`));
  }
  const { entry, text, checkpoint } = proven;
  const { origin, size, root } = checkpoint;
  const verdict = printable(`OK: entry ${entry.seq} is among the ${size} that ${origin} signed`);
  return answer({ ok: true, checkpoint: { origin, size, root }, entry }, verdict, printableJson(text));
}
