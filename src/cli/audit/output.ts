import { pipeline } from "node:stream/promises";
import { BrokenLog, codeOf } from "../../audit/errors.js";
import { EXIT } from "../exit-codes.js";
import { printable } from "../terminal-text.js";

const WRITE_CHARACTERS = 2 ** 16;

function* inRuns(lines: Iterable<string>, ending: string): Generator<string> {
  let run = "";
  for (const line of lines) {
    run += line + ending;
    if (run.length < WRITE_CHARACTERS) continue;
    yield run;
    run = "";
  }
  if (run) yield run;
}

/** Writes each group of lines as it comes, no faster than they are read, and stops quietly when nobody reads on. */
export async function printGroups(
  groups: Iterable<Iterable<string>> | AsyncIterable<Iterable<string>>,
  ending = "\n",
): Promise<void> {
  async function* runs(): AsyncGenerator<string> {
    for await (const lines of groups) yield* inRuns(lines, ending);
  }
  await pipeline(runs, process.stdout, { end: false }).catch((error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
}

export function print(lines: Iterable<string>, ending = "\n"): Promise<void> {
  return printGroups([lines], ending);
}

/** The same JSON value, with an escape for each character that a terminal would act on. */
export function printableJson(json: string): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[^ -~]/gu, (each) => (printable(each) === each ? each : each.split("").map(escaped).join("")));
}

/** A program gets the exact line, which its hash is of. A terminal gets the same value as harmless text. */
export function storedLine(text: string): string {
  return process.stdout.isTTY ? printableJson(text) : text;
}

/** A broken log is a finding, with an exit code of its own. Any other error is thrown on. */
export function reportBroken(error: unknown): void {
  if (!(error instanceof BrokenLog)) throw error;
  process.stderr.write(`BROKEN: ${printable(error.message)}\n`);
  process.exitCode = EXIT.failed;
}
